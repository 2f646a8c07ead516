import { useSignal, useSignalEffect } from "@preact/signals";
import { half, project } from "../work/current";
import { attempt, notice } from "../work/notice";
import { titleOf } from "../work/project";
import { isFull } from "../work/shelf";
import { save, takeFiles } from "../work/transfer";
import { Bench } from "./Bench";
import { Files } from "./Files";
import { Manual } from "./Manual";
import { PasteDialog } from "./PasteDialog";
import { Results } from "./Results";
import { ShareDialog } from "./ShareDialog";
import { StoryDialog } from "./StoryDialog";
import { TopBar } from "./TopBar";

addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  attempt(save());
});

export function App() {
  const isDropping = useSignal(false);
  useSignalEffect(() => void (document.title = `${titleOf(project.value)} · oddsmith`));
  const hover = (event: DragEvent) => {
    isDropping.value = event.dataTransfer?.types.includes("Files") ?? false;
    if (isDropping.value) event.preventDefault();
  };
  const drop = (event: DragEvent) => {
    isDropping.value = false;
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    attempt(takeFiles([...event.dataTransfer.files]));
  };
  return (
    <div
      id="app"
      data-half={half.value}
      class={isDropping.value ? "dropping" : ""}
      onDragOver={hover}
      onDragLeave={(event) => (isDropping.value &&= event.relatedTarget !== null)}
      onDrop={drop}
    >
      <TopBar />
      {isFull.value && (
        <p id="unsaved" role="alert">
          This browser’s storage is full or switched off, so your changes last only as long as this tab.
          <button onClick={() => attempt(save())}>Save to a file</button>
        </p>
      )}
      <Files />
      <main id="results">
        <Bench />
        <Results />
      </main>
      <div id="halves">
        <button aria-pressed={half.value === "files"} onClick={() => (half.value = "files")}>
          Scenario
        </button>
        <button aria-pressed={half.value === "results"} onClick={() => (half.value = "results")}>
          Results
        </button>
      </div>
      <input id="chooser" type="file" multiple hidden />
      <Notice />
      <StoryDialog />
      <ShareDialog />
      <PasteDialog />
      <Manual />
    </div>
  );
}

function Notice() {
  const shown = notice.value;
  const close = (then?: () => void) => () => {
    notice.value = null;
    then?.();
  };
  return (
    <div id="notice" role="status" class={shown?.isProblem ? "problem" : ""}>
      {shown && (
        <p>
          <span>{shown.text}</span>
          {shown.undo && <button onClick={close(shown.undo)}>Undo</button>}
          <button aria-label="Close" onClick={close()}>
            ✕
          </button>
        </p>
      )}
    </div>
  );
}
