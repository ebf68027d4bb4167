import { bytesAxis } from "../chart.js";
import { element, note } from "../dom.js";
import { bytes, count } from "../format.js";
import { distinct, duration, factList, FORMATS, menu, studyTable } from "./parts.js";
import { linesChart } from "./plot.js";

/** @typedef {import("./types").Cell} Cell */
/** @typedef {import("./types").Measure} Measure */
/** @typedef {import("./types").Study} Study */

const BYTE_STEPS = /** @type {number[]} */ (bytesAxis.incrs);
const WHOLE_STEPS = Array.from({ length: 57 }, (_, step) => [1, 2, 5][step % 3] * 10 ** Math.floor(step / 3));

/** @param {Cell} cell */
const failureOf = ({ outcome }) => (outcome === "ok" || outcome === "not run" ? undefined : outcome);

/** @param {Study} study */
const knownMeasures = ({ measures, cells }) =>
  measures.filter(({ key }) => key === "wall_s" || cells.some(({ means }) => means[key]));

/**
 * A line for each series among `cells`.
 * @param {Study} study
 * @param {Cell[]} cells
 * @param {(cell: Cell) => import("./types").Point[]} pointsOf
 */
const linesOf = (study, cells, pointsOf) =>
  distinct(study.cells.map(({ series }) => series)).map((name, index) => ({
    name,
    index,
    points: cells.filter(({ series }) => series === name).flatMap(pointsOf),
  }));

/**
 * @param {Study} study
 * @param {Cell[]} cells
 * @param {Measure} measure
 * @param {import("./plot.js").Axis} axis
 * @param {(cell: Cell) => number | null} xOf
 */
function measureChart(study, cells, { key, label, unit }, axis, xOf) {
  const lines = linesOf(study, cells, (cell) => {
    const [x, [y, low, high]] = [xOf(cell), cell.means[key] ?? [null, null, null]];
    return x === null ? [] : [{ x, y, low, high, failure: failureOf(cell) }];
  });
  return linesChart(lines, axis, { label, format: FORMATS[unit], steps: unit === "bytes" ? BYTE_STEPS : undefined });
}

/**
 * Menus for a group of cells and for a measure, over what `draw` makes of the choice.
 * @param {Cell[]} cells
 * @param {(cell: Cell) => string} groupOf
 * @param {Measure[]} measures
 * @param {(cells: Cell[], measure: Measure) => Node[]} draw
 */
function explorer(cells, groupOf, measures, draw) {
  const groups = distinct(cells.map(groupOf));
  const holder = element("div");
  const redraw = () => {
    const chosen = cells.filter((cell) => groupOf(cell) === groups[group.chosen()]);
    holder.replaceChildren(...draw(chosen, measures[measure.chosen()]));
  };
  const group = menu("Workload", groups, redraw);
  const measure = menu("Measure", measures.map(({ label }) => label), redraw);
  redraw();
  return [element("div.controls", groups.length > 1 ? group.box : element("span.menu", groups[0]), measure.box), holder];
}

/** @param {Cell} cell */
const withHeap = ({ subject, heap_label: heap }) => `${subject}, heap ${heap}`;

/** @param {Study} study */
export function results(study) {
  const warnings = [...study.failures, ...study.caveats].map((text) => element("p", text));
  return [
    ...(warnings.length > 0 ? [element("div.caveats", ...warnings)] : []),
    note(
      "Means over fresh processes, of one iteration after the warm-up, with 95% confidence intervals. Each ratio is " +
        "against the first runtime that finished in that heap. Memory is the peak resident size.",
    ),
    ...explorer(study.cells, ({ workload }) => workload, [], (cells) =>
      study.results
        .filter(({ title }) => cells.some(({ subject }) => subject === title))
        .flatMap((source) => [element("h3", source.title), studyTable(source)]),
    ),
  ];
}

/** @param {Study} study */
export const claims = ({ claims: tables }) =>
  tables.length === 0
    ? null
    : [
        note(
          "A ratio is the geometric mean over the cells that a claim chooses, with its 95% interval, and the range is " +
            "of single cells. A claim holds if the whole interval is on its side of the bound.",
        ),
        ...tables.flatMap((source) => [element("h3", source.title), studyTable(source)]),
      ];

