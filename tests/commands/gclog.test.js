import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { file, folder, json, run, succeed } from "../text/harness.js";

/** @param {string} name */
const source = (name) => fileURLToPath(new URL(name, import.meta.url));

const jdks = (process.env.HEAPWRIGHT_TEST_JDKS ?? execFileSync(source("../../tools/find-jdks"), { encoding: "utf8" }))
  .trim()
  .split(":");
execFileSync(`${jdks[0]}/bin/javac`, ["--release", "17", "-d", folder, source("../gclog/Churn.java")]);

/**
 * Gives the standard output, which is also written to out.txt.
 * @param {string} program
 * @param {string[]} args
 */
function launch(program, ...args) {
  const limits = { timeout: 60_000, killSignal: 9, maxBuffer: 1 << 28 };
  const text = execFileSync(program, args, { cwd: folder, encoding: "utf8", ...limits });
  writeFileSync(file("out.txt"), text);
  return text;
}

/**
 * The independent answer: the count, total and greatest of the durations that a pattern finds.
 * @param {{pause_count: number, pause_total_ms: number, pause_max_ms: number}} log
 * @param {string} text
 * @param {RegExp} pattern
 */
function assertPauses(log, text, pattern) {
  const all = [...text.matchAll(pattern)].map((match) => Number(match[1].replace(",", ".")));
  assert.ok(all.length > 0);
  assert.deepEqual([log.pause_count, log.pause_max_ms], [all.length, Math.max(...all)]);
  assert.ok(Math.abs(log.pause_total_ms - all.reduce((sum, ms) => sum + ms)) < 1e-5);
}

const PAUSE = /GC\(\d+\) (?:[YyO]: )?Pause .* ([\d.,]+)ms$/gm;
const COLLECTORS = { serial: "Serial", parallel: "Parallel", g1: "G1", zgc: "Z", shenandoah: "Shenandoah" };

