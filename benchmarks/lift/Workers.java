/** Threads that build linked lists of shared labels, and publish the latest for the main thread to keep. */
public class Workers {
  record Cell(Cell next, int[] payload, Object label) {}

  static final Cell[] LATEST = new Cell[4];
  static Cell summary;

  static void work(int worker, Object label, int lists) {
    for (int list = 0; list < lists; list++) {
      Cell head = null;
      for (int length = 0; length < 10_000; length++) head = new Cell(head, new int[6], label);
      LATEST[worker] = head;
    }
  }

  public static void main(String[] args) throws InterruptedException {
    int lists = Integer.parseInt(args[0]) * 5;
    for (int phase = 0; phase < 3; phase++) {
      Object label = new Object();
      Thread[] threads = new Thread[LATEST.length];
      for (int worker = 0; worker < threads.length; worker++) {
        int number = worker;
        threads[worker] = new Thread(() -> work(number, label, lists));
        threads[worker].start();
      }
      for (Thread thread : threads) thread.join();
      for (Cell list : LATEST) summary = new Cell(summary, null, list);
    }
    System.out.println(summary != null);
  }
}
