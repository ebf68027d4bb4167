// Each format is judged by its real reader: pprof, the SARIF schema, git, patch and javac.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { test } from "node:test";
import { file, folder, json, run, succeed } from "../text/harness.js";

/** @param {string} program @param {string[]} args @param {string} cwd */
function tool(program, args, cwd = folder) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.equal(status, 0, `${program}: ${error ?? stdout + stderr}`);
  return stdout;
}

/** Latin-1 keeps every byte. @param {string} name */
const read = (name) => readFileSync(file(name), "latin1");

/** @param {string} name @param {string} text */
function write(name, text) {
  mkdirSync(dirname(file(name)), { recursive: true });
  writeFileSync(file(name), text, "latin1");
}

// In Latin-1, with CRLF and no last line end. The first array's line ends inside a text block.
const main = `package shop; // caf\xe9
public class Main {
  static byte[] spare, hostileFieldName_;
  static Object sink;
  public static void main(String[] arguments) {
    spare = new byte[8_000_000]; sink = """
        text
        """;
    Object kept = lib.Library.hostileMethodName();
    sink = kept;
    hostileFieldName_ = new byte[5_000_000]; hostileFieldName_[0] = 1; long[] last = null;
    for (int i = 0; i < 4000; i++) { last = new long[2000]; last[0] = i; }
    System.out.print("""
        done
        """); } }`.replaceAll("\n", "\r\n");
const library = `package lib;
public class Library {
  public static Object hostileMethodName() { return new int[1_500_000]; }
}`;
const MAIN = "my src/shop/Main.java";
write(MAIN, main);
write("my src/shop/Fixed.java", "package shop;\nclass Fixed {} // [heapwright] never used: 1 MB on average\n");
write("lib/Library.java", library);

/** @param {string} sources @param {string} classes */
const compile = (sources, classes) =>
  tool("javac", ["-J-Xmx256m", "-encoding", "ISO-8859-1", "-d", classes, `${sources}/shop/Main.java`, "lib/Library.java"]);
compile("my src", "classes");

// A class file may have names that Java may not. Each replaces one of the same length.
const METHOD = '=1+"a"\n{0}](b) 77';
const SOURCE = "</script>;.j";
for (const name of ["classes/shop/Main.class", "classes/lib/Library.class"]) {
  const renamed = read(name).replace("hostileMethodName", METHOD).replace("Library.java", SOURCE);
  write(name, renamed.replace("hostileFieldName_", 'f\\u000a oops"\n\xc3\xa9*'));
}
succeed("record", "-o", "app.hwt", "--", "java", "-Xmx128m", "-cp", "classes", "shop.Main");

const formats = ["--pprof", "app.pb.gz", "--collapsed", "app.txt", "--sarif", "app.sarif"];
const profile = json("profile", "app.hwt", "--source", "my src", ...formats);
const { allocated_bytes: clock, objects } = json("info", "app.hwt");
const waste = (Number(profile.drag) + Number(profile.void)) / clock;
const shownMethod = `lib.Library.${METHOD.replace("\n", "\\x0a")}`;

/** @param {string[]} args */
const pprof = (...args) => tool("go", ["tool", "pprof", ...args, "app.pb.gz"]);

test("pprof reads the profile, with the trace's totals and the array's size on its line", () => {
  const top = pprof("-top", "-lines", "-unit=B", "-sample_index=alloc_space");
  assert.match(top, new RegExp(` of ${clock}B total`));
  assert.match(top, /^ *8000016B .* shop\.Main\.main my src\/shop\/Main\.java:6$/m);
  assert.ok(top.includes(`${shownMethod} lib/${SOURCE}:3\n`), top);
  assert.match(pprof("-top", "-sample_index=alloc_objects"), new RegExp(` of ${objects} total`));

  const shown = pprof("-top", "-unit=B", "-nodefraction=0");
  assert.match(shown, /^Type: waste$/m);
  assert.ok(Math.abs(Number(shown.match(/ of (\d+)B total/)?.[1]) - waste) <= 1, shown);
  assert.match(shown, /\.<init>$/m);
  assert.match(pprof("-top", "-unit=B", "-sample_index=alloc_space", "-tagfocus=class=^long\\[\\]$"), /^ *64064000B .* shop\.Main\.main$/m);
});

test("collapsed stacks have a line each, and add up to the waste", () => {
  /** @param {string} name */
  const stacks = (name) => read(name).trimEnd().split("\n").map((line) => line.match(/^(.+) (\d+)$/) ?? assert.fail(line));
  const total = stacks("app.txt").reduce((sum, [, , count]) => sum + Number(count), 0);
  assert.ok(Math.abs(total - waste) <= 1, `${total} and ${waste}`);

  succeed("profile", "app.hwt", "--collapsed", "bytes.txt", "--weight", "alloc_space");
  const lines = stacks("bytes.txt").map(([line]) => line);
  assert.ok(lines.includes("shop.Main.main:6;byte[] 8000016"));
  assert.ok(lines.includes(`shop.Main.main:9;${shownMethod}:3;int[] 6000016`));
});

