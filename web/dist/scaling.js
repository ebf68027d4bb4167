import { chart, color, legend } from "../chart.js";
import { choice, element, note } from "../dom.js";
import { counted } from "../format.js";
import { MEASURES } from "./measures.js";

/** @typedef {import("./types").DetailedRun} Run */

// Lines often lie on top of one another.
const DASHES = [[], [10, 5], [4, 4], [2, 6], [12, 3, 2, 3], [1, 3]];

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * @param {Run[]} runs
 * @param {import("./types").Measure} measure
 */
function scalingChart(runs, { key, label, format }) {
  const sizes = runs[0].scaling.map(({ nodes }) => nodes);
  const tick = format === MEASURES.messages.format ? compact.format : format;
  return chart({
    description: `${label} against the number of nodes`,
    height: 340,
    data: [sizes, ...runs.map((run) => run.scaling.map((point) => point[key]))],
    series: runs.map((_, index) => {
      const stroke = () => color(`curve-${index}`);
      return { stroke, width: 2, dash: DASHES[index], points: { show: true, size: 5, fill: stroke } };
    }),
    x: { label: "Nodes", values: (_, ticks) => ticks.map(String) },
    y: { values: (_, ticks) => ticks.map((value) => tick(value).replace(/\.0+ /, " ")) },
    logarithmic: true,
    span: [sizes[0] / 1.1, sizes[sizes.length - 1] * 1.1],
    top: (highest) => (highest || 1) * 1.05,
    tip: (index) => [
      counted(sizes[index], "node"),
      ...runs.map((run) => `${run.barrier}: ${format(run.scaling[index][key])}`),
    ],
  });
}

/** @param {Run[]} runs */
export function scaling(runs) {
  if (runs[0].scaling.length === 0) return null;
  const measures = Object.values(MEASURES);
  const plot = element("div");
  return [
    note(
      "The same program on simulated clusters of each size. It keeps the order of its trace, so more nodes " +
        "spread its heap and its marking, but do not make it faster.",
    ),
    choice(
      measures.map(({ label }) => label),
      (index) => plot.replaceChildren(scalingChart(runs, measures[index])),
    ),
    plot,
    legend(Object.fromEntries(runs.map(({ barrier }, index) => [`curve-${index}`, barrier]))),
  ];
}
