import java.util.ArrayDeque;
import java.util.ArrayList;

/** Short-lived buffers, a queue of middle-aged sessions, and an archive that only grows. */
public class Sessions {
  record Session(byte[] buffer, ArrayList<long[]> visits) {}

  static final ArrayDeque<Session> OPEN = new ArrayDeque<>();
  static final ArrayList<Session> ARCHIVE = new ArrayList<>();

  static Session serve(int request) {
    Session session = new Session(new byte[64 << request % 4], new ArrayList<>());
    for (int visit = 0; visit < 3; visit++) session.visits.add(new long[] {request, visit});
    byte[] reply = new byte[256];
    for (int at = 0; at < reply.length; at++) reply[at] = (byte) (at * request);
    session.buffer[0] = reply[request % reply.length];
    return session;
  }

  public static void main(String[] args) {
    for (int request = 0; request < Integer.parseInt(args[0]) * 100_000; request++) {
      OPEN.add(serve(request));
      if (OPEN.size() <= 20_000)
        continue;
      Session closed = OPEN.poll();
      if (request % 50 == 0)
        ARCHIVE.add(closed);
    }
    System.out.println(ARCHIVE.size());
  }
}
