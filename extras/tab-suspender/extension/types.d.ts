// Times are in milliseconds, and moments count from 1970.

export interface Settings {
  automatic: boolean;
  /** How many of the tabs that could be suspended stay loaded. */
  keepLoaded: number;
  idleMinutes: number;
  /** Host names, each standing for its subdomains too. */
  keepList: string[];
}

/** What a page says when asked whether it holds input. */
export type Answer = "clean" | "unsaved" | "unknown";

export interface Usage {
  lastUsed: number;
  /** Time in use as of `lastUsed`, in which older use counts for less. */
  heat: number;
}

/** The page's answer since it was last in front. It is stored for when the page is frozen and can give no other. */
export interface Reply {
  answer: Answer | null;
  /** The browser's mark of the tab's last visit, when the page was asked. */
  lastAccessed?: number;
}

export interface TabRecord extends Usage, Reply {
  /** The browser's, which may change. */
  id: number;
  /** Ours, which does not. */
  number: number;
  created: number;
  timeInUse: number;
  loadedSince: number | null;
  usedSince: number | null;
}

export interface Span {
  /** The tab's number. */
  tab: number;
  kind: "loaded" | "used";
  from: number;
  to: number;
}

export interface History {
  /** The spans are complete from `since` until `now`. */
  since: number;
  now: number;
  tabsSeen: number;
  tabs: TabRecord[];
  /** Those that have ended, in that order. */
  spans: Span[];
}

/** A tab as the browser shows it at one moment. */
export interface Sighting {
  id: number;
  loaded: boolean;
  inUse: boolean;
  lastAccessed?: number;
}

/** All that the policy knows of a tab. */
export interface Tab extends TabRecord {
  title: string;
  /** Null unless it shows a web page that we may look at. */
  host: string | null;
  active: boolean;
  pinned: boolean;
  audible: boolean;
  loading: boolean;
  discarded: boolean;
  autoDiscardable: boolean;
}

export type Request =
  | { type: "look" }
  | { type: "suspend-now" }
  | { type: "suspend-tab"; number: number }
  | { type: "save"; settings: Settings };

export interface View {
  history: History;
  tabs: Tab[];
  settings: Settings;
  /** Whether the user lets us look at all sites. */
  permitted: boolean;
  /** How many tabs the request suspended. */
  suspended: number;
}

declare global {
  /** Set by watch.js in each frame, out of the page's reach. */
  var answerAboutInput: (() => Answer) | undefined;
}
