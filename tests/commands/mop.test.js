// The language and its interpreter. Expected figures are worked out on paper.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { file, folder, json, refusal, run, succeed } from "../text/harness.js";

const root = fileURLToPath(new URL("../../", import.meta.url));
const example = `${root}examples/cache.mop`;
const SUITE = readdirSync(`${root}workloads`).filter((name) => name.endsWith(".mop")).map((name) => `${root}workloads/${name}`);
const CLASSES = "class A { A next; weak A seen; int key; static A[] all } class B extends A { A more } class C {}\n";

function save(text, name = "p.mop") {
  writeFileSync(file(name), text);
  return name;
}
const inMain = (body, rest = "") => save(`${CLASSES}void main() {\n${body}\n}\n${rest}`);
const census = (name, ...flags) => json("mop", "check", name, "--run", ...flags);
const workload = (name, ...settings) => [`${root}workloads/${name}.mop`, ...settings.flatMap((each) => ["--set", each])];
/** Runs a line of shell, in which "$0" is the program. */
const shell = (line) => spawnSync("sh", ["-c", line, resolve(process.env.HEAPWRIGHT)], { cwd: folder, encoding: "utf8" });
const formatted = (text) => run("mop", "fmt", save(text)).stdout;

test("the example has the objects, sizes and sites that its text implies", () => {
  const info = json("info", example, "--set", "requests=100");
  assert.equal(info.objects, 1 + 100 * 31);
  assert.equal(info.allocated_bytes, 16 + 64 * 4 + 100 * 31 * 24);
  assert.equal(info.live_objects_at_end, 1 + 64 * 15);
  assert.equal(info.peak_live_bytes, 272 + (64 * 15 + 31) * 24);
  const [site] = json("profile", example).sites;
  assert.deepEqual([site.class, site.method, site.file, site.line], ["Node", "grow", "cache.mop", 8]);
  assert.ok(readFileSync(`${root}docs/mop.md`, "utf8").includes(readFileSync(example, "utf8").replace(/.*\n/, "")));
});

test("every command that takes a trace takes a program and its params", () => {
  const flags = ["--set", "requests=80", "--seed", "2"];
  succeed("convert", example, "cache.hwt", ...flags);
  const figures = ({ objects, events, peak_live_bytes }) => [objects, events, peak_live_bytes];
  assert.deepEqual(figures(json("info", "cache.hwt")), figures(json("info", example, ...flags)));
  for (const line of ["sim --gc generational --heap 4x --verify", "sweep --gc semispace --heap 3x", "minheap --gc mark-compact"]) {
    const [command, ...rest] = line.split(" ");
    const results = ({ collections, runs, min_heap_bytes }) => collections ?? runs ?? min_heap_bytes;
    assert.deepEqual(results(json(command, example, ...rest, ...flags)), results(json(command, "cache.hwt", ...rest)));
  }
  for (const line of ["heap", "advise", "report -o r.html", "diff cache.hwt", "convert out.trace", "check --save b.json"]) {
    const [command, ...rest] = line.split(" ");
    succeed(command, example, ...rest, ...flags);
  }
  succeed("predict", example, ...flags, "--", "-XX:+UseSerialGC", "-Xmx64m");
  assert.match(refusal("info", example, "--set", "request=1"), /no param 'request'\. Did you mean 'requests'/);
  assert.match(refusal("info", example, "--set", "requests=1.5"), /--set requests=1\.5: /);
  assert.match(refusal("info", "cache.hwt", "--set", "requests=1"), /not a \.mop program/);
  assert.match(refusal("report", example, "-o", "p.mop"), /p\.mop/);
});

test("fields fill the gaps that HotSpot would fill", () => {
  save(`class P { long a } class Q extends P { byte b; short c } class R extends Q { byte d; P e }
    void main() { NewInstance(P) NewInstance(Q) NewInstance(R) NewInstance(Object) NewArray(char, 5, 1) NewArray(long, 3, 2) }`);
  const sizes = Object.fromEntries(json("info", "p.mop").classes.map(({ name, bytes }) => [name, bytes]));
  assert.deepEqual(sizes, { P: 24, Q: 24, R: 32, Object: 16, "char[]": 32, "long[][]": 32 });
});

