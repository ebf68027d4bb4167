/** Walks a syntax tree that counts Collatz steps, with boxed values and a chain of bindings. */
public class Evaluator {
  record Value(long number) {}

  record Scope(char name, Value value, Scope outer) {
    Value find(char wanted) {
      return name == wanted ? value : outer.find(wanted);
    }
  }

  interface Term {
    Value in(Scope scope);
  }

  record Literal(long number) implements Term {
    public Value in(Scope scope) {
      return new Value(number);
    }
  }

  record Name(char name) implements Term {
    public Value in(Scope scope) {
      return scope.find(name);
    }
  }

  record Binary(Term left, char sign, Term right) implements Term {
    public Value in(Scope scope) {
      Value a = left.in(scope);
      Value b = right.in(scope);
      return new Value(
          switch (sign) {
            case '+' -> a.number + b.number;
            case '*' -> a.number * b.number;
            case '/' -> a.number / b.number;
            default -> a.number % b.number;
          });
    }
  }

  record Choice(Term test, Term unlessZero, Term ifZero) implements Term {
    public Value in(Scope scope) {
      return (test.in(scope).number != 0 ? unlessZero : ifZero).in(scope);
    }
    }

    public static void main(String[] args) {
      Term n = new Name('n');
      Term step = new Choice(new Binary(n, '%', new Literal(2)),
          new Binary(new Binary(n, '*', new Literal(3)), '+', new Literal(1)),
          new Binary(n, '/', new Literal(2)));
      long steps = 0;
      for (int start = 1; start <= Integer.parseInt(args[0]) * 2_000; start++) {
        Scope scope = new Scope('n', new Value(start), null);
        for (; scope.value.number != 1; steps++) scope = new Scope('n', step.in(scope), scope);
      }
      System.out.println(steps);
    }
  }
