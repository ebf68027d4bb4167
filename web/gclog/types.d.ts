// What src/report/gclog_data.cpp puts in the page.

export interface Table {
  headings: string[];
  rows: string[][];
}

/** The heap around collections, in kilobytes. A long log has fewer points than `count`. */
export interface Heap {
  count: number;
  seconds: number[] | null;
  clock: number[];
  before: number[];
  after: number[];
  /** 0 where the log does not say. */
  capacity: number[];
}

/** Pauses or stalls. A long log has fewer points than `count`. */
export interface Marks {
  count: number;
  /** Seconds, or ordinals in a log without times. */
  x: number[];
  ms: number[];
  /** Values of `gclog::PauseKind`. */
  kind: number[];
  /** Indices into `labels`, or past its end for a rare one. */
  label: number[];
  labels: string[];
}

export interface Run {
  number: number;
  /** In seconds. */
  span: [number, number] | null;
  max_heap: number | null;
  heap: Heap;
  pauses: Marks;
  stalls: Marks;
}

export interface Prediction {
  flags: string;
  table: Table;
  caveats: string[];
  max_heap: number | null;
  predicted: Heap;
  logged: Heap;
}

export interface GcLog {
  headlines: [label: string, value: string, detail: string][];
  facts: [string, string][];
  findings: string[];
  caveats: string[];
  tables: Table[];
  run_count: number;
  /** Those that are charted. */
  runs: Run[];
  prediction: Prediction | null;
}
