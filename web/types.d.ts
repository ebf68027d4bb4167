// What src/report/page.cpp puts in the page. Sizes and clocks are in bytes.

export interface Usage {
  objects: number;
  bytes: number;
  peak_bytes: number;
  end_bytes: number;
}

export interface Frame {
  method: string;
  /** "File.java:12", or as much of that as is known. */
  place: string;
}

export interface Site extends Usage {
  class: string;
  frame: Frame | null;
  application_frame: Frame | null;
}

/** All that is allocated at or under one line of application code. */
export interface Line extends Usage {
  frame: Frame | null;
  /** The class that takes most of its bytes. */
  class: string;
  class_bytes: number;
}

/** The first `depth` rows by each member of `Usage`, out of `count`. */
export interface Ranking<Row> {
  count: number;
  depth: number;
  rows: Row[];
}

export interface Replay {
  collector: string;
  heap_bytes: number;
  settings: [string, string][];
  /** Why it stopped early, or empty. */
  failure: string;
  allocated_bytes: number;
  minor_collections: number;
  full_collections: number;
  marked_bytes: number;
  copied_bytes: number;
  pause_ms: number;
  max_pause_ms: number;
  /** Concurrent work and barriers. */
  other_ms: number;
  timeline: { clock: number[]; used: number[] };
  /** A snapshot has a character for each cell: how many tenths of it are occupied, from "0" to "a". */
  occupancy: { cell_bytes: number; clock: number[]; snapshots: string[] };
}

/** A page without a trace, such as that of a GC log, has only the first four members. */
export interface Report {
  version: string;
  trace: string;
  command: string;
  /** The data of other analyses, each declared in the folder of its sections. */
  chapters: Record<string, unknown>;
  key_points: string[];
  caveats: string[];
  facts: [string, string][];
  total: Usage & { peak_objects: number; end_objects: number };
  /** `seconds` is null for a trace without time marks. */
  timeline: { clock: number[]; seconds: number[] | null; live: number[] };
  /** Entry 0 is what died at age 0, and entry k what died at an age from 2^(k-1) to under 2^k. */
  lifetimes: { objects: number[]; bytes: number[] };
  classes: Ranking<Usage & { name: string }>;
  sites: Ranking<Site>;
  lines: Ranking<Line>;
  threads: { count: number; rows: { name: string; threads: number; objects: number; bytes: number }[] };
  needs: { collector: string; heap_bytes: number; exact: boolean }[];
  replays: Replay[];
}

/** A part of the page. It is left out where `render` gives null. */
export interface Section {
  id: string;
  title: string;
  render(report: Report): Node[] | null;
}
