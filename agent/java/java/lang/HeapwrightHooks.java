package java.lang;

import static java.lang.HeapwrightAccesses.acquire;
import static java.lang.HeapwrightAccesses.load;
import static java.lang.HeapwrightAccesses.offset;
import static java.lang.HeapwrightAccesses.store;
import static java.lang.HeapwrightAccesses.use;
import static java.lang.HeapwrightLog.ACQUIRE;
import static java.lang.HeapwrightLog.NOT_A_USE;
import static java.lang.HeapwrightLog.STORE;
import static java.lang.HeapwrightObjects.identity;
import static java.lang.HeapwrightObjects.isKnown;
import static java.lang.HeapwrightObjects.layout;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/**
 * What rewritten code calls. It runs from the JVM's first bytecode, so it has no initializer, and does
 * nothing until the agent turns it on. No hook allocates, locks or throws.
 *
 * <p>Few hooks are inlined. Each is then compiled once, and no object can be optimized away with its
 * identity.
 */
public final class HeapwrightHooks {
  private static boolean on;

  private HeapwrightHooks() {}

  /** The site of the nearest application frame. */
  @ForceInline
  public static int caller() {
    return on ? HeapwrightLog.caller() : 0;
  }

  @ForceInline
  public static void at(int site) {
    if (on)
      HeapwrightLog.setCaller(site);
  }

  // Calls and requests. A frame that was entered while the hooks were off has the depth 0.

  @DontInline
  public static int entered(int site) {
    return on ? HeapwrightCalls.enter(site) : 0;
  }

  @DontInline
  public static void left(int depth) {
    if (on)
      HeapwrightCalls.unwind(depth - 1, null);
  }

  @DontInline
  public static void leftWith(Object result, int depth) {
    if (on)
      HeapwrightCalls.unwind(depth - 1, result);
  }

  @DontInline
  public static void caught(int depth) {
    if (on)
      HeapwrightCalls.unwind(depth, null);
  }

  @DontInline
  public static void requestBegins(int site) {
    if (!on)
      return;
    long log = HeapwrightLog.current();
    HeapwrightCalls.touch(log);
    HeapwrightLog.append(log, HeapwrightLog.REQUEST_BEGIN, 0, 0, site);
  }

  @DontInline
  public static void requestEnds() {
    if (on)
      HeapwrightLog.append(HeapwrightLog.current(), HeapwrightLog.REQUEST_END, 0, 0, 0);
  }

  // Births.

  /** A constructor is about to be called for the object made at the site. */
  @DontInline
  public static void constructing(int site) {
    if (!on)
      return;
    long log = HeapwrightLog.current();
    HeapwrightCalls.touch(log); // Here, so that the birth is in this frame and not in Object's constructor.
    HeapwrightObjects.pushSite(log, site);
  }

  /** From Object's constructor. */
  @DontInline
  public static void created(Object object) {
    if (!on)
      return;
    long log = HeapwrightLog.current();
    if (isKnown(object))
      return;
    long layout = layout(object);
    HeapwrightObjects.born(
        log, object, layout, HeapwrightObjects.popSite(log, HeapwrightObjects.type(layout)));
  }

  @DontInline
  public static void constructed(Object object) {
    if (!on)
      return;
    long log = HeapwrightLog.current();
    int subject = identity(object);
    HeapwrightLog.forgetUse(log, subject);
    HeapwrightLog.append(log, HeapwrightLog.CONSTRUCTED, subject, 0, 0);
  }

  /** The object may be new, with null in all its slots. */
  @DontInline
  public static void allocated(Object object, int site) {
    if (!on || object == null)
      return;
    long log = HeapwrightLog.current();
    if (isKnown(object))
      return;
    HeapwrightCalls.touch(log);
    HeapwrightObjects.born(log, object, layout(object), site);
  }

  /** A new array of several dimensions. */
  @DontInline
  public static void allocatedArrays(Object array, int site) {
    if (!on)
      return;
    allocated(array, site);
    if (!(array instanceof Object[] rows))
      return;
    for (int index = 0; index < rows.length && rows[index] != null; index++) {
      allocatedArrays(rows[index], site);
      store(HeapwrightLog.STORE_ELEMENT | NOT_A_USE, rows, index, rows[index]);
    }
  }

