import java.lang.reflect.Method;
import java.util.Arrays;

/** Runs another class's main method several times, and prints the seconds that its quickest run took. */
public class Repeat {
  public static void main(String[] arguments) throws Exception {
    Method main = Class.forName(arguments[1]).getMethod("main", String[].class);
    long least = Long.MAX_VALUE;
    for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
      long start = System.nanoTime();
      main.invoke(null, (Object) Arrays.copyOfRange(arguments, 2, arguments.length));
      least = Math.min(least, System.nanoTime() - start);
    }
    System.out.println(least / 1e9);
  }
}
