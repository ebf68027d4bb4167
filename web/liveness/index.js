import { afterClock, bytesAxis, chart, clockAxis, color, legend, line } from "../chart.js";
import { element, minor, note, table } from "../dom.js";
import { bytes } from "../format.js";
import { tradeOffChart } from "./trade_off.js";

/**
 * What src/report/liveness.cpp puts in the page.
 * @typedef {object} Liveness
 * @property {string} verdict
 * @property {number} span of the clock, for which each of the next two has its highest size
 * @property {number[]} reachable
 * @property {number[]} needed
 * @property {string[]} notes
 * @property {import("./trade_off.js").TradeOff} [trade_off]
 */

/** @param {Liveness} liveness */
function boundChart({ span, reachable, needed }) {
  const clock = reachable.map((_, index) => (index + 1) * span);
  return chart({
    description: "What is reachable, and what is still to be used",
    height: 280,
    data: [clock, reachable, needed],
    series: [line("used"), { ...line("live"), fill: () => color("live-fill") }],
    x: clockAxis,
    y: bytesAxis,
    span: [0, clock[clock.length - 1]],
    top: 1.08 * Math.max(...reachable),
    tip: (index) => [
      `${bytes(reachable[index])} reachable`,
      `${bytes(needed[index])} still to be used`,
      afterClock(clock[index]),
    ],
  });
}

/** @param {import("./trade_off.js").TradeOff} tradeOff */
const policiesOf = (tradeOff) => [
  element("h3", "What each policy saves, and what it costs"),
  note("Up and to the left is better. What is freed need not be marked, so a policy can do less work than reachability."),
  tradeOffChart(tradeOff),
  table(
    ["Policy", minor("Retained"), "Saved", minor("Of the oracle's"), "Marking work", minor("Repeated visits")],
    tradeOff.rows.map((row) => row.map((cell, column) => (column % 2 === 1 ? minor(cell) : cell))),
  ),
];

/** @type {import("../types").Section[]} */
export const sections = [
  {
    id: "liveness",
    title: "Liveness",
    render: ({ chapters }) => {
      const liveness = /** @type {Liveness | undefined} */ (chapters.liveness);
      if (!liveness) return null;
      return [
        element("p", liveness.verdict),
        legend({ used: "Reachable", live: "Still to be used" }),
        boundChart(liveness),
        ...(liveness.trade_off ? policiesOf(liveness.trade_off) : []),
        note(liveness.notes.join(" ")),
      ];
    },
  },
];
