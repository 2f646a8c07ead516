import { useState } from "preact/hooks";
import { errands } from "../engine/lane";
import type { File, Project } from "../engine/types";
import { edit, project, shownPath } from "../work/current";
import { file as textFile, mainText, withFile } from "../work/project";
import { Prose, sentence } from "./Mistakes";
import { useAnswer } from "./useAnswer";

/** Under the title, since the lines above a title describe it. */
function declaring(project: Project, line: string): Project {
  const [text, path] = [mainText(project), project.files[0]?.path ?? ""];
  const title = /^title\b.*\n/m.exec(text);
  const at = title ? title.index + title[0].length : 0;
  return withFile(
    project,
    textFile(path, text.slice(0, at) + (title ? `\n${line}\n` : `${line}\n\n`) + text.slice(at)),
  );
}

/** How a table was read. */
export function SheetView({ file }: { file: File }) {
  const [sheet, setSheet] = useState<string | null>(null);
  const first = useAnswer(() => errands.ask("sheet", { file, sheet: null }), [file]);
  const other = useAnswer(async () => (sheet === null ? null : errands.ask("sheet", { file, sheet })), [file, sheet]);
  const [read, others] = [other ?? first, first && "Ok" in first ? first.Ok.otherSheets : []];
  const found = read && "Ok" in read ? read.Ok : null;
  const isDeclared = mainText(project.value).includes(found?.declaration.replace(/^.*? = /, "") ?? "");
  const declare = () => {
    edit((it) => declaring(it, found?.declaration ?? ""));
    shownPath.value = project.value.files[0]?.path ?? "";
  };
  return (
    <div id="sheet" tabIndex={0}>
      {others.length > 0 && (
        <select aria-label="Sheet" onChange={({ currentTarget: it }) => setSheet(others[it.selectedIndex - 1] ?? null)}>
          {["The first sheet", ...others].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      {found && (
        <p>
          {found.summary}{" "}
          {!isDeclared && (
            <button id="declare" class="link" onClick={declare}>
              Add <code>{found.declaration}</code> to the scenario
            </button>
          )}
        </p>
      )}
      {(read && "Err" in read ? [read.Err] : (found?.doubts ?? [])).map((doubt) => (
        <p key={doubt} class="doubt">
          <Prose text={sentence(doubt)} />
        </p>
      ))}
      <table>
        <thead>
          <tr>
            {found?.columns.map(([name, kind]) => (
              <th key={name} class={kind === "number" ? "" : "words"}>
                <code>{name}</code>
                <small>{kind}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {found?.rows.map((row, at) => (
            <tr key={at}>
              {row.map(({ text, kind, doubt }, at) => (
                <td key={at} title={doubt} data-kind={kind} class={found.columns[at]?.[1] === "number" ? "" : "words"}>
                  {text}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
