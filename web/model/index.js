import uPlot from "uplot";
import { bytesAxis, chart, line } from "../chart.js";
import { element, note, table } from "../dom.js";
import { bytes } from "../format.js";

/** @typedef {import("./types").Model} Model */

/** By a curve's variant. */
const STROKES = {
  "-1": { dash: [8, 5], style: "dashed" },
  0: { dash: [], style: "solid" },
  1: { dash: [2, 3], style: "dotted" },
};

/** @param {import("./types").Curve} curve */
function key({ name, collector, variant }) {
  const stroke = element("span.stroke");
  stroke.style.borderTopColor = `var(--curve-${collector})`;
  stroke.style.borderTopStyle = STROKES[variant].style;
  return element("span", stroke, name);
}

/**
 * @param {number[]} rho
 * @param {import("./types").Figure} figure
 */
function figureChart(rho, { measure, curves }) {
  return chart({
    description: `${measure} against ρ, for ${curves.map(({ name }) => name).join("; ")}`,
    height: 320,
    data: [rho, ...curves.map(({ values }) => values)],
    series: curves.map(({ collector, variant }) => ({
      ...line(`curve-${collector}`),
      width: 2,
      dash: STROKES[variant].dash.map((length) => length * uPlot.pxRatio),
    })),
    x: { label: "ρ: the heap over the live size" },
    y: { label: measure, size: 46 },
    span: [rho[0], rho[rho.length - 1]],
    top: measure === "Productivity" ? 1 : (highest) => 1.1 * highest || 1,
    tip: (index) => [
      `ρ = ${rho[index].toFixed(2)}`,
      ...curves.map(({ name, values }) => `${name}: ${values[index].toFixed(4)}`),
    ],
  });
}

/** @param {import("./types").Phase[]} phases */
function phaseCharts(phases) {
  const starts = [0];
  for (const { share } of phases) starts.push(starts[starts.length - 1] + 100 * share);
  /**
   * @param {string} label
   * @param {"lambda" | "live_bytes"} member
   * @param {(value: number) => string} format
   * @param {import("uplot").Axis} axis
   */
  const steps = (label, member, format, axis) => {
    const values = [...phases, ...phases.slice(-1)].map((phase) => phase[member]);
    return chart({
      description: `${label} over the run`,
      height: 180,
      data: [starts, values],
      series: [{ ...line("live"), paths: uPlot.paths.stepped?.({ align: 1 }) }],
      x: { label: "Of the run", values: (_, ticks) => ticks.map((tick) => `${tick}%`) },
      y: { label, ...axis },
      span: [0, 100],
      top: (highest) => 1.1 * highest,
      tip: (_, x) => [format(values[Math.max(0, starts.filter((start) => start <= x).length - 1)])],
      group: "phases",
    });
  };
  /** @param {number} value */
  const rate = (value) => String(Number(value.toPrecision(3)));
  return [
    steps("λ", "lambda", rate, { values: (_, ticks) => ticks.map(rate) }),
    steps("Live size", "live_bytes", bytes, bytesAxis),
  ];
}

/**
 * @param {import("../types").Report} report
 * @returns {import("../types").Section[]}
 */
export function sectionsOf(report) {
  const model = /** @type {Model | undefined} */ (report.chapters.model);
  if (!model) return [];
  return [
    ...model.figures.map((figure) => ({
      id: `model-${figure.id}`,
      title: figure.title,
      render: () => [note(figure.note), figureChart(model.rho, figure), element("div.legend", ...figure.curves.map(key))],
    })),
    {
      id: "model-trace",
      title: "The trace",
      render: () => model.trace && [note(model.trace_note), ...phaseCharts(model.trace.phases)],
    },
    {
      id: "model-tables",
      title: "Figures",
      render: () => model.tables.flatMap(({ title, headings, rows }) => [element("h3", title), table(headings, rows)]),
    },
  ];
}
