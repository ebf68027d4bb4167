// How the collector and its order of copying change the misses in the default cache hierarchy, and how far
// merged uses move the figures. It records the program of `make demo`.
import { HEAPWRIGHT, info, megabytes, millions, run, scratch, sim, table } from "../harness.js";

const PROGRAM =
  "java -Xmx256m -cp /usr/share/java/h2.jar org.h2.tools.RunScript -url jdbc:h2:mem:shop -script examples/shop.sql";
const POLICIES = [
  ...["breadth-first", "depth-first", "hierarchical"].map((order) => `semispace --order ${order}`),
  ...[
    "mark-sweep --allocator segregated",
    "mark-compact",
    "immix",
    "generational",
    "generational --nursery 512k",
  ],
];

/**
 * @typedef {{accesses: number, misses: number}} Counts
 * @param {string[]} command
 * @returns {{program: Counts, collector: Counts}[]} None if the heap runs out.
 */
function levelsOf(command) {
  const { outcome, cache } = JSON.parse(run([...command, "--cache", "--json"], true));
  return outcome === "ok" ? cache.levels : [];
}

const [merged, unmerged] = [[], ["--unmerged"]].map((flags, index) => {
  run([HEAPWRIGHT, "record", "-o", scratch(`${index}.hwt`), ...flags, "--", ...PROGRAM.split(" ")]);
  return scratch(`${index}.hwt`);
});
const heap = 3 * info(merged).peak_live_bytes;

let row = table(`Cache misses in a heap of ${megabytes(heap)}`, [
  "Collector",
  "Program: L1",
  "L2",
  "L3",
  "Collector: L1",
  "L2",
  "L3",
]);
for (const policy of POLICIES) {
  const levels = levelsOf(sim(unmerged, policy, heap));
  if (levels.length === 0) {
    row([`\`${policy}\``, "Out of memory"]);
    continue;
  }
  const share = (/** @type {number} */ misses) =>
    `${((100 * misses) / levels[0].program.accesses).toFixed(2)}%`;
  row([
    `\`${policy}\``,
    ...levels.map(({ program }) => share(program.misses)),
    ...levels.map(({ collector }) => millions(collector.misses)),
  ]);
}

row = table("Merged uses, under semispace", [
  "Recording",
  "Program's accesses",
  "L1 misses",
  "L2 misses",
  "L3 misses",
]);
for (const [name, trace] of Object.entries({ Default: merged, "`--unmerged`": unmerged })) {
  const levels = levelsOf(sim(trace, "semispace", heap));
  row([name, millions(levels[0].program.accesses), ...levels.map(({ program }) => millions(program.misses))]);
}
