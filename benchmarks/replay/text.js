// `sim` on ten million lines of text, and on the same trace converted, against `wc -l` on the text.
import {
  fastest,
  generate,
  HEAPWRIGHT,
  info,
  roomyHeap,
  run,
  scratch,
  seconds,
  sim,
  table,
  times,
} from "../harness.js";

const row = table("Text traces", [
  "Mix",
  "`wc -l`",
  "`sim` from text",
  "Against `wc -l`",
  "From native",
  "Against `wc -l`",
]);
for (const mix of ["garcosim", "program"]) {
  const text = generate("text.trace", `--events 10000000 --mix ${mix}`);
  const native = scratch("native.hwt");
  run([HEAPWRIGHT, "convert", text, native]);
  const heap = roomyHeap(native, "mark-sweep", info(native).peak_live_bytes);
  const [count, ...replays] = fastest(
    [["wc", "-l", text], sim(text, "mark-sweep", heap), sim(native, "mark-sweep", heap)],
    15,
  );
  row([mix, seconds(count), ...replays.flatMap((time) => [seconds(time), times(time / count)])]);
}