for (const [index, jdk] of jdks.entries()) {
  const version = Number(/JAVA_VERSION="(\d+)/.exec(readFileSync(`${jdk}/release`, "utf8"))?.[1]);
  const cases = Object.entries(COLLECTORS).map(([name, flag]) => [name, `-XX:+Use${flag}GC`]);
  if (version >= 25) cases.push(["shenandoah", "-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"]);
  for (const [number, [collector, ...flags]] of cases.entries()) {
    test(`JDK ${version} ${flags.join(" ")}: one run, logged in four ways at once`, () => {
      const name = `${index}-${number}`;
      const text = launch(
        `${jdk}/bin/java`,
        ...flags,
        "-Xmx48m",
        "-Xlog:gc*,safepoint",
        `-Xlog:gc*:file=${name}.set:time,uptime,pid,tid,level,tags:filecount=500,filesize=8k`,
        `-Xlog:gc*=debug:file=${name}.debug:utctime,hostname:filecount=0`,
        `-Xlog:gc:file=${name}.bare:none:filecount=0`,
        "Churn",
      );
      const log = json("gclog", "out.txt");
      assert.deepEqual([log.collector, log.runs, log.missing_collections], [collector, 1, 0]);
      assertPauses(log, text, PAUSE);
      assert.equal(log.max_heap_bytes, 48 << 20);
      assert.ok(log.causes.some((/** @type {{cause: string}} */ { cause }) => cause === "System.gc()"));
      assert.equal(log.allocation_stalls?.count ?? 0, text.split("Allocation Stall (").length - 1);
      const ratio = log.allocated_bytes / Number(/^allocated (\d+)/m.exec(text)?.[1]);
      assert.ok(log.allocated_is_lower_bound || Math.abs(ratio - 1) < 0.15, `${ratio}`);

      const set = readdirSync(folder).filter((each) => each.startsWith(`${name}.set`));
      assert.ok(set.length > 1);
      for (const files of [set.reverse(), [`${name}.debug`], [`${name}.bare`]]) {
        const other = json("gclog", ...files);
        const unknown = collector === "zgc" && files[0].endsWith("bare");
        for (const key of ["collector", "runs", "cycle_count", "pause_count", "pause_total_ms"]) {
          assert.equal(other[key], unknown && key.startsWith("pause") ? null : log[key], `${files[0]}: ${key}`);
        }
      }
    });
  }
}

test("node --trace-gc", () => {
  const script = "const kept = []; for (let i = 0; i < 2e6; i++) kept[i % 5e4] = [i]; gc(); console.log('done')";
  const text = launch(process.execPath, "--trace-gc", "--expose-gc", "--max-old-space-size=128", "-e", script);
  const log = json("gclog", "out.txt");
  assertPauses(log, text, /MB, ([\d.]+) \/ [\d.]+ ms/g);
  assert.deepEqual([log.collector, log.runs, log.cycle_count], ["v8", 1, log.pause_count]);
  assert.ok(log.full_collections > 0);
});

const LOG = `[0.005s][info][gc] Using Serial
[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 30M->10M(64M) 10.000ms
[2.000s][info][gc] GC(1) Pause Full (=cmd"\x1b[2J) 40M->8M(64M) 30.000ms
`;
writeFileSync(file("gc.log"), LOG);

test("the table, and a row for each pause", () => {
  const { stdout } = run("gclog", "gc.log", "--csv", "pauses.csv");
  assert.match(stdout, /^Throughput +98\.00%$/m);
  assert.match(stdout, /^All +2 +40\.0 ms +10\.0 ms +30\.0 ms/m);
  assert.ok(!stdout.includes("\x1b"));
  assert.deepEqual(readFileSync(file("pauses.csv"), "utf8").split("\n").slice(1), [
    '1,0.990000,10,young,"Young","Allocation Failure",0,31457280,10485760,67108864',
    `1,1.970000,30,full,"Full","'=cmd""\\x1b[2J",0,41943040,8388608,67108864`,
    "",
  ]);
});

test("gzip, UTF-16, CRLF, a pipe and a file named twice give the same", () => {
  const figures = (/** @type {object} */ log) => ({ ...log, each_run: null });
  const plain = figures(json("gclog", "gc.log"));
  writeFileSync(file("gc.gz"), gzipSync(LOG));
  writeFileSync(file("wide.txt"), `\ufeff${LOG.replaceAll("\n", "\r\n")}`, "utf16le");
  for (const files of [["gc.gz"], ["wide.txt"], ["gc.log", "./gc.log"]]) {
    assert.deepEqual(figures(json("gclog", ...files)), plain);
  }
  const script = 'cat "$0" | "$HEAPWRIGHT" gclog - --json';
  const piped = spawnSync("sh", ["-c", script, file("gc.log")], { encoding: "utf8" });
  assert.deepEqual(figures(JSON.parse(piped.stdout)), plain);
});

test("a prediction is set beside the log", () => {
  const prediction = { collector: "g1", outcome: "ok", minor_collections: 2, full_collections: 1, pause_total_ms: 30 };
  writeFileSync(file("p.json"), JSON.stringify(prediction));
  const { comparison } = json("gclog", "gc.log", "--prediction", "p.json");
  assert.deepEqual(comparison.minor_collections, { predicted: 2, logged: 1 });
  assert.deepEqual(comparison.allocated_bytes, { predicted: null, logged: 60 << 20 });
  assert.deepEqual(comparison.warnings, ["The prediction is for g1, but the log is of serial."]);
  assert.match(run("gclog", "gc.log", "--prediction", "p.json").stdout, /^Time stopped +30\.0 ms +40\.0 ms +-25\.0%$/m);
});

test("bad input is named, and leaves earlier files whole", () => {
  writeFileSync(file("notes.txt"), "no log\n");
  writeFileSync(file("kept.html"), "earlier");
  writeFileSync(file("odd.json"), '{"collector": "g1", "outcome": "ok", "minor_collections": "many"}');
  for (const [args, message] of /** @type {[string, RegExp][]} */ ([
    ["gclog gc.log notes.txt -o kept.html", /notes\.txt: no line is from a GC log/],
    ["gclog absent.log -o kept.html", /absent\.log/],
    ["gclog gc.log -o ./gc.log", /would replace an input/],
    ["gclog -o gc.log gc.gz", /a log's name/],
    ["gclog gc.log --prediction notes.txt", /notes\.txt: this is not the output of/],
    ["gclog gc.log --prediction odd.json", /odd\.json: minor_collections should be a number/],
    ["report none.hwt -o kept.html --prediction odd.json", /--prediction needs --gc-log/],
    ["run -o out --gc-log absent.log -- java Churn", /absent\.log/],
  ])) {
    const { status, stdout, stderr } = run(...args.split(" "));
    assert.deepEqual([status, stdout], [2, ""], args);
    assert.match(stderr, message);
  }
  assert.deepEqual([readFileSync(file("kept.html"), "utf8"), readFileSync(file("gc.log"), "utf8")], ["earlier", LOG]);
  assert.ok(!existsSync(file("out")), "nothing was recorded");
});

test("run charts the log that its program writes", () => {
  const java = [`${jdks[0]}/bin/java`, "-Xmx256m", "-Xlog:gc:own.log", "-version"];
  succeed("run", "-o", "own", "--gc", "none", "--gc-log", "own.log", "--", ...java);
  assert.match(readFileSync(file("own/report.html"), "utf8"), /This is the log of the recorded run/);
});
