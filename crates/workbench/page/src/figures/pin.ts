// The pinned run. What is saved of it is its project, from which its figures can be had again.
import { effect, signal, untracked } from "@preact/signals";
import { Lane } from "../engine/lane";
import type { Project } from "../engine/types";
import { pin } from "../work/current";
import { attempt, complain } from "../work/notice";
import { Grade, pinned, whole } from "./shown";

/** Whether its figures are still rough, or still to come. */
export const isPinning = signal(false);

const lane = new Lane();

async function workOut(project: Project | null) {
  lane.stop();
  const known = whole.value?.project === project ? whole.value : null;
  pinned.value = known?.results ?? null;
  isPinning.value = project !== null && known?.grade !== Grade.Final;
  if (!project || !isPinning.value) return;
  try {
    const { found, mistakes } = await lane.ask("run", { project, stage: { draft: null, studies: true }, pinned: null });
    pinned.value = found?.results ?? null;
    if (!found) complain(`The pinned run has no figures: ${mistakes[0]?.message}`);
  } finally {
    if (pin.value === project) isPinning.value = false;
  }
}

effect(() => {
  const project = pin.value;
  untracked(() => attempt(workOut(project)));
});
