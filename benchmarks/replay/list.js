// A list of ten million nodes is traced, dropped and freed, on a stack of 1 MB.
import { COLLECTORS, fastest, script, seconds, sim, table } from "../harness.js";

const NODES = 10_000_000;
const NODE_SIZE = 24;
const HEAP = 3 * NODES * NODE_SIZE;

function* list() {
  yield `a T1 O1 S${NODE_SIZE} N1\n+ T1 O1`;
  let id = 2;
  for (; id <= NODES; ++id) yield `a T1 O${id} S${NODE_SIZE} N1\nw T1 P${id - 1} #0 O${id}`;
  // Enough garbage to fill the heap, so that the list is traced while it lives.
  for (let bytes = 0; bytes < HEAP; bytes += 4096) yield `a T1 O${id++} S4096 N0`;
  yield "- T1 O1";
}

const trace = script("list", list());
const row = table("A list of ten million nodes", ["Collector", "Time"]);
for (const flags of [...COLLECTORS, "semispace --order depth-first", "semispace --order hierarchical"]) {
  const [time] = fastest(
    [["prlimit", "--stack=1048576", ...sim(trace, flags, HEAP), "--final-collection"]],
    1,
  );
  row([`\`${flags}\``, seconds(time)]);
}