test("SARIF fits the schema, and points into the sources", () => {
  const load = createRequire(import.meta.url);
  const validator = new (load("ajv"))({ schemaId: "auto", format: "full" });
  validator.addMetaSchema(load("ajv/lib/refs/json-schema-draft-04.json"));
  const fits = validator.compile(load("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));
  succeed("profile", "app.hwt", "--sarif", "bare.sarif");
  succeed("profile", "app.hwt", "--sarif", "none.sarif", "--only", "java.util");
  const [found, bare, none] = ["app", "bare", "none"].map((name) => {
    const log = JSON.parse(readFileSync(file(`${name}.sarif`), "utf8"));
    assert.ok(fits(log), JSON.stringify(fits.errors));
    assert.ok(!fits({ ...log, version: "2" }));
    return log.runs[0].results.map((/** @type {any} */ { ruleId, locations: [{ physicalLocation: place }] }) =>
      [ruleId, place.artifactLocation.uri, place.region.startLine].join(" "),
    );
  });
  assert.deepEqual(found, [
    "never-used my%20src/shop/Main.java 6",
    "never-used my%20src/shop/Main.java 9",
    "held-too-long my%20src/shop/Main.java 11",
  ]);
  assert.deepEqual(bare.slice(0, 2), ["never-used shop/Main.java 6", "never-used lib/%3C/script%3E%3B.j 3"]);
  assert.deepEqual(none, []);
});

test("the patch applies with git and patch, compiles to the same classes, and is empty the second time", () => {
  succeed("annotate", "app.hwt", "--source", "my src", "-o", "waste.patch");
  assert.equal(read(MAIN), main);
  for (const copy of ["repository/module", "plain"]) cpSync(file("my src"), file(`${copy}/my src`), { recursive: true });
  tool("git", ["init", "--quiet", "repository"]);
  tool("git", ["-c", "core.autocrlf=false", "apply", file("waste.patch")], file("repository/module"));
  tool("patch", ["-p1", "-i", file("waste.patch")], file("plain"));

  const marked = read(`plain/${MAIN}`);
  assert.equal(read(`repository/module/${MAIN}`), marked);
  const lines = marked.split("\r\n");
  assert.match(lines[7], /"""; \/\/ \[heapwright\] line 6: never used: [67]\.\d\d MB on average$/);
  assert.match(lines[8], /\(\); \/\/ \[heapwright\] never used: [45]\.\d\d MB on average$/);
  assert.match(lines[10], /\[heapwright\] held too long: .* kept by .*Main\.f\?u000a oops"\?x0a\?\*$/);
  assert.equal(read("plain/my src/shop/Fixed.java"), "package shop;\nclass Fixed {}\n");

  compile("my src", "before");
  compile("plain/my src", "after");
  assert.equal(read("after/shop/Main.class"), read("before/shop/Main.class"));

  const again = run("annotate", "app.hwt", "--source", "plain");
  assert.deepEqual([again.status, again.stdout], [0, ""]);
  assert.match(again.stderr, /have these marks already/);
});

test("--top marks lines that are no finding, under a path that needs quotes", () => {
  write('a "b"\\/Main.java', main);
  succeed("annotate", "app.hwt", "--source", 'a "b"\\', "--top", "9", "-o", "top.patch");
  assert.match(read("top.patch"), /^\+ .*new long\[2000\].* drag .*, void 0 B, lag /m);
  tool("git", ["-c", "core.autocrlf=false", "apply", "top.patch"]);
  tool("patch", ["-p1", "-R", "-i", "top.patch"]);
  assert.equal(read('a "b"\\/Main.java'), main);
});

test("annotate says when the sources are not those that ran", () => {
  write("old/shop/Main.java", "package shop;\nclass Main {}\n");
  const { status, stdout, stderr } = run("annotate", "app.hwt", "--source", "old");
  assert.deepEqual([status, stdout], [0, ""]);
  assert.match(stderr, /Main\.java has no code on line 6/);
  write("other/Other.java", "class Other {}\n");
  assert.match(run("annotate", "app.hwt", "--source", "other").stderr, /No line of the sources leads to this finding/);
});

test("what cannot be written is refused, and leaves every file as it was", () => {
  symlinkSync(MAIN, file("link"));
  const names = readdirSync(folder);
  for (const [args, cause] of /** @type {[string[], RegExp][]} */ ([
    [["annotate", "app.hwt"], /--source is required/],
    [["annotate", "app.hwt", "--source", "classes"], /no source files/],
    [["annotate", "app.hwt", "--source", "my src", "-o", "link"], /source file/],
    [["profile", "app.hwt", "--pprof", "./app.hwt"], /would replace an input/],
    [["profile", "app.hwt", "--pprof", "new", "--sarif", "./new"], /two formats/],
    [["profile", "app.hwt", "--pprof", "new", "--sarif", "missing/a.sarif"], /missing\/a\.sarif: cannot write/],
    [["profile", "app.hwt", "--collapsed", "new", "--weight", "mass"], /'mass' is not one of waste, drag/],
    [["profile", "app.hwt", "--weight", "lag"], /needs --collapsed or --pprof/],
  ])) {
    const { status, stderr } = run(...args);
    assert.equal(status, 2, args.join(" "));
    assert.match(stderr, cause);
  }
  assert.deepEqual(readdirSync(folder), names);
  assert.equal(read(MAIN), main);
});
