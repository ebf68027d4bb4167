// Small real studies, on every runtime.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { file, folder, json, run } from "../text/harness.js";

process.env.HEAPWRIGHT_BUILD_CACHE = folder;

/** `make test` lists here the runtimes that it could not install, which it never does in CI. */
const UNTESTED = (process.env.HEAPWRIGHT_UNTESTED ?? "").split(" ");
const isTested = (runtime) => !UNTESTED.includes(runtime.split("-")[0]);
// Go builds and starts soonest, so most tests of the harness use it.
const WITH_GO = { skip: !isTested("go") };

const MB = 1 << 20;
const PROGRAM = resolve(String(process.env.HEAPWRIGHT));
const source = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const STORED = source("tests/stored/results.jsonl");

const words = (line) => line.split(" ");
const study = (line) => json("bench", ...words(line));

const records = (name) =>
  readFileSync(file(`${name}/results.jsonl`), "utf8").trim().split("\n").map((line) => JSON.parse(line));
const runsIn = (name) => records(name).filter(({ record, trial }) => record === "run" && !trial);

// Each request makes a list of 1,000 nodes, and the last `kept` lists stay alive. One build serves every test.
const CHURN = `param size = 3000
param threads = 2
param kept = 100
param fault = 0
class Node { Node next; Node other; long key }
class Lists { static Node[] recent }
void handle(int id) {
  Node list = null
  Loop(i, 0, 1000, 1) {
    node = NewInstance(Node)
    node.next = list
    list = node
  }
  Lists.recent[id % kept + fault] = list
}
void serve(int thread) { Loop(id, thread, size, threads) { event handle(id) } }
void main() {
  Lists.recent = NewArray(Node, kept, 1)
  Loop(thread, 0, threads, 1) { spawn serve(thread) }
  join
}
`;
writeFileSync(file("churn.mop"), CHURN);

test("every runtime is installed, is held to its limit, and gives the figures that it can", () => {
  const listed = json("runtimes").runtimes.filter(({ name }) => isTested(name));
  assert.deepEqual(listed.filter((each) => !each.installed), []);
  const { results, sessions } = study(`churn.mop --runtime ${listed.map(({ name }) => name)} --heap 32m --runs 1 --warmup 0 -o all`);
  assert.deepEqual(results.map(({ runtime }) => runtime), listed.map((each) => each.name));
  assert.ok(sessions[0].cores > 0 && sessions[0].kernel);
  for (const result of results) {
    const { runtime, pause_total_ms: pauses, pause_counter_ms: counter } = result;
    const about = JSON.stringify(result);
    assert.deepEqual([result.outcome, result.heap_bytes, result.events], ["ok", 32 * MB, 3000], about);
    assert.equal(result.limit_emulated, runtime === "go" || runtime === "python");
    assert.ok(result.collection_mean_ms > 0 && result.pause_max_ms > 0 && pauses < 1000 * result.wall_s, about);
    assert.ok(result.peak_rss_bytes >= result.mean_rss_bytes && result.mean_rss_bytes > 2 * MB, about);
    assert.ok(0 < result.latency_p50_ms && result.latency_p99_ms <= result.metered_p99_ms, about);
    const isOldGo = runtime === "go" && listed.find(({ name }) => name === "go").version.startsWith("1.19");
    assert.equal(result.gc_cpu_s === null, runtime === "node" || isOldGo, about);
    assert.equal(result.stall_count !== null, runtime === "java-zgc", about);
    const stored = runsIn("all").find((each) => each.runtime === runtime).pauses;
    assert.equal(stored.length, result.pause_count);
    if (runtime === "python") {
      assert.deepEqual([counter, result.allocated_bytes], [null, null]);
      continue;
    }
    assert.equal(result.limit_bytes, 32 * MB, about);
    // Three million nodes, of 24 to 56 bytes.
    assert.ok(result.allocated_bytes >= 72e6 && result.allocated_bytes < 170e6, about);
    assert.ok(Math.abs(pauses - counter) < 0.5 * counter + 20, about);
  }
  // On a busy machine a thread can lose its core between the two clocks, so only most are held to 5%.
  const totals = results.filter((each) => each.pause_counter_ms !== null).map((each) => [each.pause_total_ms, each.pause_counter_ms]);
  const close = totals.filter(([pauses, counter]) => Math.abs(pauses - counter) <= 0.05 * counter + 2);
  assert.ok(close.length > totals.length / 2, JSON.stringify(totals));
  const rows = readFileSync(file("all/results.csv"), "utf8").trim().split("\n");
  assert.deepEqual(rows.map((row) => row.split(",")[1]), ["runtime", ...results.map(({ runtime }) => `"${runtime}"`)]);
});

