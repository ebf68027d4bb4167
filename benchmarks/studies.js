// What the benchmarks that are studies of `bench` share.
import { execFileSync } from "node:child_process";
import { HEAPWRIGHT, json } from "./harness.js";

/**
 * Runs or resumes a study in build/bench/NAME, or in the folder that STUDY names, and gives its results. FLAGS adds to
 * bench's own: "--for 10m" gives what there is by then, and "--fresh" starts again. RUN=no only reads the folder.
 * @param {string} name
 * @param {string} file
 */
export function study(name, file) {
  const folder = process.env.STUDY ?? `build/bench/${name}`;
  const flags = process.env.FLAGS?.split(" ").filter(Boolean) ?? [];
  if (process.env.RUN !== "no") {
    execFileSync(HEAPWRIGHT, ["bench", file, "-o", folder, "--csv", ...flags], { stdio: ["ignore", "ignore", "inherit"] });
  }
  const found = json([HEAPWRIGHT, "bench", folder]);
  if (!found.complete) console.log(`\nUnfinished: ${found.runs_done} runs are done, and ${found.runs_left} are left.`);
  for (const caveat of found.caveats) console.error(caveat);
  return found;
}
