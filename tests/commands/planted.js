// Compiles and records the programs of examples/waste, with the JDK on the path.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const EXAMPLES = fileURLToPath(new URL("../../examples/waste", import.meta.url));

/** What `disguise` puts in place of Leak.java's names. The JVM allows less in some than in others. */
export const HOSTILE = {
  "Leak.java": `</script><img src=x onerror="alert(1)">\u001b[31m.java`,
  Leak$Cache: `=Cache"'<b>`,
  entries: `"><img src=x onerror=alert(2)>`,
};

/** @param {string} program */
export const plantedLine = (program) =>
  1 +
  readFileSync(join(EXAMPLES, `${program}.java`), "utf8")
    .split("\n")
    .findIndex((line) => line.endsWith("// Waste."));

/** @param {string} classes a folder */
export function compile(classes) {
  const sources = readdirSync(EXAMPLES).map((name) => join(EXAMPLES, name));
  execFileSync("javac", ["-J-Xmx256m", "-J-XX:TieredStopAtLevel=1", "-d", classes, ...sources]);
}

/**
 * Copies the compiled Leak with hostile names, which no compiler would accept.
 * @param {string} classes
 * @param {string} copy
 */
export function disguise(classes, copy) {
  /** @param {string} text as an entry of a constant pool */
  const constant = (text) => String.fromCharCode(1, 0, text.length) + text;
  const names = { ...HOSTILE, "LLeak$Cache;": `L${HOSTILE.Leak$Cache};` };
  mkdirSync(copy);
  for (const name of ["Leak", "Leak$Cache", "Requests"]) {
    let bytes = readFileSync(join(classes, `${name}.class`), "latin1");
    for (const [from, to] of Object.entries(names)) bytes = bytes.split(constant(from)).join(constant(to));
    writeFileSync(join(copy, `${name === "Leak$Cache" ? HOSTILE.Leak$Cache : name}.class`), bytes, "latin1");
  }
}

/**
 * @param {string} trace
 * @param {string} classes
 * @param {string[]} words the main class and its arguments
 * @param {string[]} flags of `record`
 */
export function record(trace, classes, words, flags = []) {
  const java = ["java", "-Xmx128m", "-XX:+UseSerialGC", "-cp", classes, ...words];
  execFileSync(resolve(String(process.env.HEAPWRIGHT)), ["record", "-o", trace, ...flags, "--", ...java], {
    stdio: "pipe",
  });
  return trace;
}
