import java.util.stream.IntStream;

/** Builds and walks binary trees, and does nothing else: the worst case for a recorder. */
public record Trees(Trees left, Trees right) {
  static Trees build(int depth) {
    return depth == 0 ? new Trees(null, null) : new Trees(build(depth - 1), build(depth - 1));
  }

  int leaves() {
    return left == null ? 1 : left.leaves() + right.leaves();
  }

  public static void main(String[] arguments) {
    IntStream rounds = IntStream.range(0, 400);
    if (arguments.length > 0)
      rounds = rounds.parallel();
    System.out.println(rounds.map(round -> build(14).leaves()).sum());
  }
}
