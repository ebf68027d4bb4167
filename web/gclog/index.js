import { choice, element, minor, note, table } from "../dom.js";
import { count } from "../format.js";
import { heapChart, pauseChart, predictionChart, stallChart } from "./charts.js";

/** @typedef {import("./types").GcLog} GcLog */

/** Columns that a narrow window leaves out. */
const MINOR = new Set(["90%", "99%", "99.9%", "Heap", "Collector", "Elapsed"]);

/** @param {import("../types").Report} report */
const logOf = (report) => /** @type {GcLog | undefined} */ (report.chapters.gclog);

/** @param {string[]} texts */
const caveatBox = (texts) =>
  texts.length > 0 ? [element("div.caveats", ...texts.map((text) => element("p", text)))] : [];

/** @param {import("./types").Table} source */
function tableOf({ headings, rows }) {
  /** @param {string[]} cells */
  const row = (cells) => cells.map((cell, column) => (MINOR.has(headings[column]) ? minor(cell) : cell));
  return table(row(headings), rows.map(row));
}

/** @param {GcLog["headlines"][number]} headline */
const figure = ([label, value, detail]) =>
  element("div.figure", element("div.faint", label), element("strong", value), element("div.faint", detail));

/** @param {import("./types").Run} run */
function runCharts(run) {
  const { heap, pauses, stalls } = run;
  const thinned = heap.count > heap.clock.length || [pauses, stalls].some((marks) => marks.count > marks.x.length);
  return [
    ...(heap.clock.length > 0 ? [heapChart(run)] : []),
    ...(pauses.x.length > 0 ? [pauseChart(run)] : []),
    ...(stalls.x.length > 0 ? [stallChart(run)] : []),
    note(
      (thinned ? "The charts keep the extremes of each stretch, and the figures count everything. " : "") +
        "Drag to zoom, and double-click to go back.",
    ),
  ];
}

/** @param {GcLog} log */
function charts({ runs, run_count: total }) {
  if (runs.length === 0) return [];
  const all = runs.map(runCharts);
  const holder = element("div");
  const labels = runs.map((run) => `Run ${run.number}`);
  return [
    ...(runs.length < total ? [note(`Of ${count(total)} runs, those with most collections are charted.`)] : []),
    choice(labels, (index) => holder.replaceChildren(...all[index])),
    holder,
  ];
}

/** @type {import("../types").Section[]} */
export const sections = [
  {
    id: "gc-log",
    title: "GC log",
    render(report) {
      const log = logOf(report);
      if (!log) return null;
      return [
        ...caveatBox(log.caveats),
        element("div.figures", ...log.headlines.map(figure)),
        element("ul.points", ...log.findings.map((text) => element("li", text))),
        ...charts(log),
        element("dl", ...log.facts.flatMap(([label, value]) => [element("dt", label), element("dd", value)])),
        ...log.tables.map(tableOf),
      ];
    },
  },
  {
    id: "gc-log-prediction",
    title: "Prediction and log",
    render(report) {
      const prediction = logOf(report)?.prediction;
      if (!prediction) return null;
      const { flags, caveats, predicted, logged } = prediction;
      const about = note("What the model predicted, beside what the JVM logged. Predicted times are estimates. ");
      about.append(element("code", flags));
      return [
        about,
        ...caveatBox(caveats),
        tableOf(prediction.table),
        ...(predicted.count + logged.count > 0 ? [predictionChart(prediction)] : []),
      ];
    },
  },
];