test("locals and temporaries are roots for just as long as the language says", () => {
  const helpers = "A make() { return NewInstance(A) } void forget(A a) { a = null; NewInstance(A) }";
  for (const [body, objects] of [
    ["make() make()", 1],
    ["a = make() a = make() a = make()", 2],
    ["If (0 < 1) { a = make() } make()", 2],
    ["a = make() a = null make()", 1],
    ["forget(make()) make()", 2],
    ["make().next = make() make()", 2],
    ["Loop(i, 0, 2, 1) { A a; a = make() }", 1],
    ["a = make() A a; make()", 1],
    ["a = make() a.seen = make() make()", 2],
    ["a = make() a.next = make() make()", 3],
  ]) {
    assert.equal(json("info", inMain(body, helpers)).peak_live_bytes, objects * 24, body);
  }
});

test("integers wrap and truncate, and loops never overflow", () => {
  const MAX = "9223372036854775807";
  for (const [body, turns] of [
    ["Loop(i, 0, 10, 3)", 4],
    ["Loop(i, 5, -1, -2)", 3],
    ["Loop(i, 3, 3, 1)", 0],
    ["Loop(i, -7 / 2, -7 % 4 + 9, 1)", 9],
    ["Loop(i, 0, 2 + 3 * 4 - (5 - 3), 1)", 12],
    [`Loop(i, -${MAX} - 1, ${MAX}, ${MAX})`, 3],
    [`Loop(i, ${MAX} * 2, 0, 1)`, 2],
    [`If ((${MAX} + 1) / -1 == -9223372036854775808)`, 1],
    ["Loop(i, 0, 3, 1) { int n; n = n + 2 } Loop(i, 0, n, 1)", 2],
    ["int n = 3 Loop(i, 0, n, 1) { n = n + 1 } Loop(i, 0, t[1] + n, 1)", 10],
  ]) {
    assert.equal(census(inMain(`${body} { NewInstance(C) }`, "table t = [3, 4]")).objects, turns, body);
  }
});

test("a checkpoint tells shapes apart, whatever the order in which they were built", () => {
  const hash = (body) => census(inMain(`A a A b\n${body}\nb = null checkpoint`)).checkpoints[0].hash;
  const pair = hash("a = NewInstance(A) a.next = NewInstance(A)");
  assert.equal(hash("b = NewInstance(A) NewInstance(C) a = NewInstance(A) a.next = b a.seen = a"), pair);
  assert.notEqual(hash("a = NewInstance(A) a.next = NewInstance(B)"), pair);
  assert.notEqual(hash("a = NewInstance(A) a.next = NewInstance(A) a.next.next = a"), pair);
});

test("the seed interleaves threads, and latches order them", () => {
  const racing = (before, after) =>
    inMain(
      "A.all = NewArray(A, 1, 1) spawn one() spawn two() join",
      `void one() { Loop(i, 0, 300, 1) { A.all[0] = NewInstance(A) } ${after} }
       void two() { ${before} Loop(i, 0, 300, 1) { A.all[0] = NewInstance(B) } }`,
    );
  const endings = (name) => new Set([1, 2, 3, 4, 5, 6, 7, 8].map((seed) => census(name, "--seed", `${seed}`).checkpoints[0].hash));
  assert.equal(endings(racing("", "")).size, 2);
  assert.equal(endings(racing("await(7)", "signal(7)")).size, 1);
  assert.equal(json("info", "p.mop").threads, 3);
});

test("a mistake is shown with its place and a caret, one for each method", () => {
  assert.equal(
    refusal("mop", "check", inMain("\té = NewInstance(A) é.nxet = é", "void f() { g() }")),
    `heapwright: p.mop:3:23: there is no field of A called 'nxet'. Did you mean 'next'?
    3 |  é = NewInstance(A) é.nxet = é
      |                       ^
p.mop:5:12: there is no method called 'g'
    5 | void f() { g() }
      |            ^
`,
  );
});

