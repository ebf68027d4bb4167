import { choice, element, minor, note, shareBar, table } from "../dom.js";
import { bytes, count, counted } from "../format.js";

/** @typedef {import("./types").DetailedRun} Run */

// Cells of a larger matrix have no room for a figure.
const MOST_ROWS_WITH_FIGURES = 8;
const MOST_LABELS = 8;

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 2 });

/**
 * @param {Run} run
 * @param {number} group
 */
function matrix({ traffic: links, nodes }, group) {
  const most = Math.max(...links.flat());
  const stride = Math.ceil(links.length / MOST_LABELS);
  const label = (/** @type {number} */ index) => element("span.label", index % stride === 0 ? String(index * group) : "");
  const name = (/** @type {number} */ index) => {
    const [first, last] = [index * group, Math.min((index + 1) * group, nodes) - 1];
    return first === last ? `node ${first}` : `nodes ${first}–${last}`;
  };
  const cells = links.flatMap((row, from) => [
    label(from),
    ...row.map((messages, to) => {
      const shown = messages > 0 && links.length <= MOST_ROWS_WITH_FIGURES;
      const cell = element("span.link", shown ? compact.format(messages) : "");
      cell.title = `From ${name(from)} to ${name(to)}: ${counted(messages, "message")}`;
      cell.style.setProperty("--load", `${messages === 0 ? 0 : 5 + 55 * Math.sqrt(messages / most)}%`);
      return cell;
    }),
  ]);
  const grid = element("div.matrix", element("span"), ...links.map((_, to) => label(to)), ...cells);
  grid.style.gridTemplateColumns = `2rem repeat(${links.length}, minmax(0, 1fr))`;
  return grid;
}

/** @param {Run} run */
const kinds = (run) =>
  table(
    ["Kind", "Messages", "Share", minor("Bytes")],
    Object.entries(run.kinds).map(([kind, sent]) => [
      kind,
      count(sent.messages),
      shareBar(sent.messages, run.messages),
      minor(bytes(sent.bytes)),
    ]),
  );

/**
 * @param {Run[]} runs
 * @param {number} group
 */
export function traffic(runs, group) {
  const pair = element("div.pair");
  const grouping = group > 1 ? ` Each stands for ${group} nodes.` : "";
  return [
    note(`Messages from the node of a row to that of a column.${grouping} The kinds from “mark” on are the collector's.`),
    choice(
      runs.map(({ barrier }) => barrier),
      (index) => pair.replaceChildren(matrix(runs[index], group), kinds(runs[index])),
    ),
    pair,
  ];
}
