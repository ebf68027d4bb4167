// What real JVMs do with the subjects. Runs are kept in build/bench/hotspot, so that a model can be changed and
// compared again in a minute. Remove that folder to measure afresh.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { HEAPWRIGHT, info, MB, run } from "../harness.js";

export const COLLECTORS = { serial: "-XX:+UseSerialGC", parallel: "-XX:+UseParallelGC", g1: "-XX:+UseG1GC" };
const THRASHING = 5;

/** @type {{title: string, collector: keyof COLLECTORS, target: number, flags: (mb: number) => string[]}[]} */
export const SETUPS = [
  { title: "Serial", collector: "serial", target: 0.05, flags: () => [] },
  {
    title: "Parallel, fixed young",
    collector: "parallel",
    target: 0.1,
    flags: (mb) => [`-Xmn${Math.floor(mb / 3)}m`, "-XX:-UseAdaptiveSizePolicy"],
  },
  { title: "Parallel, adaptive", collector: "parallel", target: 0.25, flags: () => [] },
  { title: "G1, fixed young", collector: "g1", target: 0.1, flags: (mb) => [`-Xmn${Math.floor(mb / 4)}m`] },
  { title: "G1, adaptive", collector: "g1", target: 0.25, flags: () => [] },
];

/**
 * @param {keyof COLLECTORS} collector
 * @param {number} mb
 */
export const sized = (collector, mb) => [COLLECTORS[collector], `-Xms${mb}m`, `-Xmx${mb}m`];

/** One program on one JDK. */
export class Subject {
  /**
   * @param {string} name
   * @param {string[]} words the arguments to `java`
   * @param {string} home of the JDK
   */
  constructor(name, words, home) {
    this.words = words;
    this.java = `${home}/bin/java`;
    this.jdk = Number(readFileSync(`${home}/release`, "utf8").match(/JAVA_VERSION="(\d+)/)?.[1]);
    this.folder = `build/bench/hotspot/${name}-${this.jdk}`;
    this.trace = `${this.folder}/trace.hwt`;
    this.peakMb = 0;
  }

  record() {
    mkdirSync(this.folder, { recursive: true });
    if (!existsSync(this.trace)) {
      run([HEAPWRIGHT, "record", "-o", this.trace, "--no-uses", "--", this.java, "-Xmx512m", ...this.words]);
    }
    this.peakMb = info(this.trace).peak_live_bytes / MB;
  }

  /**
   * @param {string[]} flags
   * @param {number} limitMs
   */
  run(flags, limitMs = 60_000) {
    const name = `${this.folder}/${flags.join("").replace(/-XX:|\W/g, "")}`;
    const log = `${name}.log`;
    if (!existsSync(`${name}.json`)) {
      const own = ["-XX:+ExitOnOutOfMemoryError", `-Xlog:gc*:file=${log}::filecount=0`];
      const start = performance.now();
      const { status } = spawnSync(this.java, [...flags, ...own, ...this.words], {
        stdio: "ignore",
        timeout: Math.ceil(limitMs),
        killSignal: "SIGKILL",
      });
      writeFileSync(`${name}.json`, JSON.stringify({ ok: status === 0, ms: performance.now() - start }));
    }
    /** @type {{ok: boolean, ms: number}} */
    const { ok, ms } = JSON.parse(readFileSync(`${name}.json`, "utf8"));
    const pauses = [...readFileSync(log, "utf8").matchAll(/ Pause (\w+) .* ([\d.]+)ms$/gm)];
    const count = (/** @type {string} */ kind) => pauses.filter((pause) => pause[1] === kind).length;
    const pauseMs = pauses.reduce((sum, pause) => sum + Number(pause[2]), 0);
    return { ok, ms, log, minor: count("Young"), full: count("Full"), pauseMs };
  }

  /** A run in a roomy heap, with default flags otherwise. */
  plain() {
    return this.run(sized("g1", 512));
  }

  /**
   * In megabytes, by bisection in the JVM's steps of two.
   * @param {keyof COLLECTORS} collector
   */
  minHeap(collector) {
    const limitMs = THRASHING * Math.min(this.plain().ms, this.run(sized("serial", 512)).ms);
    const finishes = (/** @type {number} */ step) => this.run(sized(collector, 2 * step), limitMs).ok;
    let [short, enough] = [Math.floor(0.4 * this.peakMb), Math.ceil(0.65 * this.peakMb) + 2];
    while (!finishes(enough)) [short, enough] = [enough, Math.ceil(1.3 * enough)];
    while (enough - short > 1) {
      const middle = Math.floor((short + enough) / 2);
      [short, enough] = finishes(middle) ? [short, middle] : [middle, enough];
    }
    return 2 * enough;
  }

  /**
   * Every set-up at multiples of its collector's minimum heap.
   * @param {number[]} multiples
   * @param {string[]} extra flags
   */
  grid(multiples, extra) {
    return SETUPS.flatMap((setup) =>
      multiples.map((multiple) => {
        const mb = 2 * Math.ceil((multiple * this.minHeap(setup.collector)) / 2);
        const flags = [...sized(setup.collector, mb), ...setup.flags(mb), ...extra];
        return { setup, multiple, flags, real: this.run(flags) };
      }),
    );
  }
}
