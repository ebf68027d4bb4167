// The native collectors on workloads/serverless.mop: measured, simulated and by formula, for docs/sogc-measured.md.
// PARTS=targets,pools,levels chooses tables, and RUNS the processes for each figure.
import { readFileSync, writeFileSync } from "node:fs";
import { spawnSync } from "node:child_process";
import { HEAPWRIGHT, json, run, scratch, table, times } from "../harness.js";

const WORKLOAD = "workloads/serverless.mop";
const MICRO = "build/bin/native_costs";
const COLLECTORS = ["sogc", "mark-sweep", "semispace", "boehm"];
// Not 2, where the semispace has no room left, and collects at nearly every allocation.
const RATIOS = [1.1, 1.5, 2.5, 4];
const RUNS = process.env.RUNS ?? "15";

/** @typedef {Record<string, number>} Params */
/** @typedef {Record<string, number>} Figures */

/** @param {Params} params */
const settings = (params) => Object.entries(params).flatMap((pair) => ["--set", pair.join("=")]);

/**
 * Nothing that the workload keeps ever dies, so what is live at the end is its peak.
 * @param {Params} params
 */
function liveBytes(params) {
  const line = ["mop", "run", WORKLOAD, "--runtime", "native-sogc", ...settings(params), "--", "--stats"];
  const { stderr } = spawnSync(HEAPWRIGHT, line, { encoding: "utf8" });
  const found = /^live_bytes (\d+)$/m.exec(stderr);
  if (found === null) throw new Error(stderr);
  return Number(found[1]);
}

let studies = 0;

/**
 * Runs `bench`, and gives a function from a collector and a ρ to the figures of its runs: none if it did not fit.
 * @param {Params} params
 * @param {string[]} collectors
 * @param {number[]} ratios
 * @param {string[]} flags more for `bench`
 * @returns {(collector: string, ratio: number) => Figures[]}
 */
function measure(params, collectors, ratios, ...flags) {
  const live = liveBytes(params);
  const heap = (/** @type {number} */ ratio) => Math.round((ratio * live) / 4096) * 4096;
  const folder = scratch(`study-${++studies}`);
  const grid = ["--runtime", collectors.map((name) => `native-${name}`).join(), "--heap", ratios.map(heap).join()];
  run([HEAPWRIGHT, "bench", WORKLOAD, ...grid, ...settings(params), "--runs", RUNS, ...flags, "-o", folder]);
  const lines = readFileSync(`${folder}/results.jsonl`, "utf8").trim().split("\n");
  const records = lines.map((line) => JSON.parse(line)).filter(({ record }) => record === "run");
  const failed = records.find(({ outcome }) => outcome !== "ok" && outcome !== "out-of-memory");
  if (failed !== undefined) throw new Error(`${failed.runtime}: ${failed.failure}`);
  return (collector, ratio) => {
    const runs = records.filter((each) => each.runtime === `native-${collector}` && each.heap_bytes === heap(ratio));
    return runs.every(({ outcome }) => outcome === "ok") ? runs.map(({ figures }) => figures) : [];
  };
}

/** @type {(runs: Figures[], key: string) => number} */
const median = (runs, key) => runs.map((each) => each[key]).sort((a, b) => a - b)[runs.length >> 1];
/** @param {Figures[]} runs */
const leastTime = (runs) => Math.min(...runs.map((each) => each.wall_s));
/** @param {number} ms */
const microseconds = (ms) => `${Number((1000 * ms).toPrecision(3)).toLocaleString("en")} µs`;
/** @param {number} number */
const whole = (number) => Math.round(number).toLocaleString("en");

function targets() {
  const size = 100;
  const row = table("At ρ = 1.5, with no escapes", [
    "Threads", "Collector", "Requests a second", "SOGC's throughput", "Median", "99.9th percentile", "Against SOGC's", "Collections", "Mean pause",
  ]);
  for (const threads of [1, 2]) {
    const runsOf = measure({ size, threads }, COLLECTORS, [1.5]);
    const sogc = runsOf("sogc", 1.5);
    for (const collector of COLLECTORS) {
      const runs = runsOf(collector, 1.5);
      const tail = median(runs, "latency_p999_ms");
      const cells = () => [
        `${whole(size / leastTime(runs))},000`,
        times(leastTime(runs) / leastTime(sogc)),
        microseconds(median(runs, "latency_p50_ms")),
        microseconds(tail),
        times(tail / median(sogc, "latency_p999_ms")),
        whole(median(runs, "collections")),
        median(runs, "collections") > 0 ? microseconds(median(runs, "collection_mean_ms")) : "",
      ];
      row([`${threads}`, collector, ...(runs.length > 0 ? cells() : ["does not fit", "", "", "", "", "", ""])]);
    }
  }
}

