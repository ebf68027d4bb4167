package java.lang;

import static java.lang.HeapwrightLog.DETAIL;
import static java.lang.HeapwrightLog.PENDING;
import static java.lang.HeapwrightLog.PENDING_SIZE;
import static java.lang.HeapwrightLog.PENDING_TOP;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** Gives objects their identities, which live in the hash bits of their headers, and logs their births. */
final class HeapwrightObjects {
  private static final Unsafe U = Unsafe.getUnsafe();
  private static final int FIRST_IDENTITY = 1 << 27;
  private static final byte KNOWN = 2;
  private static final int HASH_MASK = 0x7fffffff;
  private static final int HASH_SHIFT = findHashShift();
  /** The header holds the hash when these bits are those of an unlocked object, 01. */
  private static final int LOCK_MASK = lockingKeepsHash() ? 2 : 3;
  private static final long LENGTH = findLengthOffset();
  private static final long LAYOUT = U.objectFieldOffset(Class.class, "heapwright$layout");

  private HeapwrightObjects() {}

  private static int findHashShift() {
    Object probe = new Object();
    int hash = System.identityHashCode(probe);
    for (int shift = 8; shift <= 32; shift++) {
      if (((int) (U.getLong(probe, 0) >>> shift) & HASH_MASK) == hash)
        return shift;
    }
    throw new InternalError();
  }

  private static boolean lockingKeepsHash() {
    Object probe = new Object();
    int hash = System.identityHashCode(probe);
    synchronized (probe) {
      return hashIn(U.getLong(probe, 0)) == hash;
    }
  }

  private static long findLengthOffset() {
    byte[] probe = new byte[123];
    for (long offset = 8; offset <= 16; offset += 4) {
      if (U.getInt(probe, offset) == probe.length)
        return offset;
    }
    throw new InternalError();
  }

  @ForceInline
  private static int hashIn(long header) {
    return (int) (header >>> HASH_SHIFT) & HASH_MASK;
  }

  @ForceInline
  private static boolean holdsHash(long header) {
    return (header & LOCK_MASK) == (1 & LOCK_MASK);
  }

  @ForceInline
  private static boolean isKnown(int hash) {
    return hash >= FIRST_IDENTITY || U.getByteVolatile(null, HeapwrightAgent.KNOWN + hash) == KNOWN;
  }

  /** Whether the object's birth is in the log. */
  @ForceInline
  static boolean isKnown(Object object) {
    long header = U.getLong(object, 0);
    if (!holdsHash(header))
      return isKnown(System.identityHashCode(object));
    return hashIn(header) != 0 && isKnown(hashIn(header));
  }

  /** Adopts the object if it is not known. */
  @ForceInline
  static int identity(Object object) {
    long header = U.getLong(object, 0);
    int hash = hashIn(header);
    return holdsHash(header) && isKnown(hash) ? hash : identitySlowly(object);
  }

  @ForceInline
  static int identityOrZero(Object object) {
    return object == null ? 0 : identity(object);
  }

  @DontInline
  private static int identitySlowly(Object object) {
    long header = U.getLong(object, 0);
    if (!holdsHash(header)) {
      // Before JDK 23, locking moves the header to the locker's stack, and leaves its address behind.
      boolean lockedHere = (header & 3) == 0 && HeapwrightLog.isOnStack(HeapwrightLog.current(), header);
      int hash = lockedHere ? hashIn(U.getLong(header)) : System.identityHashCode(object);
      if (isKnown(hash))
        return hash;
    }
    return HeapwrightAgent.adopt(object, 0, 0);
  }

  // A layout has the class's number in its low 24 bits, an element's size in the next 8, and above them the
  // size of an instance or of an array's header.

  @ForceInline
  static long layout(Object object) {
    long layout = U.getLong(object.getClass(), LAYOUT);
    return baseSize(layout) != 0 ? layout : HeapwrightAgent.describe(object);
  }

  @ForceInline
  static int type(long layout) {
    return (int) layout & 0xffffff;
  }

  @ForceInline
  static int elementSize(long layout) {
    return (int) layout >>> 24;
  }

