// The distributed barrier paper's experiment, the barriers that it left untried, and the simulator's speed.
// PARTS=paper,speed narrows it.
import { HEAPWRIGHT, json, millions, recording, run, scratch, seconds, SUBJECTS, table } from "../harness.js";

/** @typedef {import("../../web/dist/types").DetailedRun & Record<string, number>} Run */

const ROUNDS = Number(process.env.ROUNDS ?? 2);
const WORKLOADS = ["webserver", "database", "bigdata", "serverless", "stack", "queue", "tree", "array"];
const PAPERS_MEASURES = { Time: "time", Messages: "messages", "Remembered set": "remembered_peak" };
const GC_MEASURES = { "GC work": "gc_time", "GC messages": "gc_messages" };
const MEASURES = { ...PAPERS_MEASURES, ...GC_MEASURES };

/** A trace, so that the interpreter's time is not the simulator's. @param {string} name */
function interpreted(name) {
  run([HEAPWRIGHT, "convert", `workloads/${name}.mop`, scratch(`${name}.hwt`), "--set", "size=5"]);
  return scratch(`${name}.hwt`);
}

/**
 * @param {string} trace
 * @param {string} flags
 */
const dist = (trace, flags) => [HEAPWRIGHT, "dist", trace, ...flags.split(" ")];
/**
 * @param {string} trace
 * @param {string} flags
 * @returns {Run[]}
 */
const runsOf = (trace, flags) => json(dist(trace, flags)).runs;
/** @param {number} ratio */
const outOf100 = (ratio) => (Number.isFinite(ratio) ? (100 * ratio).toFixed(1) : "–");
/** @param {number[]} ratios */
const geometricMean = (ratios) => Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);

/** @type {string[][] | undefined} Each one's name and path. */
let made;
const traces = () =>
  (made ??= [...SUBJECTS.map((name) => [name, recording(name)]), ...WORKLOADS.map((name) => [name, interpreted(name)])]);

function paper() {
  const row = table("C2, C3 and C4 against C1 = 100", ["Trace", ...Object.keys(MEASURES), "GC's share of messages", "Implied loads"]);
  for (const [name, trace] of traces()) {
    const [c1, ...others] = runsOf(trace, "--barrier paper --max-objects 1000000");
    row([
      name,
      ...Object.values(MEASURES).map((key) => others.map((each) => outOf100(each[key] / c1[key])).join(", ")),
      `${outOf100(c1.gc_messages / c1.messages)}%`,
      `${outOf100(c1.implied_loads / c1.barrier_hits)}%`,
    ]);
  }
}

function untried() {
  const measures = { ...PAPERS_MEASURES, "Its bytes": "remembered_peak_bytes", ...GC_MEASURES, "Floating garbage": "floating_bytes" };
  const chosen = traces().filter(([name]) => [...SUBJECTS, "webserver", "database"].includes(name));
  const studies = chosen.map(([, trace]) => runsOf(trace, "--barrier minimal --max-objects 250000"));
  const row = table("The minimal barriers against C1 = 100: geometric means", ["Barrier", ...Object.keys(measures)]);
  studies[0].forEach(({ barrier }, index) => {
    // Adding one keeps an empty remembered set from deciding the mean.
    const ratios = (/** @type {string} */ key, one = key.endsWith("time") ? 0 : 1) =>
      studies.map((runs) => (runs[index][key] + one) / (runs[0][key] + one));
    row([barrier, ...Object.values(measures).map((key) => outOf100(geometricMean(ratios(key))))]);
  });
}

function speed() {
  const row = table("Events a second", ["Trace", "Events", "8 nodes", "256 nodes"]);
  for (const [name, trace] of traces()) {
    const best = [0, 0];
    let events = 0;
    for (let round = 0; round < ROUNDS; ++round) {
      [8, 256].forEach((nodes, index) => {
        const start = performance.now();
        ({ events } = json(dist(trace, `--barrier c1 --nodes ${nodes}`)));
        best[index] = Math.max(best[index], (1000 * events) / (performance.now() - start));
      });
    }
    row([name, ...[events, ...best].map(millions)]);
  }
}

function mpi() {
  const row = table("Real processes", ["Ranks", "Barrier", "Measured time", "Messages", "Simulated messages"]);
  for (const ranks of [2, 8]) {
    const command = dist("examples/relay.mop", `--set moves=500 --nodes ${ranks}`);
    const simulated = json(command).runs;
    const launch = `mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n ${ranks}`.split(" ");
    json([...launch, ...command]).runs.forEach((/** @type {Run} */ real, /** @type {number} */ index) =>
      row([`${ranks}`, real.barrier, seconds(real.time), `${real.messages}`, `${simulated[index].messages}`]),
    );
  }
}

const PARTS = { paper, untried, speed, mpi };
for (const [name, part] of Object.entries(PARTS)) {
  if (process.env.PARTS?.split(",").includes(name) ?? true) part();
}
