// What the editor does for each sort of file.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  ViewPlugin,
} from "@codemirror/view";
import { brackets } from "./brackets";
import { colour } from "./colour";
import { completion } from "./completion";
import { hover } from "./hover";
import type { Language } from "./language";
import { mistakeKeys } from "./mistakes";

/** When the page takes room for its list of mistakes, or a phone for its keyboard, the cursor stays in sight. */
const cursorInSight = ViewPlugin.define((view) => {
  let height = 0;
  const watcher = new ResizeObserver(() => {
    const { top, height: now } = view.scrollDOM.getBoundingClientRect();
    const { head } = view.state.selection.main;
    const cursor = view.hasFocus && now < height ? view.coordsAtPos(head) : null;
    if (cursor && cursor.top >= top && cursor.top < top + height)
      view.dispatch({ effects: EditorView.scrollIntoView(head) });
    height = now;
  });
  watcher.observe(view.scrollDOM);
  return { destroy: () => watcher.disconnect() };
});

/** Tab is not bound, so it goes on to the page's next control. */
const anyText: Extension = [
  history(),
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  search({ top: true }),
  mistakeKeys,
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
  cursorInSight,
  // Room for that list to come and go without moving the text.
  EditorView.cursorScrollMargin.of({ x: 5, y: 110 }),
  EditorView.lineWrapping,
  EditorView.editorAttributes.of({ class: "odds-editor" }),
  // A dropped file is the page's to open, and must not land in the text.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
];

function scenario(language: Language, path: string): Extension {
  return [
    colour(language, path),
    completion(language, path),
    hover(language, path),
    brackets,
    EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]),
    placeholder("Type some dice, such as 4d6kh3"),
  ];
}

export function extensions(language: Language, path: string): Extension {
  const isTable = /\.(csv|tsv|txt)$/i.test(path);
  return [isTable ? [] : scenario(language, path), anyText, EditorView.contentAttributes.of({ "aria-label": path })];
}
