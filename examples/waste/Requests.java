/** The work that every example does: it makes only young garbage, and is what moves the clock. */
final class Requests {
  private Requests() {}

  static long serve(int count) {
    long sum = 0;
    for (int request = 0; request < count; request++) sum += checksum(page(request, 4096));
    return sum;
  }

  static byte[] page(int seed, int size) {
    byte[] page = new byte[size];
    page[seed % size] = (byte) seed;
    return page;
  }

  static long checksum(byte[] page) {
    long sum = 0;
    for (int index = 0; index < page.length; index += 64) sum += page[index];
    return sum;
  }
}
