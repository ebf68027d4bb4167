// `predict` and `advise` against real JVMs: the oldest and the newest that tools/find-jdks has.
import { writeFileSync } from "node:fs";
import { HEAPWRIGHT, json, MB, run, scratch, table } from "../harness.js";
import { SETUPS, Subject } from "../hotspot/real.js";
import { PROGRAMS } from "../subjects.js";

const NAMES = (process.env.SUBJECTS ?? "h2,xalan,lucene,jython,javac").split(",");
const MULTIPLES = [1.25, 1.5, 2, 3, 5];
const MODES = [
  { title: "Without escape analysis", multiples: MULTIPLES, flags: ["-XX:-DoEscapeAnalysis"], calibrated: false },
  { title: "Default flags, calibrated", multiples: [1.5, 3], flags: [], calibrated: true },
  { title: "Default flags, uncalibrated", multiples: [1.5, 3], flags: [], calibrated: false },
];

const homes = run(["tools/find-jdks"]).trim().split(":");
const subjects = PROGRAMS.filter(([, name]) => NAMES.includes(name)).flatMap(([title, name, words]) =>
  [homes[0], homes[homes.length - 1]].map((home) => ({ title, subject: new Subject(name, words, home) })),
);

let row = table("Minimum heap in MB: real, predicted", ["Program", "JDK", "Serial", "Parallel", "G1", "Advised flags finish"]);
for (const { title, subject } of subjects) {
  subject.record();
  const { collectors } = json([HEAPWRIGHT, "advise", subject.trace]);
  const cells = collectors.map((/** @type {any} */ own) => `${subject.minHeap(own.name)}, ${own.min_heap_bytes / MB}`);
  const finished = collectors.filter((/** @type {any} */ own) => subject.run(own.flags).ok).length;
  row([title, `${subject.jdk}`, ...cells, `${finished} of ${collectors.length}`]);
}

const cases = subjects.flatMap(({ title, subject }) =>
  MODES.flatMap((mode) => {
    const grid = subject.grid(mode.multiples, mode.flags);
    writeFileSync(scratch("flags"), grid.map(({ flags }) => flags.join(" ")).join("\n"));
    const log = mode.calibrated ? ["--gc-log", subject.plain().log] : [];
    const { predictions } = json([HEAPWRIGHT, "predict", subject.trace, "--compare", scratch("flags"), ...log]);
    return grid.map((point, index) => ({ ...point, title, jdk: subject.jdk, mode, predicted: predictions[index] }));
  }),
);

/** @typedef {typeof cases[number]} Case */

/**
 * Whether the outcome is right, and both counts are within the target or within one.
 * @param {Case} given
 * @param {boolean} byRange which counts too, if it holds the truth
 */
function hits({ setup, real, predicted }, byRange = false) {
  if (real.ok !== (predicted.outcome === "ok")) return false;
  return !real.ok || /** @type {const} */ (["minor", "full"]).every((kind) => {
    const [least, most] = predicted[`${kind}_collections_range`];
    const near = Math.abs(predicted[`${kind}_collections`] - real[kind]) <= Math.max(1, setup.target * real[kind]);
    return near || (byRange && least <= real[kind] && real[kind] <= most);
  });
}

/** @param {number[]} values */
const median = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];
/** @param {Case[]} group */
const tally = (group, byRange = false) => `${group.filter((one) => hits(one, byRange)).length}/${group.length}`;

for (const mode of MODES) {
  const headings = mode.multiples.map((multiple) => `${multiple}×`);
  row = table(mode.title, ["Set-up", "Target", ...headings, "All", "With ranges", "Young: median error", "Worst", "Pauses"]);
  for (const setup of SETUPS) {
    const group = cases.filter((one) => one.mode === mode && one.setup === setup);
    const finished = group.filter(({ real, predicted }) => real.ok && predicted.outcome === "ok" && real.minor > 0);
    const errors = finished.map(({ real, predicted }) => Math.abs(predicted.minor_collections / real.minor - 1));
    row([
      setup.title,
      `${100 * setup.target}%`,
      ...mode.multiples.map((multiple) => tally(group.filter((one) => one.multiple === multiple))),
      tally(group),
      tally(group, true),
      ...[median(errors), Math.max(...errors)].map((error) => `${(100 * error).toFixed(1)}%`),
      `${median(finished.map(({ real, predicted }) => predicted.pause_total_ms / real.pauseMs)).toFixed(2)}×`,
    ]);
  }
}

const lines = cases.map((one) => {
  const { real, predicted } = one;
  const counts = [real.minor, predicted.minor_collections, real.full, predicted.full_collections];
  return [one.title, one.jdk, one.mode.title, one.flags.join(" "), hits(one), real.ok, predicted.outcome, ...counts].join("\t");
});
const HEADINGS = "program\tjdk\tmode\tflags\thit\tfinished\toutcome\tyoung\tpredicted\tfull\tpredicted";
writeFileSync("build/bench/hotspot/cases.tsv", `${HEADINGS}\n${lines.join("\n")}\n`);
console.log("\nEvery case is in build/bench/hotspot/cases.tsv.");
