package java.lang;

import jdk.internal.misc.Unsafe;

/** What the agent's native code offers. The offsets are those of the structs in shared.hpp. */
final class HeapwrightAgent {
  private static final Unsafe U = Unsafe.getUnsafe();
  private static final long SHARED = registerNatives();

  static final long TURN = SHARED;
  static final long WINDOW = SHARED + 64;
  static final long KNOWN = U.getLong(SHARED + 128);
  static final long NUMBERS = U.getLong(SHARED + 136);
  static final long SITE_CLASSES = U.getLong(SHARED + 144);
  static final int ELEMENT_BASE = U.getInt(SHARED + 152);
  static final int ELEMENT_SIZE = U.getInt(SHARED + 156);
  static final boolean USES = U.getByte(SHARED + 160) != 0;
  static final boolean MERGES = U.getByte(SHARED + 161) != 0;
  static final boolean CALLS = U.getByte(SHARED + 162) != 0;

  private HeapwrightAgent() {}

  private static native long registerNatives();

  /** The log of this operating-system thread. */
  static native long attach();

  /** Empties this thread's log. */
  static native void flush();

  static native void takeIdentities();

  /** Just before the birth that ends a window: the site to log it with, which may have the stack too. */
  static native int sample(int site);

  /** This thread has used up its budget of bytes with an allocation at the site. */
  static native void endWindow(int site);

  static native long describe(Object instance);

  /** The class that the site makes, if that is the class given, or else zero. */
  static native int matchSite(int site, int type);

  static native int resolveField(Object holder, int field);

  static native int resolveStatic(Object owner, int field);

  static native Object staticValue(int index);

  /** Logs an object whose allocation was not seen, and all such that it reaches. */
  static native int adopt(Object object, int site, int caller);

  /** Logs what an object's slots hold now. */
  static native void rescan(Object object, int site, int caller);

  /** The VM holds the object from now on. */
  static native void pin(Object object);

  static native void collected();
}