  @ForceInline
  static int baseSize(long layout) {
    return (int) (layout >>> 32);
  }

  @ForceInline
  static int length(Object array) {
    return U.getInt(array, LENGTH);
  }

  /** Logs the birth of an object that is not known, and that no other thread has. */
  @ForceInline
  static int born(long log, Object object, long layout, int site) {
    int length = elementSize(layout) == 0 ? 0 : length(object);
    long budget =
        U.getLong(log + HeapwrightLog.BUDGET) - baseSize(layout) - (long) length * elementSize(layout);
    U.putLong(log + HeapwrightLog.BUDGET, budget);
    // Before the stamp, since a snapshot may come meanwhile, and takes what is stamped as logged.
    int sampled = budget < 0 ? HeapwrightAgent.sample(site) : site;
    int identity = stamp(log, object);
    int caller = (site & 1) != 0 ? site : HeapwrightLog.caller();
    int type = type(layout) << DETAIL;
    if (elementSize(layout) == 0) {
      HeapwrightLog.append(log, HeapwrightLog.NEW | type, identity, sampled, caller);
    } else if (caller == site && site != 0) {
      HeapwrightLog.append(log, HeapwrightLog.NEW_ARRAY | type, identity, sampled, length);
    } else {
      HeapwrightLog.append(log, HeapwrightLog.NEW_ARRAY | type, identity, sampled, length, caller, 0);
    }
    if (identity < FIRST_IDENTITY)
      U.putByteVolatile(null, HeapwrightAgent.KNOWN + identity, KNOWN);
    if (budget < 0)
      HeapwrightAgent.endWindow(site);
    return identity;
  }

  @ForceInline
  private static int stamp(long log, Object object) {
    if (U.getInt(log + HeapwrightLog.NEXT_IDENTITY) == U.getInt(log + HeapwrightLog.LAST_IDENTITY)) {
      HeapwrightAgent.takeIdentities();
    }
    long header = U.getLong(object, 0);
    // A snapshot of the roots may have met the object on the stack, and had the VM hash it.
    if (!holdsHash(header) || hashIn(header) != 0)
      return System.identityHashCode(object);
    int identity = U.getInt(log + HeapwrightLog.NEXT_IDENTITY);
    U.putInt(log + HeapwrightLog.NEXT_IDENTITY, identity + 1);
    U.putLong(object, 0, header | (long) identity << HASH_SHIFT);
    return identity;
  }

  // No hook may have an object before Object's constructor, so its site waits in a ring. Constructors nest
  // on the way there, may throw, and may be called with no site, so an entry counts only if its class fits.

  @ForceInline
  static void pushSite(long log, int site) {
    int top = U.getInt(log + PENDING_TOP) + 1;
    U.putInt(log + PENDING_TOP, top);
    U.putInt(pending(log, top), site);
  }

  @ForceInline
  static int popSite(long log, int type) {
    int top = U.getInt(log + PENDING_TOP);
    return siteClass(U.getInt(pending(log, top))) == type ? pop(log, top) : searchSites(log, top, type);
  }

  @DontInline
  private static int searchSites(long log, int top, int type) {
    for (int depth = 0; depth < PENDING_SIZE; depth++) {
      int site = U.getInt(pending(log, top - depth));
      if (site == 0)
        break;
      int made = siteClass(site);
      if ((made != 0 ? made : HeapwrightAgent.matchSite(site, type)) == type)
        return pop(log, top - depth);
    }
    return 0;
  }

  @ForceInline
  private static int pop(long log, int position) {
    int site = U.getInt(pending(log, position));
    U.putInt(pending(log, position), 0);
    U.putInt(log + PENDING_TOP, position - 1);
    return site;
  }

  @ForceInline
  private static long pending(long log, int position) {
    return log + PENDING + ((position & PENDING_SIZE - 1) << 2);
  }

  @ForceInline
  private static int siteClass(int site) {
    return U.getInt(HeapwrightAgent.SITE_CLASSES + 4L * (site >>> 1));
  }
}