test("the checker names each cause", () => {
  for (const [body, cause, rest] of [
    ["A a = NewInstance(C)", /3:7: C does not convert to A/],
    ["A a use a.seen", /weak/],
    ["A a a.key = 1", /primitive/],
    ["A a use a.more", /A has no field 'more', though B has/],
    ["A a If (a == null) {}", /never depends on the heap/],
    ["Loop(i, 0, 1, 1) { i = 2 }", /index/],
    ["Loop(i, 0, 1, 1) {} work(i)", /only inside its Loop/],
    ["Loop(i, 0, 1, 0) {}", /step/],
    ["A a B a", /already A/],
    ["a = main()", /returns nothing/],
    ["main(1)", /takes 0 arguments/],
    ["work(1\nwork(2)", /3:7: expected '\)'/],
    ["work(1.5)", /whole numbers/],
    ["work(9223372036854775808)", /64 bits/],
    ["work(3 − 1)", /U\+2212/],
    ["copy(NewArray(int, 1, 1), 0, NewArray(long, 1, 1), 0, 1)", /cannot hold/],
    ["n = 1", /is a param/, "param n = 1"],
    ["", /no separators/, "param n = 1,000"],
    ["", /without returning/, "A f() { If (1 < 2) { return null } }"],
    ["", /extends itself/, "class D extends E {} class E extends D {}"],
    ["", /already declared, on line 1/, "class D extends A { A next }"],
    ["{", /never closed/],
    ["int n = 5", /3:5: 'n' is a param/, "param n = 3"],
    ["", /5:14: a number cannot start with 0/, "table t = [1,000, 2,500]"],
    ['@src("C:\\temp") join', /3:9: the only escapes/],
    ["Loop(i, 0, (2), 1)\nwork(1)\n}\nwork(2)", /3:19: expected '\{'/],
    ["If (0 < 1) {} Else\nwork(1) }\nwork(2)", /3:19: expected '\{'/],
    ["If (0 < 1) {} }\nwork(2)", /4:1: this is outside any method: the '\}' on line 3 has closed main/],
    ["}", /4:1: this '\}' closes nothing/],
    ["", /5:1: expected a method's result type/, "f() {}"],
    ["While (0 < 1) {}", /no 'While': write Loop/],
    ["for (int i = 0; i < 3; i++) {}", /no 'for': write Loop/],
  ]) {
    assert.match(refusal("mop", "check", inMain(body, rest)), cause, body);
  }
  assert.match(refusal("mop", "check", save("")), /p\.mop:1:1: the program has no 'void main\(\)'/);
  assert.match(refusal("mop", "check", save(Buffer.from("\ufeffvoid main() {}", "utf16le"))), /UTF-16/);
});

test("check shows a mistake in each of 100 methods, and says where it stopped", () => {
  const faulty = (count) => refusal("mop", "check", inMain("", Array.from({ length: count }, (_, n) => `void f${n}() { x = y }`).join("\n")));
  for (const count of [12, 100]) assert.equal(faulty(count).match(/p\.mop:/g).length, count);
  assert.match(faulty(150), /p\.mop:104:.*\n.*\n.*\np\.mop: stopped after 100 mistakes: the methods from line 105 on/);
});

test("a likely slip is a warning, and the program still runs", () => {
  const warnings = (...args) => {
    const { status, stderr } = run(...args, "--json");
    assert.equal(status, 0, stderr);
    return stderr;
  };
  for (const command of [["mop", "check"], ["info"]]) {
    assert.match(warnings(...command, inMain("tree = NewInstance(A)\ntre = null")), /^p\.mop:4:1: warning: .*only ever null\. Did you mean 'tree'/);
  }
  assert.match(warnings("mop", "check", inMain("f(5)", "param n = 3 void f(int n) { work(n) }")), /^p\.mop:5:7: warning: .*f has its own 'n'/);
  const meant = inMain("a = null; f(n, a) A b = null; c = null; c = NewInstance(C)", "param n = 3 param spare = 1 void f(int n, A a) { a = null }");
  assert.equal(warnings("mop", "check", meant), "");

  succeed("mop", "lift", example, "-o", "lifted.mop");
  const randoms = ["1", "2", "3", "4"].map((seed) => save(run("mop", "random", "--seed", seed).stdout, `${seed}.mop`));
  const { status, stderr } = run("mop", "check", "lifted.mop", ...randoms, ...SUITE);
  assert.equal(status, 0);
  assert.doesNotMatch(stderr, /warning/);
});

test("names are letters of any script, and the caret allows for their width", () => {
  for (const name of ["人々", "µs", "हिन्दी", "e\u0301", "ภาษาไทย", "ℓ"]) succeed("mop", "check", inMain("", `class ${name} {}`));
  for (const name of ["😀", "a×b", "a，b", "a\u202eb"]) assert.match(refusal("mop", "check", inMain("", `class ${name} {}`)), /U\+\w+ is not part/);
  assert.match(refusal("mop", "check", inMain("人々 = e\u0301 = y", "")), /3:6: .*\n.*\n {6}\| {8}\^/);
});

test("a program that is compressed or misnamed is recognised", () => {
  const text = readFileSync(example);
  for (const name of [save(gzipSync(text), "c.mop.gz"), save(text, "c.mop.txt")]) assert.match(refusal("info", name), /its name ends in \.mop/);
  assert.equal(refusal("mop", "check", "c.mop.gz"), "heapwright: c.mop.gz: the file is compressed: unpack it first\n");
  succeed("convert", example, "c.hwt");
  assert.match(refusal("mop", "check", "c.hwt"), /^heapwright: c\.hwt: the file is not UTF-8 text.*\n$/);
});

test("check and fmt take several files or standard input, and go on after a bad file", () => {
  const names = [save("void main() {", "bad.mop"), save("void main(){}", "untidy.mop"), "absent.mop"];
  const checked = run("mop", "check", ...names, example);
  assert.equal(checked.status, 2);
  assert.match(checked.stdout, /untidy\.mop: no mistakes[^]*cache\.mop: no mistakes/);
  assert.match(checked.stderr, /bad\.mop:1:13[^]*absent\.mop: cannot open/);
  assert.match(refusal("mop", "fmt", "--check", ...names), /bad\.mop:1:13[^]*untidy\.mop: not in[^]*absent\.mop/);
  assert.match(refusal("mop", "check", example, example, "--json"), /one program/);
  const piped = shell('cat untidy.mop | "$0" mop fmt -');
  assert.deepEqual([piped.stdout, piped.stderr], ["void main() {}\n", ""]);
  assert.match(run("mop", "fmt", "untidy.mop").stderr, /^Next.*mop check untidy\.mop/);
  assert.match(shell('"$0" mop check - < bad.mop').stderr, /stdin:1:13/);
  assert.equal(shell('"$0" mop random | "$0" mop check - --run').stderr, "");
  assert.match(refusal("mop", "fmt", "--write", "-"), /standard input/);
  assert.match(run("mop", "random", "-o", "r.mop").stderr, /Next.*mop check r\.mop/);
});

test("threads that have ended take no memory in a census", () => {
  inMain("Loop(i, 0, 2000000, 1) { spawn f() join }", "void f() { NewInstance(C) }");
  const { stdout, stderr } = shell('ulimit -d 50000 && "$0" mop check p.mop --run --json');
  assert.equal(JSON.parse(stdout || "{}").objects, 2000000, stderr);
});

test("a fault is shown with its place, and leaves an earlier output whole", () => {
  save("earlier", "kept.hwt");
  for (const [body, cause] of [
    ["a = NewInstance(A) use a.next.next", /3:26: null dereference: a\.next is null/],
    ["B b = NewInstance(A)", /wrong downcast: this is A, not B/],
    ["a = NewArray(A, 2, 1) a[2] = null", /index 2 is out of range/],
    ["A[] a = NewArray(B, 1, 1) a[0] = NewInstance(A)", /made as B\[\], and cannot hold A/],
    ["a = NewArray(A, 2, 1) copy(a, 1, a, 0, 2)", /out of range/],
    ["NewArray(A, -1, 1)", /length/],
    ["NewArray(A, 2000000000, 1)", /at most 4/],
    ["work(1 / 0)", /division by zero/],
    ["await(4)", /3:1: deadlock: .* latch 4/],
    ["main()", /at most 10000 deep/],
    ["spawn main() join", /at most 10000 threads/],
  ]) {
    assert.match(refusal("convert", inMain(body), "kept.hwt"), cause, body);
  }
  assert.equal(readFileSync(file("kept.hwt"), "utf8"), "earlier");
});

test("nesting past a limit is refused", () => {
  const many = (text) => text.repeat(100000);
  for (const body of [
    `work(${many("(")}1${many(")")})`,
    `work(${many("-")}1)`,
    `work(1${many("+1")})`,
    `A a use a${many(".next")}`,
    `${many("If (0 < 1) {")}${many("}")}`,
    `If (0 < 1) {} ${many("Else If (0 < 1) {} ")}`,
    `A${many("[]")} a`,
    `${many("a")} = null`,
  ]) {
    const message = refusal("mop", "check", inMain(body));
    assert.match(message, /^heapwright: p\.mop:3:\d+: .* at most/);
    assert.ok(message.length < 600);
  }
});

test("the limits are exactly those of the manual", () => {
  for (const [most, body, cause] of [
    [128, (terms) => `work(${Array(terms).fill("1").join(" + ")})`, /each operator of a chain/],
    [62, (count) => `If (0 < 1) {}${" Else If (0 < 1) {}".repeat(count)}`, /each Else If/],
    [1000, (bytes) => `@a("\\"${"x".repeat(bytes - 1)}") join`, /1000 bytes/],
  ]) {
    succeed("mop", "check", inMain(body(most)));
    assert.match(refusal("mop", "check", inMain(body(most + 1))), cause);
  }
});

test("a program gives the same result however it was saved", () => {
  const clean = readFileSync(example, "utf8");
  const keywords = /\b(param|class|static|void|int|If|Loop|NewInstance|NewArray|return|event)\b/g;
  for (const text of [
    `\ufeff${clean.replaceAll("\n", "\r\n")}`,
    clean.replaceAll("\n", "\r"),
    `# A note\n\n${clean.replaceAll("  ", "\t").replaceAll(" = ", "\u00a0=\u00a0").trimEnd()}`,
    Buffer.concat([Buffer.from("// caf\xe9\n", "latin1"), Buffer.from(clean)]),
    clean.replace(keywords, (word) => word.toLowerCase()),
    clean.replace(keywords, (word) => word.toUpperCase()),
  ]) {
    assert.deepEqual(census(save(text, "saved.MOP")), census(example));
  }
  assert.equal(json("info", "saved.MOP").objects, 31001);
});

test("a program may use keywords as its own names", () => {
  save(`class Event { Event table } class Long {}
    void copy(Event use) { use use }
    void main() { Event event = NewInstance(Event) event.table = event event copy(event) join = NewInstance(Long) }`);
  assert.equal(census("p.mop").objects, 2);
});

test("fmt keeps comments and meaning, and changes files only when asked", () => {
  const messy = `/* top */\r\nparam n=2;class A{A x;// why\r\nint y}\r\nvoid main(){\r\n\r\n@note("a \\"b\\"") A a=null;;\r\n\r\n\r\nloop(i,0,(n-(1-n))*2,1){work((i))}\r\nif(n<1){}else if(n<2){use a}\r\n// last\r\n}`;
  const tidy = `/* top */
param n = 2

class A {
  A x  // why
  int y
}

void main() {
  @note("a \\"b\\"") A a = null

  Loop(i, 0, (n - (1 - n)) * 2, 1) { work(i) }
  If (n < 1) {} Else If (n < 2) { use a }
  // last
}
`;
  assert.equal(run("mop", "fmt", save(messy)).stdout, tidy);
  assert.equal(run("mop", "fmt", "--check", "p.mop").status, 1);
  assert.equal(readFileSync(file("p.mop"), "utf8"), messy);
  succeed("mop", "fmt", "--write", "p.mop");
  assert.equal(readFileSync(file("p.mop"), "utf8"), tidy);
  refusal("mop", "fmt", "--write", save("void main() {"));
  assert.equal(readFileSync(file("p.mop"), "utf8"), "void main() {");
});

test("fmt leaves each comment with its code", () => {
  const tidy = `table t = [
  1, 2,  // one
  // below
  -3,  // two ]
  4  // three
]  // all

// why
@a void f(int a, int b) {  // first  // second
  If (a < 1) {
    join
  }  // yes
  Else If (a < 2) {
    join
  }
  // otherwise
  Else {  // no
    Loop(i, 0, 1, 1) { Object x }
  }
}

void main() {}
`;
  const messy = `table t = [1, 2, // one
    // below
    -3, // two ]
    4, // three
    ] // all
    @a // why
    void f(int a, // first
           int b) { // second
      If (a < 1) { join } // yes
      Else If (a < 2) { join }
      // otherwise
      Else { // no
        Loop(i, 0, 1, 1) { Object x; } } }
    void main() {}`;
  assert.equal(formatted(messy), tidy);
  assert.equal(formatted(tidy), tidy);
});

test("fmt keeps escapes, and the brackets that tell a keyword from a class", () => {
  const tidy = `class use {}
class join {}
class checkpoint {}

@src("C:\\\\temp\\n") void main() {
  x = NewInstance(use)
  use(x)
  join()
  checkpoint()
}
`;
  assert.equal(formatted(tidy), tidy);
});

test("a file that is replaced keeps its mode", () => {
  for (const mode of [0o640, 0o444, 0o755]) {
    const names = [save("void main(){}", `${mode}.mop`), save("", `${mode}.hwt`)];
    for (const name of names) chmodSync(file(name), mode);
    succeed("mop", "fmt", "--write", names[0]);
    succeed("convert", ...names);
    assert.equal(readFileSync(file(names[0]), "utf8"), "void main() {}\n");
    for (const name of names) assert.equal(statSync(file(name)).mode & 0o777, mode);
  }
});

test("@positive keeps a param from 0 and below", () => {
  for (const name of ["webserver", "database", "bigdata", "stack", "queue", "tree", "array"]) {
    for (const setting of ["threads=0", "size=-1", "rounds=0"]) assert.match(refusal("info", ...workload(name, setting)), /is at least 1/);
  }
  assert.match(refusal("mop", "check", save('param size = 1 @positive("sise") void main() {}')), /no param called 'sise'\. Did you mean 'size'/);
  assert.match(refusal("mop", "check", save('param a = 1 param b = 0 @positive("a, b") void main() {}')), /1:19: .* b is at least 1/);
});

test("the suite is formatted, and its structures differ only in their links", () => {
  succeed("mop", "fmt", "--check", example, ...SUITE);
  for (const name of ["stack", "queue", "tree", "array"]) {
    for (const [hard, workers] of [[0, 10], [1, 1]]) {
      const { classes } = census(...workload(name, "size=7", "elements=11", "structures=20", `hard=${hard}`));
      const elements = classes.find((each) => each.name === "Element");
      assert.deepEqual([elements.objects, elements.live_objects_at_end], [20 * 77, workers * 77], name);
    }
  }
});

test("in the suite, size scales the live data, rounds the length, and threads neither the requests nor their objects", () => {
  const near = (ratio, wanted, what) => assert.ok(Math.abs(ratio / wanted - 1) < 0.2, `${what}: ${ratio}`);
  // The last column is the objects that a thread has for itself.
  for (const [name, own] of [["webserver", 4], ["database", 0], ["bigdata", 3], ["stack", 0], ["queue", 0], ["tree", 0], ["array", 0]]) {
    const small = { webserver: ["sessions=500"], database: [], bigdata: [] }[name] ?? ["structures=20"];
    const [base, larger, longer] = [["size=2"], ["size=4"], ["size=2", "rounds=2"]].map((settings) =>
      json("info", ...workload(name, ...small, ...settings)),
    );
    near(larger.peak_live_bytes / base.peak_live_bytes, 2, name);
    near(longer.peak_live_bytes / base.peak_live_bytes, 1, name);
    near(longer.objects / base.objects, 2, name);
    const [two, three] = [2, 3].map((threads) => census(...workload(name, "size=1", `threads=${threads}`)).objects);
    assert.equal(three - two, own, name);
  }
});

test("mop random depends on its seed alone", () => {
  const random = (seed) => run("mop", "random", "--seed", seed).stdout.replace(/.*\n/, "");
  assert.equal(random("5"), random("5"));
  assert.notEqual(random("5"), random("6"));
  assert.ok(census(save(random("5"))).objects > 0);
});
