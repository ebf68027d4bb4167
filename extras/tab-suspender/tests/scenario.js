// The extension as it is shipped, in a real browser. Each test goes on from where the one before it left off.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { file, folder, json } from "../../../tests/text/harness.js";
import { install, launch, serve, until } from "./browser.js";

/** @import { Page } from "puppeteer-core" */

const MARKUP = "<img src=x onerror=alert(1)> & <b>";
const type = (/** @type {Page} */ page) => page.type("#field", "ab");
const click = (/** @type {Page} */ page) => page.click("#field");
/** @param {Page} page whose frame or host element is the field */
const clickAndType = async (page) => (await click(page), page.keyboard.type("ab"));
/** In Firefox, the page's keyboard does not reach a frame in another process, so the keys go to the frame itself. */
async function typeInFrame(page) {
  const frame = page.frames()[1];
  await frame.focus("input");
  const actions = ["keyDown", "keyUp"].map((action) => ({ type: action, value: "a" }));
  await (frame.browsingContext?.performActions([{ type: "key", id: "frame", actions }]) ?? page.keyboard.type("a"));
  await until(() => frame.$eval("input", (input) => input.value === "a"));
}
const FILLING = "<input style='position: fixed; inset: 0; width: 100%; height: 100%'>";

/** @type {Record<string, [html: string, state: string, act?: (page: Page) => Promise<unknown>]>} By title. */
const PAGES = {
  [MARKUP]: ["", "suspended"],
  untouched: [
    `<form><input value=a><input type=checkbox checked><select><option>a<option>b</select><input type=range></form>
     <div contenteditable></div><iframe src=/frame></iframe><iframe></iframe><div role=radio>No</div><p id=field>Text`,
    "suspended",
    click,
  ],
  erased: [
    "<input id=field>",
    "suspended",
    async (page) => (await page.type("#field", "a"), page.keyboard.press("Backspace")),
  ],
  reset: [
    "<form><input id=field><input id=reset type=reset></form>",
    "suspended",
    async (page) => (await type(page), page.click("#reset")),
  ],
  typed: ["<textarea id=field></textarea>", "unsaved input", type],
  "kept by a framework": ["<input id=field oninput='this.defaultValue = this.value'>", "unsaved input", type],
  "taken by an editor": ["<input id=field oninput=\"this.value = ''\">", "unsaved input", type],
  "on an earlier step": ["<input id=field oninput='this.remove()'>", "unsaved input", type],
  "failed to submit": [
    "<form onsubmit='return false'><input id=field></form>",
    "unsaved input",
    (page) => page.type("#field", "a\n"),
  ],
  "rich text": ["<div id=field contenteditable onbeforeinput='return false'></div>", "unsaved input", clickAndType],
  ticked: ["<input id=field type=checkbox>", "unsaved input", click],
  picked: ["<input id=field type=date onclick=\"this.value = '2020-02-02'; return false\">", "unsaved input", click],
  "picked in a framework": [
    "<input id=field readonly onclick=\"this.defaultValue = '2 May'\">",
    "unsaved input",
    click,
  ],
  "picked on a hidden step": [
    "<input id=field onclick=\"this.value = '2 May'; this.hidden = true\">",
    "unsaved input",
    click,
  ],
  "rated with stars": [
    "<form><input id=stars type=hidden><b id=field onclick='stars.value = 5'>*****</b></form>",
    "unsaved input",
    click,
  ],
  "ticked in a drawn box": ["<div role=checkbox><b id=field>Yes</b></div>", "unsaved input", click],
  "half a date": ["<input id=field type=date>", "unsaved input", (page) => page.type("#field", "12")],
  "half a number": ["<input id=field type=number>", "unsaved input", (page) => page.type("#field", "1e")],
  "in a closed shadow": [
    `<div id=field style="height: 99px"></div><script>field.attachShadow({ mode: "closed" }).innerHTML = "${FILLING}"</script>`,
    "unsaved input",
    clickAndType,
  ],
  "in another site's frame": [
    "<iframe id=field></iframe><script>field.src = `//frame.localhost:${location.port}/frame`</script>",
    "unsaved input",
    typeInFrame,
  ],
  "in a sandbox": [
    `<iframe id=field sandbox=allow-scripts srcdoc="${FILLING}"></iframe>`,
    "unsaved input",
    typeInFrame,
  ],
  "in a data frame": [`<iframe src="data:text/html,${FILLING}"></iframe>`, "unsaved input", typeInFrame],
  pinned: ["", "pinned"],
  listed: ["", "on the keep list"],
};

