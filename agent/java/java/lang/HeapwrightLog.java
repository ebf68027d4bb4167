package java.lang;

import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ForceInline;

/** Appends to a thread's log, which is the address of a ThreadLog: see shared.hpp. */
final class HeapwrightLog {
  // The kinds of record in spool.hpp.
  static final int OPERANDS = 0;
  static final int THREAD = 1;
  static final int NEW = 2;
  static final int NEW_ARRAY = 3;
  static final int CONSTRUCTED = 5;
  static final int STORE = 6;
  static final int STORE_ELEMENT = 7;
  static final int STORE_STATIC = 8;
  static final int COPY = 9;
  static final int CLONE = 10;
  static final int LOAD = 11;
  static final int LOAD_ELEMENT = 12;
  static final int LOAD_STATIC = 13;
  static final int ACQUIRE = 14;
  static final int USE = 15;
  static final int ACCESS = 16;
  static final int THREAD_START = 20;
  static final int THREAD_END = 21;
  static final int THREAD_JOIN = 22;
  static final int CALL = 26;
  static final int RETURN = 27;
  static final int REQUEST_BEGIN = 28;
  static final int REQUEST_END = 29;

  // A record's head is its kind with a detail above it. These details are flags of a store.
  static final int DETAIL = 8;
  static final int NOT_A_USE = 1 << DETAIL;
  static final int CLEARING = 4 << DETAIL;

  static final int CURSOR = 0;
  static final int LIMIT = 8;
  static final int TURN = 16;
  static final int BUDGET = 24;
  static final int THREAD_IDENTITY = 32;
  static final int IS_VIRTUAL = 36;
  static final int NEXT_IDENTITY = 40;
  static final int LAST_IDENTITY = 44;
  static final int PENDING_TOP = 48;
  private static final int STACK_SIZE = 52;
  private static final int STACK_START = 56;
  static final int PENDING = 64;
  static final int PENDING_SIZE = 16;
  private static final int CACHE_BITS = 12;
  private static final int USED = 128;
  private static final int LOADED = USED + (8 << CACHE_BITS);
  static final int WAITING_COUNT = LOADED + (8 << CACHE_BITS);
  static final int WAITING = WAITING_COUNT + 4;

  private static final Unsafe U = Unsafe.getUnsafe();
  private static final long LOG = U.objectFieldOffset(Thread.class, "heapwright$log");
  private static final long CALLER = U.objectFieldOffset(Thread.class, "heapwright$caller");

  private HeapwrightLog() {}

  @ForceInline
  static long current() {
    long log = U.getLong(Thread.currentThread(), LOG);
    return log != 0 ? log : attach();
  }

  @DontInline
  private static long attach() {
    long log = HeapwrightAgent.attach();
    U.putLong(Thread.currentThread(), LOG, log);
    return log;
  }

  /** A carrier lends its log to each virtual thread that it runs. */
  static void handOver(long log, Object thread, int identity, boolean isVirtual) {
    U.putLong(thread, LOG, log);
    U.putInt(log + THREAD_IDENTITY, identity);
    U.putInt(log + IS_VIRTUAL, isVirtual ? 1 : 0);
    U.putLong(log + TURN, 0);
  }

  @ForceInline
  static boolean isOnStack(long log, long address) {
    long depth = address - U.getLong(log + STACK_START);
    return depth >= 0 && depth < U.getInt(log + STACK_SIZE);
  }

  /** The site of the nearest application frame. */
  @ForceInline
  static int caller() {
    return U.getInt(Thread.currentThread(), CALLER);
  }

  @ForceInline
  static void setCaller(int site) {
    U.putInt(Thread.currentThread(), CALLER, site);
  }

  @ForceInline
  static long turn(long log) {
    return U.getLong(log + TURN);
  }

  /** Whether no turn has been taken since this one. */
  @ForceInline
  static boolean isLatest(long turn) {
    return U.getLongVolatile(null, HeapwrightAgent.TURN) == turn;
  }

  @DontInline
  static long takeTurn(long log) {
    if (U.getLong(log + CURSOR) >= U.getLong(log + LIMIT))
      HeapwrightAgent.flush();
    long turn = U.getAndAddLong(null, HeapwrightAgent.TURN, 1) + 1;
    long cursor = U.getLong(log + CURSOR);
    int head = THREAD | U.getInt(log + IS_VIRTUAL) << DETAIL;
    put(cursor, head, (int) turn, (int) (turn >>> 32), U.getInt(log + THREAD_IDENTITY));
    U.putLongRelease(null, log + CURSOR, cursor + 16);
    U.putLong(log + TURN, turn);
    return turn;
  }

  @ForceInline
  static void append(long log, int head, int subject, int value, int number) {
    if (!isLatest(turn(log)))
      takeTurn(log);
    appendInTurn(log, head, subject, value, number);
  }

  /** For a caller that has made sure of its turn. */
  @ForceInline
  static void appendInTurn(long log, int head, int subject, int value, int number) {
    long cursor = U.getLong(log + CURSOR);
    put(cursor, head, subject, value, number);
    advance(log, cursor + 16);
  }

  /** The same, behind a record of two more operands from which nothing can part it. */
  @ForceInline
  static void append(long log, int head, int subject, int value, int number, int first, int second) {
    if (!isLatest(turn(log)))
      takeTurn(log);
    long cursor = U.getLong(log + CURSOR);
    put(cursor, OPERANDS, first, second, 0);
    put(cursor + 16, head, subject, value, number);
    advance(log, cursor + 32);
  }

  @ForceInline
  private static void put(long address, int head, int subject, int value, int number) {
    U.putLong(address, pair(head, subject));
    U.putLong(address + 8, pair(value, number));
  }

  @ForceInline
  private static long pair(int low, int high) {
    return low & 0xffffffffL | (long) high << 32;
  }

  @ForceInline
  private static void advance(long log, long cursor) {
    U.putLongRelease(null, log + CURSOR, cursor);
    // The next record then flushes before it is written, so no overflow of the stack can overrun the log.
    if (cursor >= U.getLong(log + LIMIT))
      U.putLong(log + TURN, 0);
  }

  /** Whether this thread has logged a use of the object in this window. From now on, it has. */
  @ForceInline
  static boolean repeatsUse(long log, int identity) {
    return repeats(useEntry(log, identity), identity);
  }

  @ForceInline
  static void forgetUse(long log, int identity) {
    U.putLong(useEntry(log, identity), 0);
  }

  @ForceInline
  static boolean repeatsLoad(long log, int holder, int slot, int value) {
    long place = pair(holder, slot) * 0x9e3779b97f4a7c15L;
    return repeats(log + LOADED + (place >>> 64 - CACHE_BITS << 3), place + value);
  }

  @ForceInline
  private static long useEntry(long log, int identity) {
    return log + USED + ((identity & (1 << CACHE_BITS) - 1) << 3);
  }

  @ForceInline
  private static boolean repeats(long entry, long key) {
    if (!HeapwrightAgent.MERGES)
      return false;
    long salted = key ^ U.getLong(HeapwrightAgent.WINDOW);
    if (U.getLong(entry) == salted)
      return true;
    U.putLong(entry, salted);
    return false;
  }
}
