package java.lang;

import static java.lang.HeapwrightLog.DETAIL;
import static java.lang.HeapwrightLog.WAITING;
import static java.lang.HeapwrightLog.WAITING_COUNT;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * Logs calls lazily. A call waits until its thread allocates or stores a reference, and one that
 * returns before that leaves no record.
 *
 * <p>Each frame keeps its depth in a local, and records carry it. So a return that is missed, as when a
 * constructor throws, is made good by the next frame that catches or returns.
 */
final class HeapwrightCalls {
  private static final Unsafe U = Unsafe.getUnsafe();
  private static final int MAX_WAITING = 64;
  /** It is kept in the thread and not in the log, since a virtual thread takes its frames with it. */
  private static final long DEPTH = U.objectFieldOffset(Thread.class, "heapwright$caller") + 4;

  private HeapwrightCalls() {}

  /** Gives the new frame's depth. */
  @ForceInline
  static int enter(int site) {
    long log = HeapwrightLog.current();
    if (U.getInt(log + WAITING_COUNT) == MAX_WAITING)
      logWaiting(log);
    int count = U.getInt(log + WAITING_COUNT);
    int depth = U.getInt(Thread.currentThread(), DEPTH) + 1;
    U.putInt(log + WAITING + 4L * count, site);
    U.putInt(log + WAITING_COUNT, count + 1);
    U.putInt(Thread.currentThread(), DEPTH, depth);
    return depth;
  }

  /** Leaves all frames deeper than this. The result is that of the outermost of them. */
  @ForceInline
  static void unwind(int depth, Object result) {
    int leaving = U.getInt(Thread.currentThread(), DEPTH) - depth;
    if (leaving <= 0 || depth < 0)
      return;
    long log = HeapwrightLog.current();
    int stillWaiting = U.getInt(log + WAITING_COUNT) - leaving;
    U.putInt(log + WAITING_COUNT, stillWaiting < 0 ? 0 : stillWaiting);
    U.putInt(Thread.currentThread(), DEPTH, depth);
    if (stillWaiting < 0)
      logReturn(log, depth, result);
  }

  @DontInline
  private static void logReturn(long log, int depth, Object result) {
    HeapwrightLog.append(log, HeapwrightLog.RETURN, 0, HeapwrightObjects.identityOrZero(result), depth);
  }

  /** The innermost frame is about to log an allocation or a store. */
  @ForceInline
  static void touch(long log) {
    if (HeapwrightAgent.CALLS && U.getInt(log + WAITING_COUNT) != 0)
      logWaiting(log);
  }

  @DontInline
  private static void logWaiting(long log) {
    int count = U.getInt(log + WAITING_COUNT);
    int first = U.getInt(Thread.currentThread(), DEPTH) - count + 1;
    for (int index = 0; index < count; index++) {
      int site = U.getInt(log + WAITING + 4L * index);
      HeapwrightLog.append(log, HeapwrightLog.CALL | first + index << DETAIL, 0, 0, site);
    }
    U.putInt(log + WAITING_COUNT, 0);
  }
}
