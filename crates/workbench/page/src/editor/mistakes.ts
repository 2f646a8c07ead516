import { isolateHistory } from "@codemirror/commands";
import { type Action, type Diagnostic, forEachDiagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import { difference, follow } from "./difference";
import type { Fix, Mistake } from "./language";
import { element, paragraphs } from "./prose";

/** A file's mistakes, with the text that they were found in. */
export type Verdict = { text: string; mistakes: Mistake[] };

function action(fix: Fix, text: string): Action {
  function apply(view: EditorView) {
    const place = follow(difference(text, view.state.doc.toString()), fix);
    if (!place) return;
    view.dispatch({
      changes: { ...place, insert: fix.insert },
      selection: { anchor: place.from + fix.insert.length },
      annotations: isolateHistory.of("full"),
      scrollIntoView: true,
    });
    view.focus();
  }
  return { name: fix.title, apply };
}

/** Those in text that has since changed are left out. */
export function underline(view: EditorView, { text, mistakes }: Verdict) {
  const since = difference(text, view.state.doc.toString());
  const diagnostics = mistakes.flatMap((mistake): Diagnostic[] => {
    const { message, hints, fixes, isWarning } = mistake;
    const place = follow(since, mistake);
    const renderMessage = () => element("div", "", ...paragraphs([message]), ...paragraphs(hints, "odds-hint"));
    const actions = fixes.map((fix) => action(fix, text));
    return place ? [{ ...place, severity: isWarning ? "warning" : "error", message, renderMessage, actions }] : [];
  });
  view.dispatch(setDiagnostics(view.state, diagnostics));
}

/** Makes the first fix that is offered on the cursor's line. */
function fixHere(view: EditorView): boolean {
  const line = view.state.doc.lineAt(view.state.selection.main.head);
  const fixes: (() => void)[] = [];
  forEachDiagnostic(view.state, ({ actions: [first] = [] }, from, to) => {
    if (first && from <= line.to && to >= line.from) fixes.push(() => first.apply(view, from, to));
  });
  fixes[0]?.();
  return fixes.length > 0;
}

export const mistakeKeys: Extension = keymap.of([...lintKeymap, { key: "Mod-.", run: fixHere }]);
