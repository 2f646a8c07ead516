import { signal } from "@preact/signals";
import { project, shownPath } from "../work/current";
import { attempt } from "../work/notice";
import { file, freePath, isScenario } from "../work/project";
import { addFiles } from "../work/transfer";
import { Dialog } from "./Dialog";

export const pasted = signal<string | null>(null);

/** Cells that are pasted into a scenario are meant for a table. */
export function spotCells(event: ClipboardEvent) {
  const [text = "", html = ""] = ["text/plain", "text/html"].map((type) => event.clipboardData?.getData(type));
  const rows = text.trimEnd().split("\n");
  const areCells = /<table/i.test(html) && rows.length > 1 && rows.every((row) => row.includes("\t"));
  if (!areCells || !isScenario(shownPath.value)) return;
  event.preventDefault();
  event.stopPropagation();
  pasted.value = text;
}

export function PasteDialog() {
  if (pasted.value === null) return null;
  const add = (event: SubmitEvent) => {
    event.preventDefault();
    const name = new FormData(event.target as HTMLFormElement).get("name") as string;
    const path = freePath(project.value, name.replace(/[^\p{L}\p{N}]+/gu, "_"), "tsv");
    attempt(addFiles([file(path, pasted.value ?? "")]));
    pasted.value = null;
  };
  return (
    <Dialog id="paste" title="A table from pasted cells" onClose={() => (pasted.value = null)}>
      <form onSubmit={add}>
        <label>
          Copy the cells in your spreadsheet, with the row of column names, and paste them here.
          <textarea
            rows={10}
            wrap="off"
            required
            autofocus
            value={pasted.value}
            onInput={({ currentTarget }) => (pasted.value = currentTarget.value)}
          />
        </label>
        <footer>
          <label>
            Name <input name="name" defaultValue="units" required />
          </label>
          <button class="primary">Add the table</button>
        </footer>
      </form>
    </Dialog>
  );
}
