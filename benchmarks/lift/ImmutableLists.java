import com.google.common.collect.ImmutableList;

/** Guava's immutable lists of several sizes: built, reversed and copied. */
public class ImmutableLists {
  record Item(int number) {}

  public static void main(String[] args) {
    long total = 0;
    for (int round = 0; round < Integer.parseInt(args[0]) * 8; round++) {
      for (int size = 10; size <= 10_000; size *= 10) {
        for (int list = 0; list < 20_000 / size; list++) {
          ImmutableList.Builder<Item> builder = ImmutableList.builder();
          for (int number = 0; number < size; number++) builder.add(new Item(number));
          ImmutableList<Item> items = builder.build();
          total += ImmutableList.copyOf(items.subList(1, size)).size();
          for (Item item : items.reverse()) total += item.number;
        }
      }
    }
    System.out.println(total);
  }
}
