package mop;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What emitted code calls. */
public final class Mop {
  private static final int GOLDEN = 0x9e3779b9;
  private static final Map<String, String> settings = new HashMap<>();

  private Mop() {}

  /** Each argument is NAME=VALUE, for a param. */
  public static void start(String[] arguments, long stackBytes, Workload workload) {
    for (String argument : arguments) {
      int equals = argument.indexOf('=');
      settings.put(equals < 0 ? argument : argument.substring(0, equals), argument.substring(equals + 1));
    }
    Threads.stackBytes = stackBytes;
    workload.clear(); // It initialises every class that has a param.
    if (!settings.isEmpty()) {
      System.err.println("the program has no param called " + settings.keySet().iterator().next());
      System.exit(2);
    }
    Driver.drive(workload);
  }

  public static long parameter(String name, long usual) {
    String value = settings.remove(name);
    return value == null ? usual : Long.parseLong(value);
  }

  /** The JIT is told to take this for a blackhole, so the object must exist. */
  public static void escape(Object object) {}

  public static <T> T onHeap(T object) {
    escape(object);
    return object;
  }

  /** The object is a root up to here. */
  public static void keep(Object object) {
    Reference.reachabilityFence(object);
  }

  /** A local's old value is a root until its new one is ready. */
  public static <T> T replace(Object old, T fresh) {
    Reference.reachabilityFence(old);
    return fresh;
  }

  public static void use(Object object) {
    escape(object.getClass());
  }

  public static Reference<?> weak(Object object) {
    return object == null ? null : new WeakReference<>(object);
  }

  public static void copy(Object from, int fromIndex, Object to, int toIndex, int count) {
    System.arraycopy(from, fromIndex, to, toIndex, count);
  }

  /** Holds the reference locals of a split method. */
  public static Object[] frame(int slots) {
    return new Object[slots];
  }

  public static long[] integers(int slots) {
    return new long[slots];
  }

  /** Gives the result, and empties the frame: if it was promoted, it would keep young objects alive. */
  public static Object leave(Object[] frame) {
    Object result = frame[0];
    Arrays.fill(frame, null);
    return result;
  }

  public static int index(long value) {
    return Math.toIntExact(value);
  }

  public static long divide(long dividend, long divisor) {
    return dividend / divisor;
  }

  public static long remainder(long dividend, long divisor) {
    return dividend % divisor;
  }

  static int mix(int bits) {
    bits = (bits ^ bits >>> 16) * 0x85ebca6b;
    bits = (bits ^ bits >>> 13) * 0xc2b2ae35;
    return bits ^ bits >>> 16;
  }

  public static long rand(long seed, long range) {
    if (range <= 0) {
      throw new ArithmeticException("rand needs a positive range");
    }
    int first = mix((int) seed ^ mix((int) (seed >> 32) + GOLDEN));
    return ((long) (mix(first + GOLDEN) >>> 11) << 32 | first & 0xffffffffL) % range;
  }

  /** Whether a Loop goes on. */
  public static boolean before(long index, long end, long step) {
    if (step == 0) {
      throw new ArithmeticException("a Loop's step cannot be 0");
    }
    return step > 0 ? index < end : index > end;
  }

  /** A Loop's next index, which never wraps. */
  public static long advance(long index, long end, long step) {
    long next = index + step;
    return next > index == step > 0 ? next : end;
  }

  /** Steps of xorshift, which never reaches 0, though no compiler knows it. */
  public static void work(long steps) {
    int bits = 1;
    for (long step = 0; step < steps; ++step) {
      bits ^= bits << 13;
      bits ^= bits >>> 17;
      bits ^= bits << 5;
    }
    if (bits == 0) {
      throw new AssertionError();
    }
  }

  /** An entry of a table in tables.bin. */
  public static long stored(int offset, int length, long index) {
    return Tables.ENTRIES.get(offset + Objects.checkIndex(index(index), length));
  }

  /** Mapping the file would start the JDK's method handles, which is slow and allocates. */
  private static final class Tables {
    static final LongBuffer ENTRIES = read();

    private static LongBuffer read() {
      try (InputStream file = Mop.class.getResourceAsStream("/tables.bin")) {
        if (file == null) {
          throw new IllegalStateException("tables.bin must be beside Main.class");
        }
        ByteBuffer bytes = ByteBuffer.allocateDirect(file.available());
        byte[] chunk = new byte[4096];
        for (int count = file.read(chunk); count > 0; count = file.read(chunk)) {
          bytes.put(chunk, 0, count);
        }
        return bytes.flip().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
      } catch (IOException cause) {
        throw new IllegalStateException("cannot read tables.bin", cause);
      }
    }
  }

  public static void spawn(Task task) {
    Threads.spawn(task);
  }

  public static void join() {
    Threads.join();
  }

  public static void signal(long latch) {
    Threads.signal(latch);
  }

  public static void await(long latch) {
    Threads.await(latch);
  }
}
