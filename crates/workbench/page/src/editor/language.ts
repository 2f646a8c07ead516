// What the editor asks of the language, in the shapes that the `assist` crate gives. Offsets count UTF-16 units, as
// JavaScript's strings do. In a `doc`, a message or a hint, code stands between backticks.

export type Category =
  | "keyword"
  | "dice"
  | "number"
  | "label"
  | "comment"
  | "description"
  | "param"
  | "const"
  | "table"
  | "variable"
  | "function"
  | "builtin"
  | "argument"
  | "type"
  | "value"
  | "field"
  | "metric"
  | "stat"
  | "rule_set";

export type Colour = { from: number; to: number; kind: Category };
export type Fix = { title: string; from: number; to: number; insert: string };
export type Mistake = {
  /** Empty, with a `line` of 0, for a mistake that is in no text. */
  file: string;
  from: number;
  to: number;
  line: number;
  message: string;
  hints: string[];
  fixes: Fix[];
  isWarning: boolean;
};
export type Choice = { label: string; kind: Category; detail: string; doc: string };
/** The likeliest first, whether or not they match the word that starts at `from`. */
export type Completions = { from: number; options: Choice[] };
export type Hover = { from: number; to: number; title: string; doc: string };

/** `text` is what `file` holds now. Each promise must settle, even if its worker is stopped. */
export interface Language {
  colours(file: string, text: string): Promise<Colour[]>;
  complete(file: string, text: string, at: number): Promise<Completions | null>;
  hover(file: string, text: string, at: number): Promise<Hover | null>;
}
