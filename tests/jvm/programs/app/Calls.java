package app;

/** Calls whose events a test can work out by hand, and a handler that runs on several threads. */
public class Calls {
  static class Box {
    Object held;
    int number;

    Box() {}

    Box(Object held) {
      this.held = held;
    }
  }

  static class Fussy {
    Fussy(Box box) {
      box.held = null;
      throw PROBLEM;
    }
  }

  static class Child extends Fussy {
    Child(Box box) {
      super(box);
    }
  }

  static final RuntimeException PROBLEM = new RuntimeException();
  static volatile Object sink;

  static int square(int number) {
    return number * number;
  }

  static int count(Box box) {
    return box.held == null ? 0 : square(box.number);
  }

  static void maybe(Box box, boolean store) {
    if (store)
      box.held = box;
  }

  static Box make() {
    return new Box(new Box());
  }

  static Box pass() {
    return make();
  }

  static void thrower() {
    sink = new Box();
    throw PROBLEM;
  }

  static void relay() {
    thrower();
  }

  static void descend(int depth) {
    if (depth > 1)
      descend(depth - 1);
    else
      sink = new Box();
  }

  static void overflow(Box box) {
    box.held = box;
    overflow(box);
  }

  static void story() {
    Box box = pass();
    count(box);
    maybe(box, false);
    maybe(box, true);
    try {
      relay();
    } catch (RuntimeException expected) {
      sink = new Box();
    }
    try {
      new Child(box);
    } catch (RuntimeException expected) {
      sink = new Box();
    }
    descend(100);
  }

  static void handle(int request) {
    handle(new Box(), request);
  }

  static void handle(Box box, int request) {
    Thread.yield();
    sink = new Box(box);
    if (request % 3 == 0)
      throw PROBLEM;
  }

  static void serve() {
    for (int request = 0; request < 500; request++) {
      try {
        handle(request);
      } catch (RuntimeException expected) {
        sink = null;
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    for (int round = 0; round < 3000; round++) story();
    try {
      overflow(new Box());
    } catch (StackOverflowError expected) {
      story();
    }
    Thread[] threads = new Thread[6];
    for (int index = 0; index < threads.length; index += 2) {
      threads[index] = new Thread(Calls::serve);
      threads[index].start();
      threads[index + 1] = Workout.startVirtual(Calls::serve);
    }
    for (Thread thread : threads) thread.join();
    System.exit(0);
  }
}
