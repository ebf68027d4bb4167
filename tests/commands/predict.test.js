// Predictions are held against the real JVMs in HEAPWRIGHT_TEST_JDKS.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { file, folder, json, run, succeed } from "../text/harness.js";

const JAVAS = process.env.HEAPWRIGHT_TEST_JDKS?.split(":").map((home) => `${home}/bin/java`) ?? ["java"];
const PROGRAM = ["-cp", folder, "Sessions"];
const SOURCE = fileURLToPath(new URL("programs/Sessions.java", import.meta.url));
execFileSync("javac", ["-J-Xmx128m", "--release", "17", "-d", folder, SOURCE]);

const recordings = JAVAS.map((java, index) => {
  const trace = `sessions-${index}.hwt`;
  succeed("record", "-o", trace, "--no-uses", "--", java, "-XX:+UseSerialGC", "-Xmx128m", ...PROGRAM);
  return { java, trace };
});
const { trace: TRACE, java: JAVA } = recordings[0];

/**
 * @param {string} java
 * @param {string} flags
 */
function real(java, flags) {
  const words = [...flags.split(" "), "-Xlog:gc", ...PROGRAM];
  const { status, stdout } = spawnSync(java, words, { encoding: "utf8", timeout: 60_000, killSignal: "SIGKILL" });
  const count = (/** @type {string} */ kind) => stdout.split(`Pause ${kind} `).length - 1;
  return { status, minor: count("Young"), full: count("Full") };
}

/**
 * @param {string} trace
 * @param {string[]} lines of flags
 * @param {string[]} options
 */
function predictions(trace, lines, ...options) {
  writeFileSync(file("flags.txt"), lines.join("\n"));
  return json("predict", trace, "--compare", "flags.txt", ...options).predictions;
}

for (const { java, trace } of recordings) {
  test(`${java}: the heap is sized as the JVM sizes it`, () => {
    const lines = [
      "-XX:+UseSerialGC -Xmx65m -Xms33m",
      "-XX:+UseSerialGC -XX:MaxRAM=200m -XX:NewRatio=4",
      "-XX:+UseParallelGC -XX:MaxRAM=1g -XX:MaxRAMPercentage=37.5 -Xmn50m",
      "-XX:+UseParallelGC -Xms100m -Xmx100m -XX:NewSize=10m -XX:MaxNewSize=60m",
      "-XX:+UseG1GC -Xms16m -Xmx5001m",
      "-XX:+UseG1GC -XX:MaxRAM=600m -XX:G1HeapRegionSize=8m",
    ];
    predictions(trace, lines).forEach((/** @type {any} */ predicted, /** @type {number} */ index) => {
      const words = [...lines[index].split(" "), "-XX:+PrintFlagsFinal", "-version"];
      const printed = execFileSync(java, words, { encoding: "utf8", stdio: "pipe" });
      const flag = (/** @type {string} */ name) => Number(printed.match(` ${name} += (\\d+)`)?.[1]);
      const g1 = predicted.collector === "g1";
      assert.deepEqual(
        [predicted.heap_bytes, predicted.initial_heap_bytes, g1 ? predicted.region_bytes : predicted.max_young_bytes],
        ["MaxHeapSize", "InitialHeapSize", g1 ? "G1HeapRegionSize" : "MaxNewSize"].map(flag),
        lines[index],
      );
    });
  });

  test(`${java}: counts and outcomes are those of real runs`, () => {
    const lines = [
      "-XX:+UseSerialGC -Xms30m -Xmx30m",
      "-XX:+UseSerialGC -Xmx60m -Xms60m -Xmn12m -XX:SurvivorRatio=4 -XX:MaxTenuringThreshold=2",
      "-XX:+UseSerialGC -Xms40m -Xmx40m -XX:-UseCompressedOops",
      "-XX:+UseParallelGC -Xms48m -Xmx48m -Xmn12m -XX:-UseAdaptiveSizePolicy",
      "-XX:+UseG1GC -Xms160m -Xmx160m -Xmn16m",
      "-XX:+UseParallelGC -Xms32m -Xmx32m -Xmn10m -XX:-UseAdaptiveSizePolicy",
      "-XX:+UseSerialGC -Xmx12m",
      "-XX:+UseG1GC -Xmx12m",
    ];
    predictions(trace, lines).forEach((/** @type {any} */ predicted, /** @type {number} */ index) => {
      const { status, minor, full } = real(java, lines[index]);
      assert.equal(predicted.outcome, status === 0 ? "ok" : "out-of-memory", lines[index]);
      if (status !== 0) return;
      const share = predicted.collector === "serial" ? 0.05 : 0.1;
      for (const [ours, theirs] of [[predicted.minor_collections, minor], [predicted.full_collections, full]]) {
        assert.ok(Math.abs(ours - theirs) <= Math.max(1, share * theirs), `${lines[index]}: ${ours} against ${theirs}`);
      }
    });
  });
}

test("predict names what it does not model, and ends with 3 if the heap runs out", () => {
  const { status, stdout } = run("predict", TRACE, "--", "-Xmx10m", "-XX:+UseSerialGC", "-XX:+UseLargePages");
  assert.equal(status, 3);
  assert.match(stdout, /OutOfMemoryError/);
  assert.match(stdout, /Not modelled: -XX:\+UseLargePages\n/);
  assert.match(stdout, /byte\[\] at Sessions\.main \(Sessions\.java:12\)/);
});

