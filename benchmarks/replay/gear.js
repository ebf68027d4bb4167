// GEAR's study, for docs/gear.md. ../studies.js says how to run it in parts.
import { megabytes, seconds, table } from "../harness.js";
import { study } from "../studies.js";

/**
 * @typedef {{ topic: string, text: string, runtime: string, value: number | null, interval: number[] | null,
 *   cells: number, cells_left_out: number, published: number | null, verdict: string }} Claim
 * @typedef {{ workload: string, runtime: string, series: string, size: number | null, threads: number | null,
 *   escape_analysis: boolean, heap_multiple: number | null, heap_bytes: number | null, min_heap_bytes: number | null,
 *   outcome: string, runs: number, runs_finished: number, wall_s: number }} Result
 */

/** @type {Record<string, string>} */
const VERDICTS = {
  holds: "**holds**",
  "does-not-hold": "**does not hold**",
  noise: "within the noise",
  "too-few-cores": "too few cores",
  "too-few-runs": "one run",
  "not-measured": "not measured",
};

/** @param {number} value */
const figure = (value) => `${Number(value.toPrecision(3))}`;

/** @param {Claim | undefined} claim */
function findingText(claim) {
  if (!claim) return "";
  const { value, interval, cells, cells_left_out: leftOut, published, verdict } = claim;
  const parts = [
    value !== null && figure(value) + (interval ? ` (${interval.map((end) => figure(Math.max(0, end))).join(" to ")})` : ""),
    VERDICTS[verdict],
    cells > 0 && leftOut > 0 && `${cells} of ${cells + leftOut} cells`,
    published !== null && `paper: ${figure(published)}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groups(items, keyOf) {
  const keys = new Set(items.map(keyOf));
  return new Map([...keys].map((key) => [key, items.filter((item) => keyOf(item) === key)]));
}

/**
 * The paper's figure 5: the mean over the heaps, here at the smallest size and thread count.
 * @param {Result[]} results
 */
function printTimes(results) {
  const workloads = groups(results.filter((result) => !result.escape_analysis), ({ workload }) => workload);
  const runtimes = [...groups(results, ({ runtime }) => runtime).keys()].filter((runtime) =>
    [...workloads.values()].every((cells) => cells.some((cell) => cell.runtime === runtime)),
  );
  const row = table("Wall time", ["Workload", "1× heap", ...runtimes]);
  for (const [workload, cells] of workloads) {
    const [{ size, threads, min_heap_bytes: minimum }] = cells;
    const timeOf = (/** @type {string} */ runtime) => {
      const own = cells.filter((cell) => cell.runtime === runtime && cell.size === size && cell.threads === threads);
      const failed = own.find(({ outcome }) => outcome !== "ok");
      return failed ? failed.outcome : seconds(own.reduce((sum, cell) => sum + cell.wall_s, 0) / own.length);
    };
    row([workload, minimum === null ? "" : megabytes(minimum), ...runtimes.map(timeOf)]);
  }
}

/** @param {Claim[]} claims */
function printClaims(claims) {
  for (const [topic, own] of groups(claims, (claim) => claim.topic)) {
    const runtimes = [...groups(own, ({ runtime }) => runtime).keys()].filter(Boolean);
    const row = table(topic, ["Claim", ...runtimes]);
    for (const [text, findings] of groups(own, (claim) => claim.text)) {
      row([text, ...runtimes.map((runtime) => findingText(findings.find((claim) => claim.runtime === runtime)))]);
    }
  }
}

/** @param {Result[]} results */
function printFailures(results) {
  const failures = results.filter(({ outcome }) => outcome !== "ok" && outcome !== "not-run");
  if (failures.length === 0) return;
  const row = table("Cells that did not finish", ["Workload", "Runtime", "Size", "Threads", "Heap", "Outcome", "Runs finished"]);
  for (const { workload, series, size, threads, heap_bytes: heap, outcome, runs, runs_finished: finished } of failures) {
    row([workload, series, `${size ?? ""}`, `${threads ?? ""}`, heap === null ? "" : megabytes(heap), outcome, `${finished} of ${runs}`]);
  }
}

const { results, claims } = study("gear", "workloads/gear.toml");
printTimes(results);
printClaims(claims);
printFailures(results);
