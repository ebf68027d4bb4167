import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Tarjan's strongly connected components, on random graphs that are all different. */
public class Components {
  static final class Vertex {
    final List<Vertex> successors = new ArrayList<>();
    int order;
    int low;
    boolean open;
  }

  final ArrayDeque<Vertex> stack = new ArrayDeque<>();
  final List<List<Vertex>> found = new ArrayList<>();
  int visited;

  void visit(Vertex vertex) {
    vertex.order = vertex.low = ++visited;
    vertex.open = true;
    stack.push(vertex);
    for (Vertex next : vertex.successors) {
      if (next.order == 0)
        visit(next);
      if (next.open)
        vertex.low = Math.min(vertex.low, next.low);
    }
    if (vertex.low != vertex.order)
      return;
    List<Vertex> component = new ArrayList<>();
    while (vertex.open) {
      component.add(stack.peek());
      stack.pop().open = false;
    }
    found.add(component);
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    long total = 0;
    for (int round = 0; round < Integer.parseInt(args[0]) * 10; round++) {
      Vertex[] graph = new Vertex[10_000];
      for (int at = 0; at < graph.length; at++) graph[at] = new Vertex();
      for (int edge = 0; edge < 12_000; edge++) {
        graph[random.nextInt(graph.length)].successors.add(graph[random.nextInt(graph.length)]);
      }
      Components components = new Components();
      for (Vertex vertex : graph) {
        if (vertex.order == 0)
          components.visit(vertex);
      }
      total += components.found.size();
    }
    System.out.println(total);
  }
}
