// What recording and profiling cost together, how far two recordings differ, and whether a fix saves what was predicted.
import {
  fastest,
  generate,
  HEAPWRIGHT,
  info,
  json,
  megabytes,
  metered,
  millions,
  recording,
  run,
  scratch,
  seconds,
  SUBJECTS,
  table,
  times,
} from "../harness.js";
import { PROGRAMS } from "../subjects.js";

const ROUNDS = Number(process.env.ROUNDS ?? 2);
/** PARTS=cost,fix narrows it. */
const PARTS = (process.env.PARTS ?? "cost,memory,fix").split(",");

/** @param {string} subject */
const wordsOf = (subject) => PROGRAMS.find(([, name]) => name === subject)?.[2] ?? [];
/** @param {string[]} words */
const java = (words) => ["java", "-Xmx256m", ...words];
/** @type {(trace: string, words: string[]) => string[]} */
const record = (trace, words) => [HEAPWRIGHT, "record", "-o", trace, "--", ...java(words)];
/** @param {string} trace */
const profile = (trace) => [HEAPWRIGHT, "profile", trace];

/** @type {(a: number, b: number) => string} */
const difference = (a, b) => `${((100 * Math.abs(a - b)) / Math.min(a, b)).toFixed(2)}%`;

if (PARTS.includes("cost")) {
  const headings = ["Program", "Plain", "`record`", "`profile`", "Together", "Memory", "Peak live size"];
  const row = table("Profiling", [...headings, "Peaks differ", "Drags differ"]);
  for (const subject of SUBJECTS) {
    const [words, trace] = [wordsOf(subject), scratch("first.hwt")];
    const profiling = metered("memory", profile(trace));
    const [plain, recorded, profiled] = fastest([java(words), record(trace, words), profiling.command], ROUNDS);
    const ratios = [recorded, profiled, recorded + profiled].map((time) => times(time / plain));
    const [first, second] = [trace, recording(subject)].map((it) => json([...profile(it), "--snapshots", "1"]));
    const differences = ["peak_live_bytes", "drag"].map((key) => difference(first[key], second[key]));
    row([
      subject,
      seconds(plain),
      ...ratios,
      megabytes(profiling.peak()),
      megabytes(first.peak_live_bytes),
      ...differences,
    ]);
  }
}

if (PARTS.includes("memory")) {
  const row = table("Memory against the length of the trace", ["Events", "Peak live size", "Memory"]);
  for (const events of [5e6, 40e6]) {
    const trace = generate("generated.hwt", `--events ${events} --live-size 4m`);
    const profiling = metered("memory", profile(trace));
    run(profiling.command);
    row([millions(events), megabytes(info(trace).peak_live_bytes), megabytes(profiling.peak())]);
  }
}

if (PARTS.includes("fix")) {
  // H2 keeps its last statements for reuse, each with its last result, and the script repeats none.
  const words = wordsOf("h2").map((word) => (word.startsWith("jdbc:") ? `${word};QUERY_CACHE_SIZE=0` : word));
  run(record(scratch("fixed.hwt"), words));
  const [before, after] = [recording("h2"), scratch("fixed.hwt")].map((trace) => json(profile(trace)));
  const finding = before.findings.find((/** @type {any} */ it) => it.holders.join() === "SessionLocal.queryCache");
  const live = (/** @type {any} */ { average_bytes: it }) => it.lag + it.use + it.drag + it.void;
  const row = table("H2 without its query cache", ["Live size", "Before", "Predicted saving", "Measured saving"]);
  row(["Average", ...[live(before), finding.average_saving_bytes, live(before) - live(after)].map(megabytes)]);
  const peak = before.peak_live_bytes;
  row(["Peak", ...[peak, finding.peak_saving_bytes, peak - after.peak_live_bytes].map(megabytes)]);
}
