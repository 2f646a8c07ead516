// Files on their way in and out.
import { errands } from "../engine/lane";
import type { File, Project } from "../engine/types";
import { linked, visit } from "./address";
import { change, half, project, shownPath } from "./current";
import { complain, tell } from "./notice";
import { file, stemOf } from "./project";

/** As `SIZE_LIMIT` in Rust, which a file must be read to reach. */
const MOST_BYTES = 128 << 20;

export function download({ path, bytes }: { path: string; bytes: BlobPart }) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: path.replace(/^.*\//, "") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A lone scenario is its own file. Anything more is a zip. */
export async function save() {
  const { files, settings, method } = project.value;
  const isPlain = !settings.length && method.engine === "auto" && !method.trials && !method.seed;
  if (files[0] && files.length === 1 && isPlain) return download(files[0]);
  download({ ...(await errands.ask("pack", project.value)), path: `${stemOf(project.value)}.zip` });
}

/** This page, with a link inside it. */
export function sharedPage(shared: Project, fragment: string): File {
  const own = (place: HTMLElement) => [...place.querySelectorAll(":scope > [data-own]")].map((it) => it.outerHTML);
  const link = `<script type="text/plain" id="shared">${fragment}</script>`;
  const parts = ['<!DOCTYPE html><html lang="en"><head>', ...own(document.head), "</head><body>", link];
  return file(`${stemOf(shared)}.html`, [...parts, ...own(document.body), "</body></html>"].join("\n"));
}

async function openSharedPage(page: globalThis.File) {
  const fragment = /<script type="text\/plain" id="shared">(v\d+=[\w-]*)</.exec(await page.text())?.[1];
  const found = fragment && (await linked(fragment, true));
  if (!found) return complain(`${page.name} was not made by Share, so it holds no scenario.`);
  visit(found);
  change({});
}

export async function takeFiles(given: globalThis.File[]) {
  if (!given[0]) return;
  if (given.reduce((sum, { size }) => sum + size, 0) > MOST_BYTES) {
    return complain("That is over 128 MB, which is the limit. Keep only the rows that the scenario reads.");
  }
  if (given.length === 1 && /\.html?$/i.test(given[0].name)) return openSharedPage(given[0]);
  const read = async (it: globalThis.File) => ({ path: it.name, bytes: new Uint8Array(await it.arrayBuffer()) });
  await addFiles(await Promise.all(given.map(read)));
}

export async function addFiles(files: File[]) {
  const before = project.value;
  const found = await errands.ask("import", { project: before, files });
  if ("Err" in found) return complain(`That cannot be opened. ${found.Err}`);
  const { project: after, isNew, shown } = found.Ok;
  if (isNew) {
    visit(after);
    return change({});
  }
  // Whatever was typed meanwhile must not be lost.
  if (project.value !== before) return addFiles(files);
  change({ project: after });
  shownPath.value = shown;
  half.value = "files";
  // The files that it had keep their places.
  const replaced = before.files.filter((old, at) => !isSame(old, after.files[at]));
  if (replaced.length) undoable(`This replaced ${replaced.map(({ path }) => path).join(", ")}.`, before);
}

const isSame = ({ bytes }: File, other?: File) =>
  bytes.length === other?.bytes.length && bytes.every((byte, at) => byte === other.bytes[at]);

/** Offers to go back to `before`, for as long as nothing else has changed. */
export function undoable(text: string, before: Project) {
  const after = project.value;
  const undo = () =>
    project.value === after ? change({ project: before }) : complain("The work has changed since then.");
  tell({ text, undo });
}

export function chooseFiles(then: (files: globalThis.File[]) => void) {
  const input = document.querySelector<HTMLInputElement>("#chooser");
  if (!input) return;
  input.onchange = () => {
    then([...(input.files ?? [])]);
    input.value = "";
  };
  input.click();
}
