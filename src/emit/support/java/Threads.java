package mop;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Threads and latches. It counts the threads that can run, so a deadlock is a fault and not a hang. */
final class Threads {
  static long stackBytes;

  private static final Object LOCK = new Object();
  /** The open latches, 64 to an entry. */
  private static final Map<Long, long[]> opened = new HashMap<>();
  private static final Map<Long, Gate> awaited = new HashMap<>();
  private static Workload workload;
  private static CountDownLatch allEnded;
  private static int alive;
  private static int runnable;

  private Threads() {}

  private static final class Gate extends CountDownLatch {
    private int waiters;

    Gate() {
      super(1);
    }

    /** With the lock held, as for {@link #open}. */
    Gate expectWaiter() {
      ++waiters;
      stopRunning();
      return this;
    }

    void open() {
      runnable += waiters;
      countDown();
    }
  }

  private static final class Carrier extends Thread {
    private final Task task;
    private final Carrier parent;
    private int children;
    private Gate joining;

    Carrier(Task task, Carrier parent) {
      super(null, null, "mop", stackBytes);
      this.task = task;
      this.parent = parent;
      synchronized (LOCK) {
        ++alive;
        ++runnable;
        if (parent != null) {
          ++parent.children;
        }
      }
    }

    @Override
    public void run() {
      try {
        task.call();
        Driver.threadEnd();
        end();
      } catch (Throwable fault) {
        halt(fault);
      }
    }

    private void end() {
      synchronized (LOCK) {
        if (parent != null && --parent.children == 0 && parent.joining != null) {
          parent.joining.open();
          parent.joining = null;
        }
        if (--alive == 0) {
          runnable = 0;
          allEnded.countDown();
        } else {
          stopRunning();
        }
      }
    }
  }

  private static void stopRunning() {
    if (--runnable == 0) {
      throw new IllegalStateException("deadlock: no thread is left to signal a latch");
    }
  }

  /** The first fault ends the process. */
  private static synchronized void halt(Throwable fault) {
    try {
      workload.clearStatics(); // To make room for the message.
      fault.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(fault instanceof OutOfMemoryError ? 3 : 1);
    }
  }

  private static void pass(CountDownLatch gate) {
    try {
      gate.await();
    } catch (InterruptedException unexpected) {
      throw new IllegalStateException(unexpected);
    }
  }

  static void runAll(Workload program, Task main) {
    workload = program;
    allEnded = new CountDownLatch(1);
    new Carrier(main, null).start();
    pass(allEnded);
  }

  static void spawn(Task task) {
    new Carrier(task, (Carrier) Thread.currentThread()).start();
  }

  static void join() {
    Carrier self = (Carrier) Thread.currentThread();
    Gate gate;
    synchronized (LOCK) {
      if (self.children == 0) {
        return;
      }
      gate = self.joining = new Gate().expectWaiter();
    }
    pass(gate);
  }

  static void signal(long latch) {
    synchronized (LOCK) {
      long[] bits = opened.get(latch >> 6);
      if (bits == null) {
        opened.put(latch >> 6, bits = new long[1]);
      }
      bits[0] |= 1L << latch;
      Gate gate = awaited.remove(latch);
      if (gate != null) {
        gate.open();
      }
    }
  }

  static void await(long latch) {
    Gate gate;
    synchronized (LOCK) {
      long[] bits = opened.get(latch >> 6);
      if (bits != null && (bits[0] & 1L << latch) != 0) {
        return;
      }
      gate = awaited.get(latch);
      if (gate == null) {
        awaited.put(latch, gate = new Gate());
      }
      gate.expectWaiter();
    }
    pass(gate);
  }

  static void closeLatches() {
    synchronized (LOCK) {
      opened.clear();
    }
  }
}
