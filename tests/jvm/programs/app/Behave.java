package app;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Keeps 1,000 of 3,000 markers, then does what its first argument says. */
public class Behave {
  static final class Marker {}

  static final class Garbage { Object link; }

  static final List<Object> kept = new ArrayList<>();
  static volatile Object sink;

  public static void main(String[] arguments) throws Exception {
    for (int index = 0; index < 3000; index++) {
      Marker marker = new Marker();
      if (index % 3 == 0)
        kept.add(marker);
    }
    switch (arguments[0]) {
      case "return" -> System.out.println("done");
      case "echo" -> {
        System.in.transferTo(System.out);
        System.out.flush();
        System.err.println(List.of(arguments));
      }
      case "exit" -> System.exit(7);
      case "halt" -> Runtime.getRuntime().halt(8);
      case "throw" -> throw new IllegalStateException("as asked");
      case "until" -> churnUntil(Path.of(arguments[1]));
      case "overflow" -> overflow();
      case "null" -> nulls();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  static void churnUntil(Path file) throws Exception {
    System.out.println("ready");
    while (!Files.exists(file)) {
      for (int index = 0; index < 20_000; index++) {
        Garbage garbage = new Garbage();
        garbage.link = kept.get((int) (Math.random() * 1000));
        sink = garbage;
      }
      Thread.sleep(5);
    }
    System.out.println("done");
  }

  static void overflow() {
    for (int round = 0; round < 20; round++) {
      try {
        descend(null);
      } catch (StackOverflowError expected) {
        sink = null;
      }
    }
    System.out.println("done");
  }

  static void descend(Object above) {
    Garbage garbage = new Garbage();
    garbage.link = above;
    descend(garbage);
  }

  /** The JVM words these messages from the bytecode. */
  static void nulls() {
    Garbage garbage = null;
    Object[] array = null;
    long[] numbers = null;
    List<Runnable> faults = List.of(() -> garbage.link = "", () -> sink = garbage.link, () -> array[0] = "",
        () -> sink = array[1], () -> numbers[0] = 1, () -> array.clone(), () -> garbage.hashCode());
    for (Runnable fault : faults) {
          try {
            fault.run();
          } catch (NullPointerException expected) {
            System.out.println(expected.getMessage() + " " + expected.getStackTrace()[0]);
          }
        }
    }
  }
