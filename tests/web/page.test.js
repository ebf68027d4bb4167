// The figures here are worked out on paper from `shop` in write_traces.cpp.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, heapwright, rows, settle, tipAt, withReport } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const shop = ["shop.hwt"];
const semispace = [...shop, "--gc", "semispace", "--heap", "4m", "--curves", "none"];

test("it opens with the peak, the allocation and the heap needed, as the terminal does", () =>
  withReport(shop, {}, async (page, stderr) => {
    assert.deepEqual(await page.locator(".figure strong").allInnerTexts(), ["1.02 MB", "9.02 MB", "1.00 KB"]);
    const [verdict, ...points] = await page.locator(".points li").allInnerTexts();
    assert.match(verdict, /^Run it with -XX:/);
    assert.match(points[0], /1\.02 MB, after 5\.02 MB of allocation, 4\.10 s into/);
    assert.match(points[1], /shop\.Order, with 98%/);
    assert.match(points[2], /9\.02 MB in 12,289 objects; 89% of the bytes die within the next 256 KB/);
    assert.match(points[3], /shop\.Shop\.format \(Shop\.java:30\), with 89%/);
    assert.match(points[4], /under mark-sweep, 1\.02 MB under mark-compact and 2\.03 MB under semispace/);
    assert.equal(stderr.split("Next, ")[0], `- ${[verdict, ...points].join("\n- ")}\nReport: report.html\n`);
    assert.match(stderr, /^Next, .*: heapwright heap shop\.hwt\n$/m);
    assert.equal(await page.locator(".caveats").count(), 0);
  }));

test("classes, lines and sites are ranked by the measure that the reader picks", () =>
  withReport(semispace, {}, async (page) => {
    assert.deepEqual(await rows(page, "classes"), [
      ["byte[]", "89%", "8.00 MB", "8,192", "1.00 KB", "1.00 KB"],
      ["shop.Order", "11%", "1.00 MB", "4,096", "1.00 MB", "0 B"],
      ["shop.Order[]", "0.2%", "16.0 KB", "1", "16.0 KB", "0 B"],
    ]);
    await page.click("#classes button:text('Live at peak')");
    const byPeak = (await rows(page, "classes")).map(([name, share]) => `${name} ${share}`);
    assert.deepEqual(byPeak, ["shop.Order 98%", "shop.Order[] 1.5%", "byte[] <0.1%"]);
    assert.equal(
      (await rows(page, "sites"))[0][0],
      "byte[] at java.util.Arrays.copyOf (Arrays.java:3537) for shop.Shop.format (Shop.java:30)",
    );
    assert.equal((await rows(page, "lines"))[0][0], "shop.Shop.format (Shop.java:30) 100% of its bytes are byte[]");
    assert.deepEqual((await rows(page, "threads"))[1], ["worker", "44%", "4.00 MB", "4,096"]);
  }));

test("charts give the figures under the pointer", () =>
  withReport(semispace, {}, async (page) => {
    const live = page.locator("#live-size .chart");
    assert.match((await tipAt(live, 0.28, 0.5))[0], /^5[123]\d KB live$/);
    assert.equal((await tipAt(live, 0.9, 0.5))[0], "1.00 KB live");
    assert.equal((await tipAt(page.locator("#lifetimes .chart"), 0.02, 0.5))[0], "89% of bytes die younger than 16 B");

    // After 1 MB, the lowest quarter of the heap is full and the rest has not been touched.
    const [timeline, map] = await page.locator("#collectors .chart").all();
    assert.match((await tipAt(timeline, 0.16, 0.5))[0], /^1\.4\d MB in use$/);
    assert.match((await tipAt(map, 1 / 9, 0.2))[0], /^Over 90% occupied at/);
    assert.match((await tipAt(map, 1 / 9, 0.3))[0], /^Empty at/);
  }));

test("every collector has its charts, and the counts that sim gives", () =>
  withReport([...shop, "--gc", "all"], {}, async (page) => {
    const known = heapwright("report", ...shop, "-o", "x.html", "--gc", "?").stderr.match(/there are (.*), liveness, liveness-oracle/)?.[1];
    const totals = await rows(page, "collectors");
    assert.equal(totals.map(([name]) => name).join(", "), known);
    assert.equal(await page.locator("#collectors .chart").count(), 2 * totals.length);
    for (const [name, minor, full] of totals) {
      /** @type {{ collections: { kind: string }[] }} */
      const { collections } = JSON.parse(heapwright("sim", ...shop, "--gc", name, "--heap", "3x", "--json").stdout);
      const counts = ["minor", "full"].map((wanted) => collections.filter(({ kind }) => kind === wanted).length);
      assert.deepEqual([minor, full], counts.map((count) => count.toLocaleString("en-US")), name);
    }
  }));

test("a collector that runs out of memory says so", () =>
  withReport([...shop, "--gc", "semispace,mark-compact", "--heap", "1.5x"], {}, async (page) => {
    assert.deepEqual(
      (await rows(page, "collectors")).map(([name]) => name),
      ["semispace ran out of memory", "mark-compact"],
    );
    assert.equal(await page.locator("#collectors .caveats").count(), 1);
  }));

/**
 * The lowest contrast of any text with the page, as WCAG 2 defines it, and the page's luminance.
 * @param {Page} page
 */