  /** After any method named clone. Only Object's returns a copy that is not yet known. */
  @DontInline
  public static void cloned(Object copy, Object original, int site) {
    if (!on || copy == null || isKnown(copy))
      return;
    if (copy == original || copy.getClass() != original.getClass()) {
      returned(copy, site);
      return;
    }
    long log = HeapwrightLog.current();
    int source = identity(original);
    allocated(copy, site);
    HeapwrightLog.append(log, HeapwrightLog.CLONE, identity(copy), source, 0);
  }

  // Stores, each after it has happened.

  @DontInline
  public static void stored(Object holder, Object value, int field) {
    if (on)
      store(STORE, holder, offset(holder, field), value);
  }

  /** By the holder's own constructor. */
  @DontInline
  public static void initialized(Object holder, Object value, int field) {
    if (on)
      store(STORE | NOT_A_USE, holder, offset(holder, field), value);
  }

  @DontInline
  public static void storedElement(Object array, int index) {
    if (!on)
      return;
    if (array instanceof Object[] elements) {
      store(HeapwrightLog.STORE_ELEMENT, array, index, elements[index]);
    } else {
      use(array);
    }
  }

  @DontInline
  public static void storedStatic(Object value, Object owner, int field) {
    if (on)
      store(HeapwrightLog.STORE_STATIC, null, HeapwrightAccesses.staticIndex(owner, field), value);
  }

  @DontInline
  public static void storedAt(boolean succeeded, Object holder, long offset) {
    if (!on || holder == null)
      return;
    if (succeeded) {
      HeapwrightAccesses.storeAt(holder, offset);
    } else {
      use(holder);
    }
  }

  @DontInline
  public static void exchangedAt(Object old, Object expected, Object holder, long offset) {
    acquired(old);
    storedAt(old == expected, holder, offset);
  }

  @DontInline
  public static void copied(Object from, int fromIndex, Object to, int toIndex, int count) {
    if (!on)
      return;
    if (count == 0 || !(to instanceof Object[])) {
      use(from);
      use(to);
    } else if (isKnown(to)) {
      long log = HeapwrightLog.current();
      HeapwrightCalls.touch(log);
      HeapwrightLog.append(log, HeapwrightLog.COPY, identity(to), identity(from), count, toIndex, fromIndex);
    } else {
      identity(to); // It is adopted as it is now, copy and all.
    }
  }

  // Method handles and reflection reach System.arraycopy and Array.set with no call that names them.

  @DontInline
  public static void copiedIf(Object from, int fromIndex, Object to, int toIndex, int count, Object target) {
    if (on && HeapwrightAccesses.owner(target) == System.class)
      copied(from, fromIndex, to, toIndex, count);
  }

  @DontInline
  public static void storedElementIf(Object array, int index, Object target) {
    if (on && HeapwrightAccesses.owner(target) == Array.class)
      storedElement(array, index);
  }

  /** After a call that reflection made natively. */
  @DontInline
  public static void reflected(Object method, Object list) {
    if (!on || !(list instanceof Object[] arguments))
      return;
    if (HeapwrightAccesses.owner(method) == System.class && arguments.length == 5)
      written(arguments[2], 0);
    if (HeapwrightAccesses.owner(method) == Array.class && arguments.length == 3)
      written(arguments[0], 0);
  }

  @DontInline
  public static void cleared(Object reference, boolean byCollector) {
    if (!on || HeapwrightAccesses.read(STORE, reference, HeapwrightAccesses.REFERENT) != null)
      return;
    int flags = byCollector ? NOT_A_USE | HeapwrightLog.CLEARING : 0;
    store(STORE | flags, reference, HeapwrightAccesses.REFERENT, null);
  }

  // Uses, each before it happens, and loads, each after.

  @DontInline
  public static void used(Object object) {
    if (on && object != null)
      use(object);
  }

  @DontInline
  public static void acquired(Object value) {
    if (on && value != null)
      acquire(ACQUIRE, 0, value);
  }

  @DontInline
  public static void loaded(Object holder, Object value, int field) {
    if (on)
      load(HeapwrightLog.LOAD, holder, offset(holder, field), value);
  }

