import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { file, folder, json, run, succeed } from "../text/harness.js";

const words = (line) => line.split(" ");
const dist = (line) => json("dist", ...words(line));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

copyFileSync(new URL("../../examples/relay.mop", import.meta.url), file("relay.mop"));
const RELAY = "relay.mop --set moves=200";
const TINY = "relay.mop --set moves=40 --set threads=3 --set chains=12 --cycles 3";
succeed(...words("generate -o made.hwt --events 20000 --live-size 16k"));
succeed(...words("convert made.hwt made.trace"));

test("each kind of trace runs under the paper's barriers, and leaves what info says is live", () => {
  for (const trace of [RELAY, "made.hwt", "made.trace"]) {
    const { objects, live_objects_at_end, live_bytes_at_end } = json("info", ...words(trace));
    const { runs, warnings } = dist(`${trace} --verify`);
    assert.deepEqual(runs.map((each) => each.barrier), ["c1", "c2", "c3", "c4"]);
    assert.equal(/has no loads/.test(warnings.join()), trace === "made.trace");
    for (const each of runs) {
      assert.deepEqual(
        [each.verified, each.cycles, each.lost_objects, each.live_objects_at_end, each.live_bytes_at_end],
        [true, 12, 0, live_objects_at_end, live_bytes_at_end],
      );
      assert.equal(each.freed_locally + each.freed_globally + live_objects_at_end, objects);
      assert.equal(sum(each.traffic.flat()), each.messages);
      assert.equal(sum(Object.values(each.kinds).map((kind) => kind.bytes)), each.bytes);
      assert.ok(each.invariant_checks > 0);
    }
  }
});

test("a trace that is cut short verifies, with a warning", () => {
  succeed(...words("generate -o long.hwt --events 300000 --live-size 16k --seed 2"));
  const whole = readFileSync(file("long.hwt"));
  writeFileSync(file("cut.hwt"), whole.subarray(0, whole.length - 2000));
  const { verified, cycles, warnings } = dist("cut.hwt --barrier c3 --verify --nodes 2");
  assert.deepEqual([verified, cycles], [true, 12]);
  assert.match(warnings.join(), /cut short/);
});

test("a seed gives the same output on any number of threads, and checking changes no measure", () => {
  const output = (flags) => run("dist", ...words(`${RELAY} --scaling 2,5 ${flags}`)).stdout;
  assert.equal(output("-j 1"), output("-j 3"));
  assert.equal(output("--barrier c1 -j 1"), output("--barrier c1 -j 8")); // Spare threads read the trace ahead.
  assert.notEqual(output("--seed 2"), output("--seed 1"));
  assert.equal(output("--verify"), `${output("-j 1")}\nVerified: 4 runs.\n`);
});

test("the flags change what they name", () => {
  const under = (flags) => dist(`${RELAY} --barrier c3 ${flags}`);
  const plain = under("--nodes 8");
  const { objects } = json("info", ...words(RELAY));
  assert.deepEqual(["0", "100%"].map((share) => under(`--remote ${share}`).kinds.allocate.messages), [0, objects]);
  assert.equal(under("--nodes 1").messages, 0);
  assert.equal(under("--cycles 30").cycles, 30);
  assert.ok(under("--network modern").time < plain.time / 10);
  assert.ok(under("--latency 0,5ms").time > 4 * plain.time);
  assert.ok(under("--bandwidth 1mbit").time > 4 * plain.time);
  const unbatched = under("--batch 1");
  assert.equal(unbatched.kinds.mark.messages, unbatched.remote_marks);
  assert.ok(plain.kinds.mark.messages < plain.remote_marks);
  assert.deepEqual([plain.bytes_moved, under("--reclaim compact").bytes_moved > 0], [0, true]);
  const start = under("--max-objects 500 --verify");
  assert.deepEqual([start.verified, start.freed_locally + start.freed_globally + start.live_objects_at_end], [true, 500]);
});

test("every sound barrier passes, in thousands of schedules", () => {
  let schedules = 0;
  for (const flags of [
    "--barrier all --nodes 4 --schedules 3",
    "--barrier minimal --nodes 3 --schedules 50 --jitter 2ms --batch 1 --reclaim compact --remote 60%",
    "--barrier minimal --nodes 11 --schedules 25 --latency 0 --jitter 100ns --network modern --seed 1000",
  ]) {
    for (const each of dist(`${TINY} ${flags}`).runs) {
      assert.ok(each.verified, `${flags}: ${each.barrier}, seed ${each.seed}: ${each.failure}`);
      schedules += each.schedules;
    }
  }
  assert.ok(schedules > 2000);
});

test("every unsound barrier loses objects, and breaks the weak invariant", () => {
  const { runs } = dist(`${RELAY} --nodes 4 --cycles 6 --barrier unsound,none --force --verify`);
  assert.equal(runs.length, 99);
  for (const each of runs) assert.ok(each.lost_objects > 0 && each.invariant_failures > 0, each.barrier);
});

