// The work that this tab shows. A link or an example becomes saved work of its own at its first change.
import { batch, computed, signal } from "@preact/signals";
import type { Project } from "../engine/types";
import { tell } from "./notice";
import { projectOf } from "./project";
import * as shelf from "./shelf";

type Open = { work: shelf.Saved };

/** Room can be made at any time, so a save that was refused is tried again. */
const RETRY_MS = 4000;

/** By id. Work that is left and shown again must not race with its own save. */
const beingSaved = new Map<string, Open>();

const fresh = (project: Project): shelf.Saved => ({
  version: 1,
  id: shelf.newId(),
  revision: 0,
  changed: 0,
  project,
  pin: null,
});

let open: Open = { work: fresh(projectOf("scenario.odds", "")) };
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
  open = "id" in shown ? (beingSaved.get(shown.id) ?? { work: shown }) : { work: fresh(shown) };
  batch(() => {
    work.value = open.work;
    shownPath.value = open.work.project.files[0]?.path ?? "";
    opening.value++;
  });
}

export function change(changes: Partial<Pick<shelf.Saved, "project" | "pin">>) {
  // From here on a reload must bring this work. The link that it came from stays until that is safely stored.
  if (open.work.changed === 0) history.replaceState({ id: open.work.id }, "");
  work.value = open.work = { ...open.work, ...changes, changed: Date.now() };
  shelf.unsaved.set(open.work.id, open.work);
  if (!beingSaved.has(open.work.id)) void save(open);
}

export const edit = (edited: (project: Project) => Project) => change({ project: edited(project.value) });

/** Unless the tab is on its way to other work. */
function remember(was: string, id: string) {
  const isHere = (history.state as { id?: string } | null)?.id === was;
  if (isHere) history.replaceState({ id }, "", location.href.split("#")[0]);
}

/** Goes on until the latest change is in, though the tab may have moved on to other work. */
async function save(saving: Open) {
  beingSaved.set(saving.work.id, saving);
  while (shelf.unsaved.has(saving.work.id)) {
    const sent = saving.work;
    const place = await shelf.put(sent).catch(() => null);
    shelf.isFull.value ||= !place;
    if (place) settle(saving, sent, place);
    else await new Promise((wake) => setTimeout(wake, RETRY_MS));
  }
  beingSaved.delete(saving.work.id);
  shelf.isFull.value &&= shelf.unsaved.size > 0;
}

/** `sent` is now stored at `place`. */
function settle(saving: Open, sent: shelf.Saved, place: Pick<shelf.Saved, "id" | "revision">) {
  const hasChanged = saving.work !== sent;
  saving.work = { ...saving.work, ...place };
  shelf.unsaved.delete(sent.id);
  if (hasChanged) shelf.unsaved.set(place.id, saving.work);
  if (saving === open) work.value = saving.work;
  if (location.hash || place.id !== sent.id) remember(sent.id, place.id);
  if (place.id === sent.id) return;
  beingSaved.delete(sent.id);
  beingSaved.set(place.id, saving);
  tell({ text: "Another tab changed this work too, so yours is now a copy. Both are under Open." });
}

/** Takes up what another tab has saved of this work since. */
async function catchUp() {
  const seen = open.work;
  const stored = await shelf.find(seen.id);
  if (stored && stored.revision > seen.revision && open.work === seen) work.value = open.work = stored;
}

addEventListener("focus", () => void catchUp());
