// The native collectors as their users meet them: through `mop run`, through the library, and once installed.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { file, folder, json, run } from "../text/harness.js";

process.env.HEAPWRIGHT_BUILD_CACHE = folder;

const COLLECTORS = ["mark-sweep", "semispace", "sogc", "boehm"];
const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const SERVERLESS = source("workloads/serverless.mop");
const set = (...settings) => settings.flatMap((setting) => ["--set", setting]);

/** Reads lines of a name and a number. */
const figures = (text) => Object.fromEntries([...text.matchAll(/^(\w+) (\d+)$/gm)].map(([, name, n]) => [name, Number(n)]));

function mopRun(program, collector, own, ...flags) {
  const line = [program, "--runtime", `native-${collector}`, "--timeout", "2m", "--json", ...own];
  const { status, stdout, stderr } = run("mop", "run", ...line, "--", ...flags);
  return { status, stderr, result: stdout === "" ? {} : JSON.parse(stdout), ...figures(stderr) };
}

const cmake = (...args) => execFileSync("cmake", args, { stdio: "pipe" });
cmake("--install", resolve(String(process.env.BUILD)), "--prefix", file("first"));
renameSync(file("first"), file("it's moved"));
const installed = (path) => file(`it's moved/${path}`);

test("every collector keeps the interpreter's objects and shapes, in a tight heap and under stress", () => {
  const program = source("tests/commands/programs/awkward.mop");
  for (const collector of COLLECTORS) {
    for (const flags of [["--heap=8m"], ["--heap=8m", "--stress=17"]]) {
      const { status, stderr, result } = mopRun(program, collector, ["--census"], ...flags);
      assert.deepEqual([status, result.differences], [0, []], `${collector} ${flags}: ${stderr}`);
    }
  }
});

test("a method that is split keeps its locals while objects move, and a long table is read from its file", () => {
  const loops = Array.from({ length: 18 }, (_, level) => `Loop(i${level}, 0, ${level % 6 === 0 ? 2 : 1}, 1) {`);
  writeFileSync(
    file("split.mop"),
    `class Node { Node next; byte[] bytes }
     class Kept { static Node list }
     table sizes = [${Array.from({ length: 2100 }, (_, index) => index % 97)}]
     Node deep(Node list) {
       ${loops.join("\n")}
       head = NewInstance(Node)
       head.bytes = NewArray(byte, sizes[2000 + 40 * i0 + 9 * i6 + i12], 1)
       head.next = list
       list = head
       If (i0 + i6 + i12 == 3) { return list }
       ${"}".repeat(loops.length)}
       return null
     }
     void handle() { Kept.list = deep(Kept.list) }
     void main() { Loop(turn, 0, 3, 1) { event handle() } }`,
  );
  for (const [collector, ...flags] of [["semispace", "--stress"], ["sogc"]]) {
    const { stderr, result } = mopRun("split.mop", collector, ["--census"], "--heap=1m", ...flags);
    assert.deepEqual([result.differences, result.live_objects_at_end], [[], 48], stderr);
  }
});

test("SOGC collects nothing where the others must, and promotes just what the trace says escapes", () => {
  for (const leak of [0, 10]) {
    const settings = set("size=4", "products=1000", `leak=${leak}`);
    const expected = json("events", SERVERLESS, ...settings);
    for (const collector of leak === 0 ? COLLECTORS : ["sogc"]) {
      const found = mopRun(SERVERLESS, collector, settings, "--heap=512k", "--stats");
      assert.deepEqual([found.status, found.requests], [0, expected.events], found.stderr);
      if (collector === "sogc") {
        // A receipt is a header, a reference and a long.
        const counts = [found.collections, found.overflows, found.escapes, found.promoted_bytes];
        assert.deepEqual(counts, [0, 0, 40 * leak, 24 * expected.escaped_objects]);
      } else {
        assert.ok(found.collections_in_requests >= found.allocated_bytes / (512 << 10) - 1, found.stderr);
      }
    }
  }
});

