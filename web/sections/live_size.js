import { afterClock, bytesAxis, chart, clockAxis, color, line, paintLevel } from "../chart.js";
import { choice, element, note } from "../dom.js";
import { bytes, milliseconds } from "../format.js";

/**
 * @param {import("../types").Report} report
 * @param {number[]} xs
 * @param {import("uplot").Axis} axis
 */
function liveChart({ timeline: { clock, seconds, live }, total }, xs, axis) {
  return chart({
    description: `Live size, which peaks at ${bytes(total.peak_bytes)}`,
    height: 300,
    data: [xs, live],
    series: [{ ...line("live"), fill: () => color("live-fill") }],
    x: axis,
    y: bytesAxis,
    span: [0, (xs === clock ? total.bytes : xs[xs.length - 1]) || 1],
    top: 1.12 * total.peak_bytes || 1,
    tip: (index) => [
      `${bytes(live[index])} live`,
      afterClock(clock[index]),
      ...(seconds ? [`${milliseconds(1000 * seconds[index])} into the recording`] : []),
    ],
    over: (plot) => paintLevel(plot, total.peak_bytes, `Peak ${bytes(total.peak_bytes)}`),
  });
}

/** @type {import("../types").Section} */
export const liveSize = {
  id: "live-size",
  title: "Live size",
  render(report) {
    const { clock, seconds } = report.timeline;
    if (clock.length === 0) return null;
    const charts = [liveChart(report, clock, clockAxis)];
    if (seconds) {
      charts.push(liveChart(report, seconds, { label: "Seconds into the recording, which slows the program" }));
    }
    const holder = element("div");
    return [
      note(
        "What the program could still reach, without the garbage that a real heap also holds. " +
          "Drag to zoom, and double-click to go back.",
      ),
      choice(["By allocation", "By time"].slice(0, charts.length), (index) => holder.replaceChildren(charts[index])),
      holder,
    ];
  },
};
