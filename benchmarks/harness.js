// What the replay benchmarks share. They run from the root of the checkout.
import { spawnSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeSync,
} from "node:fs";

export const HEAPWRIGHT = "build/bin/heapwright";
export const MB = 1 << 20;
export const BASIC_COLLECTORS = ["mark-sweep", "mark-compact", "semispace"];
export const COLLECTORS = [
  ...BASIC_COLLECTORS,
  "generational",
  "immix",
  "refcount",
  "thread-local",
  "concurrent",
  "regions",
];
/** SUBJECTS=h2,xalan narrows the benchmarks that replay every recording. */
export const SUBJECTS = (process.env.SUBJECTS ?? "h2,xalan,lucene,jython").split(",");

const OUT_OF_MEMORY = 3;

mkdirSync("build/bench", { recursive: true });
const folder = mkdtempSync("build/bench/scratch-");
process.on("exit", () => rmSync(folder, { recursive: true }));

/** @param {string} name */
export const scratch = (name) => `${folder}/${name}`;

/** @param {string} subject */
export function recording(subject) {
  const path = `build/bench/traces/${subject}.hwt`;
  if (!existsSync(path)) throw new Error(`${path} is missing: run 'benchmarks/run record' first`);
  return path;
}

/**
 * Gives the standard output. A simulated heap that runs out is a failure unless `mayRunOut`.
 * @param {string[]} command
 */
export function run(command, mayRunOut = false) {
  const { status, stdout, stderr, error } = spawnSync(command[0], command.slice(1), {
    encoding: "utf8",
    maxBuffer: 512 * MB,
    timeout: 600_000,
  });
  if (status === 0 || (mayRunOut && status === OUT_OF_MEMORY)) return stdout;
  throw new Error(`${command.join(" ")}: ${error ?? stderr}`);
}

/** @param {string[]} command */
export const json = (command) => JSON.parse(run([...command, "--json"], true));

/** @param {string} trace */
export const info = (trace) => json([HEAPWRIGHT, "info", trace]);

/**
 * @param {string} trace
 * @param {string} collector with its flags, such as "semispace --order depth-first"
 * @param {number} heap in bytes
 */
export const sim = (trace, collector, heap) => [
  HEAPWRIGHT,
  "sim",
  trace,
  "--heap",
  `${Math.ceil(heap)}`,
  "--gc",
  ...collector.split(" "),
];

/**
 * The least of 3, 4, 6, 8... times `peak` in which the collector finishes, which fragmentation may raise.
 * @param {string} trace
 * @param {string} collector
 * @param {number} peak
 */
export function roomyHeap(trace, collector, peak) {
  const multiple = [3, 4, 6, 8, 12, 16, 32].find(
    (tried) => json(sim(trace, collector, tried * peak)).outcome === "ok",
  );
  if (multiple === undefined) throw new Error(`${trace}: ${collector} runs out of memory`);
  return multiple * peak;
}

/**
 * @param {string} name
 * @param {string} flags
 */
export function generate(name, flags) {
  run([HEAPWRIGHT, "generate", "-o", scratch(name), ...flags.split(" ")]);
  return scratch(name);
}

/**
 * Writes lines as a text trace, and converts that to a native one.
 * @param {string} name
 * @param {Iterable<string>} lines
 */
export function script(name, lines) {
  const text = scratch(`${name}.trace`);
  const file = openSync(text, "w");
  let pending = "";
  for (const line of lines) {
    pending += `${line}\n`;
    if (pending.length < MB) continue;
    writeSync(file, pending);
    pending = "";
  }
  writeSync(file, pending);
  closeSync(file);
  run([HEAPWRIGHT, "convert", text, scratch(`${name}.hwt`)]);
  rmSync(text);
  return scratch(`${name}.hwt`);
}

/**
 * Each command's least wall time in seconds. They take turns, so that a slow spell falls on all of them.
 * @param {string[][]} commands
 * @param {number} rounds
 */
export function fastest(commands, rounds) {
  const best = commands.map(() => Infinity);
  const timeOf = (/** @type {string[]} */ command) => {
    const start = performance.now();
    run(command);
    return (performance.now() - start) / 1000;
  };
  let launch = Infinity; // What starting any process costs from here, which would flatter a ratio to a quick one.
  for (let round = 0; round < rounds; ++round) {
    launch = Math.min(launch, timeOf(["true"]));
    commands.forEach((command, index) => (best[index] = Math.min(best[index], timeOf(command))));
  }
  return best.map((seconds) => seconds - launch);
}

/**
 * The command under GNU time, and afterwards its peak resident size in bytes.
 * @param {string} name
 * @param {string[]} command
 */
export const metered = (name, command) => ({
  command: ["time", "--format=%M", `--output=${scratch(name)}`, ...command],
  peak: () => 1024 * Number(readFileSync(scratch(name), "utf8")),
});

/** @param {number} number */
const threeFigures = (number) =>
  number < 100 ? number.toPrecision(3) : Math.round(number).toLocaleString("en");
/** @param {number} time */
export const seconds = (time) => `${threeFigures(time)} s`;
/** @param {number} ratio */
export const times = (ratio) => `${threeFigures(ratio)}×`;
/** @param {number} bytes */
export const megabytes = (bytes) => `${threeFigures(bytes / MB)} MB`;
/** @param {number} count */
export const millions = (count) => `${threeFigures(count / 1e6)} M`;

/**
 * Starts a Markdown table, and gives the function that prints a row.
 * @param {string} title
 * @param {string[]} headings
 */
export function table(title, headings) {
  const row = (/** @type {string[]} */ cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  row(headings);
  console.log(`|${"---|".repeat(headings.length)}`);
  return row;
}
