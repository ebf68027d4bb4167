/** trees.mop as a person would write it in Java. */
public final class Trees {
  static final class Node {
    Node left;
    Node right;
  }

  static Node kept;

  static Node grow(int levels) {
    Node node = new Node();
    if (levels > 0) {
      node.left = grow(levels - 1);
      node.right = grow(levels - 1);
    }
    return node;
  }

  static int count(Node node) {
    return node.left == null ? 1 : 1 + count(node.left) + count(node.right);
  }

  public static void main(String[] arguments) {
    kept = grow(18);
    long nodes = 0;
    for (int turn = 0; turn < 50_000; ++turn) {
      nodes += count(grow(10));
    }
    System.out.println(nodes);
  }
}
