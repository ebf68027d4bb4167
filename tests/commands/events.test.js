// Requests, in MOP programs whose escapes are plain from their text, and in a real HTTP server.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { file, folder, json, run } from "../text/harness.js";

const SERVERLESS = fileURLToPath(new URL("../../workloads/serverless.mop", import.meta.url));
const SHOP = fileURLToPath(new URL("../../examples/server/Shop.java", import.meta.url));
const SMALL = ["--set", "size=2", "--set", "products=2000", "--set", "threads=3"];
const JAVA = ["java", "-Xmx64m", "-cp", folder];

execFileSync("javac", ["-J-Xmx256m", "-J-XX:TieredStopAtLevel=1", "-d", folder, SHOP]);

test("each escape has its site and its store", () => {
  writeFileSync(
    file("p.mop"),
    `class Entry { byte[] data }
class Cache { Entry[] entries; Entry last; static Cache shared }
void handle(int id) {
  entry = NewInstance(Entry)
  entry.data = NewArray(byte, 8 * id, 1)
  Cache.shared.last = entry
  If (id % 10 == 0) { Cache.shared.entries[id / 10 % 4] = entry }
  Cache.shared.last = null
}
void main() {
  Cache.shared = NewInstance(Cache)
  Cache.shared.entries = NewArray(Entry, 4, 1)
  Loop(id, 1, 101, 1) { event handle(id) }
}`,
  );
  const found = json("events", "p.mop", "--share", "90%");
  assert.deepEqual([found.events, found.max_event_bytes, found.pool_bytes], [100, 32 + 800, 32 + 720]);
  assert.deepEqual([found.escaped_objects, found.events_with_escapes, found.set_up_bytes], [20, 10, 24 + 32]);
  assert.deepEqual(
    found.escapes.map((it) => [it.class, it.line, it.objects, it.live_objects_at_end]),
    [
      ["byte[]", 5, 10, 4],
      ["Entry", 4, 10, 4],
    ],
  );
  const [exit, ...others] = found.escapes[0].exits;
  assert.deepEqual([exit.place, exit.path, others], ["Entry[] element", ["static Cache.shared", "Cache.entries"], []]);
  assert.match(exit.method, /handle$/);
  const late = json("events", "p.mop", "--skip", "55");
  assert.deepEqual([late.escaped_objects, late.set_up_bytes], [10, 24 + 32 + 55 * 32 + 4 * 55 * 56]);
  assert.doesNotMatch(run("events", "p.mop").stdout, /is between requests/);
  const { stdout, stderr } = run("events", "p.mop");
  assert.match(stderr, /^Next, .*: heapwright sim p\.mop --gc sogc/m);
  assert.match(stdout, /10 through a store to Entry\[\] element.*\n +kept by Cache\.shared > /);
  // Four entries stay, those of requests 70 to 100.
  assert.deepEqual(found.holders, [
    { reference: "Cache.entries", kept_by: ["Cache.shared", "Cache.entries[]"], objects: 8, bytes: 4 * 32 + 8 * 340 },
  ]);
});

test("what is allocated between the requests that count is pointed out", () => {
  const make = "x = NewInstance(Object)";
  const loop = `Loop(i, 0, 10, 1) {\n event handle()\n ${make}\n }`;
  writeFileSync(file("gaps.mop"), `void handle() { ${make} }\nvoid main() {\n ${loop}\n}`);
  assert.match(run("events", "gaps.mop", "--skip", "6").stdout, /^50% of the allocation is between requests/m);
});

test("a trace without requests is refused, with the remedy", () => {
  run("generate", "-o", "plain.hwt", "--events", "1000");
  const { status, stderr } = run("events", "plain.hwt");
  assert.equal(status, 2);
  assert.match(stderr, /plain\.hwt: it marks no requests\. Record with --event-method/);
});

