import java.math.BigInteger;

/** Bell's triangle in BigIntegers, whose arrays grow as it goes. */
public class BellNumbers {
  public static void main(String[] args) {
    BigInteger[] row = {BigInteger.ONE};
    for (int length = 2; length <= Integer.parseInt(args[0]) * 250; length++) {
      BigInteger[] next = new BigInteger[length];
      next[0] = row[length - 2];
      for (int at = 1; at < length; at++) next[at] = next[at - 1].add(row[at - 1]);
      row = next;
    }
    System.out.println(row[0].bitLength());
  }
}
