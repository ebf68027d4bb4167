package app;

import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** A few objects, each of a class of its own, whose events a test can work out by hand. */
public class Story {
  static class Unused {
    int number = 1;
    Object self = this;

    Unused() {
      prepare();
    }

    void prepare() {
      number++;
    }
  }

  static class Read { long number; }

  static class Local { int number; }

  static class Untouched {}

  static class Weakly {}

  static class Softly {}

  static class Grüße𐐀 {}

  record Worker() implements Runnable {
    @Override
    public void run() {
      sink = new Grüße𐐀();
    }
  }

  static volatile Object sink;
  static final List<Object> kept = new ArrayList<>();

  static void allocateMegabyte() {
    for (int index = 0; index < 1024; index++) sink = new byte[1024 - 16];
  }

  public static void main(String[] arguments) throws Exception {
    kept.add(new Unused()); // The test looks for this line.
    Read read = new Read();
    kept.add(read);
    kept.add(new WeakReference<>(new Weakly()));
    kept.add(new SoftReference<>(new Softly()));
    Untouched untouched = new Untouched();
    Local local = new Local();
    allocateMegabyte();
    local.number = (int) read.number;
    local = null;
    allocateMegabyte();
    System.gc();
    sink = new StringBuilder().append("x".repeat(54_321)); // And for this one.
    Thread worker = new Thread(new Worker(), "the worker");
    worker.start();
    worker.join();
  }
}
