import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  completionKeymap,
  type CompletionResult,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import type { Choice, Language } from "./language";
import { element, paragraphs } from "./prose";

/** Where choices come unasked: in a word or a label, after a dot that is no range's, and after `use`. */
const INVITES = /(?:[\p{ID_Continue}"]|(?<!\.)\.|^use )$/u;
const WORD = /\p{ID_Continue}*$/u;

function option({ label, kind, detail, doc }: Choice, rank: number, all: Choice[]): Completion {
  const info = () => element("div", "odds-help", ...paragraphs(doc.split("\n")));
  // A boost below 1 only breaks ties, and so keeps the language's order among equal matches.
  return { label, detail, type: kind, boost: -rank / all.length, info: doc ? info : undefined };
}

/** On a word that is whole already, Enter still starts a new line. */
function acceptUnlessWhole(view: EditorView): boolean {
  const { doc, selection } = view.state;
  const before = doc.sliceString(doc.lineAt(selection.main.head).from, selection.main.head);
  return selectedCompletion(view.state)?.label !== WORD.exec(before)?.[0] && acceptCompletion(view);
}

export function completion(language: Language, path: string): Extension {
  async function source(context: CompletionContext): Promise<CompletionResult | null> {
    const { state, pos, explicit } = context;
    if (!explicit && !INVITES.test(state.sliceDoc(state.doc.lineAt(pos).from, pos))) return null;
    const found = await language.complete(path, state.doc.toString(), pos).catch(() => null);
    if (!found) return null;
    const isLabel = found.options[0]?.kind === "label";
    return { from: found.from, options: found.options.map(option), validFor: isLabel ? /^[^"]*$/ : /^[\p{L}_]*$/u };
  }
  return [
    // Loose matches would offer something for nearly every new name, and Enter would take it.
    autocompletion({ override: [source], filterStrict: true, defaultKeymap: false }),
    Prec.highest(
      keymap.of([
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
        { key: "Enter", run: acceptUnlessWhole },
        { key: "Tab", run: acceptCompletion },
      ]),
    ),
  ];
}
