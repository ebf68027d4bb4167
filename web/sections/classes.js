import { qualified } from "../dom.js";
import { rankingTable } from "../ranking.js";

/** @type {import("../types").Section} */
export const classes = {
  id: "classes",
  title: "Classes",
  render: ({ classes: ranking, total }) =>
    ranking.count === 0 ? null : rankingTable("Class", ranking, total, ({ name }) => qualified(name)),
};
