// A full disk and Ctrl-C, for the commands that write a file. Those that start a runtime have their own tests of both.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ROOT } from "../manual/pages.js";
import { file, folder } from "../text/harness.js";

const HEAPWRIGHT = resolve(process.env.HEAPWRIGHT);
cpSync(join(ROOT, "tests/stored"), folder, { recursive: true, filter: (path) => !path.endsWith("answers") });
for (const name of ["old.hwt", "old.trace", "old.cls", "old.html", "old.mop"]) writeFileSync(file(name), "earlier");
writeFileSync(file("untidy.mop"), "void main(){}");
writeFileSync(file("endless.mop"), "class A {} void main() { Loop(i, 0, 1000000000000, 1) { a = NewInstance(A); use a } }");

const contents = () => readdirSync(folder).map((name) => [name, readFileSync(file(name), "latin1")]);
const before = contents();

test("a full disk is named, and leaves every file as it was", () => {
  for (const line of [
    "generate -o old.hwt --events 1000",
    "convert program.mop old.hwt",
    "convert version-1.hwt old.trace",
    "report program.mop -o old.html",
    "sweep small.trace --gc semispace --heap 3x -o old.html",
    "gclog serial.log -o old.html",
    "compare results.jsonl results.jsonl -o old.html",
    "model --gc sogc -o old.html",
    "dist program.mop --nodes 2 -o old.html",
    "mop lift program.mop -o old.mop",
    "mop annotate program.mop -o old.mop",
    "mop nullify program.mop -o old.mop",
    "mop random -o old.mop",
    "mop fmt --write untidy.mop",
  ]) {
    // With the signal ignored, a write past the limit fails as one to a full disk does.
    const words = ["-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "-", HEAPWRIGHT, ...line.split(" ")];
    const { status, stderr } = spawnSync("bash", words, { cwd: folder, encoding: "utf8" });
    assert.equal(status, 2, `${line}: ${stderr}`);
    assert.match(stderr, /(old\.\w+|untidy\.mop|scratch file in .*): cannot write/, line);
    assert.deepEqual(contents(), before, line);
  }
});

/** In clock ticks. */
const userTime = (pid) => Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ")[11]);

test("Ctrl-C in the middle of the work leaves every file as it was", async () => {
  for (const line of [
    "generate -o old.trace --events 1000000000",
    "convert endless.mop old.hwt",
    "report endless.mop -o old.html",
    "sweep endless.mop --gc semispace --heap 1m -o old.html",
    "mop lift endless.mop -o old.mop",
    "mop annotate endless.mop -o old.mop",
  ]) {
    const child = spawn(HEAPWRIGHT, line.split(" "), { cwd: folder, stdio: "ignore" });
    const ended = once(child, "exit");
    while (child.exitCode === null && userTime(child.pid) < 10) await sleep(10);
    child.kill("SIGINT");
    assert.deepEqual(await ended, [null, "SIGINT"], line);
    assert.deepEqual(contents(), before, line);
  }
});
