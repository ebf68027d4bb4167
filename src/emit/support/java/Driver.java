package mop;

/** Starts the program, and is told of its events. A tool that measures the program replaces this file. */
public final class Driver {
  private Driver() {}

  /** Each {@code workload.run()} is one whole run, and {@code workload.clear()} drops what it left. */
  public static void drive(Workload workload) {
    workload.run();
  }

  /** The result is handed to {@link #eventEnd}. */
  public static long eventBegin() {
    return 0;
  }

  public static void eventEnd(long begin) {}

  /** Called by each of the program's threads, as the last thing that it does. */
  public static void threadEnd() {}
}