test("what does not fit runs out of memory, in every language", () => {
  const runtimes = ["java-serial", "java-zgc", "go", "dotnet", "dotnet-server", "node", "python", "native-sogc", "native-boehm"].filter(isTested);
  const { results } = study(`churn.mop --runtime ${runtimes} --heap 16m --set kept=3000 --runs 1 --warmup 0 -o tight`);
  assert.deepEqual(results.map(({ outcome, wall_s: wall }) => [outcome, wall]), runtimes.map(() => ["out-of-memory", null]));
});

test("a time-out, a crash and an overridden limit are results, and the study goes on", WITH_GO, () => {
  writeFileSync(
    file("ends.toml"),
    `heaps = "32m"
     runs = 3
     warmup = 0
     timeout = "3s"
     [workload.fine]
     file = "churn.mop"
     set = { size = 100 }
     [workload.faulty]
     file = "churn.mop"
     set = { fault = 1 }
     [runtime."=unbounded"]
     base = "go"
     env = { GOMEMLIMIT = "1GiB" }
     [[grid]]
     runtimes = ["go"]
     [[grid]]
     workloads = ["fine"]
     runtimes = ["=unbounded"]`,
  );
  const { results, complete } = study("ends.toml -o ends");
  const ends = results.map(({ outcome, runs }) => [outcome, runs]);
  assert.deepEqual([complete, ends], [true, [["ok", 3], ["wrong-limit", 2], ["crash", 2]]]);
  assert.match(results[2].failure, /out of range/);
  assert.match(readFileSync(file("ends/runs.csv"), "utf8"), /,"'=unbounded",/);
  const endless = study("churn.mop --runtime go --heap 32m --size 999999999 --timeout 200ms --runs 1 -o endless");
  assert.equal(endless.results[0].outcome, "timeout");
});

test("the minimum heap is what is live, and multiples are of the common one or of each one's own", WITH_GO, () => {
  const line = "churn.mop --runtime go,java-serial --set kept=500 --size 1000 --heap 1x,2x --runs 1 --warmup 0";
  const own = study(`${line} --roomy-heap 64m --precision 20% --min-heap own -o minimum`).results;
  // Half a million nodes are live, of 24 and 32 bytes. How near that a collector thrashes depends on the machine.
  for (const [index, live] of [[0, 12e6], [1, 16e6]]) {
    const [least, twice] = [own[index], own[index + 2]];
    assert.ok(least.heap_bytes > live && least.heap_bytes < 64 * MB, JSON.stringify(least));
    assert.deepEqual([twice.heap_bytes, twice.outcome], [2 * least.heap_bytes, "ok"]);
  }
  const common = study(`${line} --roomy-heap 64m --precision 20% -o minimum`).results;
  assert.equal(common[0].heap_bytes, common[1].heap_bytes);
  assert.ok(common[0].heap_bytes > 16e6);
});

test("the switches change what is allocated, and make one cell where a runtime lacks them", WITH_GO, () => {
  const line = "--heap 32m --size 100 --runs 1 --warmup 0 --compressed-references on,off -o switches";
  const { results } = study(`churn.mop --runtime java-serial,go ${line}`);
  assert.deepEqual(results.map(({ series }) => series), ["java-serial, compressed", "java-serial, uncompressed", "go"]);
  assert.deepEqual(results.map((result) => Math.round(result.allocated_bytes / 1e5)), [32, 40, 24]);

  // Its params are those of a lifted program.
  const main = "void step() { t = NewInstance(T) }\nvoid main() { Loop(i, 0, rounds * copies, 1) { step() } }";
  writeFileSync(file("temporary.mop"), `param rounds = 1\nparam copies = 1\nclass T { long x }\n${main}`);
  const grid = "--size 50000 --threads 2x --escape-analysis off,on";
  const [off, on] = study(`temporary.mop --runtime go --heap 32m --runs 1 ${grid} -o escape`).results;
  assert.ok(off.allocated_bytes >= 8e5 && on.allocated_bytes < 1e5, JSON.stringify([off, on]));
});

