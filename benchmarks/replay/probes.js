// What `bench` costs a run, whether its pauses add up to the runtimes' own counters, and whether a runtime
// differs from itself. ROUNDS and RUNTIMES narrow it.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { HEAPWRIGHT, json, scratch, table } from "../harness.js";

const ROUNDS = Number(process.env.ROUNDS ?? 30);
/** @type {string[]} */
const RUNTIMES = process.env.RUNTIMES?.split(",") ?? json([HEAPWRIGHT, "runtimes"]).runtimes.map((/** @type {any} */ each) => each.name);

/** @param {number[]} ratios an estimate, and the ends of its interval */
const change = (...ratios) => {
  const [mean, low, high] = ratios.map((value) => `${value < 1 ? "−" : "+"}${Math.abs(100 * value - 100).toFixed(1)}%`);
  return `${mean} (${low} to ${high})`;
};

const row = table("The harness of `bench`", ["Runtime", "Wall time against bare", "Against itself", "Verdict", "Pauses", "Own counter"]);
for (const runtime of RUNTIMES) {
  const study = scratch(`${runtime}.toml`);
  writeFileSync(
    study,
    `runs = ${ROUNDS}
     heaps = "64m"
     threads = 1
     scale = ${runtime === "python" ? 0.03 : 1}
     runtimes = ["${runtime}", "${runtime}", "bare"]
     runtime.bare = { base = "${runtime}", bare = true }
     workload.webserver.file = ${JSON.stringify(resolve("workloads/webserver.mop"))}`,
  );
  const [measured, twin, bare] = json([HEAPWRIGHT, "bench", study, "-o", scratch(runtime)]).results;
  const [cost, itself] = [bare.against.wall_s, twin.against.wall_s];
  const times = [measured.pause_total_ms, measured.pause_counter_ms].map((ms) => (ms === null ? "none" : `${ms.toPrecision(3)} ms`));
  row([
    runtime,
    change(1 / cost.ratio, 1 / cost.interval[1], 1 / cost.interval[0]),
    change(itself.ratio, ...itself.interval),
    itself.verdict,
    ...times,
  ]);
}
