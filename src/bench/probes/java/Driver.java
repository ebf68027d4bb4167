package mop;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The probe of `heapwright bench`. Its pauses come from the GC log. */
public final class Driver {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final DoubleBuffer EVENTS = mapEvents();
  private static final AtomicInteger eventCount = new AtomicInteger();
  private static final AtomicLong allocated = new AtomicLong();
  private static int eventsWanted;
  private static FileOutputStream report;
  private static FileInputStream reply;

  private Driver() {}

  public static void drive(Workload workload) {
    try {
      report = new FileOutputStream(System.getenv("HEAPWRIGHT_REPORT"));
      reply = new FileInputStream(System.getenv("HEAPWRIGHT_REPLY"));
      measure(workload);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static void measure(Workload workload) throws IOException {
    meet("start", ProcessHandle.current().pid());
    // Runtime.maxMemory() leaves out a survivor space.
    var options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    say("limit_bytes", options.getVMOption("MaxHeapSize").getValue());
    String[] iterations = System.getenv("HEAPWRIGHT_ITERATIONS").split(",");
    int left = iterations.length;
    for (String wanted : iterations) {
      --left;
      eventsWanted = Integer.parseInt(wanted);
      workload.clear();
      System.gc();
      eventCount.set(0);
      allocated.set(0);
      long pausedBefore = pausedMillis();
      meet("begin", left);
      long start = System.nanoTime();
      workload.run();
      long end = System.nanoTime();
      meet("end", left);
      say("pause_counter_ms", pausedMillis() - pausedBefore);
      say("wall_s", (end - start) / 1e9);
      say("events", Math.min(eventCount.get(), eventsWanted));
    }
    say("allocated_bytes", allocated);
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      say("counter", bean.getName());
    }
    say("done", 0);
  }

  private static long pausedMillis() {
    long sum = 0;
    for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (!bean.getName().endsWith("Cycles"))
        sum += bean.getCollectionTime();
    }
    return sum;
  }

  /** No `+`, whose first use makes classes and garbage. */
  private static void say(String key, Object value) throws IOException {
    report.write(String.join(" ", key, value.toString(), "\n").getBytes(StandardCharsets.UTF_8));
  }

  private static void meet(String key, long value) throws IOException {
    say(key, value);
    reply.read();
  }

  private static DoubleBuffer mapEvents() {
    String path = System.getenv("HEAPWRIGHT_EVENTS");
    if (path == null)
      return null;
    try (var file = new RandomAccessFile(path, "rw")) {
      var bytes = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, file.length());
      return bytes.order(ByteOrder.nativeOrder()).asDoubleBuffer();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  public static long eventBegin() {
    return EVENTS != null && eventCount.get() < eventsWanted ? System.nanoTime() : 0;
  }

  public static void eventEnd(long begin) {
    if (begin == 0)
      return;
    long end = System.nanoTime();
    int index = eventCount.getAndIncrement();
    if (index < eventsWanted)
      EVENTS.put(2 * index, begin).put(2 * index + 1, end);
  }

  public static void threadEnd() {
    allocated.addAndGet(THREADS.getCurrentThreadAllocatedBytes());
  }
}
