// What the editor asks of the language. Offsets count UTF-16 units, as JavaScript's strings do.

export type Colour = { from: number; to: number; kind: string };
export type Fix = { title: string; from: number; to: number; insert: string };
export type Mistake = {
  file: string;
  from: number;
  to: number;
  line: number;
  message: string;
  hints: string[];
  fixes: Fix[];
  isWarning: boolean;
};
export type Completions = { from: number; options: { label: string; kind: string; detail: string; doc: string }[] };
export type Hover = { from: number; to: number; title: string; doc: string };

export interface Language {
  colours(file: string, text: string): Promise<Colour[]>;
  complete(file: string, text: string, at: number): Promise<Completions | null>;
  hover(file: string, text: string, at: number): Promise<Hover | null>;
}