function pools() {
  const row = table("Freeing a pool", ["Objects in it", "Time", "With one object of the same bytes"]);
  for (const line of run([MICRO, "pools"]).trim().split("\n")) {
    const [objects, many, one] = line.split(" ").map(Number);
    row([whole(objects), `${many} ns`, `${one} ns`]);
  }
}

/**
 * The nanoseconds that a simulated run's counters come to, at the measured costs.
 * @param {any} simulated a run of `sweep`
 * @param {any} costs as for `model --costs`
 */
function overheadOf({ gc, objects, allocated_bytes: bytes, heap_bytes: heap, totals }, costs) {
  const { "mark-sweep": marking, copy, sogc } = costs;
  const cells = totals.collection_count * heap * (objects / bytes);
  const tracing = totals.objects_marked * marking.mark + cells * marking.scan;
  if (gc === "mark-sweep") return objects * (marking.allocate + marking.reclaim) + tracing;
  const copying = totals.objects_copied * copy.copy;
  if (gc === "semispace") return objects * copy.allocate + copying;
  return objects * (sogc.allocate + sogc.reclaim) + tracing + copying;
}

function levels() {
  const costsFile = scratch("costs.json");
  writeFileSync(costsFile, run([MICRO]));
  const costs = JSON.parse(readFileSync(costsFile, "utf8"));
  console.log(`\n## Costs\n\n${JSON.stringify(costs)}`);

  const base = { size: 20, threads: 1 };
  const plain = ["--latency", "off", "--warmup", "0"];
  const leaks = [0, 1, 10].map((leak) => ({ leak, runsOf: measure({ ...base, leak }, COLLECTORS, RATIOS, ...plain) }));
  const { objects } = json([HEAPWRIGHT, "mop", "check", WORKLOAD, "--run", ...settings(base)]);
  const pooled = 1e9 * leastTime(RATIOS.flatMap((ratio) => leaks[0].runsOf("sogc", ratio)));
  const productive = pooled - objects * (costs.sogc.allocate + costs.sogc.reclaim);
  const lambda = objects / productive;
  console.log(`\nλ = ${lambda.toPrecision(3)} objects a nanosecond`);

  const row = table("Productivity: formula / simulation / measurement", ["Leak", "ρ", ...COLLECTORS]);
  const collections = [];
  for (const { leak, runsOf } of leaks) {
    const trace = [WORKLOAD, ...settings({ ...base, leak })];
    const events = json([HEAPWRIGHT, "events", ...trace]);
    const escape = `${((100 * events.escaped_objects) / events.event_objects).toFixed(6)}%`;
    const heaps = RATIOS.map((ratio) => `${ratio}x`).join();
    const { runs } = json([HEAPWRIGHT, "sweep", ...trace, "--gc", "sogc,mark-sweep,semispace", "--heap", heaps]);
    for (const [index, ratio] of RATIOS.entries()) {
      // The thesis's copying collector reserves only the live size. Two equal halves come to twice its cost.
      const flags = ["--costs", costsFile, "--cost", `copy.copy=${2 * costs.copy.copy}`, "--lambda", `${lambda}`];
      const { points } = json([HEAPWRIGHT, "model", ...flags, "--escape", escape, "--rho", `${ratio}`]);
      const simulatedOf = (/** @type {string} */ name) => runs.filter((/** @type {any} */ each) => each.gc === name)[index];
      const cellOf = (/** @type {string} */ name) => {
        const measured = productive / 1e9 / leastTime(runsOf(name, ratio));
        if (name === "boehm") return [measured];
        const simulated = simulatedOf(name);
        return [
          points.find((/** @type {any} */ point) => point.gc === (name === "semispace" ? "copy" : name)).productivity,
          simulated.outcome === "ok" ? productive / (productive + overheadOf(simulated, costs)) : 0,
          measured,
        ];
      };
      const text = (/** @type {number[]} */ shares) =>
        shares.map((share) => (share > 0 ? share.toFixed(2) : "–")).join(" / ");
      row([`${leak}%`, `${ratio}`, ...COLLECTORS.map((name) => text(cellOf(name)))]);
      const countsOf = (/** @type {string} */ name) => {
        const [simulated, measured] = [simulatedOf(name), runsOf(name, ratio)];
        const counts = [
          simulated?.outcome === "ok" ? whole(simulated.collection_count) : "–",
          measured.length > 0 ? whole(median(measured, "collections")) : "–",
        ];
        return name === "boehm" ? counts[1] : counts.join(" / ");
      };
      if (leak !== 1) collections.push([`${leak}%`, `${ratio}`, ...COLLECTORS.map(countsOf)]);
    }
  }
  collections.forEach(table("Collections: simulation / measurement", ["Leak", "ρ", ...COLLECTORS]));
}

for (const [name, part] of Object.entries({ targets, pools, levels })) {
  if (process.env.PARTS?.split(",").includes(name) ?? true) part();
}
