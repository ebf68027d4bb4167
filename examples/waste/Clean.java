import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A large heap with nothing to fix: a table that is read throughout, a short queue, and batches that it
 * drops.
 */
public final class Clean {
  static long batch(int round) {
    List<String> names = new ArrayList<>();
    for (int index = 0; index < 200; index++) names.add(String.format("order %d.%d", round, index));
    return names.stream().mapToLong(String::hashCode).sum();
  }

  public static void main(String[] arguments) {
    Map<Integer, byte[]> table = new HashMap<>();
    for (int key = 0; key < 2000; key++) table.put(key, Requests.page(key, 4096));
    ArrayDeque<byte[]> queue = new ArrayDeque<>();
    long sum = 0;
    for (int round = 0; round < 200; round++) {
      for (int key = 0; key < table.size(); key++) sum += table.get(key)[round];
      queue.add(Requests.page(round, 16 * 1024));
      if (queue.size() > 8)
        sum += Requests.checksum(queue.remove());
      sum += batch(round) + Requests.serve(50);
    }
    System.out.println(sum);
  }
}
