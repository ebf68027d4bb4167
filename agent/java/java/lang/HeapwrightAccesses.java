package java.lang;

import static java.lang.HeapwrightObjects.identity;
import static java.lang.HeapwrightObjects.identityOrZero;

import java.lang.reflect.Method;
import jdk.internal.loader.BootLoader;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** Logs stores, loads and uses. */
final class HeapwrightAccesses {
  private static final Unsafe U = Unsafe.getUnsafe();
  static final int REFERENT = (int) U.objectFieldOffset(java.lang.ref.Reference.class, "referent");

  private static final long METHOD_OWNER = U.objectFieldOffset(Method.class, "clazz");
  private static final long MEMBER_OWNER =
      U.objectFieldOffset(BootLoader.loadClassOrNull("java.lang.invoke.MemberName"), "clazz");

  private HeapwrightAccesses() {}

  /** The class that declares a Method, or a method handle's MemberName. Their own getters have hooks. */
  static Object owner(Object method) {
    return U.getReference(method, method instanceof Method ? METHOD_OWNER : MEMBER_OWNER);
  }

  /** What the agent has found for a number that the rewriter gave out, or zero. */
  @ForceInline
  static int resolved(int number) {
    return U.getInt(HeapwrightAgent.NUMBERS + 4L * number);
  }

  static void markResolved(int number) {
    U.putInt(HeapwrightAgent.NUMBERS + 4L * number, 1);
  }

  @ForceInline
  static int offset(Object holder, int field) {
    int offset = resolved(field);
    return offset != 0 ? offset : HeapwrightAgent.resolveField(holder, field);
  }

  @ForceInline
  static int staticIndex(Object owner, int field) {
    int index = resolved(field);
    return index != 0 ? index : HeapwrightAgent.resolveStatic(owner, field);
  }

  @ForceInline
  static int elementIndex(long offset) {
    return (int) ((offset - HeapwrightAgent.ELEMENT_BASE) / HeapwrightAgent.ELEMENT_SIZE);
  }

  /** The slot is an offset, an element's index or a static field's, as the kind in the head says. */
  @ForceInline
  static Object read(int head, Object holder, int slot) {
    int kind = head & 0xff;
    if (kind == HeapwrightLog.STORE)
      return U.getReference(holder, slot);
    if (kind == HeapwrightLog.STORE_ELEMENT)
      return ((Object[]) holder)[slot];
    return HeapwrightAgent.staticValue(slot);
  }

  @ForceInline
  static void store(int head, Object holder, int slot, Object value) {
    long log = HeapwrightLog.current();
    long turn = HeapwrightLog.turn(log);
    int subject = identityOrZero(holder);
    int target = identityOrZero(value);
    HeapwrightCalls.touch(log);
    if (!HeapwrightLog.isLatest(turn))
      target = readInNewTurn(log, head, holder, slot, value);
    HeapwrightLog.appendInTurn(log, head, subject, target, slot);
  }

  /**
   * Another thread may have overwritten the slot and logged that already. So this takes a turn and gives what
   * the slot held both before it, when that object's birth had been logged, and after it.
   */
  @DontInline
  private static int readInNewTurn(long log, int head, Object holder, int slot, Object value) {
    while (true) {
      int target = identityOrZero(value);
      HeapwrightLog.takeTurn(log);
      Object now = read(head, holder, slot);
      if (now == value)
        return target;
      value = now;
    }
  }

  /** A store by Unsafe or by native code. */
  @ForceInline
  static void storeAt(Object holder, long offset) {
    boolean isArray = holder instanceof Object[];
    int head = isArray ? HeapwrightLog.STORE_ELEMENT : HeapwrightLog.STORE;
    store(head, holder, isArray ? elementIndex(offset) : (int) offset, U.getReference(holder, offset));
  }

  @ForceInline
  static void load(int kind, Object holder, int slot, Object value) {
    long log = HeapwrightLog.current();
    int subject = identity(holder);
    int target = identityOrZero(value);
    boolean used = HeapwrightLog.repeatsUse(log, subject);
    if (!HeapwrightLog.repeatsLoad(log, subject, slot, target)) {
      HeapwrightLog.append(log, kind, subject, target, slot);
    } else if (!used) {
      HeapwrightLog.append(log, HeapwrightLog.USE, subject, 0, 0);
    }
  }

  /** The thread got the value from a static field, or else from no slot at all. */
  @ForceInline
  static void acquire(int kind, int index, Object value) {
    if (!HeapwrightAgent.USES)
      return;
    long log = HeapwrightLog.current();
    int target = identityOrZero(value);
    if (!HeapwrightLog.repeatsLoad(log, target, ~index, 0))
      HeapwrightLog.append(log, kind, 0, target, index);
  }

  @ForceInline
  static void use(Object object) {
    if (!HeapwrightAgent.USES)
      return;
    long log = HeapwrightLog.current();
    int subject = identity(object);
    if (!HeapwrightLog.repeatsUse(log, subject))
      HeapwrightLog.append(log, HeapwrightLog.USE, subject, 0, 0);
  }

  /** The detail is the event's flags, doubled, plus one for a write. */
  @ForceInline
  static void access(Object object, int offset, int width, int detail) {
    long log = HeapwrightLog.current();
    int head = HeapwrightLog.ACCESS | detail << HeapwrightLog.DETAIL;
    HeapwrightLog.append(log, head, identity(object), width, offset);
  }

  static void mark(int kind, Object thread) {
    long log = HeapwrightLog.current();
    HeapwrightLog.append(log, kind, 0, 0, identity(thread));
  }
}
