// How the collector and its order of copying change the misses in the default cache hierarchy.
import { info, json, millions, recording, sim, table } from "../harness.js";

const POLICIES = [
  ...["breadth-first", "depth-first", "hierarchical"].map((order) => `semispace --order ${order}`),
  ...["mark-sweep", "mark-compact", "immix", "generational", "generational --nursery 512k"],
];

/** @typedef {{accesses: number, misses: number}} Counts */

const trace = recording("h2");
const heap = 3 * info(trace).peak_live_bytes;
const row = table("Cache misses", ["Collector", "Program, L1", "L2", "L3", "Collector, L1", "L2", "L3"]);
for (const policy of POLICIES) {
  /** @type {{program: Counts, collector: Counts}[]} */
  const levels = json([...sim(trace, policy, heap), "--cache"]).cache.levels;
  const share = (/** @type {number} */ misses) =>
    `${((100 * misses) / levels[0].program.accesses).toFixed(2)}%`;
  row([
    `\`${policy}\``,
    ...levels.map(({ program }) => share(program.misses)),
    ...levels.map(({ collector }) => millions(collector.misses)),
  ]);
}
