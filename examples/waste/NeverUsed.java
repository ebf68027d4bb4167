/** Every connection gets a buffer for uploads, and none uploads. */
public final class NeverUsed {
  static final class Connection {
    final byte[] upload = new byte[64 * 1024]; // Waste.
    long served;
  }

  public static void main(String[] arguments) {
    Connection[] connections = new Connection[100];
    for (int index = 0; index < connections.length; index++) connections[index] = new Connection();
    for (int round = 0; round < 200; round++) {
      for (Connection connection : connections) connection.served += Requests.serve(1);
    }
    System.out.println(connections[0].served);
  }
}