/** @param {Study} study */
export const timeAndSpace = (study) => [
  note("What a larger heap buys. Whiskers are 95% intervals, and a cross marks a heap in which runs failed."),
  ...explorer(study.cells, ({ subject }) => subject, knownMeasures(study), (cells, measure) => {
    const inBytes = measureChart(study, cells, measure, { label: "Heap limit", format: bytes, steps: BYTE_STEPS }, (cell) => cell.heap_bytes);
    // Where each runtime has its own minimum, equal multiples are equal pressure.
    const relative = cells.filter((cell) => cell.heap_multiple !== null);
    if (distinct(relative.map(({ heap_label: label, heap_bytes: size }) => `${label} ${size}`)).length <= distinct(relative.map(withHeap)).length) {
      return inBytes;
    }
    const axis = { label: "Multiple of its own minimum heap", format: (/** @type {number} */ value) => `${FORMATS.ratio(value)}×` };
    const inMultiples = measureChart(study, relative, measure, axis, (cell) => cell.heap_multiple);
    return [element("div.pair", element("div", ...inBytes), element("div", ...inMultiples))];
  }),
];

/** @type {import("./plot.js").Axis} */
const PERCENTILES = {
  label: "Percentile",
  format: (nines) => `${Number((100 - 100 * 10 ** -nines).toFixed(Math.max(0, Math.ceil(nines) - 1)))}%`,
  steps: [1, 2],
};

/** @param {Study} study */
export const distributions = (study) => [
  note(
    "All runs of a cell, pooled. Pauses hide stalls and assists, which latency shows. Metered latency adds the wait " +
      "of requests that arrive at a steady rate, smoothed over 100 ms. Utilisation is the least share of any window " +
      "that pauses left the program.",
  ),
  ...explorer(study.cells, withHeap, [], (cells) => {
    const lines = (/** @type {"pauses" | "latency" | "metered" | "utilization"} */ curve) =>
      linesOf(study, cells, (cell) => cell[curve].map(([x, y]) => ({ x, y })));
    const times = (/** @type {string} */ label) => ({ label, format: duration, logarithmic: true });
    const charts = [
      linesChart(lines("pauses"), PERCENTILES, times("Pauses")),
      linesChart(
        lines("utilization"),
        { label: "Window", format: duration, logarithmic: true },
        { label: "Minimum mutator utilisation", format: FORMATS.share },
      ),
    ];
    if (cells.some(({ latency }) => latency.length > 0)) {
      charts.push(linesChart(lines("latency"), PERCENTILES, times("Simple latency")));
      charts.push(linesChart(lines("metered"), PERCENTILES, times("Metered latency")));
    }
    return [element("div.pair", ...charts.map((parts) => element("div", ...parts)))];
  }),
];

/**
 * @param {"size" | "threads"} param
 * @param {string} label
 * @returns {(study: Study) => Node[] | null}
 */
export const scaling = (param, label) => (study) => {
  const other = param === "size" ? "threads" : "size";
  const groupOf = (/** @type {Cell} */ cell) =>
    `${cell.workload}${cell[other] === null ? "" : `, ${other} ${cell[other]}`}, heap ${cell.heap_label}`;
  /** @type {Map<string, Set<number | null>>} */
  const levels = new Map();
  for (const cell of study.cells) levels.set(groupOf(cell), (levels.get(groupOf(cell)) ?? new Set()).add(cell[param]));
  const varied = study.cells.filter((cell) => Number(levels.get(groupOf(cell))?.size) > 1);
  if (varied.length === 0) return null;
  return explorer(varied, groupOf, knownMeasures(study), (cells, measure) =>
    measureChart(study, cells, measure, { label, format: count, steps: WHOLE_STEPS }, (cell) => cell[param]),
  );
};

/**
 * @param {Cell} cell
 * @param {Measure} measure
 */
function figure({ means, outcome }, { key, unit }) {
  const [mean, format] = [means[key], FORMATS[unit]];
  if (!mean) return element("span.faint", means.wall_s ? "unknown" : key === "wall_s" ? outcome : "");
  const [value, low, high] = mean;
  const interval = low === null || high === null || low === high ? "" : `${format(low)} to ${format(high)}`;
  return element("span", format(value), element("div.detail", interval));
}

/** @param {Study} study */
export const everyMeasure = (study) =>
  explorer(study.cells, withHeap, [], (cells) => {
    const rows = knownMeasures(study).map((measure) => [measure.label, ...cells.map((cell) => figure(cell, measure))]);
    return [
      studyTable({ headings: ["Measure", ...cells.map(({ series }) => series)], rows, text_columns: 1 }, false),
      element("details", element("summary", "Commands"), factList(cells.map(({ series, command }) => [series, command]))),
    ];
  });
