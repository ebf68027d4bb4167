import java.util.HashMap;
import java.util.Map;

/** A cache whose keys never recur, and which evicts nothing. */
public final class Leak {
  static final class Cache { final Map<Integer, int[]> entries = new HashMap<>(); }

  static final Cache CACHE = new Cache();

  public static void main(String[] arguments) {
    long sum = 0;
    for (int request = 0; request < 10_000; request++) {
      int[] result = new int[256]; // Waste.
      result[0] = (int) Requests.serve(2);
      CACHE.entries.put(request, result);
      sum += result[0];
    }
    System.out.println(sum);
  }
}
