/** The table for the closing report is made at the start. */
public final class TooEarly {
  static long[] histogram;

  public static void main(String[] arguments) {
    histogram = new long[1 << 20]; // Waste.
    long sum = Requests.serve(20_000);
    histogram[(int) (sum & 0xff)]++;
    System.out.println(histogram[0]);
  }
}
