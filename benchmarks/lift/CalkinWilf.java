import java.util.ArrayList;
import java.util.List;

/** Lists the positive fractions in the Calkin-Wilf order, and keeps one in a hundred. */
public class CalkinWilf {
  record Fraction(long above, long below) {
    static Fraction of(long above, long below) {
      long divisor = above;
      for (long rest = below; rest != 0;) {
        long next = divisor % rest;
        divisor = rest;
        rest = next;
      }
      return new Fraction(above / divisor, below / divisor);
    }

    Fraction minus(Fraction other) {
      return of(above * other.below - other.above * below, below * other.below);
    }

    Fraction successor() {
      Fraction rest = new Fraction(above / below * 2 + 1, 1).minus(this);
      return new Fraction(rest.below, rest.above);
    }
  }

  public static void main(String[] args) {
    List<Fraction> kept = new ArrayList<>();
    Fraction term = new Fraction(1, 1);
    int terms = Integer.parseInt(args[0]) * 300_000;
    for (int index = 0; index < terms; index++) {
      term = term.successor();
      if (index % 100 == 0)
        kept.add(term);
    }
    System.out.println(kept.get(kept.size() - 1).above);
  }
}
