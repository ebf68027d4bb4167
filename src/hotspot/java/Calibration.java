import java.io.PrintWriter;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;

/**
 * Times collections that find a known amount alive, and writes a line for each case: the kind of work, the
 * objects and bytes alive, the bytes of garbage, and the median milliseconds.
 */
public class Calibration {
  static final int ROUNDS = 5;
  static final int NODE_BYTES = 24;
  static final int NODES = 300_000;
  static final int ARRAY_BYTES = 4096;
  static final int ARRAYS = 4000;
  static final int GARBAGE_BYTES = 48 << 20;

  static Object held;
  static volatile Object sink;

  /** Arrays of two stand for nodes, so that this is one class file. */
  static Object tree(int count) {
    if (count == 0)
      return null;
    Object[] node = new Object[2];
    node[0] = tree((count - 1) / 2);
    node[1] = tree(count / 2);
    return node;
  }

  static long collections() {
    long count = 0;
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      count += bean.getCollectionCount();
    }
    return count;
  }

  /** The longest stall while eden is filled, which is the collection that ends it. */
  static long young() {
    long longest = 0;
    for (long before = collections(), last = System.nanoTime(); collections() == before;) {
      for (int i = 0; i < 64; i++) sink = new byte[ARRAY_BYTES];
      long now = System.nanoTime();
      longest = Math.max(longest, now - last);
      last = now;
    }
    return longest;
  }

  static long explicit() {
    long start = System.nanoTime();
    System.gc();
    return System.nanoTime() - start;
  }

  static void measure(PrintWriter out, String kind, int nodes, int arrays, int garbage) {
    long[] times = new long[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      held = null;
      System.gc();
      held = new Object[] {tree(nodes), new byte[arrays][ARRAY_BYTES]};
      if (kind.equals("cycle"))
        System.gc(); // Promotes them, so that the cycle has them to mark.
      for (int bytes = 0; bytes < garbage; bytes += 48) sink = new byte[32];
      times[round] = kind.equals("young") ? young() : explicit();
    }
    Arrays.sort(times);
    long bytes = (long) nodes * NODE_BYTES + (long) arrays * ARRAY_BYTES;
    out.println(kind + " " + (nodes + arrays) + " " + bytes + " " + garbage + " " + times[ROUNDS / 2] / 1e6);
  }

  /** Takes the file to write, and the kinds of work. */
  public static void main(String[] arguments) throws Exception {
    try (PrintWriter out = new PrintWriter(arguments[0])) {
      out.println(Runtime.version().feature());
      out.println(Runtime.getRuntime().availableProcessors());
      for (int i = 0; i < 3; i++) young(); // The first touch of the heap's pages is slow.
      for (String kind : Arrays.copyOfRange(arguments, 1, arguments.length)) {
        measure(out, kind, 0, 0, 0);
        measure(out, kind, NODES, 0, 0);
        measure(out, kind, 0, ARRAYS, 0);
        if (kind.equals("full"))
          measure(out, kind, 0, 0, GARBAGE_BYTES);
      }
    }
  }
}
