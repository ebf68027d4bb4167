// The report's chapter on waste, for recordings of the examples.
import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, disguise, EXAMPLES, HOSTILE, record } from "../commands/planted.js";
import { file, rows, tipAt, withReport } from "./harness.js";

const classes = file("classes");
compile(classes);

test("the chapter leads from the bands to the line and its holder", () => {
  const trace = record(file("held.hwt"), classes, ["HeldTooLong"]);
  return withReport([trace, "--gc", "none", "--source", EXAMPLES], {}, async (page, stderr) => {
    assert.match(stderr, /After their last use, HeldTooLong\$Server\.plan keeps/);
    // The tree is 16,383 nodes of 24 bytes, each with an array of 528.
    const tip = await tipAt(page.locator("#waste .chart"), 0.6, 0.5);
    assert.match(tip.join("\n"), /^13\.\d MB live\nVoid: .*\nDrag: 8\.6\d MB\nLag: .*\nIn use: 4\.0\d MB/);
    assert.match(await page.innerText(".finding .marked"), /node\.weights = new long\[64\]/);

    assert.match((await rows(page, "waste"))[0][0], /^long\[\] at HeldTooLong\.build.*kept by .*Node\.left\|right/);
    await page.getByRole("button", { name: "Void" }).last().click();
    assert.doesNotMatch((await rows(page, "waste"))[0][0], /HeldTooLong/);

    const frames = page.locator(".flame button");
    const width = async (/** @type {string} */ name) =>
      (await frames.getByText(name).first().boundingBox())?.width ?? 0;
    const before = await width("HeldTooLong.main");
    assert.ok(before > 0.9 * (await width("all")) && before < (await width("all")));
    await frames.getByText("HeldTooLong.main").first().click();
    assert.equal(await width("HeldTooLong.main"), await width("all"));

    assert.match((await rows(page, "retention"))[0][0], /^HeldTooLong\$Server\.plan/);
    const weights = page.locator(".dominators tr", { hasText: "Node.weights" });
    assert.ok(await weights.isVisible());
    await page.locator(".dominators button").first().click();
    assert.ok(await weights.isHidden());
  });
});

test("hostile names stay text, and fit a phone", () => {
  disguise(classes, file("disguised"));
  const trace = record(file("disguised.hwt"), file("disguised"), ["Leak"]);
  return withReport([trace, "--gc", "none"], { viewport: { width: 390, height: 800 } }, async (page) => {
    for (const id of ["#waste", "#retention"]) {
      const text = await page.innerText(id);
      assert.ok(text.includes(`${HOSTILE.Leak$Cache}.${HOSTILE.entries}`) && text.includes("</script><img"), text);
    }
    assert.equal(await page.locator("img, b").count(), 0);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });
});

test("a trace without uses has no such chapter", () =>
  withReport(["shop.hwt", "--gc", "none"], {}, async (page) => {
    assert.equal(await page.locator("#waste, #retention").count(), 0);
  }));
