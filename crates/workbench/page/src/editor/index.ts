import { isolateHistory } from "@codemirror/commands";
import { Annotation, EditorState, type StateEffect } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { difference } from "./difference";
import "./editor.css";
import { extensions } from "./extensions";
import type { Language, Mistake } from "./language";
import { underline, type Verdict } from "./mistakes";

export type { Language, Mistake };

const fromOutside = Annotation.define<true>();

/** Shows one file at a time, and keeps the history, selection and scroll of the others. */
export class Editor {
  private readonly view: EditorView;
  private path: string | null = null;
  private readonly hidden = new Map<string, { state: EditorState; scroll: StateEffect<unknown> }>();
  private readonly verdicts = new Map<string, Verdict>();

  /** `onChange` hears of the designer's edits, and not of those that `show` makes. */
  constructor(
    parent: HTMLElement,
    private readonly language: Language,
    private readonly onChange: (path: string, text: string) => void,
  ) {
    this.view = new EditorView({ parent, extensions: EditorView.editable.of(false) });
  }

  /** If `text` is not what the editor had for `path`, that is one edit, which can be undone. */
  show(path: string, text: string) {
    const isOther = path !== this.path;
    if (isOther) this.switchTo(path, text);
    const { state } = this.view;
    const changes = difference(state.doc.toString(), state.toText(text).toString());
    if (!changes.empty) this.view.dispatch({ changes, annotations: [fromOutside.of(true), isolateHistory.of("full")] });
    const verdict = this.verdicts.get(path);
    if (verdict && (isOther || !changes.empty)) underline(this.view, verdict);
  }

  /** `mistakes` were found when `path` held `text`. Those of other files are passed over. */
  setMistakes(path: string, text: string, mistakes: Mistake[]) {
    const verdict = { text, mistakes: mistakes.filter(({ file }) => file === path) };
    this.verdicts.set(path, verdict);
    if (path === this.path) underline(this.view, verdict);
  }

  /** Selects a stretch of the file that is shown, and scrolls to it. */
  reveal(from: number, to: number) {
    const { length } = this.view.state.doc;
    const [anchor, head] = [Math.min(from, length), Math.min(to, length)];
    this.view.dispatch({ selection: { anchor, head }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  }

  focus() {
    this.view.focus();
  }

  destroy() {
    this.view.destroy();
  }

  private switchTo(path: string, text: string) {
    if (this.path !== null) this.hidden.set(this.path, { state: this.view.state, scroll: this.view.scrollSnapshot() });
    const kept = this.hidden.get(path);
    this.path = path;
    this.view.setState(kept?.state ?? this.open(path, text));
    if (kept) this.view.dispatch({ effects: kept.scroll });
    else this.view.scrollDOM.scrollTo(0, 0);
  }

  private open(path: string, doc: string): EditorState {
    const listener = EditorView.updateListener.of(({ transactions, state }) => {
      const isEdited = transactions.some((it) => it.docChanged && !it.annotation(fromOutside));
      if (isEdited) this.onChange(path, state.doc.toString());
    });
    return EditorState.create({ doc, extensions: [extensions(this.language, path), listener] });
  }
}
