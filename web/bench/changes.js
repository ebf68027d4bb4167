import { element, note } from "../dom.js";
import { factList, menu, studyTable } from "./parts.js";

/** @typedef {import("./types").Changes} Changes */

/**
 * A ratio's interval as a bar on a logarithmic scale, with 1 in the middle.
 * @param {import("./types").Ratio | null} ratio
 * @param {number} reach the logarithm at either edge
 */
function intervalBar(ratio, reach) {
  if (!ratio) return "";
  const place = (/** @type {number} */ value) => 50 + 50 * Math.max(-1, Math.min(1, Math.log(value) / reach));
  const [low, high] = ratio.interval ?? [ratio.ratio, ratio.ratio];
  const [range, dot] = [element("span.range"), element("span.dot")];
  range.style.left = `${place(low)}%`;
  range.style.right = `${100 - place(high)}%`;
  dot.style.left = `${place(ratio.ratio)}%`;
  return element(`span.interval.${ratio.verdict}`, range, dot);
}

/** @param {Changes} changes */
export function differences({ notes, tables, ratios }) {
  const holder = element("div");
  const draw = () => {
    const [source, own] = [tables[measure.chosen()], ratios[measure.chosen()]];
    const reach = 1.5 * Math.max(0.1, ...own.map((ratio) => Math.abs(Math.log(ratio?.ratio ?? 1))));
    const rows = source.rows.map((row, index) => [...row.slice(0, -1), intervalBar(own[index], reach), ...row.slice(-1)]);
    const headings = [...source.headings.slice(0, -1), "", ...source.headings.slice(-1)];
    holder.replaceChildren(element("h3", source.title), studyTable({ ...source, headings, rows }));
  };
  const measure = menu("Measure", tables.map(({ title }) => title), draw);
  draw();
  return [
    element("ul.points", ...notes.map((text) => element("li", text))),
    note("Each bar is the 95% interval of a ratio. Left of the line, the figure fell."),
    element("div.controls", measure.box),
    holder,
  ];
}

/** @param {Changes} changes */
export const bothSetUps = ({ before, after }) => [element("h3", "Before"), factList(before), element("h3", "After"), factList(after)];
