import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/** An HTTP server on loopback that prints its port, and leaks a visit for every tenth item. */
public class Shop {
  record Visit(int item, long time) {}

  static final Map<Integer, Visit> VISITS = new ConcurrentHashMap<>();

  static void handle(HttpExchange exchange) throws IOException {
    int item = Integer.parseInt(exchange.getRequestURI().getPath().substring(1));
    Visit visit = new Visit(item, System.nanoTime()); // The leak.
    if (item % 10 == 0)
      VISITS.put(item, visit);
    byte[] body = ("Item " + visit.item() + " is in stock.\n").getBytes(StandardCharsets.UTF_8);
    exchange.sendResponseHeaders(200, body.length);
    try (var out = exchange.getResponseBody()) {
      out.write(body);
    }
  }

  public static void main(String[] arguments) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true"); // Or each reply waits 40 ms for an ACK.
    HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", Shop::handle);
    server.setExecutor(Executors.newFixedThreadPool(4));
    server.start();
    System.out.println(server.getAddress().getPort());
  }
}
