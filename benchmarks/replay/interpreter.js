// How fast the interpreter makes a trace, on one core, and that a long run takes no more memory.
import { fastest, HEAPWRIGHT, json, megabytes, metered, millions, run, table } from "../harness.js";

const row = table("The MOP interpreter", ["Workload", "Events", "A second", "With deaths", "Memory", "At ten times the length"]);
for (const name of ["webserver", "database", "bigdata", "tree"]) {
  const program = [`workloads/${name}.mop`, "--set", "size=25"];
  const info = [HEAPWRIGHT, "info", ...program];
  const { events } = json(info);
  const commands = [["build/bin/drain_program", program[0], program[2]], info];
  const times = fastest(commands.map((command) => ["taskset", "-c", "0", ...command]), 3);
  const memory = [1, 10].map((rounds) => {
    const { command, peak } = metered("memory", [...info, "--set", `rounds=${rounds}`]);
    run(command);
    return megabytes(peak());
  });
  row([name, millions(events), ...times.map((time) => millions(events / time)), ...memory]);
}
