// Usage: node web/build.js OUT.cpp
// Bundles the page into one HTML template, and writes that as the C++ function `page_template`.
import { buildSync } from "esbuild";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** @param {string} name */
const path = (name) => fileURLToPath(new URL(name, import.meta.url));

/** @param {string} entry */
const bundle = (entry) =>
  buildSync({ entryPoints: [path(entry)], bundle: true, minify: true, target: "es2020", write: false })
    .outputFiles[0].text;

/** @type {Record<string, string>} */
const parts = {
  LICENCE: readFileSync(path("../node_modules/uplot/LICENSE"), "utf8"),
  STYLE: bundle("page.css"),
  SCRIPT: bundle("main.js"),
};
const html = readFileSync(path("page.html"), "utf8").replace(/@(\w+)@/g, (mark, name) => parts[name] ?? mark);

writeFileSync(
  process.argv[2],
  `#include "heapwright/report/page_template.hpp"
std::string_view heapwright::report::page_template() { return R"heapwright(${html})heapwright"; }
`,
);
