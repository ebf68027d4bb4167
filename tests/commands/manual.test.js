// The help, the man page, the completions and the manual agree with the program. `benchmarks/run manual` goes on to run
// the manual's commands.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PAGES, ROOT, scriptsOf, textOf } from "../manual/pages.js";
import { run, succeed } from "../text/harness.js";

const offered = (...words) => run("--complete", ...words).stdout.match(/^[^\t\n]+/gm) ?? [];

const COMMANDS = offered("").flatMap((name) => {
  const members = offered(name, "");
  return members.length > 0 ? members.map((member) => `${name} ${member}`) : [name];
});
const FLAGS = new Map(COMMANDS.map((command) => [command, offered(...command.split(" "), "--")]));

/** Checks each use of heapwright in some text, and gives the commands used. */
function checkUses(text, place) {
  return [...text.replaceAll("\\\n", "").matchAll(/\bheapwright ([a-z].*)/g)].map(([line, words]) => {
    const command = COMMANDS.find((name) => `${words} `.startsWith(`${name} `));
    assert.ok(command, `${place}: no such command: ${line}`);
    for (const flag of words.split(/ -- | [#|]/)[0].match(/(?<= )--[a-z0-9-]+/g) ?? []) {
      assert.ok(FLAGS.get(command).includes(flag), `${place}: ${command} has no ${flag}`);
    }
    return command;
  });
}

test("each command's help has an example of it", () => {
  assert.ok(COMMANDS.includes("sim") && COMMANDS.includes("mop lift"));
  for (const command of COMMANDS) {
    const { status, stdout } = run(...command.split(" "), "--help");
    assert.equal(status, 0);
    assert.ok(checkUses(stdout.split("\nExample:\n")[1] ?? "", command).includes(command), command);
  }
});

test("the manual uses commands and flags that exist, and the README names every command", () => {
  const used = PAGES.flatMap((page) => checkUses(scriptsOf(page).join(""), page));
  assert.ok(used.length > COMMANDS.length);
  for (const command of COMMANDS) assert.ok(textOf("README.md").includes(`\`${command}\``), command);
});

test("the manual's links lead somewhere, and the README's to every page", () => {
  const anchors = (page) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title.toLowerCase().replace(/[^\p{L}\d _-]/gu, "").replaceAll(" ", "-"),
    );
  for (const page of PAGES) {
    const prose = textOf(page).replace(/^```[^]*?^```|`[^`\n]*`/gm, "");
    for (const [link, path, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(ROOT, target)), `${page}: ${link}`);
      if (anchor) assert.ok(anchors(target).includes(anchor), `${page}: ${link}`);
    }
  }
  for (const page of PAGES.slice(1)) assert.ok(textOf("README.md").includes(`](${page})`), page);
});

test("the man page has every command and flag, and troff finds no fault in it", () => {
  const troff = spawnSync("groff", ["-man", "-ww", "-k", "-Tutf8", "-P-cbou", "-rLL=999n"], {
    input: run("--man").stdout,
    encoding: "utf8",
    maxBuffer: 1 << 24,
  });
  assert.equal(troff.stderr, "");
  const sections = troff.stdout.split(/^ {3}heapwright /m);
  for (const [command, flags] of FLAGS) {
    const section = sections.find((text) => new RegExp(`^${command}\\s`).test(text));
    for (const flag of flags) assert.ok(flag === "--help" || section.includes(flag), `${command} ${flag}`);
  }
});

test("bash completes commands and flags, and leaves the recorded program's words alone", () => {
  const complete = (...words) => {
    const script = `source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _heapwright "$1"; echo "\${COMPREPLY[@]}"`;
    const file = join(ROOT, "packaging/heapwright.bash");
    return spawnSync("bash", ["-c", script, "bash", file, process.env.HEAPWRIGHT, ...words], { encoding: "utf8" }).stdout;
  };
  assert.equal(complete("re"), "record report\n");
  assert.equal(complete("mop", "li"), "lift liveness\n");
  assert.equal(complete("sim", "app.hwt", "--veri"), "--verify\n");
  assert.equal(complete("record", "--", "java", "--no"), "\n");
});

test("`help` is --help, and runs nothing", () => {
  assert.equal(run("help").stdout, run("--help").stdout);
  assert.equal(run("help", "mop", "lift").stdout, run("mop", "lift", "--help").stdout);
  assert.match(run("help", "record", "-o", "a.hwt", "--", "false").stdout, /^Example:/m);
});

test("a mistyped command, flag or value gets a suggestion", () => {
  const program = join(ROOT, "tests/stored/program.mop");
  for (const [meant, ...words] of [
    ["mop lift", "lift"],
    ["generational", "sim", program, "--heap", "2x", "--gc", "generatoinal"],
    ["first-fit", "sim", program, "--heap", "2x", "--gc", "mark-sweep", "--allocator", "frist-fit"],
    ["python", "mop", "emit", program, "-o", "out", "--lang", "pyton"],
    ["node", "mop", "run", program, "--runtime", "nod"],
    ["node", "bench", program, "--runtime", "nod", "--dry-run"],
    ["class", "profile", program, "--by", "clas"],
  ]) {
    assert.ok(run(...words).stderr.includes(`Did you mean '${meant}'?`), words.join(" "));
  }
  assert.match(run("profiel").stderr, /'profile'/);
  assert.match(run("mop", "lfit").stderr, /'(mop )?lift'/);
  assert.match(run("info", "app.hwt", "--jsno").stderr, /no flag '--jsno'.*'--json'/);
});

test("a command ends by naming the next, with the file's name fit for a shell, unless a program reads it", () => {
  succeed("generate", "-o", "it's $here.hwt", "--events", "500");
  assert.match(run("info", "it's $here.hwt").stderr, /^Next, .*: heapwright report 'it'\\''s \$here.hwt' -o/m);
  assert.equal(run("info", "it's $here.hwt", "--json").stderr, "");
  const program = join(ROOT, "tests/stored/program.mop");
  assert.match(run("info", program, "--set", "requests=3").stderr, /^Next, .* --set requests=3$/m);
  assert.match(run("advise", program, "--set", "requests=3").stderr, /^Next, .* --set requests=3 -- -XX:/m);
  assert.match(run("profile", program, "--set", "requests=3").stderr, /^Next, .*: heapwright mop annotate /m);
  assert.match(run("info", program, "--seed", "7").stderr, /^Next, .* --seed 7$/m);
  assert.match(run("mop", "annotate", program, "-o", "m.mop", "--set", "requests=3").stderr, /^Next, .* --set requests=3$/m);
  assert.doesNotMatch(run("mop", "random", "-o", "/dev/null").stderr, /Next/);
});
