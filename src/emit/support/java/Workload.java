package mop;

/** A MOP program, as its driver sees it. */
public abstract class Workload {
  protected abstract void main();

  protected abstract void clearStatics();

  /** Drops all that a run left: statics and latches. */
  public final void clear() {
    clearStatics();
    Threads.closeLatches();
  }

  /** Runs the program from the start, until all its threads have ended. */
  public final void run() {
    clear();
    Threads.runAll(this, new Task(null, null) {
      @Override
      protected void call() {
        main();
      }
    });
  }
}
