import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;

/** One segment of Guava's cache, which evicts its oldest entry for each new one. */
public class CacheEviction {
  record Key(int value) {
    @Override
    public int hashCode() {
      return value % 4096;
    }
  }

  public static void main(String[] args) {
    Cache<Key, long[]> cache = CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(2048).build();
    for (int number = 0; number < Integer.parseInt(args[0]) * 100_000; number++) {
      cache.put(new Key(number), new long[16]);
    }
    System.out.println(cache.size());
  }
}
