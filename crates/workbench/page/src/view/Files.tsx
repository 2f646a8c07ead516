import { signal, useSignal, useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Editor, type Language, type Mistake } from "../editor";
import { Lane } from "../engine/lane";
import type { File } from "../engine/types";
import { verdict } from "../figures/runs";
import { edit, half, opening, project, shownPath } from "../work/current";
import { attempt } from "../work/notice";
import { file, freePath, isScenario, textOf, withFile } from "../work/project";
import { chooseFiles, takeFiles, undoable } from "../work/transfer";
import { Item, Menu } from "./Menu";
import { Mistakes } from "./Mistakes";
import { pasted, spotCells } from "./PasteDialog";
import { SheetView } from "./SheetView";

const help = new Lane();
const typed = (path: string, text: string, at = 0) => ({ project: project.peek(), path, text, at });
const language: Language = {
  colours: (path, text) => help.ask("colours", typed(path, text)),
  complete: (path, text, at) => help.ask("complete", typed(path, text, at)),
  hover: (path, text, at) => help.ask("hover", typed(path, text, at)),
};

const toReveal = signal<Mistake | null>(null);

export function reveal(mistake: Mistake) {
  half.value = "files";
  if (!project.value.files.some(({ path }) => path === mistake.file)) return;
  shownPath.value = mistake.file;
  toReveal.value = { ...mistake };
}

const shownFile = () => project.value.files.find(({ path }) => path === shownPath.value) ?? project.value.files[0];

export function Files() {
  const [shown, asText] = [shownFile(), useSignal(false)];
  if (!shown || opening.value === 0) return <section id="files" />;
  const isTable = shown !== project.value.files[0] && !isScenario(shown.path);
  const canBeTyped = isTable && textOf(shown) !== null;
  const showsSheet = isTable && !(canBeTyped && asText.value);
  return (
    <section id="files" aria-label="Files">
      <div id="tabs">
        <div>
          {project.value.files.map((each, at) => (
            <Tab key={each.path} file={each} isMain={at === 0} isShown={each === shown} />
          ))}
        </div>
        <Menu id="add" label="+" title="Add a table or a rule set">
          <Item then={() => chooseFiles((files) => attempt(takeFiles(files)))} note="CSV, xlsx, ods or a rule set">
            Files from this computer…
          </Item>
          <Item then={() => (pasted.value = "")} note="Copied from a spreadsheet">
            Pasted cells…
          </Item>
          <Item then={addRuleSet}>A blank rule set</Item>
        </Menu>
        {canBeTyped && (
          <button id="as-text" class="link" onClick={() => (asText.value = !asText.value)}>
            {asText.value ? "How it was read" : "Edit as text"}
          </button>
        )}
        {!isTable && shown !== project.value.files[0] && (
          <button class="link" onClick={() => edit((it) => ({ ...it, files: [...new Set([shown, ...it.files])] }))}>
            Run this file
          </button>
        )}
      </div>
      <Text key={opening.value} isHidden={showsSheet} />
      {showsSheet && <SheetView key={shown.path} file={shown} />}
      <Mistakes mistakes={verdict.value?.mistakes ?? []} onPick={reveal} />
    </section>
  );
}

function addRuleSet() {
  const path = freePath(project.value, "rules", "odds");
  const text = `# Functions, consts and params for the scenario, which takes them in with:\n#   use "${path}" as rules\n\n`;
  edit((it) => withFile(it, file(path, text)));
  shownPath.value = path;
}

function Tab({ file: { path }, isMain, isShown }: { file: File; isMain: boolean; isShown: boolean }) {
  const remove = () => {
    const before = project.value;
    edit((it) => ({ ...it, files: it.files.filter((other) => other.path !== path) }));
    undoable(`${path} has been removed.`, before);
  };
  return (
    <span class="tab" data-shown={isShown}>
      <button aria-pressed={isShown} onClick={() => (shownPath.value = path)}>
        {path}
      </button>
      {isShown && !isMain && (
        <button aria-label={`Remove ${path}`} onClick={remove}>
          ✕
        </button>
      )}
    </span>
  );
}

function Text({ isHidden }: { isHidden: boolean }) {
  const [holder, editor] = [useRef<HTMLDivElement>(null), useSignal<Editor | null>(null)];
  useLayoutEffect(() => {
    if (!holder.current) return;
    const made = new Editor(holder.current, language, (path, text) => edit((it) => withFile(it, file(path, text))));
    editor.value = made;
    return () => made.destroy();
  }, []);
  useSignalEffect(() => {
    const shown = shownFile();
    const text = shown && textOf(shown);
    if (shown && typeof text === "string") editor.value?.show(shown.path, text);
  });
  useSignalEffect(() => {
    const { project, mistakes = [] } = verdict.value ?? {};
    for (const each of project?.files.filter(({ path }, at) => at === 0 || isScenario(path)) ?? []) {
      editor.value?.setMistakes(each.path, textOf(each) ?? "", mistakes);
    }
  });
  useSignalEffect(() => {
    const mistake = toReveal.value;
    if (!mistake) return;
    toReveal.value = null;
    // After the frame in which its file, or its half of a narrow screen, comes into sight.
    requestAnimationFrame(() => {
      editor.peek()?.reveal(mistake.from, mistake.to);
      editor.peek()?.focus();
    });
  });
  return <div id="editor" ref={holder} hidden={isHidden} onPasteCapture={spotCells} />;
}
