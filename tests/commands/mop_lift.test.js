// Lifting real recordings, and the command's edges. tests/lift has the round trips.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { file, folder, json, refusal, run, succeed } from "../text/harness.js";

process.env.HEAPWRIGHT_BUILD_CACHE = folder;

const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const CACHE = source("examples/cache.mop");
const UNTESTED = (process.env.HEAPWRIGHT_UNTESTED ?? "").split(" ");

const LEDGER = `public class Ledger {
  static class Entry { Entry next; long amount; }
  static final class Secret extends Entry { int[] digits; }
  static final Entry[] BOOKS = new Entry[3];
  static Secret conceal(int number) {
    Secret made = new Secret();
    made.digits = new int[number % 4];
    return made;
  }
  static final class Clerk extends Thread {
    int book;
    public void run() {
      for (int number = 0; number < 4000; number++) {
        Entry entry = conceal(number);
        if (number % 100 != 0) entry.next = BOOKS[book];
        BOOKS[book] = entry;
      }
    }
  }
  public static void main(String[] args) throws Exception {
    Clerk[] clerks = {new Clerk(), new Clerk(), new Clerk()};
    for (int book = 0; book < 3; book++) {
      clerks[book].book = book;
      clerks[book].start();
    }
    for (Clerk clerk : clerks) clerk.join();
  }
}
`;
mkdirSync(file("src"));
writeFileSync(file("src/Ledger.java"), LEDGER);
execFileSync("javac", ["-J-Xmx256m", "-J-XX:TieredStopAtLevel=1", "-d", folder, file("src/Ledger.java")]);
succeed("record", "--calls", "-o", "ledger.hwt", "--", "java", "-Xmx64m", "-cp", folder, "Ledger");
const original = json("info", "ledger.hwt");

const lift = (output, ...flags) => json("mop", "lift", "ledger.hwt", "-o", output, ...flags);
const text = (name) => readFileSync(file(name), "utf8");
const secrets = (info) => {
  const { objects, bytes, live_objects_at_end } = info.classes.find(({ name }) => name === "Ledger$Secret");
  return [objects, bytes, live_objects_at_end];
};
const SECRETS = [12_000, 12_000 * 32, 300];

const refused = (...args) => refusal("mop", "lift", ...args);

