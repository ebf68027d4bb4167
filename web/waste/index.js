import { element, note } from "../dom.js";
import { bands } from "./bands.js";
import { findings } from "./findings.js";
import { flameGraph } from "./flame.js";
import { dominatorTree, holderTable } from "./holders.js";
import { siteTable } from "./sites.js";

/**
 * @param {string} id
 * @param {string} title
 * @param {(waste: import("./types").Waste) => Node[]} render
 * @returns {import("../types").Section}
 */
const section = (id, title, render) => ({
  id,
  title,
  render: ({ chapters }) => (chapters.waste ? render(/** @type {import("./types").Waste} */ (chapters.waste)) : null),
});

export const sections = [
  section("waste", "Waste", (waste) => [
    ...bands(waste),
    element("h3", "Findings"),
    ...findings(waste),
    element("h3", "Where it is allocated"),
    note("Callers are above, and width is the average waste. Click to zoom in, and click the top to go back."),
    ...flameGraph(waste),
    element("h3", "Wasteful sites"),
    ...siteTable(waste),
  ]),
  section("retention", "Retention", (waste) => [
    ...holderTable(waste),
    element("h3", "The heap at its peak"),
    note(
      "Each row retains those under it: without it they would be freed. Objects of one class and one field are one row.",
    ),
    dominatorTree(waste),
  ]),
];
