package mop;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** The census. It counts objects and holds each weakly, or else only measures bytes. */
public final class Driver {
  private static final boolean COUNTING = "objects".equals(System.getenv("MOP_CENSUS"));
  private static final int GOLDEN = 0x9e3779b9;
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final AtomicLong bytes = new AtomicLong();
  private static final AtomicLong overhead = new AtomicLong();

  private static final ReentrantLock lock = new ReentrantLock();
  private static final StringBuilder report = new StringBuilder();
  private static final Map<Class<?>, Type> types = new HashMap<>();
  private static final List<Handle> handles = new ArrayList<>();
  private static int nextSweep = 1 << 16;
  private static Shape shape;

  private Driver() {}

  private static final class Type {
    final int number;
    final int tag;
    final List<Field> strongFields = new ArrayList<>();
    final Map<Integer, long[]> madeByLength = new HashMap<>();
    long kept;

    Type(int number, int tag, Class<?> type) {
      this.number = number;
      this.tag = tag;
      addFields(type);
    }

    /** HotSpot lists fields in the order of their declarations. */
    private void addFields(Class<?> type) {
      if (type != Object.class) {
        addFields(type.getSuperclass());
        for (Field field : type.getDeclaredFields()) {
          if (!field.getType().isPrimitive() && field.getType() != Reference.class) {
            field.setAccessible(true);
            strongFields.add(field);
          }
        }
      }
    }
  }

  private static final class Handle extends WeakReference<Object> {
    final Type type;

    Handle(Object object, Type type) {
      super(object);
      this.type = type;
    }
  }

  /** The canonical hash of a heap graph. */
  private static final class Shape {
    final Map<Object, Integer> numbers = new IdentityHashMap<>();
    final List<Object> objects = new ArrayList<>();
    int low;
    int high;

    void add(int word) {
      low = Mop.mix(low + word + GOLDEN);
      high = Mop.mix(high + low);
    }

    void meet(Object object) {
      if (object != null && numbers.putIfAbsent(object, objects.size() + 1) == null) {
        objects.add(object);
      }
      add(object == null ? 0 : numbers.get(object));
    }

    long walk() throws IllegalAccessException {
      for (int next = 0; next < objects.size(); ++next) {
        Object object = objects.get(next);
        Type type = types.get(object.getClass());
        add(type.tag);
        if (object.getClass().isArray()) {
          add(Array.getLength(object));
        }
        if (object instanceof Object[] elements) {
          for (Object element : elements) {
            meet(element);
          }
        }
        for (Field field : type.strongFields) {
          meet(field.get(object));
        }
      }
      return (long) high << 32 | low & 0xffffffffL;
    }
  }

  public static void drive(Workload workload) {
    workload.run();
    if (!COUNTING) {
      // The first run loaded classes, which allocates.
      bytes.set(0);
      workload.run();
    }
  }

  public static long eventBegin() {
    return 0;
  }

  public static void eventEnd(long begin) {}

  public static void threadEnd() {
    bytes.addAndGet(THREADS.getCurrentThreadAllocatedBytes());
  }

  public static void overhead(long most) {
    if (COUNTING) {
      overhead.addAndGet(most);
    }
  }

  public static <T> T count(int number, int tag, T object) {
    if (COUNTING) {
      record(number, tag, object);
    }
    return object;
  }

  private static void record(int number, int tag, Object object) {
    lock.lock();
    Type type = types.get(object.getClass());
    if (type == null) {
      types.put(object.getClass(), type = new Type(number, tag, object.getClass()));
    }
    int length = object.getClass().isArray() ? Array.getLength(object) : 0;
    ++type.madeByLength.computeIfAbsent(length, unused -> new long[1])[0];
    handles.add(new Handle(object, type));
    if (handles.size() >= nextSweep) {
      sweep();
    }
    lock.unlock();
  }

  /** A young collection may not clear a handle, so this takes a full one. */
  private static void sweep() {
    System.gc();
    handles.removeIf(handle -> handle.refersTo(null));
    nextSweep = 2 * handles.size() + (1 << 18);
  }

  public static void shapeBegin() {
    if (COUNTING) {
      lock.lock();
      shape = new Shape();
    }
  }

  public static void shapeRoot(Object object) {
    if (COUNTING) {
      shape.meet(object);
    }
  }

  public static void shapeEnd(int line) {
    if (COUNTING) {
      try {
        String hash = Long.toUnsignedString(shape.walk());
        write("shape", line, shape.objects.size(), hash);
      } catch (IllegalAccessException unexpected) {
        throw new IllegalStateException(unexpected);
      }
      shape = null;
      lock.unlock();
    }
  }

  private static void write(Object... words) {
    for (Object word : words) {
      report.append(word).append(' ');
    }
    report.append('\n');
  }

  private static boolean isOn(String flag) {
    try {
      HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return vm.getVMOption(flag).getValue().equals("true");
    } catch (IllegalArgumentException unknown) {
      return false;
    }
  }

  private static void writeLayout() {
    int header = isOn("UseCompactObjectHeaders") ? 8 : isOn("UseCompressedClassPointers") ? 12 : 16;
    // Before JDK 23, elements start at a multiple of 8.
    int arrayHeader = header == 16 && Runtime.version().feature() < 23 ? 24 : header + 4;
    write("layout", header, arrayHeader, isOn("UseCompressedOops") ? 4 : 8);
  }

  public static void report() {
    if (COUNTING) {
      System.gc(); // A concurrent collector may need two cycles.
      sweep();
      for (Handle handle : handles) {
        ++handle.type.kept;
      }
      for (Type type : types.values()) {
        type.madeByLength.forEach((length, count) -> write("made", type.number, length, count[0]));
        write("kept", type.number, type.kept);
      }
      write("overhead", overhead);
    } else {
      writeLayout();
      write("bytes", bytes);
    }
    try {
      Files.writeString(Path.of(System.getenv("MOP_CENSUS_FILE")), report);
    } catch (IOException cause) {
      throw new UncheckedIOException(cause);
    }
  }
}
