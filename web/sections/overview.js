import { element } from "../dom.js";
import { bytes, counted } from "../format.js";

/**
 * @param {string} label
 * @param {number} size
 * @param {string} detail
 */
const figure = (label, size, detail) =>
  element("div.figure", element("div.faint", label), element("strong", bytes(size)), element("div.faint", detail));

/** @type {import("../types").Section} */
export const overview = {
  id: "overview",
  title: "Overview",
  render({ total, caveats, key_points }) {
    const figures = element(
      "div.figures",
      figure("Peak live size", total.peak_bytes, counted(total.peak_objects, "object")),
      figure("Allocated", total.bytes, counted(total.objects, "object")),
      figure("Live at the end", total.end_bytes, counted(total.end_objects, "object")),
    );
    return [
      ...(caveats.length > 0 ? [element("div.caveats", ...caveats.map((text) => element("p", text)))] : []),
      ...(total.objects > 0 ? [figures] : []),
      element("ul.points", ...key_points.map((text) => element("li", text))),
    ];
  },
};
