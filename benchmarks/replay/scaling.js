// Time and memory for a trace ten times as long, with the same live size.
import {
  fastest,
  generate,
  HEAPWRIGHT,
  info,
  MB,
  megabytes,
  metered,
  millions,
  run,
  scratch,
  seconds,
  sim,
  table,
  times,
} from "../harness.js";

/** @type {(format: string, events: number) => string[]} */
const generated = (format, events) =>
  [1, 10].map((scale) => generate(`${scale}.${format}`, `--events ${scale * events} --live-size 1m`));

/** These have uses, sites and requests. */
const served = [1, 10].map((rounds) => {
  const params = ["size=2", "products=1000", `rounds=${rounds}`].flatMap((param) => ["--set", param]);
  run([HEAPWRIGHT, "convert", "workloads/serverless.mop", scratch(`served-${rounds}.hwt`), ...params]);
  return scratch(`served-${rounds}.hwt`);
});

const row = table("Ten times the length", ["Command", "Events", "Time", "At 10×", "Memory", "At 10×"]);

/** @type {(name: string, traces: string[], command: (trace: string) => string[]) => void} */
function measure(name, traces, command) {
  const [short, long] = traces.map((trace, index) => metered(`peak-${index}`, command(trace)));
  const [shortTime, longTime] = fastest([short.command, long.command], 2);
  row([
    name,
    millions(info(traces[0]).events),
    seconds(shortTime),
    times(longTime / shortTime),
    megabytes(short.peak()),
    times(long.peak() / short.peak()),
  ]);
}

const native = generated("hwt", 1e7);
measure("`sim`, semispace", native, (trace) => sim(trace, "semispace", 4 * MB));
measure("`sim`, generational", native, (trace) => sim(trace, "generational", 4 * MB));
measure("`info`", native, (trace) => [HEAPWRIGHT, "info", trace]);
measure("`sim` from text", generated("trace", 5e6), (trace) => sim(trace, "semispace", 4 * MB));

/** @type {[string, string[]][]} */
const COMMANDS = [
  ["profile", []],
  ["heap", []],
  ["check", ["--max-waste", "1g"]],
  ["diff", [served[0]]],
  ["events", []],
  ["model", []],
  ["convert", [scratch("converted.trace")]],
  ["sweep", ["--gc", "mark-sweep,generational", "--heap", "3x,4x"]],
  ["minheap", ["--gc", "mark-sweep"]],
  ["liveness", []],
  ["dist", ["--barrier", "c3"]],
  ["predict", ["--", "-Xmx16m"]],
  ["advise", []],
  ["report", ["-o", scratch("report.html")]],
  ["mop lift", ["-o", scratch("lifted.mop")]],
];
for (const [name, rest] of COMMANDS) {
  measure(`\`${name}\``, served, (trace) => [HEAPWRIGHT, ...name.split(" "), trace, ...rest]);
}
