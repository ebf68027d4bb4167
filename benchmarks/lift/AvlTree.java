import java.util.Random;

/** Balanced trees of random keys, each filled and then half emptied. */
public class AvlTree {
  static final class Node {
    final int key;
    final long[] value = new long[24];
    int height = 1;
    Node left;
    Node right;

    Node(int key) {
      this.key = key;
    }
  }

  static int height(Node node) {
    return node == null ? 0 : node.height;
  }

  static Node measured(Node node) {
    node.height = 1 + Math.max(height(node.left), height(node.right));
    return node;
  }

  static Node turnLeft(Node node) {
    Node top = node.right;
    node.right = top.left;
    top.left = measured(node);
    return measured(top);
  }

  static Node turnRight(Node node) {
    Node top = node.left;
    node.left = top.right;
    top.right = measured(node);
    return measured(top);
  }

  static Node balanced(Node node) {
    int lean = height(node.right) - height(node.left);
    if (lean > 1) {
      if (height(node.right.left) > height(node.right.right))
        node.right = turnRight(node.right);
      return turnLeft(node);
    }
    if (lean < -1) {
      if (height(node.left.right) > height(node.left.left))
        node.left = turnLeft(node.left);
      return turnRight(node);
    }
    return measured(node);
  }

  static Node insert(Node node, int key) {
    if (node == null)
      return new Node(key);
    if (key < node.key) {
      node.left = insert(node.left, key);
    } else {
      node.right = insert(node.right, key);
    }
    return balanced(node);
  }

  static Node removeLeast(Node node) {
    if (node.left == null)
      return node.right;
    node.left = removeLeast(node.left);
    return balanced(node);
  }

  public static void main(String[] args) {
    int[] keys = new Random(1).ints(5_000).toArray();
    long total = 0;
    for (int round = 0; round < Integer.parseInt(args[0]) * 10; round++) {
      Node root = null;
      for (int key : keys) root = insert(root, key);
      for (int removed = 0; removed < keys.length / 2; removed++) root = removeLeast(root);
      total += root.height;
    }
    System.out.println(total);
  }
}
