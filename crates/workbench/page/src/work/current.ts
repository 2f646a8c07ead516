// The work that this tab shows. A link or an example becomes saved work of its own at its first change.
import { batch, computed, signal } from "@preact/signals";
import type { Project } from "../engine/types";
import { tell } from "./notice";
import { projectOf } from "./project";
import * as shelf from "./shelf";

type Open = { work: shelf.Saved; isSaving: boolean };

const fresh = (project: Project): shelf.Saved => ({
  version: 1,
  id: shelf.newId(),
  revision: 0,
  changed: 0,
  project,
  pin: null,
});

let open: Open = { work: fresh(projectOf("scenario.odds", "")), isSaving: false };
const work = signal(open.work);

export const project = computed(() => work.value.project);
export const pin = computed(() => work.value.pin);
export const workId = computed(() => work.value.id);
/** One more each time that other work is shown. */
export const opening = signal(0);
export const shownPath = signal("");
/** Which half a narrow screen shows. */
export const half = signal<"files" | "results">("results");

export function show(shown: Project | shelf.Saved) {
  open = { work: "id" in shown ? shown : fresh(shown), isSaving: false };
  batch(() => {
    work.value = open.work;
    shownPath.value = open.work.project.files[0]?.path ?? "";
    opening.value++;
  });
}

export function change(changes: Partial<Pick<shelf.Saved, "project" | "pin">>) {
  // From here on a reload must bring this work, and not the link that it came from.
  if (open.work.changed === 0) remember(open.work.id);
  work.value = open.work = { ...open.work, ...changes, changed: Date.now() };
  shelf.unsaved.set(open.work.id, open.work);
  if (!open.isSaving) void save(open);
}

export const edit = (edited: (project: Project) => Project) => change({ project: edited(project.value) });

const remember = (id: string) => history.replaceState({ id }, "", location.href.split("#")[0]);

/** Goes on until the latest change is in, though the tab may have moved on to other work. */
async function save(saving: Open) {
  saving.isSaving = true;
  try {
    while (shelf.unsaved.has(saving.work.id)) {
      const sent = saving.work;
      const place = await shelf.put(sent);
      const hasChanged = saving.work !== sent;
      shelf.unsaved.delete(sent.id);
      saving.work = { ...saving.work, ...place };
      if (hasChanged) shelf.unsaved.set(place.id, saving.work);
      if (saving !== open) continue;
      work.value = saving.work;
      if (place.id === sent.id) continue;
      remember(place.id);
      tell({ text: "Another tab changed this work too, so yours is now a copy. Both are under Open." });
    }
    shelf.isFull.value = shelf.unsaved.size > 0 && shelf.isFull.value;
  } catch {
    shelf.isFull.value = true;
  }
  saving.isSaving = false;
}

/** Takes up what another tab has saved of this work since. */
async function catchUp() {
  const seen = open.work;
  const stored = await shelf.find(seen.id);
  if (stored && stored.revision > seen.revision && open.work === seen) work.value = open.work = stored;
}

addEventListener("focus", () => void catchUp());
