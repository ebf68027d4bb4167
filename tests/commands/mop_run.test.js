// Real runtimes against the interpreter. Compilers take most of the time, so each program is built once a language.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { file, folder, json, run, succeed } from "../text/harness.js";

process.env.HEAPWRIGHT_BUILD_CACHE = folder;

const source = (path) => fileURLToPath(new URL(path, import.meta.url));
const AWKWARD = source("programs/awkward.mop");

/** `make test` lists here the runtimes that it could not install, which it never does in CI. */
const UNTESTED = (process.env.HEAPWRIGHT_UNTESTED ?? "").split(" ");
const tested = (...names) => names.filter((name) => !UNTESTED.includes(name.split("-")[0]));
const ONE_FOR_EACH_LANGUAGE = tested("java-serial", "go", "dotnet", "node", "python", "native-sogc");
/** With these, a program waits for its hot code to be optimised. */
const PROMPT_JIT = { "java-serial": "-Xbatch", node: "--no-concurrent-recompilation" };

/** `args` may have `--` and the runtime's flags. */
function mopRun(program, runtime, ...args) {
  const dashes = args.includes("--") ? args.indexOf("--") : args.length;
  const flags = [...(runtime.startsWith("java") ? ["-Xmx512m"] : []), ...args.slice(dashes + 1)];
  const own = ["--runtime", runtime, "--timeout", "2m", "--json", ...args.slice(0, dashes)];
  const { status, stdout, stderr } = run("mop", "run", program, ...own, "--", ...flags);
  return { status, stderr, result: stdout === "" ? {} : JSON.parse(stdout) };
}

function agree(program, runtime, ...args) {
  const { status, stderr, result } = mopRun(program, runtime, "--census", ...args);
  assert.deepEqual([status, result.differences], [0, []], `${runtime}: ${stderr} ${result.differences}`);
  return result;
}

const set = (...settings) => settings.flatMap((setting) => ["--set", setting]);

function written(name, text) {
  writeFileSync(file(name), text);
  return name;
}

const times = (count, line, separator = "\n") => Array.from({ length: count }, (_, index) => line(index)).join(separator);

test("the suite has the same objects in every language", () => {
  // The workloads run in turn as one program, where all that each declares has its name in front.
  const names = readdirSync(source("../../workloads")).flatMap((name) => /^(\w+)\.mop$/.exec(name)?.[1] ?? []);
  const renamed = names.map((name) => {
    const text = readFileSync(source(`../../workloads/${name}.mop`), "utf8").replace(/^@positive\(.*?\)\s/m, "");
    const declared = new Set([...text.matchAll(/^[\w[\]]+ (\w+)/gm)].map((match) => match[1]));
    return text.replace(/\w+/g, (word) => (declared.has(word) ? `${name}_${word}` : word));
  });
  const main = `void main() { ${names.map((name) => `${name}_main() join checkpoint`).join("\n")} }`;
  const program = written("suite.mop", [...renamed, main].join("\n"));

  const small = { size: 1, threads: 2, structures: 20, products: 500, leak: 10, compute: 5 };
  const settings = [...renamed.join("\n").matchAll(/^param (\w+_(\w+))/gm)]
    .filter(([, , key]) => key in small)
    .map(([, param, key]) => `${param}=${small[key]}`);
  for (const runtime of ONE_FOR_EACH_LANGUAGE) {
    const { classes, allocated_bytes, model_most_bytes } = agree(program, runtime, ...set(...settings, "queue_hard=1"));
    for (const name of names) assert.ok(classes.some((it) => it.name.startsWith(`${name}_`) && it.objects > 500), name);
    assert.ok(allocated_bytes < 1.1 * model_most_bytes, `${runtime}: ${allocated_bytes} of ${model_most_bytes}`);
  }
});

for (const seed of ["1", "2"]) {
  test(`random program ${seed} has the same objects in every language`, () => {
    const program = written("random.mop", run("mop", "random", "--seed", seed, "--methods", "24").stdout);
    for (const runtime of ONE_FOR_EACH_LANGUAGE) agree(program, runtime);
  });
}

