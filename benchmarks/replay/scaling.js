// Time and memory for a trace ten times as long, with the same live size.
import {
  fastest,
  generate,
  HEAPWRIGHT,
  MB,
  megabytes,
  metered,
  scratch,
  seconds,
  sim,
  table,
  times,
} from "../harness.js";

/** @type {[string, string, number, (trace: string) => string[]][]} */
const JOBS = [
  ["`sim`, semispace", "hwt", 1e7, (trace) => sim(trace, "semispace", 4 * MB)],
  ["`sim`, generational", "hwt", 1e7, (trace) => sim(trace, "generational", 4 * MB)],
  ["`info`", "hwt", 1e7, (trace) => [HEAPWRIGHT, "info", trace]],
  ["`report`", "hwt", 5e6, (trace) => [HEAPWRIGHT, "report", trace, "-o", scratch("report.html")]],
  ["`sim` from text", "trace", 5e6, (trace) => sim(trace, "semispace", 4 * MB)],
];

const row = table("Ten times the length", ["Command", "Events", "Time", "At 10×", "Memory", "At 10×"]);
for (const [name, format, events, command] of JOBS) {
  const [short, long] = [1, 10].map((scale) =>
    metered(
      `peak-${scale}`,
      command(generate(`${scale}.${format}`, `--events ${scale * events} --live-size 1m`)),
    ),
  );
  const [shortTime, longTime] = fastest([short.command, long.command], 2);
  row([
    name,
    `${events / 1e6} M`,
    seconds(shortTime),
    times(longTime / shortTime),
    megabytes(short.peak()),
    times(long.peak() / short.peak()),
  ]);
}
