// What each collector costs to simulate, against semispace, on the recording of H2.
import { COLLECTORS, fastest, info, recording, roomyHeap, seconds, sim, table, times } from "../harness.js";

const trace = recording("h2");
const peak = info(trace).peak_live_bytes;
const heaps = COLLECTORS.map((name) => roomyHeap(trace, name, peak));
const results = fastest(
  COLLECTORS.map((name, index) => sim(trace, name, heaps[index])),
  2,
);
const base = results[COLLECTORS.indexOf("semispace")];
const row = table("Collectors", ["Collector", "Heap", "Time", "Against semispace"]);
COLLECTORS.forEach((name, index) =>
  row([name, `${heaps[index] / peak}×`, seconds(results[index]), times(results[index] / base)]),
);
