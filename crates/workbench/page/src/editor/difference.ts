import { ChangeSet } from "@codemirror/state";

/** The one edit that turns `before` into `after`, leaving alone the start and the end that they share. */
export function difference(before: string, after: string): ChangeSet {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (end < shorter - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const insert = after.slice(start, after.length - end);
  return ChangeSet.of({ from: start, to: before.length - end, insert }, before.length);
}

/** Where a stretch of text lies after `changes`, unless they touch it. */
export function follow(changes: ChangeSet, { from, to }: { from: number; to: number }) {
  if (to > changes.length || changes.touchesRange(from, to)) return null;
  return { from: changes.mapPos(from), to: changes.mapPos(to) };
}