test("a file of flags may be saved in any way, and a bad line is named", () => {
  const clean = predictions(TRACE, ["-Xmx64m -Xmn8m"]);
  assert.deepEqual(predictions(TRACE, ["\ufeff# small\r", "\r", "\t-Xmx64m\t-Xmn8m  # young\r", ""]), clean);
  writeFileSync(file("flags.txt"), "-Xmx64m\n-Xmx64q\n");
  const { status, stderr } = run("predict", TRACE, "--compare", "flags.txt");
  assert.equal(status, 2);
  assert.match(stderr, /flags\.txt:2: -Xmx64q/);
});

test("a GC log sets the allocation to that of a plain run", () => {
  execFileSync(JAVA, ["-XX:+UseSerialGC", "-Xmx64m", "-Xlog:gc*:file=plain.log", ...PROGRAM], { cwd: folder });
  const [calibrated] = predictions(TRACE, ["-Xmx64m"], "--gc-log", "plain.log");
  assert.equal(calibrated.allocation_calibrated, true);
  // On paper: 60,000 sessions of 1,123 bytes, and 240,000 arrays of 1,269.
  assert.ok(Math.abs(calibrated.allocated_bytes / 372e6 - 1) < 0.02, `${calibrated.allocated_bytes}`);
  writeFileSync(file("cut.log"), readFileSync(file("plain.log"), "utf8").split("\n").slice(60).join("\n"));
  assert.match(run("predict", TRACE, "--gc-log", "cut.log").stderr, /cut\.log: the log lacks the start/);
});

test("advise --check runs the recorded command with each collector's flags", () => {
  const { status, stdout, stderr } = run("advise", TRACE, "--run-time", "5s", "--check", "--json");
  assert.equal(status, 0, stderr);
  assert.equal(stderr.match(/^done$/gm)?.length, 3);
  const { collectors } = JSON.parse(stdout);
  assert.deepEqual(collectors.map((/** @type {any} */ own) => [own.name, own.measured.exit_status]), [["serial", 0], ["parallel", 0], ["g1", 0]]);
  const [{ predicted, measured, min_heap_bytes: least }] = collectors;
  assert.ok(Math.abs(predicted.minor_collections - measured.minor_collections) <= 1 + measured.minor_collections / 20);
  assert.equal(real(JAVA, `-XX:+UseSerialGC -Xmx${least}`).status, 0);
  assert.notEqual(real(JAVA, `-XX:+UseSerialGC -Xmx${Math.round(0.7 * least)}`).status, 0);
});

test("advise --check reaches a JVM that a script starts, and fails if the program does", () => {
  writeFileSync(file("start.sh"), `"$1" -XX:+UseParallelGC -Xmx8m -cp . Sessions || exit 9\nexit 7\n`);
  const { status, stdout } = run("advise", TRACE, "--check", "--json", "--", "sh", "start.sh", JAVA);
  assert.equal(status, 1);
  assert.deepEqual(JSON.parse(stdout).collectors.map((/** @type {any} */ own) => own.measured.exit_status), [7, 7, 7]);
});

test("advice keeps the recording's wide references, and warns of a trace without uses", () => {
  succeed("record", "-o", "wide.hwt", "--", JAVA, "-XX:-UseCompressedOops", "-Xmx128m", ...PROGRAM);
  const { collectors, warnings } = json("advise", "wide.hwt");
  for (const own of collectors) assert.ok(own.flags.includes("-XX:-UseCompressedOops"));
  assert.deepEqual(warnings, []);
  assert.match(predictions(TRACE, ["-Xmx64m"])[0].warnings[0], /--no-uses/);
});

test("advise keeps to a budget or a pause goal, or says that it cannot", () => {
  for (const own of json("advise", TRACE, "--max-pause", "4ms").collectors) {
    assert.equal(own.within_pause, own.predicted.pause_max_ms <= 4);
  }
  const { collectors, recommended } = json("advise", TRACE, "--memory", "256m");
  assert.ok(collectors.find((/** @type {any} */ own) => own.name === recommended).container_bytes <= 256 << 20);
  const { status, stdout } = run("advise", TRACE, "--memory", "20m");
  assert.equal(status, 1);
  assert.match(stdout, /^No collector fits safely in 20\.0 MB/);
});

test("calibrated costs scale the pauses, and a failed calibration leaves them whole", () => {
  succeed("calibrate", "--java", JAVA, "-o", "costs.json");
  const text = readFileSync(file("costs.json"), "utf8");
  const doubled = JSON.stringify(JSON.parse(text), (key, value) => (/_[mn]s$/.test(key) ? 2 * value : value));
  writeFileSync(file("doubled.json"), `\ufeff// slower\r\n${doubled}`);
  const [[once], [twice]] = ["costs.json", "doubled.json"].map((costs) => predictions(TRACE, ["-XX:+UseSerialGC -Xmx30m"], "--costs", costs));
  assert.ok(once.pause_total_ms > 0 && Math.abs(twice.pause_total_ms / once.pause_total_ms - 2) < 1e-9);

  assert.equal(run("calibrate", "--java", "false", "-o", "costs.json").status, 2);
  assert.equal(readFileSync(file("costs.json"), "utf8"), text);
  writeFileSync(file("bad.json"), text.replace('"young"', '"youth"'));
  assert.match(run("advise", TRACE, "--costs", "bad.json").stderr, /bad\.json: \/serial\/young\/fixed_ms must be a number/);
});