test("a study resumes after a slice, a kill and a line cut short, and runs nothing twice", WITH_GO, async () => {
  const line = "churn.mop --runtime go,go --heap 32m --size 300 --runs 8 -o resumed";
  const first = study(`${line} --for 1ms`);
  assert.deepEqual([first.complete, first.runs_done, first.runs_left], [false, 1, 15]);
  assert.ok(first.results.some(({ outcome }) => outcome === "not-run"));

  const child = spawn(PROGRAM, ["bench", ...words(line)], { cwd: folder, stdio: "ignore" });
  const ended = once(child, "exit");
  const count = () => readFileSync(file("resumed/results.jsonl"), "utf8").split('"record":"run"').length - 1;
  while (count() < 3 && child.exitCode === null) await sleep(2);
  child.kill("SIGKILL");
  await ended;
  appendFileSync(file("resumed/results.jsonl"), '{"record":"run","workl');

  const { results, complete } = study(line);
  assert.deepEqual([complete, results.map(({ runtime, outcome }) => `${runtime} ${outcome}`)], [true, ["go ok", "go#2 ok"]]);
  assert.deepEqual(runsIn("resumed").map(({ round }) => round), Array.from({ length: 16 }, (_, index) => index >> 1));
  assert.deepEqual(study("resumed").results, results);

  const changed = run("bench", ...words(`${line} --set kept=5`));
  assert.deepEqual([changed.status, runsIn("resumed").length], [2, 16]);
  assert.match(changed.stderr, /churn has other params.*--fresh/);
  assert.match(run("bench", ...words(`${line} --precision 1%`)).stderr, /precision.*--fresh/);
  assert.equal(study(`${line} --set kept=5 --fresh --for 1ms`).runs_done, 1);
  assert.ok(existsSync(file("resumed/earlier-results.jsonl")));
});

test("a terminal shows the time left, and a workload's first results come before the next one's search", WITH_GO, () => {
  writeFileSync(file("second.mop"), CHURN);
  const line = "bench second.mop churn.mop --runtime go --heap 2x --size 100 --runs 2 --roomy-heap 8m -o shown";
  const options = { cwd: folder, encoding: "utf8", env: { ...process.env, PROGRAM } };
  const { stdout } = spawnSync("script", ["--quiet", "--command", `"$PROGRAM" ${line}`, "/dev/null"], options);
  assert.match(stdout, /3 of 4 runs, about \d+ (s|min) left: churn on go/);
  const steps = records("shown").filter(({ record }) => record === "run").map(({ workload, trial }) => `${workload} ${trial}`);
  assert.deepEqual([...new Set(steps)], ["second true", "second false", "churn true", "churn false"]);
});

test("Ctrl-C leaves no process behind", WITH_GO, async () => {
  const line = "bench churn.mop --runtime go --heap 32m --size 999999999 --timeout 20s --runs 1 -o interrupted";
  const harness = spawn(PROGRAM, words(line), { cwd: folder, stdio: "ignore" });
  const ended = once(harness, "exit");
  // Only its workload has both that size and a build in this test's folder.
  const isWorkload = (pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, "utf8");
      return command.startsWith(folder) && command.includes("size=999999999");
    } catch {
      return false; // It has ended, or is no process.
    }
  };
  let child;
  while (!child && harness.exitCode === null) {
    await sleep(50);
    child = readdirSync("/proc").find(isWorkload);
  }
  assert.ok(child);
  harness.kill("SIGINT");
  await ended;
  for (let waits = 0; waits < 100 && isWorkload(child); ++waits) await sleep(50);
  assert.deepEqual([isWorkload(child), runsIn("interrupted")], [false, []]);
});

test("under mpirun each workload stays with one rank, and one journal has them all", WITH_GO, () => {
  writeFileSync(file("twin.mop"), CHURN);
  const mpirun = (more) => {
    const flags = "--allow-run-as-root --oversubscribe --timeout 100 --mca btl self,vader --mca pml ob1 -np 2";
    const line = `bench churn.mop twin.mop --runtime go --heap 16m,32m --size 100 --runs 2 --json ${more}`;
    const { status, stdout, stderr } = spawnSync("mpirun", [...words(flags), PROGRAM, ...words(line)], { cwd: folder, encoding: "utf8" });
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  };
  const hands = ({ sessions }) => sessions.map((each) => each.workloads);
  assert.equal(mpirun("--share-hosts -o ranks --for 1ms").runs_done, 2);
  const shared = mpirun("--share-hosts -o ranks");
  assert.deepEqual([shared.complete, hands(shared).slice(2), runsIn("ranks").length], [true, [["churn"], ["twin"]], 8]);
  assert.deepEqual(readdirSync(file("ranks")).filter((name) => name.endsWith(".jsonl")), ["results.jsonl"]);
  const alone = mpirun("-o host");
  assert.deepEqual(hands(alone), [["churn", "twin"]]);
  assert.equal(alone.sessions[0].cores, records("all").find(({ record }) => record === "session").cores);
});

