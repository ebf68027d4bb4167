/** A recursive fast Fourier transform over immutable complex numbers. */
public class Fourier {
  record Complex(double real, double imaginary) {
    Complex plus(Complex other, int sign) {
      return new Complex(real + sign * other.real, imaginary + sign * other.imaginary);
    }

    Complex times(Complex other) {
      return new Complex(
          real * other.real - imaginary * other.imaginary, real * other.imaginary + imaginary * other.real);
    }
  }

  static Complex[] transform(Complex[] signal, int first, int stride) {
    int size = signal.length / stride;
    if (size == 1)
      return new Complex[] {signal[first]};
    Complex[] even = transform(signal, first, 2 * stride);
    Complex[] odd = transform(signal, first + stride, 2 * stride);
    Complex[] spectrum = new Complex[size];
    for (int k = 0; k < size / 2; k++) {
      double angle = -2 * Math.PI * k / size;
      Complex turned = new Complex(Math.cos(angle), Math.sin(angle)).times(odd[k]);
      spectrum[k] = even[k].plus(turned, 1);
      spectrum[k + size / 2] = even[k].plus(turned, -1);
    }
    return spectrum;
  }

  public static void main(String[] args) {
    double total = 0;
    for (int round = 0; round < Integer.parseInt(args[0]) * 6; round++) {
      Complex[] signal = new Complex[4096];
      for (int at = 0; at < signal.length; at++) signal[at] = new Complex(Math.sin(at * round), 0);
      total += transform(signal, 0, 1)[1].real;
    }
    System.out.println(Math.round(total));
  }
}
