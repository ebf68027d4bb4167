// The pages of the manual, and the commands in them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const docs = readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
export const PAGES = ["README.md", "CONTRIBUTING.md", ...docs.map((name) => `docs/${name}`)];

export const textOf = (page) => readFileSync(join(ROOT, page), "utf8");

/** A page's blocks of shell commands. The steps of a CI job count too. */
export function scriptsOf(page) {
  const blocks = [...textOf(page).matchAll(/^```(sh|yaml)\n([^]*?)^```/gm)];
  return blocks.map(([, language, text]) =>
    language === "sh" ? text : [...text.matchAll(/^- run: (.*\n)/gm)].map((step) => step[1]).join(""),
  );
}
