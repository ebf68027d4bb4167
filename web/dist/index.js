import { barriers } from "./barriers.js";
import { scaling } from "./scaling.js";
import { traffic } from "./traffic.js";

/** @typedef {import("./types").Study} Study */

/**
 * @param {string} id
 * @param {string} title
 * @param {(study: Study) => Node[] | null} render
 * @returns {import("../types").Section}
 */
const section = (id, title, render) => ({
  id,
  title,
  render: ({ chapters }) => (chapters.dist ? render(/** @type {Study} */ (chapters.dist)) : null),
});

/** @param {Study} study */
const detailed = ({ runs }) => runs.flatMap((run) => ("traffic" in run ? [run] : []));

export const sections = [
  section("dist-barriers", "Barriers", barriers),
  section("dist-traffic", "Traffic", (study) => traffic(detailed(study), study.group)),
  section("dist-scaling", "Scaling", (study) => scaling(detailed(study))),
];
