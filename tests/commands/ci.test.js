import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, folder, json, run, succeed } from "../text/harness.js";

/**
 * An object of `size` stays and is never used, and four of 100 bytes pass by. So the peak is size + 100,
 * size + 400 is allocated, and the void is size × 400.
 * @param {string} name @param {number} size
 */
function writeTrace(name, size) {
  const garbage = [2, 3, 4, 5].map((id) => `a T1 O${id} S100 N0 C2\nr T1 O${id}\n`).join("");
  writeFileSync(file(name), `a T1 O1 S${size} N0 C1\n+ T1 O1\n${garbage}`);
}
writeTrace("small.trace", 400);
writeTrace("large.trace", 600);
succeed("check", "small.trace", "--save", "small.json");

/** @param {string} line */
const check = (line) => run("check", ...line.split(" "));

/** @param {string} line @param {number} status @param {RegExp} [pattern] */
function expectCheck(line, status, pattern = /^/) {
  const result = check(line);
  assert.equal(result.status, status, `${line}\n${result.stdout}${result.stderr}`);
  assert.match(status === 2 ? result.stderr : result.stdout, pattern);
}

/** @param {string} name @param {string} members @param {string} start @param {string[]} flags */
function record(name, members, start, ...flags) {
  mkdirSync(file(name));
  const source = `import java.util.*;
    public class App {
      static final List<Object> kept = new ArrayList<>();
      ${members}
      public static void main(String[] arguments) {
        ${start}
        Runnable fill = () -> kept.add(new long[500_000]);
        fill.run();
        for (int i = 0; i < 100_000; i++) kept.add(new Object() { int number = kept.size(); });
        for (int i = 0; i < 100_000; i++) kept.add((Runnable) () -> kept.add(arguments));
        kept.add(new byte[1_000_000]);
        kept.add(new byte[2_000_000]);
      }
    }`;
  writeFileSync(file(`${name}/App.java`), source);
  execFileSync("javac", ["-J-Xmx256m", "App.java"], { cwd: file(name) });
  succeed("record", "-o", `${name}.hwt`, ...flags, "--", "java", "-Xmx128m", "-cp", name, "App");
}
record("old", "", "");
// Every line moves, the lambdas and the anonymous class get other numbers, and one array is new.
record("new", "\n\n", "Runnable first = () -> new Object() {}.hashCode(); first.run();\n kept.add(new byte[5_000_000]);");

test("each budget holds up to the figure worked out on paper, and no further", () => {
  for (const [flag, figure] of Object.entries({ "--max-peak": 500, "--max-allocation": 800, "--max-waste": 200 })) {
    expectCheck(`small.trace ${flag} ${figure}`, 0, /\nPassed\.\n$/);
    expectCheck(`small.trace ${flag} ${figure - 1}`, 1, /OVER by 1 B[^]* C1\n[^]*FAILED: 1 budget exceeded\.\n$/);
  }
});

test("growth is judged alike against a trace and a saved baseline", () => {
  const rises = { "--max-growth": 40, "--max-allocation-growth": 25, "--max-waste-growth": 20 };
  for (const baseline of ["small.trace", "small.json"]) {
    for (const [flag, percent] of Object.entries(rises)) {
      expectCheck(`large.trace --baseline ${baseline} ${flag} ${percent}%`, 0);
      expectCheck(`large.trace --baseline ${baseline} ${flag} ${percent - 1}%`, 1, /Grew the most\n.* C1\n/);
    }
  }
  const { passed, budgets } = json("check", "large.trace", "--baseline", "small.json", "--max-growth", "199b");
  const site = { class: "C1", method: null, file: null, line: null, bytes: 600, baseline_bytes: 400 };
  assert.equal(passed, false);
  assert.deepEqual(budgets, [
    { measure: "peak_live_bytes", bytes: 700, limit_bytes: 699, baseline_bytes: 500, exceeded: true, sites: [site] },
  ]);
});

test("a baseline may come through a pipe, or from Windows", () => {
  const saved = readFileSync(file("small.json"), "utf8");
  writeFileSync(file("BASELINE.TXT"), `\ufeff\r\n${saved.replaceAll("\n", "\r\n")}`);
  expectCheck("large.trace --baseline BASELINE.TXT --max-growth 40%", 0);
  const script = 'cat small.json | "$HEAPWRIGHT" diff /dev/stdin large.trace';
  assert.match(execFileSync("sh", ["-c", script], { cwd: folder, encoding: "utf8" }), /500 B +700 B +\+200 B \(\+40%\)/);
});

test("a failed check leaves the baseline as it was", () => {
  const saved = readFileSync(file("small.json"));
  expectCheck("large.trace --baseline small.json --max-growth 0 --save small.json", 1);
  assert.deepEqual(readFileSync(file("small.json")), saved);
});

