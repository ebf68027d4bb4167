// Starts the program, and is told of its events. A tool that measures the program replaces this file.

/**
 * Each `workload.run()` is one whole run, and `workload.clear()` drops what it left.
 * @param {{run(): void, clear(): void}} workload
 */
export function drive(workload) {
  workload.run();
}

/** The result is handed to `eventEnd`. */
export const eventBegin = () => 0;

/** @type {(begin: number) => void} */
export const eventEnd = () => {};
