// Closing brackets, and indenting by them. Neither can wait for a worker, and they need little of the language.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { bracketMatching, type IndentContext, indentOnInput, indentService } from "@codemirror/language";
import { countColumn, EditorState, type Extension, type Range } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";

const LABELS_AND_COMMENT = /"(?:[^"\\]|\\.)*"?|#.*/g;
const CLOSES = /^\s*[)\]}]/;
/** How much further in than its start a long line goes on, and the furthest that it does, to leave a phone room. */
const [HANG, DEEPEST_HANG] = [2, 12];

/** One step in from the line with the bracket that is still open at `at`, or level with it for what closes that. */
function indentAt(context: IndentContext, at: number): number {
  const { doc } = context.state;
  const step = CLOSES.test(context.textAfterPos(at)) ? 0 : context.unit;
  const end = context.lineAt(at).from;
  let closed = 0;
  for (let number = doc.lineAt(end).number; number > 0; number--) {
    const { from, text } = doc.line(number);
    const code = text.slice(0, end - from).replace(LABELS_AND_COMMENT, "_");
    for (const bracket of code.match(/[()[\]{}]/g)?.reverse() ?? []) {
      closed += CLOSES.test(bracket) ? 1 : -1;
      if (closed < 0) return context.lineIndent(from, -1) + step;
    }
    // A bracket that was left open above a top-level statement is a slip.
    if (closed === 0 && /^[^\s#]/.test(text.slice(0, end - from))) break;
  }
  return 0;
}

const hangingLines = EditorView.decorations.of((view) => {
  const { doc, tabSize } = view.state;
  const lines: Range<Decoration>[] = [];
  for (let at = view.viewport.from; at <= view.viewport.to; at = doc.lineAt(at).to + 1) {
    const { from, text } = doc.lineAt(at);
    const hang = Math.min(countColumn(text, tabSize, text.search(/\S|$/)) + HANG, DEEPEST_HANG);
    lines.push(Decoration.line({ attributes: { style: `--hang: ${hang}ch` } }).range(from));
  }
  return Decoration.set(lines);
});

function isInComment(state: EditorState, at: number): boolean {
  const before = state.sliceDoc(state.doc.lineAt(at).from, at);
  return before.match(LABELS_AND_COMMENT)?.at(-1)?.startsWith("#") ?? false;
}

export const brackets: Extension = [
  bracketMatching(),
  closeBrackets(),
  keymap.of(closeBracketsKeymap),
  indentService.of(indentAt),
  indentOnInput(),
  EditorState.languageData.of((state, at) => [
    { indentOnInput: /^\s*[)\]}]$/, closeBrackets: { brackets: isInComment(state, at) ? [] : ["(", "[", "{", '"'] } },
  ]),
  hangingLines,
];
