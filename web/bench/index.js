import { bothSetUps, differences } from "./changes.js";
import { factList } from "./parts.js";
import { claims, distributions, everyMeasure, results, scaling, timeAndSpace } from "./study.js";

/**
 * @template Data
 * @param {string} chapter
 * @param {[id: string, title: string, render: (data: Data) => Node[] | null][]} parts
 * @returns {import("../types").Section[]}
 */
const sectionsOf = (chapter, parts) =>
  parts.map(([id, title, render]) => ({
    id,
    title,
    render: ({ chapters }) => (chapters[chapter] ? render(/** @type {Data} */ (chapters[chapter])) : null),
  }));

export const sections = [
  ...sectionsOf("bench", [
    ["results", "Results", results],
    ["claims", "Claims", claims],
    ["time-space", "Time and space", timeAndSpace],
    ["distributions", "Pauses and latency", distributions],
    ["data-scaling", "Scaling with data", scaling("size", "Data size")],
    ["thread-scaling", "Scaling with threads", scaling("threads", "Threads")],
    ["measures", "Every measure", everyMeasure],
    ["set-up", "Set-up", ({ facts }) => [factList(facts)]],
  ]),
  ...sectionsOf("bench_changes", [
    ["changes", "Changes", differences],
    ["set-ups", "Set-up", bothSetUps],
  ]),
];
