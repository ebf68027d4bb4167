// The memory of a real browser with 50 tabs, before and after "Suspend now" with the default settings.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { megabytes, scratch, table } from "../../../benchmarks/harness.js";
import { install, launch, serve, until } from "../tests/browser.js";

const TABS = 50;
/** How long a browser gets to give memory back, both after loading and after suspending. */
const SETTLE = 10_000;

/**
 * The proportional set size of a process and its descendants, which counts a shared page once in all.
 * @param {number} pid
 * @returns {number}
 */
function memoryOf(pid) {
  const parents = execFileSync("ps", ["-e", "-o", "pid=,ppid="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number));
  const family = [pid];
  let bytes = 0;
  for (const member of family) {
    family.push(...parents.filter(([, parent]) => parent === member).map(([child]) => child));
    try {
      bytes += 1024 * Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${member}/smaps_rollup`, "utf8"))?.[1] ?? 0);
    } catch (error) {
      if (!["ENOENT", "ESRCH"].includes(Object(error).code)) throw error; // Else it has just ended.
    }
  }
  return bytes;
}

const port = await serve(
  ({ searchParams }) => `<title>Page</title><input>${"<p>Some <b>text</b> to lay out.</p>".repeat(200)}
    <script>
      const data = new Uint32Array(${searchParams.get("mb")} * 2 ** 18);
      for (let i = 0; i < data.length; i += 256) data[i] = Math.random() * 2 ** 32;
    </script>`,
);

const row = table(`Browser memory with ${TABS} tabs`, [
  "Browser",
  "Data in a page",
  "Suspended",
  "Before",
  "After",
  "Saved",
]);
for (const name of (process.env.BROWSERS ?? "chromium,firefox").split(",")) {
  for (const size of [20, 0]) {
    const browser = await launch(name, scratch("downloads"));
    try {
      const { popup, send } = await install(browser);
      if (name === "chromium") {
        // The process of a tab that the debugger has attached to outlives the discard.
        const options = {
          autoAttach: true,
          waitForDebuggerOnStart: false,
          flatten: true,
          filter: [{ type: "service_worker" }],
        };
        await (await popup.createCDPSession()).connection()?.send("Target.setAutoAttach", options);
      }
      for (let tab = 0; tab < TABS; ++tab) {
        const url = `http://site${tab}.localhost:${port}/?mb=${size}`;
        await popup.evaluate((address) => chrome.tabs.create({ url: address, active: false }), url);
      }
      await until(
        async () => (await send({ type: "look" })).tabs.filter((tab) => tab.answer === "clean").length === TABS,
      );
      const settled = async () => (await sleep(SETTLE), memoryOf(Number(browser.process()?.pid)));
      const before = await settled();
      const { suspended, settings } = await send({ type: "suspend-now" });
      assert.equal(suspended, TABS - settings.keepLoaded);
      const after = await settled();
      const saved = `${Math.round(100 * (1 - after / before))}%`;
      row([await browser.version(), `${size} MB`, `${suspended}`, megabytes(before), megabytes(after), saved]);
    } finally {
      await browser.close();
    }
  }
}
