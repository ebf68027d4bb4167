import { element } from "../dom.js";

/** @type {import("../types").Section} */
export const trace = {
  id: "trace",
  title: "The trace",
  render: ({ facts }) => [
    element("dl", ...facts.flatMap(([label, value]) => [element("dt", label), element("dd", value)])),
  ],
};
