package app;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.ref.PhantomReference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import sun.misc.Unsafe;

/**
 * Allocates and stores in every way that Java has, on several threads and until the code is compiled, and
 * keeps the last results. It writes how many items it made to the file that its first argument names.
 */
public class Workout {
  static final LongAdder made = new LongAdder();

  static class Item implements Cloneable {
    Object link;

    Item() {
      made.increment();
    }

    Item(Object link) {
      this();
      this.link = link;
    }

    @Override
    public Item clone() throws CloneNotSupportedException {
      made.increment();
      return (Item) super.clone();
    }
  }

  static class Base {
    static Object inherited;
    Object name = new Item();
  }

  static class Derived extends Base { Object name = new Item(); }

  interface Way {
    Object run(int turn) throws Throwable;
  }

  static final int THREADS = 4;
  static final int KEPT = 128;
  static final Object[][][] results = new Object[2 * THREADS + 1][][];
  static final Map<Integer, Item> map = new ConcurrentHashMap<>();
  static final Queue<Item> queue = new ConcurrentLinkedQueue<>();
  static final AtomicReference<Item> contested = new AtomicReference<>();
  static final Item locked = new Item();
  static final ThreadLocal<Item> local = new ThreadLocal<>();
  static volatile Object plain, reflected, handled, fromNative;

  static final Field FIELD, STATIC_FIELD;
  static final Constructor<Item> CONSTRUCTOR;
  static final VarHandle LINK, ELEMENT, HANDLED;
  static final MethodHandle SETTER, MAKER, COPIER, PUTTER;
  static final Method COPY, PUT;
  static final Unsafe UNSAFE;
  static final long OFFSET;

