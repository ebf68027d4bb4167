import { afterClock, bytesAxis, chart, clockAxis, color, legend } from "../chart.js";
import { note } from "../dom.js";
import { bytes, share } from "../format.js";

/** From the bottom of the chart up. `at` is the place in `Phases`. */
const PHASES = [
  { at: 1, name: "phase-use", label: "In use" },
  { at: 0, name: "phase-lag", label: "Lag" },
  { at: 2, name: "phase-drag", label: "Drag" },
  { at: 3, name: "phase-void", label: "Void" },
];

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {import("./types").Waste} waste */
export function bands({ bands: spans, band_width: width, clock, total, filtered }) {
  if (spans.length === 0) return [];
  // The last span is drawn again at the end, so that the bands reach it.
  const rows = [...spans, spans[spans.length - 1]];
  const clocks = rows.map((_, index) => Math.min(index * width, clock));
  // Each series is the sum of its phase and those below, and is painted over the higher ones.
  const stacked = PHASES.map((_, level) => rows.map((row) => sum(PHASES.slice(0, level + 1).map(({ at }) => row[at]))));
  const downward = [...PHASES].reverse();
  stacked.reverse();
  const averages = PHASES.map(({ at, name, label }) => [
    name,
    `${label}: ${bytes(total[at])}, ${share(total[at], sum(total))}`,
  ]);
  return [
    note(
      `${filtered ? "The live objects that count" : "What is live"}, by phase: lag before an object's first use, drag ` +
        "after its last, and void if it has none. Drag and void are wasted. Figures are averages over the run.",
    ),
    legend(Object.fromEntries(averages)),
    chart({
      description: `Lag, use, drag and void over time. On average ${bytes(total[2] + total[3])} is wasted`,
      height: 280,
      data: [clocks, ...stacked],
      series: downward.map(({ name }) => ({ fill: () => color(name), width: 0, points: { show: false } })),
      x: clockAxis,
      y: bytesAxis,
      span: [0, clock],
      top: 1.05 * Math.max(...stacked[0]) || 1,
      tip: (index) => [
        `${bytes(stacked[0][index])} live`,
        ...downward.map(({ at, label }) => `${label}: ${bytes(rows[index][at])}`),
        afterClock(clocks[index]),
      ],
    }),
  ];
}
