// What src/report/model.cpp puts in the page.

export interface Curve {
  name: string;
  collector: number;
  /** -1 for the lower of three settings, and 1 for the higher. */
  variant: -1 | 0 | 1;
  /** For each of `Model.rho`. */
  values: number[];
}

export interface Figure {
  id: string;
  title: string;
  note: string;
  measure: string;
  curves: Curve[];
}

export interface Phase {
  share: number;
  lambda: number;
  live_bytes: number;
}

export interface Model {
  rho: number[];
  figures: Figure[];
  tables: { title: string; headings: string[]; rows: string[][] }[];
  trace: { phases: Phase[] } | null;
  trace_note: string;
}