test("sogc collects in no request of the serverless workload, and promotes just what leaks", () => {
  const simulate = (gc, leak) =>
    json("sim", SERVERLESS, ...SMALL, "--set", `leak=${leak}`, "--gc", gc, "--heap", "1.5x", "--verify");
  const [clean, leaky, swept] = [simulate("sogc", 0), simulate("sogc", 10), simulate("mark-sweep", 0)];
  assert.deepEqual([clean.verified, clean.collections, clean.totals.objects_marked], [true, [], 0]);
  assert.deepEqual([clean.requests.count, clean.requests.paused], [2000, 0]);
  assert.deepEqual([leaky.verified, leaky.requests.between.objects_promoted], [true, 200]);
  assert.equal(json("events", SERVERLESS, ...SMALL, "--set", "leak=10").escaped_objects, 200);
  assert.ok(swept.collections.length > 10);
  assert.equal(swept.requests.inside.collections, swept.collections.length);
});

test("the leak of a real HTTP server is found", async () => {
  const flags = ["record", "-o", "shop.hwt", "--calls", "--event-method", "Shop.handle", "--", ...JAVA, "Shop"];
  const recorder = spawn(resolve(String(process.env.HEAPWRIGHT)), flags, {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 120_000,
  });
  const ended = once(recorder, "exit");
  try {
    const { value: port = "" } = await createInterface(recorder.stdout)[Symbol.asyncIterator]().next();
    assert.match(port, /^[1-9]\d*$/, "the server printed no port");
    const client = async (first) => {
      for (let item = first; item < first + 50; item++) {
        const [response] = await once(get({ host: "127.0.0.1", port: Number(port), path: `/${item}` }), "response");
        await once(response.resume(), "end");
      }
    };
    await Promise.all([1000, 2000, 3000, 4000].map(client));
    await client(5001); // So that the handlers above have returned.
  } finally {
    recorder.kill("SIGTERM");
    await ended;
  }
  const found = json("events", "shop.hwt");
  assert.deepEqual([found.events + found.unfinished_events, found.threads], [250, 4]);
  const leak = found.escapes.find((it) => it.class === "Shop$Visit");
  const line = 1 + readFileSync(SHOP, "utf8").split("\n").findIndex((text) => text.endsWith("// The leak."));
  assert.deepEqual([leak.method, leak.line], ["Shop.handle", line]);
  assert.ok(leak.objects + found.unfinished_events >= 25 && leak.objects <= 25, `${leak.objects} escaped`);
  assert.equal(leak.live_objects_at_end, leak.objects);
  assert.match(JSON.stringify(leak.exits), /"method":"java\.util\.concurrent\.ConcurrentHashMap\.\w+","path":\["static Shop\.VISITS"/);
  assert.equal(leak.kept_by[0], "Shop.VISITS");
  // Each visit comes with its key and its node, wherever the map has moved them.
  assert.ok(found.holders.find((it) => it.reference === "Shop.VISITS").objects >= 3 * leak.objects);
  assert.equal(json("sim", "shop.hwt", "--gc", "sogc", "--heap", "1.2x", "--verify").verified, true);
  const { trace, parameters } = json("model", "shop.hwt");
  const rates = trace.phases.map((it) => it.lambda * it.share);
  assert.ok(Math.abs(rates.reduce((a, b) => a + b) / parameters.lambda - 1) < 1e-9);
});

test("an event method that matches nothing is an error", () => {
  const cases = [
    ["Shop.handel", /Shop\.handel matched nothing.*Shop declares no such method.*It has: handle, main/],
    ["com.acme.Shop.handle", /loaded no class com\.acme\.Shop/],
    ["Shop.handle,java.lang.Runnable.run", /Runnable\.run matched nothing.*abstract/],
    ["handle", /'handle' is not a class and a method/],
  ];
  for (const [name, message] of cases) {
    const java = [...JAVA, "--dry-run", "Shop"];
    const { status, stderr } = run("record", "-o", "none.hwt", "--no-uses", "--event-method", name, "--", ...java);
    assert.deepEqual([status, existsSync(file("none.hwt"))], [2, false]);
    assert.match(stderr, message);
  }
});
