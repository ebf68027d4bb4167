import java.lang.management.ManagementFactory;

/** Keeps a collector busy, and prints the bytes that it allocated, as the JVM counts them. */
public class Churn {
  static final Object[] kept = new Object[20_000];

  public static void main(String[] args) {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (int i = 0; i < 600_000; i++) {
      kept[i % kept.length] = new byte[i % 100_000 == 0 ? 1_000_000 : i % 7 * 100];
      if (i == 300_000)
        System.gc();
    }
    System.out.println("allocated " + threads.getCurrentThreadAllocatedBytes());
  }
}