/** @param {"chromium" | "firefox"} name */
export function scenario(name) {
  test(`the extension in ${name}`, async (t) => {
    const port = await serve(({ pathname, searchParams }) => {
      const title = searchParams.get("title") ?? "";
      return `<title>${title}</title>${pathname === "/frame" ? FILLING : (PAGES[title]?.[0] ?? "<input id=field>")}`;
    });
    const browser = await launch(name, folder);
    t.after(() => browser.close());
    /** @param {string} title */
    const address = (title) =>
      `http://${title === "listed" ? "www.listed" : "site"}.localhost:${port}/?title=${encodeURIComponent(title)}`;
    /** @param {string} title */
    const open = async (title) => {
      const page = await browser.newPage();
      await page.goto(address(title));
      return page;
    };

    await open("blank before");
    const early = await open("typed before");
    await type(early);
    await early.$eval("input", (input) => (input.defaultValue = input.value));
    const { id, popup, send } = await install(browser);

    /** @param {string} title */
    const tab = (title) => until(async () => (await send({ type: "look" })).tabs.find((each) => each.title === title));
    /**
     * Firefox 140's driver cannot navigate once any tab is discarded.
     * @param {string} title
     */
    const openFromPopup = async (title) => {
      await popup.evaluate((url) => chrome.tabs.create({ url }), address(title));
      return loaded((await tab(title)).id);
    };
    /** @param {number} tabId */
    const loaded = async (tabId) => {
      await until(async () => (await popup.evaluate((it) => chrome.tabs.get(it), tabId)).status === "complete");
      return tabId;
    };
    /** @param {string} button */
    const press = async (button) => {
      await popup.bringToFront();
      await popup.click(button);
      return until(() => popup.$eval("#status", (status) => status.textContent));
    };
    const states = async () =>
      Object.fromEntries(
        await popup.$$eval("#tabs tr", (rows) =>
          rows.map((row) => [row.cells[1].textContent, row.cells[6].textContent]),
        ),
      );
    /** @type {(selector: string, value: string) => Promise<unknown>} */
    const fill = (selector, value) =>
      popup.$eval(selector, (input, text) => void Object.assign(input, { value: text }), value);

    await t.test("settings are saved, and a bad keep list is not", async () => {
      await popup.click("summary");
      await popup.click("#automatic");
      await fill("#keep-loaded", "0");
      await fill("#keep-list", "a*b");
      assert.match(String(await press("#settings button")), /“a\*b” is not a site/);
      assert.equal((await send({ type: "look" })).settings.keepLoaded, 10);
      await fill("#keep-list", "Listed.localhost");
      assert.equal(await press("#settings button"), "Saved.");
      const { settings } = await send({ type: "look" });
      assert.deepEqual(settings, { automatic: false, keepLoaded: 0, idleMinutes: 15, keepList: ["listed.localhost"] });
    });

    await t.test("'Suspend now' takes only the tabs with nothing to lose, and they keep their records", async () => {
      for (const [title, [, , act]] of Object.entries(PAGES)) {
        const page = await open(title);
        await act?.(page);
      }
      await popup.evaluate((tabId) => chrome.tabs.update(tabId, { pinned: true }), (await tab("pinned")).id);
      const before = await tab("erased");
      assert.ok(before.timeInUse > 0 && before.created < before.lastUsed);

      const said = await press("#suspend-now");
      const expected = {
        ...Object.fromEntries(Object.entries(PAGES).map(([title, [, state]]) => [title, state])),
        "A page of the browser": "not a web page",
        "Tab suspender": "active",
        "blank before": "suspended",
        "typed before": "unsaved input",
      };
      // Chromium 150 does not tell the extension the title of its own page.
      assert.deepEqual({ "Tab suspender": "active", ...(await states()) }, expected);
      assert.equal(said, "Suspended 5 tabs.");
      assert.equal(await popup.$("#tabs img, #tabs b"), null);
      assert.equal((await popup.evaluate(() => chrome.tabs.query({ discarded: true }))).length, 5);

      const after = await tab("erased");
      assert.equal(after.id !== before.id, name === "chromium");
      for (const key of /** @type {const} */ (["number", "created", "lastUsed", "timeInUse"]))
        assert.equal(after[key], before[key]);
    });

    await t.test("a suspended tab comes back with its address and history", async () => {
      const first = await openFromPopup("first");
      await popup.evaluate((it, url) => chrome.tabs.update(it, { url }), first, address("second"));
      await loaded((await tab("second")).id);
      await popup.bringToFront();
      assert.equal((await send({ type: "suspend-tab", number: (await tab("second")).number })).suspended, 1);
      const { id: tabId, number } = await tab("second");
      await popup.evaluate((it) => chrome.tabs.update(it, { active: true }), tabId);
      await until(async () => !(await tab("second")).discarded);
      const goBack = (/** @type {number} */ it) =>
        chrome.scripting.executeScript({ target: { tabId: it }, func: () => history.back() }).then(() => {});
      await popup.evaluate(goBack, await loaded(tabId));
      assert.equal((await tab("first")).number, number);
    });

    if (name === "chromium") {
      await t.test("a tab that plays sound stays", async () => {
        const page = await open("sound");
        await page.evaluate(() => {
          const tone = new OscillatorNode(new AudioContext());
          tone.connect(tone.context.destination);
          tone.start();
        });
        await until(async () => (await tab("sound")).audible);
        await press("#suspend-now");
        assert.equal((await states()).sound, "playing sound");
        await page.close();
      });

      await t.test("the history survives its service worker, and a discard while that is stopped", async () => {
        await open("discarded by the browser");
        await popup.bringToFront();
        const other = await tab("discarded by the browser");
        const before = await tab("typed");
        const target = await browser.waitForTarget(
          (each) => each.type() === "service_worker" && each.url().includes(id),
        );
        await (await target.worker())?.close();
        await until(() => !browser.targets().includes(target));
        await popup.evaluate((tabId) => chrome.tabs.discard(tabId), other.id);
        assert.deepEqual(await tab("typed"), before);
        const { id: newId, number, timeInUse } = await tab("discarded by the browser");
        assert.notEqual(newId, other.id);
        assert.deepEqual([number, timeInUse], [other.number, other.timeInUse]);
      });
    }

    await t.test("the alarm suspends by itself", async () => {
      await openFromPopup("forgotten");
      await popup.bringToFront();
      const { settings } = await send({ type: "look" });
      assert.equal((await popup.evaluate(() => chrome.alarms.get("sweep")))?.periodInMinutes, 1);
      await send({ type: "save", settings: { ...settings, automatic: true, idleMinutes: 0 } });
      await popup.evaluate(() => chrome.alarms.create("sweep", { when: Date.now() + 100 }));
      await until(async () => (await tab("forgotten")).discarded);
      assert.equal((await tab("typed")).discarded, false);
    });

    await t.test("the export names no site, and profile shows the tabs' drag", async () => {
      await press("#export");
      await until(() => existsSync(file("tabs.trace")) && statSync(file("tabs.trace")).size > 0);
      const lines = readFileSync(file("tabs.trace"), "utf8").trimEnd().split("\n");
      assert.doesNotMatch(lines.join(), /localhost|typed/);
      for (const line of lines) assert.match(line, /^%|^[ar+-]( [TOSNC]\d+)+$/);
      const { number } = await tab("typed");
      /** @type {{ name: string, use: number, drag: number }[]} */
      const classes = json("profile", "tabs.trace", "--exclude", "C0").classes;
      const typed = classes.find((each) => each.name === `C${number}`);
      assert.ok(typed && typed.use > 0 && typed.drag > 0);
    });

    await t.test("the extension's pages cannot reach the network", async () => {
      await assert.rejects(popup.evaluate((url) => fetch(url).then(() => {}), address("first")));
    });
  });
}
