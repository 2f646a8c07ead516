// Keeps the figures up with the project. One lane follows the hand with rough base figures. Once the hand rests,
// another roughs out the studies, and then works everything out as the command line does.
import { batch, effect, signal, untracked } from "@preact/signals";
import type { Mistake } from "../editor/language";
import { Lane, Stopped } from "../engine/lane";
import type { Control, Found, News, Project, Stage } from "../engine/types";
import { opening, project } from "../work/current";
import { add, clear, freshFrom, Grade, pinned } from "./shown";

/** The trials of a quick look go up or down these steps, to keep it between the two times. */
const QUICK_TRIALS = [1000, 2000, 5000, 10_000, 20_000, 50_000];
const QUICK_MS = { least: 35, most: 70 };
const SKETCH_TRIALS = 2000;
/** How long to wait after a key, and for a hand to rest. */
const TYPING_MS = 220;
const REST_MS = 250;
/** A quick look that has been overtaken for so long is given up, and the figures are marked as out of date. */
const PATIENCE_MS = 500;

/** `done` is how far along the run in hand is, if that is known. */
export type Activity = { state: "rough" | "final" | "done" | "stopped" | "failed"; done?: number };

export const activity = signal<Activity>({ state: "rough" });
export const controls = signal<Control[]>([]);
export const verdict = signal<{ project: Project; mistakes: Mistake[] } | null>(null);
export const revision = signal(0);

const [quick, full] = [new Lane(), new Lane()];
const timers = { start: 0, patience: 0 };
let [pace, isLooking, hasStudies, isOvertaken] = [1, false, false, false];

const unplaced = (message: string): Mistake => ({
  ...{ file: "", from: 0, to: 0, line: 0, message },
  ...{ hints: [], fixes: [], isWarning: false },
});

/** Gives what it found, unless that was a mistake. */
async function run(lane: Lane, stage: Stage, grade: Grade): Promise<Found | null> {
  const asked = { project: project.value, revision: revision.value, pinned: pinned.value };
  const show = (found: Found, grade: Grade, isWhole: boolean) =>
    batch(() => {
      add({ ...found, ...asked, grade, isWhole });
      freshFrom.value = Math.max(freshFrom.value, asked.revision);
    });
  const hear = (news: News) => {
    if (news.kind === "partial") show(news.found, Grade.Partial, false);
    else if (news.kind === "progress") activity.value = { ...activity.value, done: news.done };
    else if (lane === quick) ({ controls: controls.value, hasStudies } = news);
  };
  const { found, mistakes } = await lane.ask("run", { ...asked, stage }, hear).catch((error: Error) => {
    if (error instanceof Stopped) throw error;
    return { found: null, mistakes: [unplaced(error.message)] };
  });
  batch(() => {
    if (found) show(found, grade, stage.studies || !hasStudies);
    if (asked.revision !== revision.value) return;
    verdict.value = { project: asked.project, mistakes };
    if (found) return;
    activity.value = { state: "failed" };
    // Even rough figures of this revision cannot be trusted now.
    freshFrom.value = ++revision.value;
  });
  return found;
}

async function look() {
  if (isLooking) {
    isOvertaken = true;
    return wait(PATIENCE_MS);
  }
  [isLooking, isOvertaken] = [true, false];
  const [began, looked] = [performance.now(), revision.value];
  const found = await run(quick, { draft: QUICK_TRIALS[pace] ?? 1000, studies: false }, Grade.Quick).catch(() => null);
  const took = performance.now() - began;
  isLooking = false;
  if (found && !found.view.isExact) {
    pace += took > QUICK_MS.most ? -1 : took < QUICK_MS.least ? 1 : 0;
    pace = Math.max(0, Math.min(pace, QUICK_TRIALS.length - 1));
  }
  if (found || looked === revision.value) forbear();
  if (isOvertaken) void look();
  else if (found && looked === revision.value) later(() => void sharpen(found).catch(() => null), REST_MS);
}

async function sharpen(rough: Found) {
  // Where the base runs are exact, the studies most likely are too, and a sketch would take as long as they do.
  if (!rough.view.isExact) {
    if (hasStudies && !(await run(full, { draft: SKETCH_TRIALS, studies: true }, Grade.Sketch))) return;
    const closer = { draft: 10 * (QUICK_TRIALS[pace] ?? 1000), studies: false };
    if (pace < 3 && !project.value.method.trials && !(await run(full, closer, Grade.Closer))) return;
  }
  activity.value = { state: "final", done: 0 };
  if (await run(full, { draft: null, studies: true }, Grade.Final)) activity.value = { state: "done" };
}

function later(next: () => void, delay: number) {
  clearTimeout(timers.start);
  timers.start = window.setTimeout(next, delay);
}

function wait(patience: number) {
  timers.patience ||= window.setTimeout(losePatience, patience);
}

function forbear() {
  clearTimeout(timers.patience);
  timers.patience = 0;
}

function losePatience() {
  forbear();
  freshFrom.value = revision.value;
  if (isOvertaken) quick.stop();
}

/** Works the figures out afresh. */
export function start(delay = 0) {
  clearTimeout(timers.start);
  full.stop();
  batch(() => {
    revision.value++;
    activity.value = { state: "rough" };
  });
  wait(delay + PATIENCE_MS);
  if (delay) later(() => void look(), delay);
  else void look();
}

export function stop() {
  clearTimeout(timers.start);
  isOvertaken = false;
  quick.stop();
  full.stop();
  activity.value = { state: "stopped" };
}

let last: { opening: number; project: Project } | null = null;

effect(() => {
  const [was, now] = [last, { opening: opening.value, project: project.value }];
  if (now.opening === 0) return;
  last = now;
  untracked(() => {
    if (was?.opening === now.opening) return start(was.project.files === now.project.files ? 0 : TYPING_MS);
    stop();
    clear();
    [controls.value, verdict.value, pace] = [[], null, 1];
    start();
  });
});
