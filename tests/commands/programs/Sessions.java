import java.util.ArrayDeque;
import java.util.Random;

/** Keeps the last few thousand sessions, each with a buffer, and makes garbage between them. */
public class Sessions {
  static volatile Object sink;

  public static void main(String[] arguments) {
    var random = new Random(3);
    var open = new ArrayDeque<Object[]>();
    for (int i = 0; i < 60_000; i++) {
      open.add(new Object[] {new byte[200 + random.nextInt(1600)], new long[8]});
      if (open.size() > 12_000)
        open.remove();
      for (int j = 0; j < 4; j++) sink = new byte[500 + random.nextInt(1500)];
    }
    System.out.println("done");
  }
}
