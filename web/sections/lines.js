import { element, frameName, note, qualified } from "../dom.js";
import { share } from "../format.js";
import { rankingTable } from "../ranking.js";

/** @param {import("../types").Line} line */
const lineName = (line) =>
  element(
    "div",
    line.frame ? frameName(line.frame) : element("em", "Outside application code"),
    element("div.detail", `${share(line.class_bytes, line.bytes)} of its bytes are `, qualified(line.class)),
  );

/** @type {import("../types").Section} */
export const lines = {
  id: "lines",
  title: "Application code",
  render({ lines: ranking, total }) {
    if (!ranking.rows.some(({ frame }) => frame)) return null;
    return [
      note("Each line of the application is charged with what it allocates, and what the JDK allocates for it."),
      ...rankingTable("Line", ranking, total, lineName),
    ];
  },
};
