// What crosses to and from Rust. `crates/workbench/src` says what each field means.
import type { Colour, Completions, Hover, Mistake } from "../editor/language";

export type File = { path: string; bytes: Uint8Array<ArrayBuffer> };
export type Setting = { name: string; value: string; over: string };
export type Method = { engine: "auto" | "exact" | "simulate"; trials: string; seed: string };
export type Project = { files: File[]; settings: Setting[]; method: Method };

export type Input =
  | { kind: "switch" | "text" }
  | { kind: "slider"; min: number; max: number; step: number; unit: string }
  | { kind: "menu"; options: [value: string, label: string][] };
export type Control = Setting & { label: string; description: string; ruleSet: string; input: Input };

export type Piece = { key: string; html: string; heading: string; isFolded: boolean };
export type View = {
  title: string;
  description: string;
  method: string;
  isExact: boolean;
  pinned: string;
  tiles: Piece[];
  answers: string;
  sections: Piece[];
  closing: string;
};
export type Packed = Uint8Array;
export type Found = { view: View; results: Packed; params: string[] };
export type Stage = { draft: number | null; studies: boolean };
export type News =
  | { kind: "checked"; controls: Control[]; hasStudies: boolean }
  | { kind: "progress"; done: number }
  | { kind: "partial"; found: Found };
export type Exhibit = { results: Packed; pinned: Packed | null; section: string; nth: number };
export type Story = { title: string; html: string; mistakes: Mistake[] };

export type Sheet = {
  declaration: string;
  summary: string;
  columns: [name: string, kind: string][];
  rows: { text: string; kind: string; doubt: string }[][];
  doubts: string[];
  otherSheets: string[];
};
export type Example = { name: string; group: string; title: string; project: Project };

/** What was asked for, or a sentence for the designer. */
export type Result<T> = { Ok: T } | { Err: string };
type Typed = { project: Project; path: string; text: string; at: number };

/** For each call, what it takes and what it gives. */
export type Calls = {
  run: [{ project: Project; stage: Stage; pinned: Packed | null }, { found: Found | null; mistakes: Mistake[] }];
  redraw: [{ results: Packed; pinned: Packed | null; complete: boolean }, Found];
  story: [{ project: Project; chart: Exhibit; cell: [number, number]; turn: number }, Story | null];
  picture: [Exhibit, File | null];
  csv: [Exhibit, File | null];
  page: [Packed, File];
  json: [Packed, File];
  report: [Packed, File];
  colours: [Typed, Colour[]];
  complete: [Typed, Completions | null];
  hover: [Typed, Hover | null];
  sheet: [{ file: File; sheet: string | null }, Result<Sheet>];
  writeSettings: [Project, Project];
  import: [{ project: Project; files: File[] }, Result<{ project: Project; isNew: boolean; shown: string }>];
  pack: [Project, File];
  link: [Project, string];
  unlink: [{ fragment: string; isPage: boolean }, Result<Project>];
  examples: [Record<string, never>, Example[]];
};

export type Reply = { news: News } | { answer: unknown; bytes: number } | { crash: string; bytes: number };