  static {
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      FIELD = Item.class.getDeclaredField("link");
      STATIC_FIELD = Workout.class.getDeclaredField("reflected");
      CONSTRUCTOR = Item.class.getDeclaredConstructor(Object.class);
      LINK = lookup.unreflectVarHandle(FIELD);
      ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
      HANDLED = lookup.findStaticVarHandle(Workout.class, "handled", Object.class);
      SETTER = lookup.unreflectSetter(FIELD);
      MAKER = lookup.findConstructor(Item.class, MethodType.methodType(void.class, Object.class));
      COPY = System.class.getMethod("arraycopy", Object.class, int.class, Object.class, int.class, int.class);
      PUT = Array.class.getMethod("set", Object.class, int.class, Object.class);
      COPIER = lookup.unreflect(COPY);
      PUTTER = lookup.unreflect(PUT);
      Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
      theUnsafe.setAccessible(true);
      UNSAFE = (Unsafe) theUnsafe.get(null);
      OFFSET = UNSAFE.objectFieldOffset(FIELD);
    } catch (ReflectiveOperationException error) {
      throw new AssertionError(error);
    }
  }

  /** Returns an array of the value and an item that links to it, and sets fromNative. */
  static native Object[] throughJni(Class<?> item, Object value);

  /** Keeps the value in a global reference, in place of the last one. */
  static synchronized native void holdInJni(Object value);

  static Item[] three() {
    return new Item[] {new Item(), new Item(), new Item()};
  }

  interface Change {
    void apply(Item item) throws Throwable;
  }

  /** Its link is set before the change too, so a store that is missed leaves a stale edge. */
  static Way changed(Change change) {
    return turn -> {
      Item item = new Item(new Item());
      change.apply(item);
      return item;
    };
  }

  static Object fail() {
    throw new IllegalStateException(null, null);
  }

  static Object shift(int turn) {
    Item[] items = three();
    System.arraycopy(items, turn % 2, items, 1 - turn % 2, 2);
    Object[] other = new Object[5];
    System.arraycopy(three(), 1, other, 2, 2);
    return List.of(items, other);
  }

  static Object reflectOnArrays(int turn) {
    Object grid = Array.newInstance(Item.class, 2, 2);
    Object row = Array.newInstance(Item.class, 3);
    Array.set(row, 1, new Item());
    Array.set(grid, 1, row);
    return new Object[] {grid, new Item[2][3][]};
  }

  static Object storeIndirectly(int turn) throws Throwable {
    Item[][] rows = {three(), three(), three(), three()};
    COPY.invoke(null, rows[0], 0, rows[0], 1, 2);
    PUT.invoke(null, rows[1], 1, new Item());
    COPIER.invoke(rows[2], 0, rows[2], 1, 2);
    PUTTER.invoke(rows[3], 1, new Item());
    return rows;
  }

  static Object exchangeElements(int turn) {
    Object[] items = three();
    ELEMENT.setRelease(items, 0, (Object) new Item());
    ELEMENT.compareAndSet(items, 1, items[turn % 2], (Object) new Item());
    return new Object[] {items, (Object) ELEMENT.getAndSet(items, 2, (Object) new Item())};
  }

  static Object setStatics(int turn) throws Exception {
    plain = new Item();
    Derived.inherited = new Item();
    STATIC_FIELD.set(null, new Item());
    HANDLED.setVolatile((Object) new Item());
    return null;
  }

  static Object share(int turn) {
    map.put(turn % 500, new Item());
    map.remove(turn * 7 % 500);
    queue.add(new Item());
    Item old = contested.get();
    contested.compareAndSet(old, new Item());
    local.set(new Item());
    synchronized (locked) {
      locked.link = new Item();
    }
    return new Item(queue.poll());
  }

  static Object capture(int turn) {
    Item item = new Item();
    Item other = new Item();
    Supplier<Object> lambda = () -> item;
    return List.of(lambda, new Object() {
      @Override
      public int hashCode() {
        return other.hashCode();
      }
    });
  }

  static Object raise(int turn) {
    try {
      return turn % 16 == 0 ? new Item(fail()) : null;
    } catch (IllegalStateException expected) {
      return List.of(expected, expected.getStackTrace());
    }
  }

  static Object refer(int turn) {
    Item strong = new Item();
    WeakReference<Item> cleared = new WeakReference<>(strong);
    cleared.clear();
    return List.of(new WeakReference<>(new Item()), new WeakReference<>(strong), strong, cleared,
        new SoftReference<>(new Item()), new PhantomReference<>(new Item(), null));
  }

  static Object callNative(int turn) {
    holdInJni(new Item());
    made.increment();
    return throughJni(Item.class, new Item());
  }

  static Object allocateBare(int turn) throws Exception {
    made.increment();
    return UNSAFE.allocateInstance(Item.class);
  }

  static final List<Way> WAYS = List.of(changed(item -> item.link = new Item()),
      changed(item -> item.link = null), changed(item -> FIELD.set(item, new Item())),
      changed(item -> UNSAFE.putObject(item, OFFSET, new Item())),
      changed(item -> UNSAFE.compareAndSwapObject(item, OFFSET, item.link, new Item())),
      changed(item -> UNSAFE.compareAndSwapObject(item, OFFSET, null, new Item())),
      changed(item -> LINK.setOpaque(item, (Object) new Item())),
      changed(item -> LINK.compareAndExchange(item, item.link, (Object) new Item())),
      changed(item -> LINK.compareAndExchange(item, (Object) item, (Object) new Item())),
      changed(item -> { SETTER.invokeExact(item, (Object) new Item()); }),
      turn
      -> (Item) MAKER.invokeExact((Object) new Item()),
      turn
      -> CONSTRUCTOR.newInstance(new Item()),
      turn
      -> new Item(new Item()).clone(),
      turn
      -> three().clone(),
      turn
      -> Arrays.copyOf(three(), 5),
      turn
      -> Arrays.copyOfRange(three(), 1, 3, Object[].class),
      turn
      -> new Derived(),
      turn
      -> new ArrayList<>(Arrays.asList(three())),
      turn
      -> "ж" + turn + new StringBuilder("x").append(turn),
      turn
      -> new Item(BigInteger.valueOf(turn).shiftLeft(200).multiply(BigInteger.TEN.pow(30))),
      turn
      -> new Item(turn + 1000),
      Workout::shift, Workout::reflectOnArrays, Workout::exchangeElements, Workout::storeIndirectly,
      Workout::setStatics, Workout::share, Workout::capture, Workout::raise, Workout::refer,
      Workout::callNative, Workout::allocateBare);

  static void work(int thread, int turns) {
    Object[][] kept = results[thread] = new Object[WAYS.size()][KEPT];
    try {
      for (int turn = 0; turn < turns; turn++) {
        for (int way = 0; way < kept.length; way++) kept[way][turn % KEPT] = WAYS.get(way).run(turn);
        if (turn % 32 == 0)
          Thread.yield();
      }
    } catch (Throwable error) {
      error.printStackTrace();
      System.exit(1);
    }
  }

  static Thread startVirtual(Runnable task) throws Exception {
    if (Runtime.version().feature() >= 21) {
      return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    }
    return start(task);
  }

  static Thread start(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** To the end, only this thread's stack holds the items. */
  static void holdOnStack(CountDownLatch holding) {
    Item[] items = three();
    holding.countDown();
    while (true) {
      java.util.concurrent.locks.LockSupport.park();
      plain = items[0].link;
    }
  }

  public static void main(String[] arguments) throws Exception {
    int turns = Integer.parseInt(arguments[1]);
    CountDownLatch holding = new CountDownLatch(1);
    start(() -> holdOnStack(holding));
    holding.await();
    work(0, 1); // Threads that race to link a call site each leave a few objects in the trace.
    results[2 * THREADS] = results[0]; // What the interpreter made.
    List<Thread> threads = new ArrayList<>();
    for (int index = 0; index < THREADS; index++) {
      int thread = index;
      threads.add(start(() -> work(thread, turns)));
      threads.add(startVirtual(() -> work(THREADS + thread, turns / 4)));
    }
    for (Thread thread : threads) thread.join();
    Files.writeString(Path.of(arguments[0]), made.toString());
  }
}