  @DontInline
  public static void loadedElement(Object array, int index, Object value) {
    if (on)
      load(HeapwrightLog.LOAD_ELEMENT, array, index, value);
  }

  @DontInline
  public static void loadedStatic(Object value, Object owner, int field) {
    if (on)
      acquire(HeapwrightLog.LOAD_STATIC, HeapwrightAccesses.staticIndex(owner, field), value);
  }

  @DontInline
  public static void loadedAt(Object value, Object holder, long offset) {
    if (!on || holder == null)
      return;
    if (holder instanceof Object[]) {
      loadedElement(holder, HeapwrightAccesses.elementIndex(offset), value);
    } else {
      load(HeapwrightLog.LOAD, holder, (int) offset, value);
    }
  }

  /** After any method named get, since the JVM replaces the body of Reference's. */
  @DontInline
  public static void loadedReferent(Object receiver, Object value) {
    if (!on || !(receiver instanceof Reference))
      return;
    if (value != null && value == HeapwrightAccesses.read(STORE, receiver, HeapwrightAccesses.REFERENT)) {
      load(HeapwrightLog.LOAD, receiver, HeapwrightAccesses.REFERENT, value);
    } else {
      use(receiver);
    }
  }

  /** The code is the width, doubled, plus 1 for a write, plus 256 in the holder's constructor. */
  @DontInline
  public static void accessed(Object holder, int field, int code) {
    if (!on || holder == null)
      return;
    HeapwrightAccesses.access(holder, offset(holder, field), (code & 0xff) >> 1, code >> 8 << 1 | code & 1);
  }

  @DontInline
  public static void accessedElement(Object array, int index, boolean write) {
    if (!on || array == null || index < 0 || index >= HeapwrightObjects.length(array))
      return;
    long layout = layout(array);
    int width = HeapwrightObjects.elementSize(layout);
    HeapwrightAccesses.access(
        array, HeapwrightObjects.baseSize(layout) + index * width, width, write ? 1 : 0);
  }

  // What the VM does unseen.

  /** The VM keeps the value in a constant pool. A number other than zero names the entry. */
  @DontInline
  public static void constant(Object value, int number) {
    if (!on || value == null || HeapwrightAccesses.resolved(number) != 0)
      return;
    HeapwrightAgent.pin(value);
    if (number != 0)
      HeapwrightAccesses.markResolved(number);
  }

  /** Likewise with the one element of the array, which is what a call site is linked to. */
  @DontInline
  public static void linked(Object appendix) {
    if (appendix instanceof Object[] box && box.length > 0)
      constant(box[0], 0);
  }

  /** From a native or intrinsic method. */
  @DontInline
  public static void returned(Object value, int site) {
    if (!on || value == null)
      return;
    if (!isKnown(value))
      HeapwrightAgent.adopt(value, site, HeapwrightLog.caller());
    acquire(ACQUIRE, 0, value);
  }

  /** The VM has written to the object. */
  @DontInline
  public static void written(Object object, int site) {
    if (on && object != null)
      HeapwrightAgent.rescan(object, site, HeapwrightLog.caller());
  }

  @DontInline
  public static void collected() {
    if (on)
      HeapwrightAgent.collected();
  }

  // Threads.

  @DontInline
  public static void starting(Object thread) {
    if (on)
      HeapwrightAccesses.mark(HeapwrightLog.THREAD_START, thread);
  }

  @DontInline
  public static void joined(Object thread) {
    if (on)
      HeapwrightAccesses.mark(HeapwrightLog.THREAD_JOIN, thread);
  }

  @DontInline
  public static void ended(Object thread) {
    if (on)
      HeapwrightAccesses.mark(HeapwrightLog.THREAD_END, thread);
  }

  /** The carrier is about to run as the thread: a virtual one, or itself again. */
  @DontInline
  public static void mounting(Object carrier, Object thread) {
    if (!on)
      return;
    long log = HeapwrightLog.current();
    HeapwrightCalls.touch(log); // The calls that wait are not the next thread's.
    HeapwrightLog.handOver(log, thread, identity(thread), thread != carrier);
  }
}
