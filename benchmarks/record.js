// What recording costs, from the start to the finished trace. It leaves the subjects' traces for the others.
import { mkdirSync, statSync } from "node:fs";
import { fastest, HEAPWRIGHT, info, millions, run, scratch, seconds, table, times } from "./harness.js";
import { classPath, H2, PROGRAMS } from "./subjects.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);

/** @param {string[]} words */
const java = (words) => ["java", "-Xmx256m", ...words];
/**
 * @param {string} trace
 * @param {string[]} flags
 * @param {string[]} words
 */
const record = (trace, flags, words) => [HEAPWRIGHT, "record", "-o", trace, ...flags, "--", ...java(words)];

mkdirSync("build/bench/traces", { recursive: true });
let row = table("Recording", ["Program", "Plain", "`record`", "`--no-uses`", "Events", "Bytes an event"]);
for (const [title, name, words] of PROGRAMS) {
  const trace = `build/bench/traces/${name}.hwt`;
  const commands = [java(words), record(trace, [], words), record(scratch("t.hwt"), ["--no-uses"], words)];
  const [plain, full, lean] = fastest(commands, ROUNDS);
  const { events } = info(trace);
  const bytes = (statSync(trace).size / events).toFixed(2);
  row([title, seconds(plain), times(full / plain), times(lean / plain), millions(events), bytes]);
}

row = table("Warm, while the program runs", ["Program", "Plain", "`record`", "`--no-uses`"]);
const repeated = [...classPath("h2"), "Repeat", "5", ...H2];
const warm = Number(run(java(repeated)));
const slowed = [[], ["--no-uses"]].map((flags) => Number(run(record(scratch("t.hwt"), flags, repeated))));
row(["H2, the quickest of five runs in one JVM", seconds(warm), ...slowed.map((time) => times(time / warm))]);
