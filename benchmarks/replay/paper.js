// The experiment of the GarCoSim paper: three collectors over a range of heap sizes, and the least that each
// needs. Its mark-sweep allocates by first fit or next fit.
import { info, json, megabytes, recording, sim, SUBJECTS, table, times } from "../harness.js";

const POLICIES = [
  "mark-compact",
  "semispace",
  "mark-sweep --allocator first-fit",
  "mark-sweep --allocator next-fit",
];
/** These follow from the peak live size, and a search near them would collect at almost every allocation. */
const KNOWN_LEAST = new Map([
  ["mark-compact", 1],
  ["semispace", 2],
]);
const MULTIPLES = [1.25, 1.5, 2.5, 3, 5];
const PRECISION = 1.02;

const row = table("Collectors and heap sizes", [
  "Trace, peak live size",
  "Collector",
  "Least heap",
  ...MULTIPLES.map((multiple) => `${multiple}×`),
]);
for (const subject of SUBJECTS) {
  const trace = recording(subject);
  const peak = info(trace).peak_live_bytes;
  for (const policy of POLICIES) {
    const at = (/** @type {number} */ multiple) => json(sim(trace, policy, multiple * peak));
    const runs = MULTIPLES.map(at);
    const first = runs.findIndex(({ outcome }) => outcome === "ok");
    // Bisection. With fragmentation, a size that it does not try may go either way.
    let tooSmall = MULTIPLES[(first < 0 ? runs.length : first) - 1] ?? 1;
    let enough = KNOWN_LEAST.get(policy) ?? MULTIPLES[first] ?? 64;
    while (!KNOWN_LEAST.has(policy) && enough / tooSmall > PRECISION) {
      const middle = Math.sqrt(tooSmall * enough);
      if (at(middle).outcome === "ok") enough = middle;
      else tooSmall = middle;
    }
    const cells = runs.map(({ outcome, totals }) =>
      outcome === "ok" ? `${totals.collection_count} (${Math.round(totals.pause_ms)} ms)` : "–",
    );
    row([
      policy === POLICIES[0] ? `${subject}, ${megabytes(peak)}` : "",
      policy.replace(" --allocator", ","),
      times(enough),
      ...cells,
    ]);
  }
}
