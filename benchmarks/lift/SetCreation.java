import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Multiset;
import java.util.Random;

/** Guava's hashed collections, filled again and again from one set of random keys. */
public class SetCreation {
  record Key(int value) {}

  public static void main(String[] args) {
    int[] values = new Random(1).ints(5_000, 0, 20_000).toArray();
    long total = 0;
    for (int round = 0; round < Integer.parseInt(args[0]) * 25; round++) {
      Multiset<Key> counts = HashMultiset.create();
      for (int value : values) counts.add(new Key(value));
      total += ImmutableSet.copyOf(counts.elementSet()).size();
    }
    System.out.println(total);
  }
}