const contrast = (page) =>
  page.evaluate(() => {
    /** @param {string} color */
    const luminance = (color) =>
      [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => {
        const value = Number(color.match(/\d+/g)?.[index]) / 255;
        return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
      }, 0);
    const paper = luminance(getComputedStyle(document.body).backgroundColor);
    const ratios = [...document.querySelectorAll("body *")].map((node) => {
      const ink = luminance(getComputedStyle(node).color);
      return (Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05);
    });
    return { paper, lowest: Math.min(...ratios) };
  });

/**
 * The colours of the theme that each chart is drawn in.
 * @param {Page} page
 */
const inks = (page) =>
  page.$$eval("section:not(#advice) canvas", (canvases) =>
    /** @type {HTMLCanvasElement[]} */ (canvases).map((canvas) => {
      const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
      const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
      const drawn = new Set(new Uint32Array(data.buffer));
      return ["live", "used", "occupied"].filter((name) => {
        const [red, green, blue] = getComputedStyle(canvas).getPropertyValue(`--${name}`).match(/\w\w/g) ?? [];
        return drawn.has(parseInt(`ff${blue}${green}${red}`, 16));
      });
    }),
  );

test("text and charts follow the light and the dark theme", () =>
  withReport(semispace, { colorScheme: "light", deviceScaleFactor: 2 }, async (page) => {
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      await settle(page);
      const { paper, lowest } = await contrast(page);
      assert.equal(paper < 0.5, colorScheme === "dark");
      assert.ok(lowest >= 4.5, `${colorScheme} has a contrast of ${lowest}`);
      assert.deepEqual(await inks(page), [["live"], ["live", "used"], ["used"], ["occupied"]]);
    }
  }));

test("hostile names stay text, and fit a narrow window", () =>
  withReport(["hostile.hwt"], { viewport: { width: 360, height: 700 } }, async (page) => {
    const markup = '</script><img src=x onerror="alert(1)"><!--<script>&amp;@DATA@\\';
    for (const id of ["overview", "classes", "lines", "sites", "threads", "trace"]) {
      assert.ok((await page.innerText(`#${id}`)).includes(markup.slice(0, 40)), id);
    }
    assert.deepEqual(await page.locator("#overview .caveats p").allInnerTexts(), [
      "The trace is incomplete: the program was killed. Figures cover the part that it holds.",
      markup,
    ]);
    assert.deepEqual([await page.locator("img").count(), await page.locator("script").count()], [0, 2]);
    const tooWide = await page.$$eval("html, .table", (nodes) =>
      nodes.filter((node) => node.scrollWidth > node.clientWidth).map((node) => node.closest("section")?.id ?? "page"),
    );
    assert.deepEqual(tooWide, []);
  }));

test("a file that is cut short says so first", () => {
  writeFileSync(file("cut.hwt"), readFileSync(file("shop.hwt")).subarray(0, -3));
  return withReport(["cut.hwt", "--gc", "none"], {}, async (page, stderr) => {
    assert.match(await page.innerText("#overview"), /^The trace is incomplete: the file is cut short/);
    assert.match(stderr, /Warning: The trace is incomplete/);
    assert.equal(await page.locator("#collectors").count(), 0);
  });
});

test("an empty trace has a page without charts", () =>
  withReport(["empty.hwt"], {}, async (page) => {
    assert.equal(await page.innerText("#overview"), "The trace holds no allocations.");
    assert.equal(await page.locator(".chart, table").count(), 0);
  }));

test("run leaves a trace, and the report of that trace", () => {
  const { status, stderr } = heapwright("run", "-o", "new/out", "--", "java", "-Xmx64m", "-version");
  assert.equal(status, 0, stderr);
  assert.match(stderr, /- The live size peaks at .*Report: new\/out\/report\.html\n/s);
  assert.match(stderr, /\nNext, .*: heapwright advise new\/out\/trace\.hwt --check\n$/);
  return withReport(["new/out/trace.hwt"], {}, async (page) => {
    assert.ok(readFileSync(file("report.html")).equals(readFileSync(file("new/out/report.html"))));
    assert.match(await page.innerText("#classes"), /java\.lang\.String/);
  });
});

test("run says where the program goes when the dashes are forgotten", () => {
  const { status, stderr } = heapwright("run", "java", "-jar", "app.jar");
  assert.equal(status, 2);
  assert.match(stderr, /Put -- before a program/);
});

test("a failed report leaves the trace and an earlier report whole", () => {
  const trace = readFileSync(file("shop.hwt"));
  assert.match(heapwright("report", "shop.hwt", "-o", "./shop.hwt").stderr, /would replace an input/);
  assert.match(heapwright("report", "empty.hwt", "-o", "shop.hwt").stderr, /a trace's name/);
  assert.deepEqual(readFileSync(file("shop.hwt")), trace);

  writeFileSync(file("damaged.hwt"), trace.map((byte, index) => (index === trace.length >> 1 ? ~byte : byte)));
  writeFileSync(file("earlier.html"), "earlier");
  const { status, stderr } = heapwright("report", "damaged.hwt", "-o", "earlier.html");
  assert.equal(status, 2);
  assert.match(stderr, /damaged\.hwt.* is damaged/);
  assert.equal(readFileSync(file("earlier.html"), "utf8"), "earlier");
});
