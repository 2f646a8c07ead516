// The figures on the page: the last that had every study, under any newer or sharper ones that have only some.
import { computed, effect, signal } from "@preact/signals";
import { errands } from "../engine/lane";
import type { Found, Packed, Piece, Project } from "../engine/types";
import { attempt } from "../work/notice";

/** From the roughest up. */
export enum Grade {
  Sketch,
  Quick,
  Closer,
  Partial,
  Final,
}

export type Layer = Found & {
  project: Project;
  /** Counts the changes to the project. */
  revision: number;
  grade: Grade;
  isWhole: boolean;
  /** What its view was drawn against. */
  pinned: Packed | null;
};
export type Placed = Piece & { layer: Layer };

export const whole = signal<Layer | null>(null);
const part = signal<Layer | null>(null);
export const pinned = signal<Packed | null>(null);
/** Figures of an earlier revision are out of date. */
export const freshFrom = signal(0);

const outranks = (layer: Layer, other: Layer | null) =>
  !other || (layer.revision - other.revision || layer.grade - other.grade) >= 0;

/** The one that the base figures come from. */
export const top = computed(() => (part.value && outranks(part.value, whole.value) ? part.value : whole.value));

export function add(layer: Layer) {
  const slot = layer.isWhole ? whole : part;
  if (outranks(layer, slot.value)) slot.value = layer;
}

export function clear() {
  whole.value = part.value = null;
}

function merged(kind: "tiles" | "sections"): Placed[] {
  const of = (layer: Layer | null) => layer?.view[kind].map((piece) => ({ ...piece, layer })) ?? [];
  const all = of(whole.value);
  let last = -1;
  for (const piece of top.value === whole.value ? [] : of(top.value)) {
    const at = all.findIndex(({ key }) => key === piece.key);
    // Whether it is folded is for the whole to say, so that nothing jumps.
    if (at >= 0) all[(last = at)] = { ...piece, isFolded: all[at]?.isFolded ?? false };
    else all.splice(++last, 0, piece);
  }
  return all;
}

export const tiles = computed(() => merged("tiles"));
export const sections = computed(() => merged("sections"));

for (const slot of [whole, part]) {
  effect(() => {
    const [layer, against] = [slot.value, pinned.value];
    if (!layer || layer.pinned === against) return;
    const redrawn = errands.ask("redraw", { results: layer.results, pinned: against, complete: layer.isWhole });
    attempt(redrawn.then((found) => slot.peek() === layer && (slot.value = { ...layer, ...found, pinned: against })));
  });
}
