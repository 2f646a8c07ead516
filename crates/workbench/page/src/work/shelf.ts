// Saved work, in the browser's own database. This is a stored format: a change to `Saved` needs a new `version`.
import { signal } from "@preact/signals";
import { type IDBPDatabase, openDB } from "idb";
import type { Project } from "../engine/types";

export type Saved = {
  version: 1;
  id: string;
  /** One more at each save, by which a tab tells that another has saved since. */
  revision: number;
  /** In milliseconds since 1970. */
  changed: number;
  project: Project;
  pin: Project | null;
};

type Schema = { work: { key: string; value: Saved | { version: number; id: string } } };

/** What is not in the database: on its way there, or refused. It lasts as long as the tab. */
export const unsaved = new Map<string, Saved>();
export const isFull = signal(false);

const connect = async () =>
  openDB<Schema>("oddsmith", 1, {
    upgrade: (database) => database.createObjectStore("work", { keyPath: "id" }),
    // A later workbench in another tab cannot start until this one lets go.
    blocking: (_, __, { target }) => {
      (target as IDBDatabase).close();
      connection = undefined;
    },
    terminated: () => (connection = undefined),
  });
let connection: Promise<IDBPDatabase<Schema>> | undefined;

/** After a failure it tries afresh, since room may have been made. */
const database = () =>
  (connection ??= connect().catch((error: Error) => {
    connection = undefined;
    throw error;
  }));

const isKnown = (found: Schema["work"]["value"] | undefined): found is Saved => found?.version === 1;

export const newId = () => crypto.getRandomValues(new BigUint64Array(1)).toString();

export async function find(id: string): Promise<Saved | undefined> {
  const stored = await database()
    .then((open) => open.get("work", id))
    .catch(() => undefined);
  return unsaved.get(id) ?? (isKnown(stored) ? stored : undefined);
}

/** The latest first. */
export async function list(): Promise<Saved[]> {
  const stored = await database()
    .then((open) => open.getAll("work"))
    .catch((): Schema["work"]["value"][] => []);
  const all = [...unsaved.values(), ...stored.filter(isKnown).filter(({ id }) => !unsaved.has(id))];
  return all.sort((a, b) => b.changed - a.changed);
}

/** Gives the id and the revision that it has now. If another tab has saved since, this becomes a copy. */
export async function put(work: Saved): Promise<Pick<Saved, "id" | "revision">> {
  const { store, done } = (await database()).transaction("work", "readwrite");
  const write = async () => {
    const stored = await store.get(work.id);
    const isOurs = !stored || (isKnown(stored) && stored.revision === work.revision);
    const place = { id: isOurs ? work.id : newId(), revision: work.revision + 1 };
    await store.put({ ...work, ...place });
    return place;
  };
  return (await Promise.all([write(), done]))[0];
}

export async function remove(id: string) {
  unsaved.delete(id);
  await (await database()).delete("work", id);
}

addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());