test("a replay has all of a JVM's objects, and says so", () => {
  const { form, fidelity, threads } = lift("whole.mop");
  const replayed = json("info", "whole.mop");
  assert.deepEqual([form, secrets(replayed)], ["replay", SECRETS]);
  assert.ok(threads >= 4);
  // The arrays of roots and of hand-over slots are extra.
  assert.ok([0, 1, 2].includes(replayed.objects - original.objects));
  assert.ok([0, 1, 2].includes(replayed.live_objects_at_end - original.live_objects_at_end));
  assert.deepEqual([fidelity.objects.original, fidelity.objects.lifted], [original.objects, replayed.objects]);
  assert.match(text("whole.mop"), /class Ledger\$Secret extends Ledger\$Entry/);
  assert.match(text("whole.mop"), /Ledger\$Secret Ledger_conceal\w*\(/);
  succeed("mop", "fmt", "--check", "whole.mop");
  // A method that the emitter has to split would allocate a frame for each call.
  succeed("mop", "emit", "whole.mop", "--lang", "java", "-o", "whole");
  assert.match(text("whole.mop"), /Object r23\n/);
  for (const name of readdirSync(file("whole")).filter((each) => each.endsWith(".java"))) {
    assert.doesNotMatch(text(`whole/${name}`), /Mop\.frame/);
  }
});

test("the application's part runs on Java, Go and C#, with the same heap", () => {
  lift("part.mop", "--application");
  const part = json("info", "part.mop");
  assert.deepEqual(secrets(part), SECRETS);
  assert.ok(part.objects < 24_000 + (original.objects - 24_000) / 4, `${part.objects} of ${original.objects}`);
  for (const runtime of ["java-serial", "go", "dotnet"].filter((name) => !UNTESTED.includes(name))) {
    const flags = runtime === "java-serial" ? ["--", "-Xmx256m"] : [];
    const { status, stdout, stderr } = run("mop", "run", "part.mop", "--runtime", runtime, "--census", "--json", ...flags);
    assert.equal(status, 0, stderr + stdout);
    assert.equal(JSON.parse(stdout).objects, part.objects);
  }
  const many = json("info", "part.mop", "--set", "rounds=2", "--set", "copies=3");
  assert.deepEqual(secrets(many), [6 * SECRETS[0], 6 * SECRETS[1], 3 * SECRETS[2]]);
});

test("--anonymize leaves no name, in a replay or a model", () => {
  for (const flags of [[], ["--model"]]) {
    lift("anonymous.mop", "--anonymize", "--no-check", ...flags);
    assert.doesNotMatch(text("anonymous.mop"), /ledger|secret|conceal|digits|books|clerk|java|string|hashmap/i);
  }
});

test("a budget gives a model, whose error is stated", () => {
  const { stdout } = run("mop", "lift", "ledger.hwt", "-o", "model.mop", "--max-size", "24k");
  assert.match(stdout, /the budget is 24(\.0)? KB, so this is a model/);
  assert.ok(text("model.mop").length <= 24 * 1024);
  const modelled = json("info", "model.mop");
  assert.match(stdout, new RegExp(`Objects +${original.objects.toLocaleString("en")} +${modelled.objects.toLocaleString("en")}`));
  assert.ok(Math.abs(modelled.objects / original.objects - 1) < 0.01);
  assert.ok(Math.abs(modelled.peak_live_bytes / original.peak_live_bytes - 1) < 0.1);
});

test("the lines that annotate marks become annotations", () => {
  writeFileSync(file("src/Ledger.java"), LEDGER.replace("% 4];", "% 4]; // [heapwright] never used"));
  const { marked_statements } = lift("marked.mop", "--application", "--no-tables", "--source", "src");
  const marked = [...text("marked.mop").matchAll(/@liveness\s+(.*)/g)].map(([, statement]) => statement);
  assert.ok(marked_statements > 0);
  assert.equal(marked.length, marked_statements);
  for (const statement of marked) assert.match(statement, /NewArray\(int, /);
});

test("--uses keeps the drag", () => {
  writeFileSync(
    file("drag.mop"),
    `class A { A next; static A kept }
void main() {
  Loop(i, 0, 50, 1) {
    A.kept = NewInstance(A)
    Loop(j, 0, 10, 1) { NewArray(long, 8, 1) }
    use A.kept
    Loop(j, 0, 30, 1) { NewArray(long, 8, 1) }
  }
}`,
  );
  succeed("mop", "lift", "drag.mop", "-o", "used.mop", "--uses");
  const waste = (program) => ["lag", "drag", "void"].map((key) => json("profile", program)[key]);
  assert.deepEqual(waste("used.mop"), waste("drag.mop"));
});

test("a text trace and a window are lifted", () => {
  succeed("generate", "-o", "made.trace", "--events", "5000", "--seed", "3");
  const { fidelity } = json("mop", "lift", "made.trace", "-o", "made.mop");
  assert.ok([0, 1, 2].includes(fidelity.objects.lifted - json("info", "made.trace").objects));
  // Ten requests of 31 objects, after the hundredth, when the array holds 64 halves of trees.
  const window = ["--from", `${272 + 100 * 744}`, "--to", `${272 + 110 * 744}`];
  succeed("mop", "lift", CACHE, "-o", "window.mop", ...window);
  assert.equal(json("info", "window.mop").objects, 1 + 64 * 15 + 10 * 31);
});

test("JSON says that a trace is cut short, and a model says that it has tables", () => {
  succeed("generate", "-o", "long.hwt", "--events", "3000");
  writeFileSync(file("cut.hwt"), readFileSync(file("long.hwt")).subarray(0, -8));
  const { complete, warnings } = json("mop", "lift", "cut.hwt", "-o", "cut.mop");
  assert.equal(complete, false);
  assert.match(warnings[0], /incomplete/);
  assert.match(run("mop", "lift", "long.hwt", "-o", "cut.mop", "--model", "--no-tables").stderr, /--no-tables is for a replay/);
});

test("the lifted workloads are valid, and have the params that a study sets", () => {
  const programs = readdirSync(source("workloads/lifted")).map((name) => source(`workloads/lifted/${name}`));
  assert.equal(programs.length, 3);
  succeed("mop", "fmt", "--check", ...programs);
  for (const program of programs) assert.deepEqual(json("mop", "check", program).params, { rounds: 1, copies: 1 });
});

test("what cannot be done is refused, and an earlier file stays whole", () => {
  writeFileSync(file("old.mop"), "void main() {}\n");
  assert.match(refused(CACHE, "-o", "old.mop", "--from", "1g"), /the window starts at 1.*allocates only/);
  assert.match(refused(CACHE, "-o", "old.mop", "--from", "2k", "--to", "1k"), /--to must be later/);
  assert.match(refused(CACHE, "-o", "old.mop", "--max-size", "100"), /no program fits in 100/);
  assert.match(refused(CACHE, "-o", "old.mop", "--model", "--uses"), /a model has no uses/);
  assert.match(refused(CACHE, "-o", "old.txt"), /ends in \.mop/);
  assert.match(refused("old.mop", "-o", "old.mop"), /would replace an input/);
  assert.match(refused("absent.hwt", "-o", "old.mop"), /absent\.hwt/);
  assert.equal(text("old.mop"), "void main() {}\n");
});
