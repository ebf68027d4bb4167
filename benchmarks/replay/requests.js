// What SOGC would do with a real HTTP server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { HEAPWRIGHT, json, run, scratch, table } from "../harness.js";

const REQUESTS = 2000;
const CLIENTS = 4;

/**
 * Records examples/server/Shop.java while it serves.
 * @param {string} method that marks a request
 * @param {string} trace
 */
async function recordShop(method, trace) {
  const java = ["java", "-Xmx64m", "-cp", scratch("classes"), "Shop"];
  const recorder = spawn(HEAPWRIGHT, ["record", "-o", trace, "--event-method", method, "--", ...java], {
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 120_000,
  });
  const ended = once(recorder, "exit");
  try {
    const { value: port = "" } = await createInterface(recorder.stdout)[Symbol.asyncIterator]().next();
    if (!/^[1-9]\d*$/.test(port)) throw new Error("the server printed no port");
    let sent = 0;
    const client = async () => {
      while (sent < REQUESTS) await (await fetch(`http://127.0.0.1:${port}/${1000 + sent++}`)).text();
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
  } finally {
    recorder.kill("SIGTERM");
    await ended;
  }
}

run(["javac", "-J-Xmx256m", "-d", scratch("classes"), "examples/server/Shop.java"]);
const collectors = ["sogc", "mark-compact", "generational"];
const row = table("A real server", ["Marked method", "Escapes", ...collectors.map((name) => `\`${name}\``)]);
for (const method of ["Shop.handle", "sun.net.httpserver.ServerImpl$Exchange.run"]) {
  const trace = scratch("shop.hwt");
  await recordShop(method, trace);
  const found = json([HEAPWRIGHT, "events", trace, "--skip", "100"]);
  const costs = collectors.map((name) => {
    const { requests } = json([HEAPWRIGHT, "sim", trace, "--gc", name, "--heap", "1.5x"]);
    return `${requests.paused} paused, ${(requests.inside.gc_ms + requests.between.gc_ms).toFixed(0)} ms`;
  });
  row([`\`${method}\``, `${((100 * found.escaped_bytes) / found.event_bytes).toFixed(1)}%`, ...costs]);
}