test("keywords, casts, 64-bit arithmetic, evaluation order and deep waits hold on every runtime", () => {
  const expected = json("mop", "check", AWKWARD, "--run");
  const others = tested("java-parallel", "java-g1", "java-zgc", "java-shenandoah", "dotnet-server");
  for (const runtime of [...ONE_FOR_EACH_LANGUAGE, ...others]) {
    const found = agree(AWKWARD, runtime);
    assert.equal(found.objects, expected.objects);
    assert.equal(found.live_objects_at_end, expected.live_objects_at_end);
    assert.deepEqual(found.checkpoints, expected.checkpoints);
    assert.equal(found.cached, others.includes(runtime));
  }
  assert.ok(agree(AWKWARD, "python", ...set("churn=1")).cached, "a param needs no new build");
});

test("no allocation is optimised away, unless escape analysis is left on", () => {
  for (const runtime of tested("java-serial", "go", "dotnet", "node")) {
    const turns = runtime === "node" ? 200000 : 40000; // Enough to outweigh the code and numbers on V8's heap.
    const churn = [...set(`churn=${turns}`), ...(PROMPT_JIT[runtime] ? ["--", PROMPT_JIT[runtime]] : [])];
    agree(AWKWARD, runtime, ...churn);
    const { allocated_bytes, model_least_bytes } = agree(AWKWARD, runtime, "--escape-analysis", ...churn);
    if (runtime === "node" && parseInt(process.versions.node) < 20) continue; // Its compiler removes none of these.
    assert.ok(allocated_bytes < 0.95 * model_least_bytes, `${runtime}: ${allocated_bytes} of ${model_least_bytes}`);
  }
});

test("the census follows the JVM's layout, and reports bytes that do not fit it", () => {
  const churn = set("churn=50000");
  const wide = agree(AWKWARD, "java-serial", ...churn, "--", "-XX:-UseCompressedOops");
  const { status, result } = mopRun(AWKWARD, "java-serial", "--census", ...churn, "--", "-XX:ObjectAlignmentInBytes=16");
  assert.ok(wide.model_least_bytes > result.model_least_bytes);
  assert.equal(status, 1);
  assert.match(result.differences.join(), /^[\d,]+ bytes were allocated, where the layout model has at most/);
});

test("the census reports survivors and shapes that differ", () => {
  // Node runs a child only once its parent waits, where the interpreter lets it in long before.
  const race = written(
    "race.mop",
    `class Early { } class Late { } class Last { static Object written }
     void child() { Last.written = NewInstance(Early) }
     void main() { spawn child() Loop(i, 0, 20000, 1) { Last.written = NewInstance(Late) } }`,
  );
  const { status, stdout } = run("mop", "run", race, "--runtime", "node", "--census");
  assert.equal(status, 1);
  assert.match(stdout, /Early: 1 live at the end, where the interpreter has 0/);
  assert.match(stdout, /Late: 0 live at the end, where the interpreter has 1/);
  assert.match(stdout, /the heap at the end has 1 objects? and the shape/);
});

