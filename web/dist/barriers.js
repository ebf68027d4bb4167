import { element, minor, note, table } from "../dom.js";
import { MEASURES } from "./measures.js";

/** @typedef {import("./types").Run} Run */

// A narrow window keeps these first measures, which are the paper's.
const MAIN_MEASURES = 3;

/** Lets a line break between a barrier's choices. @param {string} text */
const breakable = (text) => text.split(/(?<=[/:+])/).flatMap((part) => [part, element("wbr")]);

/** @param {Run} run */
function description({ barrier, design, invariant, reason, failure }) {
  const verdict = invariant === "none" ? "unsound" : `${invariant} invariant`;
  const detail = element("div.detail", ...breakable(barrier === design ? verdict : `${design}, ${verdict}`));
  detail.title = reason;
  return element("div", element("strong", ...breakable(barrier)), detail, ...(failure ? [element("div.detail.failure", failure)] : []));
}

/**
 * The paper's Table 1, with more measures.
 * @param {import("./types").Study} study
 */
export function barriers({ setting, caveats, runs, baseline }) {
  const base = runs[baseline];
  const measures = Object.values(MEASURES);
  const headings = measures.map(({ label }, index) => (index < MAIN_MEASURES ? label : minor(label)));
  const rows = runs.map((run) => [
    description(run),
    ...measures.map(({ key, format }, index) =>
      element(
        index < MAIN_MEASURES ? "span" : "span.minor",
        base[key] > 0 ? ((100 * run[key]) / base[key]).toFixed(1) : "–",
        element("div.detail", format(run[key])),
      ),
    ),
  ]);
  return [
    ...(caveats.length > 0 ? [element("div.caveats", ...caveats.map((text) => element("p", text)))] : []),
    note(`${setting} Each figure is set against ${base.barrier} = 100.`),
    table(["Barrier", ...headings], rows),
    note(
      "Time and messages include the program's own remote accesses, which no barrier changes. GC work is modelled, " +
        "and added over the nodes. The remembered set is the most entries at once. Floating garbage and length " +
        "are a cycle's mean.",
    ),
  ];
}
