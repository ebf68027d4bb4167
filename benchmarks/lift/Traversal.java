import com.google.common.collect.ImmutableList;
import com.google.common.graph.Traverser;
import java.util.List;
import java.util.Random;

/** Guava's iterators over a tree of random shape. */
public class Traversal {
  record Branch(int weight, List<Branch> children) {}

  static Branch plant(int size, Random random) {
    if (size < 3)
      return new Branch(size, ImmutableList.of());
    int left = 1 + random.nextInt(size - 2);
    return new Branch(size, ImmutableList.of(plant(left, random), plant(size - 1 - left, random)));
  }

  public static void main(String[] args) {
    Branch root = plant(10_000, new Random(1));
    Traverser<Branch> traverser = Traverser.forTree(Branch::children);
    long total = 0;
    for (int round = 0; round < Integer.parseInt(args[0]) * 30; round++) {
      for (Branch branch : traverser.depthFirstPreOrder(root)) total += branch.weight;
      for (Branch branch : traverser.breadthFirst(root)) total += branch.weight;
    }
    System.out.println(total);
  }
}
