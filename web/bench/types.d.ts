// What src/report/bench_data.cpp puts in the page.

export interface Measure {
  key: string;
  label: string;
  unit: "s" | "ms" | "bytes" | "count" | "share" | "ratio";
}

/** A mean and its 95% interval, which one run does not give. */
export type Mean = [value: number, low: number | null, high: number | null];

export type Curve = [x: number, y: number][];

export interface Cell {
  workload: string;
  /** The workload with its size and threads. */
  subject: string;
  /** The runtime with its switches. */
  series: string;
  size: number | null;
  threads: number | null;
  heap_label: string;
  heap_multiple: number | null;
  heap_bytes: number | null;
  /** "ok", "not run", or words for a failure. */
  outcome: string;
  /** By the measure's key. One that is unknown is absent. */
  means: Record<string, Mean | undefined>;
  /** Milliseconds against the count of nines in the percentile, as are the next two. */
  pauses: Curve;
  latency: Curve;
  metered: Curve;
  /** A share against the window in milliseconds. */
  utilization: Curve;
  command: string;
}

export interface Table {
  title: string;
  headings: string[];
  rows: string[][];
  /** The first ones. The last holds text too. */
  text_columns: number;
}

export type Facts = [label: string, value: string][];

export interface Study {
  measures: Measure[];
  cells: Cell[];
  results: Table[];
  claims: Table[];
  failures: string[];
  caveats: string[];
  facts: Facts;
}

export interface Ratio {
  ratio: number;
  interval: [number, number] | null;
  verdict: "noise" | "lower" | "higher" | "too-few-runs";
}

export interface Changes {
  notes: string[];
  tables: Table[];
  /** For each row of each table. */
  ratios: (Ratio | null)[][];
  before: Facts;
  after: Facts;
}

export interface Point {
  x: number;
  /** Null breaks the line. */
  y: number | null;
  low?: number | null;
  high?: number | null;
  failure?: string;
}

export interface Line {
  name: string;
  /** Among all the study's series, which gives its colour. */
  index: number;
  points: Point[];
}
