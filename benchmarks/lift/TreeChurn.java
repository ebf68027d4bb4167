/** Builds and drops binary trees of many depths, from the top and from the bottom, beside long-lived data. */
public class TreeChurn {
  static final class Node {
    Node left;
    Node right;
    int key;
    int weight;
  }

  static void grow(Node node, int depth) {
    if (depth == 0)
      return;
    node.left = new Node();
    node.right = new Node();
    grow(node.left, depth - 1);
    grow(node.right, depth - 1);
  }

  static Node join(int depth) {
    if (depth == 0)
      return new Node();
    Node left = join(depth - 1);
    Node right = join(depth - 1);
    Node node = new Node();
    node.left = left;
    node.right = right;
    return node;
  }

  static int count(Node node) {
    return node == null ? 0 : 1 + count(node.left) + count(node.right);
  }

  public static void main(String[] args) {
    int scale = Integer.parseInt(args[0]);
    Node kept = new Node();
    grow(kept, 16);
    double[] samples = new double[400_000];
    long total = 0;
    for (int depth = 4; depth <= 16; depth += 4) {
      for (int tree = 0; tree < scale << 16 - depth; tree++) {
        Node root = new Node();
        grow(root, depth);
        total += count(root) + count(join(depth));
      }
    }
    System.out.println(total + count(kept) + samples.length);
  }
}