test("a full heap is an outcome, and a bad flag is named", () => {
  for (const collector of COLLECTORS) {
    const { status, result } = mopRun(SERVERLESS, collector, set("size=1"), "--heap=1m");
    assert.deepEqual([status, result.outcome], [3, "out-of-memory"], collector);
  }
  for (const [flag, pattern] of [["--heap=1,5m", /a size is written as/], ["-Xmx1g", /the flags are --gc=NAME/]]) {
    const { status, stderr } = mopRun(SERVERLESS, "sogc", set("size=1"), flag);
    assert.equal(status, 2);
    assert.match(stderr, pattern);
  }
});

test("a compiler without libgc is told apart", () => {
  mkdirSync(file("bare"));
  writeFileSync(file("bare/g++"), '#!/bin/sh\n[ "$1" = -dumpfullversion ] && echo 12.2.0 || echo libgc.so\n', { mode: 0o755 });
  const { status, stderr } = mopRun(SERVERLESS, "sogc", ["--toolchain", file("bare")]);
  assert.equal(status, 2);
  assert.match(stderr, /does not find libgc/);
});

test("an installation that has moved emits a program that builds by the printed commands", () => {
  const emit = ["mop", "emit", SERVERLESS, "--lang", "cpp", "-o", file("emitted"), ...set("size=2")];
  const { status, stderr } = spawnSync(installed("bin/heapwright"), emit, { encoding: "utf8" });
  assert.equal(status, 0, stderr);
  assert.ok(!stderr.includes(resolve(String(process.env.BUILD))), stderr);
  const commands = stderr.split("\n").filter((line) => /^\s*(g\+\+|\.\/workload) /.test(line));
  const ran = spawnSync("bash", ["-ec", `${commands.join("\n")} --stats threads=3`], { cwd: file("emitted"), encoding: "utf8" });
  assert.equal(figures(ran.stderr).requests, 2000, ran.stderr);
});

test("the function host builds against it, and serves clients at once with every collector", async (context) => {
  const example = installed("share/heapwright/examples/function-host");
  cmake("-G", "Ninja", "-S", example, "-B", file("host"), `-DCMAKE_PREFIX_PATH=${installed("")};${resolve(String(process.env.BUILD), "unpacked/usr")}`);
  cmake("--build", file("host"));
  for (const collector of COLLECTORS) {
    const stress = collector === "sogc" ? [] : ["--stress=50"];
    const host = spawn(file("host/function-host"), ["0", `--gc=${collector}`, ...stress], { stdio: ["ignore", "pipe", "inherit"] });
    context.after(() => host.kill());
    const lines = createInterface({ input: host.stdout });
    const [address] = await Promise.race([once(lines, "line"), once(lines, "close")]);
    assert.match(String(address), /^http:\/\/127\.0\.0\.1:[1-9]\d*$/);
    const get = async (path) => (await fetch(address + path)).text();

    assert.equal(await get("/keep/4294967295"), "65537 257 17 5 3\n");
    const numbers = Array.from({ length: 40 }, (_, index) => 1024 * (1000 + index));
    const replies = await Promise.all(numbers.map((number) => get(`/factors/${number}`)));
    assert.deepEqual(replies.map((reply) => reply.split(" ").reduce((product, factor) => product * Number(factor), 1)), numbers);
    assert.equal(await get("/kept"), "65537 257 17 5 3\n");
    assert.equal((await fetch(`${address}/factors/4294967296`)).status, 404);
    const { requests, escapes, collections } = figures(await get("/stats"));
    assert.deepEqual([requests, escapes, collections > 0], collector === "sogc" ? [43, 1, false] : [43, 0, true]);
  }
});

test("the manual quotes the example as it is", () => {
  const text = (path) => readFileSync(source(path), "utf8");
  const example = text("examples/function-host/function.cpp") + text("examples/function-host/host.cpp");
  const quotes = [...text("docs/native-runtime.md").matchAll(/```cpp\n(.*?)```/gs)];
  assert.notEqual(quotes.length, 0);
  for (const [, quote] of quotes) assert.ok(example.includes(quote), quote);
});
