// Usage: node tests/manual/run.js [PAGE...]
// Runs the manual's shell commands as they are written, each page in a folder of its own, on a small Java program.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { PAGES, ROOT, scriptsOf } from "./pages.js";

/** What cannot run as written. */
const EDITS = [
  // These have checks of their own, and `make bench` is what runs this.
  [/^make (demo|test|bench|package)\b.*/gm, ""],
  [/^make install/gm, 'make -C "$ROOT" install'],
  // One machine stands for a cluster.
  [/^mpirun --host \S+/gm, "mpirun -n 2"],
  // A study takes an hour.
  [/(bench \S+\.toml .*?)( --for \S+)?( +#.*)?$/gm, "$1 --for 5s"],
  [/\(seq 100\)/g, "(seq 3)"],
  [/app\.jar Main\b/g, "app.jar Leak"],
  [/--runtime NAME/g, "--runtime node"],
  [/--delay 2m/g, "--delay 1ms"],
  // A slow marker may rightly run out of heap.
  [/^heapwright sim .*--mark-rate 1 .*/gm, "$& || (($? == 3))"],
  // A server that is killed does not end with 0.
  [/wait \$!$/gm, "$& || (($? == 143))"],
  // These show a check that fails.
  [/^(.*--barrier \S*(none|unsound).*--verify).*/gm, "$1 && exit 1 || (($? == 1))"],
];

/** What the pages take the reader to have. The build tools are stand-ins that fork a JVM as the real ones do. */
const SET_UP = String.raw`
  cp -r "$ROOT"/{workloads,examples,benchmarks} . && mkdir -p tests/commands && cp -r "$ROOT/tests/commands/programs" tests/commands
  cp -r examples/waste src && ln -s "$ROOT/build" build
  javac -J-Xmx256m -d classes src/*.java && jar -J-Xmx256m -cfe app.jar Leak -C classes .
  cp app.jar surefire.jar && cp app.jar 'Gradle Test Executor.jar'
  printf '#!/bin/sh\nexec java -jar surefire.jar\n' >mvn
  printf '#!/bin/sh\nexec java -jar "Gradle Test Executor.jar"\n' >gradlew
  printf '#!/bin/sh\nexec java -jar app.jar\n' >start-server.sh
  chmod +x mvn gradlew start-server.sh
  heapwright record -o app.hwt -- java -jar app.jar
  heapwright profile app.hwt --pprof main.pb.gz
  cp app.hwt main.hwt && cp app.hwt branch.hwt && cp main.pb.gz branch.pb.gz
`;

const scratch = mkdtempSync(join(tmpdir(), "heapwright-manual-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function succeeds(script, folder) {
  const env = {
    ...process.env,
    ROOT,
    HOME: folder,
    PATH: `${join(ROOT, "build/bin")}:${folder}:${process.env.PATH}`,
    JDK_JAVA_OPTIONS: "-XX:MaxRAM=2g",
    OMPI_ALLOW_RUN_AS_ROOT: "1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
    OMPI_MCA_rmaps_base_oversubscribe: "1",
  };
  writeFileSync(join(scratch, "script"), script);
  const words = ["900", "bash", "-ex", "-o", "pipefail", join(scratch, "script")];
  const { status, stderr } = spawnSync("timeout", words, { cwd: folder, env, stdio: ["ignore", "ignore", "pipe"] });
  if (status !== 0) console.error(String(stderr).split("\n").slice(-12).join("\n"));
  return status === 0;
}

const original = join(scratch, "original");
mkdirSync(original);
symlinkSync(join(homedir(), ".cache"), join(original, ".cache"));
if (!succeeds(SET_UP, original)) process.exit(1);

for (const page of process.argv.length > 2 ? process.argv.slice(2) : PAGES) {
  const script = EDITS.reduce((text, [from, to]) => text.replace(from, to), scriptsOf(page).join(""));
  if (script.trim() === "") continue;
  if (/--host|-H /.test(script)) throw new Error(`${page} names other machines`);
  const folder = join(scratch, "reader");
  cpSync(original, folder, { recursive: true });
  const start = performance.now();
  const passed = succeeds(script, folder);
  console.log(`${page}: ${passed ? "ran" : "FAILED"} in ${Math.round((performance.now() - start) / 1000)} s`);
  if (!passed) process.exitCode = 1;
  rmSync(folder, { recursive: true });
}