test("diff blames the new line alone, though lines and numbers have shifted", () => {
  const { sites, warnings } = json("diff", "old.hwt", "new.hwt");
  /** @param {any} site */
  const rise = (site) => site.after.allocated_bytes - site.before.allocated_bytes;
  const [first, ...rest] = sites;
  assert.deepEqual([first.class, first.line, first.status, rise(first)], ["byte[]", 9, "new", 5_000_016]);
  assert.deepEqual(rest.filter((/** @type {any} */ site) => Math.abs(rise(site)) > 200_000), []);
  const moved = rest
    .filter((/** @type {any} */ site) => site.after.allocated_bytes > 900_000 && /^(App|byte|long)/.test(site.class))
    .filter((/** @type {any} */ site) => site.file === "App.java")
    .map((/** @type {any} */ site) => `${site.line_before} to ${site.line}: ${rise(site)}`);
  assert.deepEqual(moved.sort(), ["10 to 13: 0", "11 to 14: 0", "12 to 15: 0", "7 to 10: 0", "9 to 12: 0"]);
  assert.deepEqual(warnings, []);

  succeed("check", "old.hwt", "--save", "old.json");
  assert.deepEqual(json("diff", "old.json", "new.hwt").sites, sites);
  assert.match(run("diff", "new.hwt", "old.json").stdout, /Site\n *-4\.77 MB +-4\.77 MB .* byte\[\] in App\.main \(App\.java:9\), gone\n/);
  assert.match(run("diff", "old.hwt", "old.json").stdout, /No site changed/);
});

test("findings fail a check only if they are of a kind that it names", () => {
  writeFileSync(file("idle.trace"), "a T1 O1 S4000000 N0 C1\n+ T1 O1\na T1 O2 S4000000 N0 C2\nr T1 O2\n");
  expectCheck("idle.trace --fail-on allocated-too-early,leak", 0);
  expectCheck("idle.trace --fail-on Never-Used", 1, /^Never used: .* C1 [^]*FAILED: 1 finding/);
  assert.equal(json("check", "idle.trace", "--fail-on", "any").findings[0].kind, "never-used");
});

test("part of a run passes only when that is allowed, and is never silent", () => {
  const whole = readFileSync(file("old.hwt"));
  writeFileSync(file("cut.hwt"), whole.subarray(0, whole.length - 8));
  record("stopped", "", "", "--max-objects", "100000");
  const crashed = ["record", "-o", "crashed.hwt", "--no-uses", "--", "java", "-Xmx12m", "-XX:+UseSerialGC", "-cp", "new", "App"];
  assert.equal(run(...crashed).status, 1);
  for (const [name, cause] of Object.entries({ cut: /cut short/, stopped: /stopped before/, crashed: /exited with status 1/ })) {
    expectCheck(`${name}.hwt --max-peak 1g --save ${name}.json`, 1, cause);
    assert.ok(!existsSync(file(`${name}.json`)));
    expectCheck(`${name}.hwt --max-peak 1g --allow-partial --save ${name}.json`, 0, /Passed, but the trace is not of a whole/);
    expectCheck(`old.hwt --baseline ${name}.json --max-growth 1g`, 1, /FAILED: the baseline is not of a whole/);
    assert.match(run("diff", "old.hwt", `${name}.json`).stdout, cause);
  }
  assert.match(run("diff", "old.hwt", "crashed.hwt").stdout, /differ in their recorded uses/);
  expectCheck("crashed.hwt --max-waste 1g", 2, /without --no-uses/);
  expectCheck("old.hwt --baseline crashed.json --max-waste-growth 1%", 2, /the baseline has no waste/);
});

test("a filter narrows allocation, and must be the baseline's", () => {
  expectCheck("small.trace --only C2 --max-allocation 400 --save some.json", 0, /peak is that of the whole heap/);
  expectCheck("large.trace --only C2 --baseline some.json --max-allocation-growth 0", 0);
  expectCheck("large.trace --baseline some.json --max-growth 0", 2, /saved with --only C2/);
  expectCheck("small.trace --only com.typo --max-waste 1m", 2, /no objects that fit --only com\.typo/);
});

test("a check that would check nothing, or a bad baseline, is refused", () => {
  expectCheck("small.trace", 2, /nothing to check/);
  expectCheck("small.trace --max-growth 5%", 2, /needs --baseline/);
  expectCheck("small.trace --max-peak 1m --baseline small.json", 2, /needs a limit/);
  expectCheck("small.trace --baseline small.json --max-growth 10", 2, /--max-growth: '10' needs a unit/);
  expectCheck("small.trace --fail-on leaks", 2, /'leaks' is not one of leak, /);
  expectCheck("small.json --fail-on leak", 2, /has no findings/);
  expectCheck("small.trace --save small.trace", 2, /would replace an input/);
  const saved = readFileSync(file("small.json"), "utf8");
  for (const [text, cause] of /** @type {[string, RegExp][]} */ ([
    [saved.slice(0, 100), /bad\.json: this is not JSON: .* line \d+/],
    ["[".repeat(100_000) + "]".repeat(100_000), /not a baseline/],
    [saved.replace('baseline": 1', 'baseline": 2'), /has format 2/],
    [saved.replace(": 500", ": -500"), /'peak_live_bytes' must be a whole number/],
    [saved.replace('"class":"C2"', '"class":2'), /bad\.json: site 2: 'class' is wrong/],
    [saved.replace('"complete"', '"done"'), /'complete' is missing/],
  ])) {
    writeFileSync(file("bad.json"), text);
    expectCheck("small.trace --baseline bad.json --max-growth 5%", 2, cause);
  }
});

test("a recording with only some uses has the same sizes whatever is asked of it", () => {
  record("narrow", "", "", "--uses-of", "App");
  expectCheck("narrow.hwt --max-allocation 5m --save narrow.json", 1);
  succeed("check", "narrow.hwt", "--save", "narrow.json");
  expectCheck("narrow.hwt --baseline narrow.json --max-allocation-growth 0%", 0);
});

test("a baseline is never saved over a trace", () => {
  expectCheck("large.trace --baseline small.trace --max-growth 50% --save small.trace", 2, /a trace's name/);
  expectCheck("small.trace --max-peak 500", 0);
});
