// What the page opens on: saved work, a link, an example or the starter. Back and Forward go between them.
import { errands } from "../engine/lane";
import type { Example, Project } from "../engine/types";
import starter from "../starter.odds";
import { half, opening, show } from "./current";
import { attempt, complain } from "./notice";
import { projectOf } from "./project";
import * as shelf from "./shelf";

/** Ours are far shorter. */
const MOST_LETTERS = 1_000_000;

let shipped: Promise<Example[]> | undefined;
export const examples = () => (shipped ??= errands.ask("examples", {}));

class Refusal extends Error {}

async function unlink(fragment: string, isPage: boolean): Promise<Project> {
  const found = await errands.ask("unlink", { fragment, isPage });
  if ("Err" in found) throw new Refusal(found.Err);
  return found.Ok;
}

/** `null` if it is not a link of ours. */
export async function linked(fragment: string, isPage = false): Promise<Project | null> {
  if (fragment.length > MOST_LETTERS && !isPage) throw new Refusal("It is too long. Ask for it as a file.");
  const [, kind, rest = ""] = /^(text|example|v\d+)=(.*)/s.exec(fragment) ?? [];
  if (kind === "example") {
    const example = (await examples()).find(({ name }) => name === rest);
    if (!example) throw new Refusal("There is no such example. The Examples menu has them all.");
    return example.project;
  }
  if (kind !== "text") return kind ? unlink(fragment, isPage) : null;
  try {
    return projectOf("scenario.odds", decodeURIComponent(rest));
  } catch {
    throw new Refusal("It is damaged. In a link, a % is written as %25.");
  }
}

async function wanted(): Promise<Project | shelf.Saved | null> {
  const id = (history.state as { id?: string } | null)?.id;
  const shared = document.getElementById("shared")?.textContent;
  try {
    const saved = id ? await shelf.find(id) : undefined;
    return saved ?? (await linked(location.hash.slice(1))) ?? (shared ? await linked(shared, true) : null);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    complain(`That link cannot be opened. ${error.message}`);
    history.replaceState(null, "", location.href.split("#")[0]);
    return null;
  }
}

let arrivals = 0;

export async function arrive() {
  const arrival = ++arrivals;
  const found = (await wanted()) ?? (await shelf.list())[0] ?? projectOf("scenario.odds", starter);
  if (arrival !== arrivals) return;
  if ("id" in found) history.replaceState({ id: found.id }, "");
  else if (opening.value > 0) half.value = "results";
  show(found);
}

/** Shows other work, and leaves this one where Back finds it. */
export function visit(other: Project | shelf.Saved, fragment = "") {
  arrivals++;
  const address = location.href.split("#")[0] + (fragment && `#${fragment}`);
  history.pushState("id" in other ? { id: other.id } : null, "", address);
  show(other);
}

export const visitText = (text: string) => visit(projectOf("scenario.odds", text), `text=${encodeURIComponent(text)}`);
export const visitExample = ({ name, project }: Example) => visit(project, `example=${name}`);
export const visitStarter = () => visitText(starter);

addEventListener("popstate", () => attempt(arrive()));
