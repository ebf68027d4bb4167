// What `dist_chapter` of src/report/dist_json.cpp puts in the page. Times are in seconds.

/** The figures of one run. */
export interface Figures {
  time: number;
  messages: number;
  bytes: number;
  remembered_peak: number;
  lost_objects: number;
  barrier_hits: number;
  /** Modelled work of the collector and its barrier, on all nodes. */
  gc_time: number;
  gc_messages: number;
  /** A cycle's mean. */
  floating_bytes: number;
  cycle_time: number;
}

export interface Run extends Figures {
  barrier: string;
  nodes: number;
  /** Its four choices. */
  design: string;
  invariant: "strong" | "weak" | "none";
  reason: string;
  /** Empty if nothing went wrong. */
  failure: string;
}

/** The first few runs are these. */
export interface DetailedRun extends Run {
  kinds: Record<string, { messages: number; bytes: number }>;
  /** Messages, by sender and receiver. */
  traffic: number[][];
  scaling: (Figures & { nodes: number })[];
}

export interface Study {
  setting: string;
  caveats: string[];
  /** An index into `runs`. */
  baseline: number;
  /** How many nodes a row or a column of `traffic` stands for. */
  group: number;
  runs: (Run | DetailedRun)[];
}

export interface Measure {
  key: keyof Figures;
  label: string;
  format(value: number): string;
}
