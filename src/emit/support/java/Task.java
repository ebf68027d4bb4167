package mop;

/** What a thread is to do, with its arguments. */
public abstract class Task {
  private final Object[] references;
  private final long[] integers;

  protected Task(Object[] references, long[] integers) {
    this.references = references;
    this.integers = integers;
  }

  protected abstract void call();

  /** Gives the argument up, so that only the thread's own local holds it. */
  protected final Object take(int index) {
    Object argument = references[index];
    references[index] = null;
    return argument;
  }

  protected final long integer(int index) {
    return integers[index];
  }
}
