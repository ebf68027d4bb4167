import uPlot from "uplot";
import { chart, color, legend, line } from "../chart.js";
import { choice, element, note } from "../dom.js";
import { roundBytes, share } from "../format.js";

// No object is smaller, so few ages are: they share the first bar.
const FIRST_POWER = 4;

/**
 * @param {number[]} deaths by age, as in `Report.lifetimes`
 * @param {number} whole all that was allocated
 * @param {string} unit
 */
function lifetimeChart(deaths, whole, unit) {
  const died = [deaths.slice(0, FIRST_POWER + 1).reduce((a, b) => a + b), ...deaths.slice(FIRST_POWER + 1)];
  let left = whole;
  const surviving = died.map((amount) => (left -= amount));
  const powers = died.map((_, index) => FIRST_POWER + index);
  /** @param {number[]} amounts */
  const percents = (amounts) => amounts.map((amount) => (100 * amount) / (whole || 1));
  return chart({
    description: `The share of ${unit} that die at each age, and that outlive it`,
    height: 260,
    data: [powers, percents(died), percents(surviving)],
    series: [
      { fill: () => color("used"), width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.8, 60] }) },
      { ...line("live"), width: 2, points: { show: true, size: 5, fill: () => color("live") } },
    ],
    x: {
      label: "Age: how much the program has allocated since",
      incrs: [1, 2, 4, 5, 10, 20],
      space: 56,
      values: (_, ticks) => ticks.map((power) => roundBytes(2 ** power)),
      grid: { show: false },
    },
    y: { incrs: [25], values: (_, ticks) => ticks.map((percent) => `${percent}%`) },
    span: [FIRST_POWER - 0.6, FIRST_POWER + died.length - 0.4],
    top: 100,
    tip(index) {
      const age = roundBytes(2 ** powers[index]);
      const ages = index === 0 ? `younger than ${age}` : `aged ${roundBytes(2 ** (powers[index] - 1))} to ${age}`;
      return [`${share(died[index], whole)} of ${unit} die ${ages}`, `${share(surviving[index], whole)} live longer`];
    },
  });
}

/** @type {import("../types").Section} */
export const lifetimes = {
  id: "lifetimes",
  title: "Lifetimes",
  render({ lifetimes: deaths, total }) {
    if (total.objects === 0) return null;
    if (deaths.objects.length === 0) return [note("Every object is still live at the end of the trace.")];
    const charts = [
      lifetimeChart(deaths.bytes, total.bytes, "bytes"),
      lifetimeChart(deaths.objects, total.objects, "objects"),
    ];
    const holder = element("div");
    return [
      note(
        "The lower the line at some age, the less survives a young generation of about that size. " +
          "It ends at what is still live at the end of the trace.",
      ),
      element(
        "div.controls",
        choice(["Bytes", "Objects"], (index) => holder.replaceChildren(charts[index])),
        legend({ used: "Die at this age", live: "Live longer" }),
      ),
      holder,
    ];
  },
};
