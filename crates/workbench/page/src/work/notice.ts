import { signal } from "@preact/signals";
import { Stopped } from "../engine/lane";

export type Notice = { text: string; isProblem?: boolean; undo?: () => void };

/** A problem stays until it is closed. */
const SHOWN_MS = 7000;
/** It takes longer to see that something is missing than to read a line. */
const UNDO_MS = 30_000;

export const notice = signal<Notice | null>(null);

export function tell(news: Notice) {
  notice.value = news;
  if (!news.isProblem) setTimeout(() => notice.value === news && (notice.value = null), news.undo ? UNDO_MS : SHOWN_MS);
}

export const complain = (text: string) => tell({ text, isProblem: true });

/** For work that nothing waits for. */
export function attempt(work: Promise<unknown>) {
  work.catch((error: Error) => error instanceof Stopped || complain(error.message));
}