test("methods, statements and tables past the limits of the targets are split", () => {
  const sum = (level) => (level === 0 ? "seed" : `(${sum(level - 1)} * 3 - ${sum(level - 1)})`);
  const program = written(
    "huge.mop",
    `class Node { Node next; Object what }
     class Statics { ${times(2100, (index) => `static Node s${index}`)} }
     table wide = [${times(3000, (index) => `${BigInt(index - 9) ** 5n}`, ", ")}]
     Node link(Node next, int size) { made = NewInstance(Node) made.next = next made.what = NewArray(byte, size, 1) return made }
     void helper(Node gift) { Statics.s1 = gift signal(1) }
     Node huge(Node n0, int seed) {
       Loop(turn, 0, 3, 1) {
         ${times(300, (index) => `n${index + 1} = link(n${index}, rand(wide[${10 * index} + turn] + seed, 50))`)}
         If (turn + seed == 3) { return n300 }
         n0 = null
       }
       spawn helper(n7)
       await(1)
       checkpoint
       return link(link(n9, 1).next, rand(${sum(9)}, 99))
     }
     void deep() {
       ${times(30, (level) => `Loop(i${level}, 0, ${level % 10 === 0 ? 2 : 1}, 1) {`)}
       Statics.s0 = link(Statics.s0, i0 + 2 * i10 + 4 * i20)
       ${"}".repeat(30)}
     }
     void main() { Statics.s2099 = huge(NewInstance(Node), 2) Statics.s2000 = huge(null, 0) deep() }`,
  );
  // g++ takes too long over this one, so native.test.js has a smaller.
  for (const runtime of ONE_FOR_EACH_LANGUAGE.filter((name) => name !== "native-sogc")) agree(program, runtime);
});

test("a local or a temporary is a root for just as long as MOP says", () => {
  // A block is 40 MB, so a heap of 64 MB holds only one.
  const limits = {
    "java-serial": ["--", "-Xmx64m", "-Xmn8m", PROMPT_JIT["java-serial"]],
    dotnet: ["--env", "DOTNET_GCHeapHardLimit=0x4000000"],
    node: ["--", "--max-old-space-size=60", "--max-semi-space-size=1", PROMPT_JIT.node],
    go: ["--env", "GOGC=10", "--env", "GODEBUG=gctrace=1,gcstoptheworld=1"], // A concurrent cycle may end too late.
    "native-mark-sweep": ["--", "--heap=64m"],
  };
  for (const [runtime, limit] of Object.entries(limits).filter(([name]) => tested(name).length > 0)) {
    const heldBoth = [0, 1, 2, 3, 4].map((way) => {
      const { status, stderr, result } = mopRun(source("programs/roots.mop"), runtime, ...set(`way=${way}`, "links=4000"), ...limit);
      assert.equal(result.outcome, status === 3 ? "out-of-memory" : "ok", stderr);
      return status === 3 || [...stderr.matchAll(/->(\d+) MB/g)].some(([, live]) => Number(live) > 64);
    });
    assert.deepEqual(heldBoth, [false, true, true, true, true], runtime);
  }
});

const SMALL = written(
  "small.mop",
  `param count = 3
   class Node { Node next }
   class Leaf extends Node { }
   void main() {
     Node node = NewInstance(Node)
     If (count == 4) { Leaf leaf = node }
     If (count == 5) { await(1) }
     If (count == 6) { work(1000000000000) }
   }`,
);

test("emitted files run by the printed commands, take params, and end at a deadlock", () => {
  for (const language of ["java", "js", "python", "cpp", ...tested("go")]) {
    const { status, stderr } = run("mop", "emit", SMALL, "--lang", language, "-o", language, "--set", "count=5");
    assert.equal(status, 0, stderr);
    const commands = stderr.trim().split("\n").slice(1);
    const shell = (script) =>
      spawnSync("bash", ["-ec", script], { cwd: file(language), encoding: "utf8", timeout: 120_000, env: { ...process.env, JAVA_TOOL_OPTIONS: "-Xmx256m" } });
    assert.match(shell(commands.join("\n")).stderr, /deadlock/, language);
    assert.equal(shell(`${commands.at(-1)} count=3`).status, 0, language);
    assert.match(shell(`${commands.at(-1)} cuont=3`).stderr, /no param called cuont/);
  }
});

test("a program of many classes is written the same way each time", () => {
  const methods = times(3000, (index) => `void make${index + 1}() { NewInstance(Node) make${index}() }`);
  const program = written("many.mop", `class Node { } void make0() { } ${methods} void main() { make3000() }`);
  const [first, second] = ["first", "second"].map((name) => {
    succeed("mop", "emit", program, "--lang", "java", "-o", name);
    return readFileSync(file(`${name}/Main.java`), "utf8");
  });
  assert.match(first, /final class _Program3 /);
  assert.ok(first === second);
  assert.equal(agree(program, "node").objects, 3000);
});

test("emitted code reads like the program", () => {
  succeed("mop", "emit", source("../../workloads/tree.mop"), "--lang", "java", "-o", "tree");
  const text = readFileSync(file("tree/Main.java"), "utf8");
  assert.match(text, /static Element grow\(long count\) {\n +Element root = new Element\(\);\n +if \(count > 1\) {\n +root.left = grow\(count \/ 2\);/);
});

test("emitting replaces its own files, and no others", () => {
  const emit = (...args) => run("mop", "emit", SMALL, "--lang", "js", ...args);
  assert.equal(emit("-o", "twice").status, 0);
  assert.equal(emit("-o", "twice", "--escape-analysis").status, 0);
  written("package.json", "{}");
  const { status, stderr } = emit("-o", ".");
  assert.equal(status, 2);
  assert.match(stderr, /package.json: this file would be replaced/);
  assert.equal(readFileSync(file("package.json"), "utf8"), "{}");
  assert.ok(!existsSync(file("main.js")));
});

test("a fault is shown at its line, even where the runtime would not notice it", () => {
  const { status, stderr } = mopRun(SMALL, "node", ...set("count=4"));
  assert.equal(status, 2);
  assert.match(stderr, /small.mop:6:\d+: wrong downcast/);
});

test("an interrupt leaves no runtime behind", async () => {
  const words = ["mop", "run", file(SMALL), "--runtime", "python", "--set", "count=6", "--timeout", "1m"];
  const heapwright = spawn(String(process.env.HEAPWRIGHT), words);
  const proc = (path) => {
    try {
      return readFileSync(`/proc/${path}`, "utf8");
    } catch {
      return "";
    }
  };
  let child = "";
  while (!proc(`${child}/cmdline`).includes("main.pyc")) {
    assert.equal(heapwright.exitCode, null);
    await setTimeout(10);
    child = proc(`${heapwright.pid}/task/${heapwright.pid}/children`).trim();
  }
  heapwright.kill("SIGINT");
  assert.deepEqual(await once(heapwright, "exit"), [null, "SIGINT"]);
  for (let turn = 0; turn < 500 && proc(`${child}/cmdline`) !== ""; ++turn) await setTimeout(10);
  assert.equal(proc(`${child}/cmdline`), "");
});

test("mistakes get a message that says what to do", () => {
  const refused = (pattern, ...args) => {
    const { status, stdout, stderr } = run("mop", ...args);
    assert.deepEqual([status, stdout], [2, ""]);
    assert.match(stderr, pattern);
  };
  refused(/no language 'rust'.*java, go/, "emit", SMALL, "--lang", "rust", "-o", "out");
  refused(/small.mop.*cannot make the folder/, "emit", SMALL, "--lang", "js", "-o", SMALL);
  refused(/no runtime 'java'.*java-serial/, "run", SMALL, "--runtime", "java");
  refused(/--env/, "run", SMALL, "--runtime", "go", "--", "-Xmx1g");
  refused(/--env: '=1' is not NAME=VALUE/, "run", SMALL, "--runtime", "node", "--env", "=1");
  refused(/--timeout: it must be at least 1ms/, "run", SMALL, "--runtime", "node", "--timeout", "0");
  refused(/this is not a JDK/, "run", SMALL, "--runtime", "java-g1", "--toolchain", folder);
  refused(/node timed out/, "run", SMALL, "--runtime", "node", "--set", "count=6", "--timeout", "200ms");
  refused(/node ended with status 9:\n.*bad option/, "run", SMALL, "--runtime", "node", "--", "--no-such-flag");
  refused(/Unrecognized VM option/, "run", AWKWARD, "--runtime", "java-g1", "--census", "--", "-Xmx64m", "-XX:+OnOutOfMemoryError2");
  const path = process.env.PATH;
  process.env.PATH = folder;
  try {
    refused(/needs Node.js.*\nTo install it:\n +sudo apt install nodejs/, "run", SMALL, "--runtime", "node");
  } finally {
    process.env.PATH = path;
  }
});
