// What `bench` costs a run, and whether a runtime differs from itself. It takes about 40 minutes. RUNTIMES narrows it,
// and ../studies.js has the other variables.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { HEAPWRIGHT, json, scratch, table } from "../harness.js";
import { study } from "../studies.js";

/** @typedef {{ ratio: number, interval: number[] }} Ratio */

/** @type {string[]} */
const RUNTIMES = process.env.RUNTIMES?.split(",") ?? json([HEAPWRIGHT, "runtimes"]).runtimes.map((/** @type {any} */ each) => each.name);

/**
 * Each runtime has the workload to itself, so that it is the first there, and the others are set against it.
 * @param {string} runtime
 */
const gridOf = (runtime) => `
  [runtime.${runtime}-bare]
  base = "${runtime}"
  bare = true
  [workload.${runtime}]
  file = ${JSON.stringify(resolve("workloads/webserver.mop"))}
  [[grid]]
  workloads = "${runtime}"
  runtimes = ["${runtime}", "${runtime}", "${runtime}-bare"]
  sizes = ${{ python: 1, node: 10 }[runtime] ?? 50}`;

/** @param {number} ratio */
const percent = (ratio) => `${ratio < 1 ? "−" : "+"}${Math.abs(100 * ratio - 100).toFixed(1)}%`;
/** @param {Ratio} change */
const changeText = ({ ratio, interval: [low, high] }) => `${percent(ratio)} (${percent(low)} to ${percent(high)})`;

/** @type {(change: Ratio) => Ratio} */
const inverse = ({ ratio, interval: [low, high] }) => ({ ratio: 1 / ratio, interval: [1 / high, 1 / low] });

/** @type {(changes: Ratio[]) => Ratio} The geometric mean of independent ratios. */
function pooled(changes) {
  const mean = changes.reduce((sum, { ratio }) => sum + Math.log(ratio), 0) / changes.length;
  const margin = Math.hypot(...changes.map(({ ratio, interval }) => Math.log(interval[1] / ratio))) / changes.length;
  return { ratio: Math.exp(mean), interval: [Math.exp(mean - margin), Math.exp(mean + margin)] };
}

const file = scratch("probes.toml");
writeFileSync(file, `runs = 30\nheaps = "32m"\nthreads = 1\n${RUNTIMES.map(gridOf).join("")}`);
const { results } = study("probes", file);

const row = table("The harness of `bench`", ["Runtime", "Against bare", "Against itself", "Verdict"]);
const [costs, twins] = /** @type {Ratio[][]} */ ([[], []]);
for (const runtime of RUNTIMES) {
  const [, twin, bare] = results.filter((/** @type {any} */ each) => each.workload === runtime);
  if (!bare.against?.wall_s?.interval || !twin.against?.wall_s?.interval) {
    row([runtime, `${bare.outcome}, ${bare.runs} runs`, `${twin.outcome}, ${twin.runs} runs`, ""]);
    continue;
  }
  const [cost, itself] = [inverse(bare.against.wall_s), twin.against.wall_s];
  costs.push(cost);
  twins.push(itself);
  row([runtime, changeText(cost), changeText(itself), itself.verdict]);
}
if (costs.length > 1) row(["Geometric mean", changeText(pooled(costs)), changeText(pooled(twins)), ""]);
