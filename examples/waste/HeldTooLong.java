/** A tree is built and summed at the start, and its field is never cleared. */
public final class HeldTooLong {
  static final class Node {
    Node left;
    Node right;
    long[] weights;
  }

  static final class Server {
    Node plan;
    long served;
  }

  static Node build(int depth) {
    Node node = new Node();
    node.weights = new long[64]; // Waste.
    node.weights[0] = depth;
    if (depth > 0) {
      node.left = build(depth - 1);
      node.right = build(depth - 1);
    }
    return node;
  }

  static long sum(Node node) {
    return node == null ? 0 : node.weights[0] + sum(node.left) + sum(node.right);
  }

  public static void main(String[] arguments) {
    Server server = new Server();
    server.plan = build(13);
    server.served = sum(server.plan);
    if (arguments.length > 0)
      server.plan = null; // The fix.
    byte[] buffer = Requests.page(0, 4 << 20);
    for (int round = 0; round < 200; round++) server.served += Requests.serve(100) + buffer[round];
    System.out.println(server.served);
  }
}