test("results of the first format open, and compare", () => {
  const stored = readFileSync(STORED, "utf8");
  const lines = stored.trim().split("\n").map((line) => JSON.parse(line));
  const { results } = json("bench", STORED);
  for (const result of results.filter((each) => each.outcome === "ok")) {
    const keys = ["runtime", "size", "threads", "heap_bytes"];
    const runs = lines.filter((line) => line.trial === false && keys.every((key) => line[key] === result[key]));
    const mean = runs.reduce((sum, { figures }) => sum + figures.wall_s, 0) / runs.length;
    assert.ok(Math.abs(result.wall_s / mean - 1) < 1e-5);
  }
  const verdicts = (other) =>
    new Set(json("compare", STORED, other).changes.map((change) => change.wall_s.verdict).filter(Boolean));
  assert.deepEqual(verdicts(STORED), new Set(["noise"]));
  writeFileSync(file("slow.jsonl"), stored.replace(/"wall_s":([\d.e-]+)/g, (_, time) => `"wall_s":${1000 * time}`));
  assert.deepEqual(verdicts("slow.jsonl"), new Set(["higher"]));
  writeFileSync(file("calm.jsonl"), stored.replace(/"pause_total_ms":[\d.e-]+/g, '"pause_total_ms":0'));
  assert.match(run("compare", "calm.jsonl", STORED).stdout, /^Total pause\n.*\n.* go .* 0 ms +5\.65 ms/m);

  writeFileSync(file("later.jsonl"), stored.replace('"version":1', '"version":2'));
  assert.match(run("bench", "later.jsonl").stderr, /later\.jsonl:1: these results are of format 2/);
  writeFileSync(file("damaged.jsonl"), stored.replace('"round":1', '"round":"one"'));
  assert.match(run("bench", "damaged.jsonl").stderr, /damaged\.jsonl:\d+: the record is damaged/);
});

test("the GEAR study can be planned, and rehearsed in part", WITH_GO, () => {
  const gear = source("workloads/gear.toml");
  const planned = (...more) => run("bench", gear, ...words("--dry-run --runtime go"), ...more).stdout.match(/^tree-easy +(\d+)/m)[1];
  assert.equal(planned("--workload", "tree-easy"), planned());
  assert.match(run("bench", gear, "--dry-run", "--skip-missing").stdout, /^In all /m);
  const { claims } = json("bench", gear, ...words("--runtime go --workload stack-hard,array-hard --heap 64m --scale 0.01 --runs 1 -o gear"));
  const linked = claims.find((claim) => claim.topic.startsWith("Finding 1") && claim.runtime === "go");
  assert.deepEqual([linked.cells, linked.value > 0, linked.verdict], [4, true, "too-few-runs"]);
});

test("a mistake is named, with its place, before anything runs", () => {
  for (const [text, message] of [
    ["runs = 2\nheap = 3", /bad\.toml:2: heap: the keys here are title, runtimes, heaps/],
    ["\uFEFF# Windows\r\nruns = 0\r\n", /bad\.toml:2: runs: /],
    ['sizes = "1,5x"', /bad\.toml:1: sizes: .*decimals with a point/],
    ["sizes = [1,500, 2,500]", /bad\.toml:1: sizes: '2,500' is ambiguous.*write 2500/],
    ['sizes = ["1,500", "2,500"]', /bad\.toml:1: sizes: '2,500' is ambiguous/],
    ["runs = ", /bad\.toml:1:\d+: not TOML/],
    ["[runtime.mine]\nflags = []", /bad\.toml:1: mine: it needs a base/],
    ['runtimes = "mine"\n[runtime.mine]\nbase = "java-g1"\nflags = ["-XX:+Nonsense"]', /mine: .*Nonsense/],
    ['runtimes = "java-g1"\njdk = 3', /java-g1: JDK 3 was not found/],
    ['runtimes = "jvm"', /no runtime 'jvm'/],
    ['[[claim]]\ntext = "x"\nmeasure = "speed"', /bad\.toml:3: measure: 'speed'/],
    ['[[claim]]\ntext = "x"\nof = { workload = "chrun" }', /no workload called 'chrun'/],
    ['heaps = "100t"', /more than this machine's memory/],
  ]) {
    writeFileSync(file("bad.toml"), text);
    const { status, stdout, stderr } = run(...words("bench churn.mop bad.toml -o never"));
    assert.deepEqual([status, stdout, existsSync(file("never"))], [2, "", false], stderr);
    assert.match(stderr, message);
  }
  assert.match(run(...words("bench churn.mop --runtime node --set kpet=1")).stderr, /kpet=1: no workload has that param/);
  assert.match(run(...words("bench churn.mop --heap 1,5x")).stderr, /--heap: '1,5x' is ambiguous/);
  assert.match(run(...words("bench churn.mop --size 1,050")).stderr, /--size: '1,050' is ambiguous/);
});

test("a list of numbers may be spaced in any way that leaves no doubt", () => {
  for (const list of ["[1,2,3]", "[10,100,1000]", "[10, 100, 1000]", "[100,200, 300]", "[10,100, 1000]", '["10","100", "1000"]']) {
    writeFileSync(file("sizes.toml"), `sizes = ${list}`);
    const { status, stderr } = run(...words("bench churn.mop sizes.toml --runtime node --dry-run"));
    assert.equal(status, 0, `${list}: ${stderr}`);
  }
});
