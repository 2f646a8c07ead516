import type { File, Project, Setting } from "../engine/types";

export const file = (path: string, text: string): File => ({ path, bytes: new TextEncoder().encode(text) });

export const projectOf = (path: string, text: string): Project => ({
  files: [file(path, text.replace(/\r\n?/g, "\n"))],
  settings: [],
  method: { engine: "auto", trials: "", seed: "" },
});

export const isScenario = (path: string) => /\.odds$/i.test(path);

/** `null` for a workbook, and for text that is not UTF-8. */
export function textOf({ path, bytes }: File): string | null {
  try {
    return /\.(xlsx|xlsm|ods)$/i.test(path) ? null : new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

export const mainText = ({ files: [main] }: Project) => (main && textOf(main)) ?? "";

export const stemOf = ({ files: [main] }: Project) => main?.path.replace(/^.*\/|\.odds$/gi, "") || "scenario";

/** Its `title`, or else the first thing that it says. */
export function titleOf(project: Project): string {
  const text = mainText(project);
  const title = /^title\s+"(.+)"/m.exec(text)?.[1] ?? /^\s*([^#\s].*)/m.exec(text)?.[1];
  return title?.slice(0, 80) ?? stemOf(project);
}

/** In place of any with its path. */
export function withFile(project: Project, added: File): Project {
  const files = project.files.map((old) => (old.path === added.path ? added : old));
  return { ...project, files: files.includes(added) ? files : [...files, added] };
}

/** A `value` of `null` goes back to the default. */
export function withSetting(project: Project, { name, over }: Setting, value: string | null): Project {
  const others = project.settings.filter((setting) => setting.name !== name);
  return { ...project, settings: value === null ? others : [...others, { name, value, over }] };
}

/** `wanted`, with a number if another file has that path. */
export function freePath({ files }: Project, stem: string, extension: string): string {
  for (let count = 1; ; count++) {
    const path = `${stem}${count > 1 ? `_${count}` : ""}.${extension}`;
    if (files.every((other) => other.path !== path)) return path;
  }
}