test("a failure prints the seed that replays it, and only verification makes a loss a failure", () => {
  const line = "dist relay.mop --set moves=6 --set chains=6 --cycles 1 --barrier none";
  const many = run(...words(`${line} --schedules 200 --seed 40`));
  assert.equal(many.status, 1);
  assert.match(many.stdout, /Verification failed in 1?\d?\d of 200 runs/);
  const [, seed] = many.stderr.match(/Replay it with --barrier none --nodes 8 --seed (\d+)/);
  assert.notEqual(seed, "40");
  const replay = run(...words(`${line} --verify --seed ${seed}`));
  assert.deepEqual([replay.status, replay.stderr], [1, many.stderr]);

  const { status, stdout } = run("dist", ...words(`${RELAY} --barrier none --json`));
  assert.deepEqual([status, JSON.parse(stdout).lost_objects], [0, dist(`${RELAY} --barrier none --verify`).lost_objects]);
});

test("bad usage gets status 2 and the cause, and leaves an earlier page whole", () => {
  writeFileSync(file("earlier.html"), "earlier");
  for (const [flags, message] of [
    ["--barrier write:grey", /write:grey\/shade\/slot is unsound: the program can follow a grey object.*\n.*--force/],
    ["--barrier c3/card", /is unsound: it remembers only where a white reference was/],
    ["--barrier c7", /--barrier: 'c7' is not a barrier/],
    ["--nodes 0", /--nodes: /],
    ["--nodes 1025", /--nodes: .*1,?024/],
    ["--remote 120%", /--remote: .*more than 100%/],
    ["--latency 50", /--latency: '50' is not a time/],
    ["--bandwidth 0", /--bandwidth: '0' is not a rate/],
    ["--network wifi", /'wifi' is not fast-ethernet or modern/],
    ["--scaling 2,,4", /--scaling: .*empty item/],
    ["--set chains=2", /relay\.mop:\d+/],
  ]) {
    const { status, stdout, stderr } = run(...words(`dist relay.mop -o earlier.html ${flags}`));
    assert.deepEqual([status, stdout], [2, ""], flags);
    assert.match(stderr, message);
  }
  assert.equal(readFileSync(file("earlier.html"), "utf8"), "earlier");
});

test("a recording verifies, and one without uses is kept from read barriers", () => {
  const record = (flags) => succeed(...words(`record -o java.hwt ${flags} -- java -Xmx64m -version`));
  record("--merge-span 1m");
  assert.deepEqual(dist("java.hwt --verify").runs.map((each) => each.verified), [true, true, true, true]);
  record("--no-uses");
  assert.deepEqual(dist("java.hwt --verify").runs.map((each) => [each.barrier, each.verified]), [["c2", true], ["c3", true]]);
  const { status, stderr } = run(...words("dist java.hwt --barrier c4"));
  assert.equal(status, 2);
  assert.match(stderr, /c4 has a read barrier.*record without --no-uses/);
});

const PROGRAM = resolve(process.env.HEAPWRIGHT);
// Real processes on this machine, which talk through shared memory.
const MPI = words("--allow-run-as-root --oversubscribe --timeout 60 --mca btl self,vader --mca pml ob1 --mca odls_base_sigkill_timeout 0");
const ranks = (count, line) => ["-np", String(count), PROGRAM, "dist", ...words(line)];
const mpirun = (...args) => spawnSync("mpirun", [...MPI, ...args], { cwd: folder, encoding: "utf8" });

test("real processes leave the same objects as the simulation, after the same requests", () => {
  for (const [count, line] of [[8, `${TINY} --verify`], [3, "made.hwt --verify --barrier c2,c4/scan/card --reclaim compact"]]) {
    const { status, stdout, stderr } = mpirun(...ranks(count, `${line} --json`));
    assert.equal(status, 0, stderr);
    const [real, simulated] = [JSON.parse(stdout), dist(`${line} --nodes ${count}`)];
    assert.deepEqual([real.transport, real.nodes, simulated.transport], ["mpi", count, "simulated"]);
    const outcome = ({ verified, cycles, live_objects_at_end, live_digest, kinds }) =>
      [verified, cycles, live_objects_at_end, live_digest, kinds.allocate, kinds.load, kinds.store, kinds.turn];
    assert.deepEqual(real.runs.map(outcome), simulated.runs.map(outcome));
  }
});

test("under mpirun a loss or an error is told once", () => {
  for (const [args, expected, message] of [
    [ranks(2, `${RELAY} --barrier none --verify`), 1, /none: .* freed while reachable/],
    [ranks(2, "made.hwt --nodes 3"), 2, /each of the 2 ranks is one node/],
    [[...ranks(1, "made.hwt"), ":", ...ranks(1, "made.hwt --batch 2")], 2, /rank 1 has another trace or other flags/],
  ]) {
    const { status, stderr } = mpirun(...args);
    assert.deepEqual([status, stderr.match(/^heapwright: /gm).length], [expected, 1], stderr);
    assert.match(stderr, message);
  }
});

test("a rank that dies in mid-run ends the job, with no results", async () => {
  const job = spawn("mpirun", [...MPI, ...ranks(3, `${TINY} --schedules 1000000`)], { cwd: folder });
  let stdout = "";
  job.stdout.on("data", (text) => (stdout += text));
  job.stderr.resume();
  const ended = once(job, "close");
  const children = () => readFileSync(`/proc/${job.pid}/task/${job.pid}/children`, "utf8").match(/\d+/g) ?? [];
  while (children().length < 3) await setTimeout(20);
  await setTimeout(700);
  process.kill(Number(children()[1]), "SIGKILL");
  assert.deepEqual([(await ended)[0], stdout], [128 + 9, ""]);
});
