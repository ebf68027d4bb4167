// Starts Chromium or Firefox with the extension, and a site on loopback. The tests and the benchmarks share it.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

/** @import { Request, View } from "../extension/types" */

const EXTENSION = fileURLToPath(new URL("../extension", import.meta.url));
/** Firefox would otherwise choose the extension's origin at random. */
const UUID = "6f1c1d0e-52a7-4c53-9d0b-3a8e5b7c4f21";

/** @param {string} commands the first on PATH is taken */
const find = (commands) =>
  execFileSync("sh", ["-c", `for name in ${commands}; do command -v $name && break; done`], {
    encoding: "utf8",
  }).trim();

/**
 * Waits for a true value, and gives it.
 * @template T
 * @param {() => T | Promise<T>} probe
 */
export async function until(probe) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`never came true: ${probe}`);
}

/**
 * Serves pages, and gives the port.
 * @param {(url: URL) => string} page
 */
export async function serve(page) {
  const server = createServer((request, response) => {
    response.setHeader("Content-Type", "text/html; charset=utf-8");
    response.end(`<!doctype html>${page(new URL(String(request.url), "http://localhost"))}`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/**
 * @param {string} name "chromium" or "firefox"
 * @param {string} downloads a folder
 */
export function launch(name, downloads) {
  if (name === "firefox") {
    return puppeteer.launch({
      browser: "firefox",
      executablePath: find("firefox-esr firefox"),
      defaultViewport: null,
      args: ["--remote-allow-system-access"],
      // Puppeteer would put all sites in one process. A user's Firefox gives each its own.
      env: { ...process.env, MOZ_DEFAULT_PREFS: 'pref("fission.webContentIsolationStrategy", 1, locked);' },
      extraPrefsFirefox: {
        "extensions.webextensions.uuids": JSON.stringify({ "tab-suspender@heapwright": UUID }),
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "media.autoplay.default": 0,
        // Only *.localhost resolves, so what Firefox fetches for itself goes nowhere.
        "network.dns.disabled": true,
        "network.proxy.type": 0,
      },
    });
  }
  return puppeteer.launch({
    executablePath: find("chromium"),
    defaultViewport: null,
    pipe: true,
    ignoreDefaultArgs: ["--mute-audio"], // A muted browser has no audible tab.
    enableExtensions: true,
    downloadBehavior: { policy: "allow", downloadPath: downloads },
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-features=WebContentsDiscard", // So that a discard goes on changing the tab's id.
      "--disable-component-update",
      "--no-proxy-server",
      "--host-resolver-rules=MAP *localhost 127.0.0.1, MAP * ~NOTFOUND",
      "--disable-audio-output",
      "--autoplay-policy=no-user-gesture-required",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  });
}

/**
 * Installs the extension, and opens its popup as a tab, through which the browser's tabs can be driven.
 * @param {import("puppeteer-core").Browser} browser
 */
export async function install(browser) {
  const id = await browser.installExtension(EXTENSION);
  const popup = await browser.newPage();
  const origin = id.includes("@") ? `moz-extension://${UUID}` : `chrome-extension://${id}`;
  // Firefox never reports the end of a navigation to an extension's page.
  popup.goto(`${origin}/popup.html`, { timeout: 0 }).catch(() => {});
  await until(() => popup.evaluate(() => document.querySelector("#tabs tr") !== null).catch(() => false));
  return {
    id,
    popup,
    /** @type {(request: Request) => Promise<View>} */
    send: (request) => popup.evaluate((message) => chrome.runtime.sendMessage(message), request),
  };
}
