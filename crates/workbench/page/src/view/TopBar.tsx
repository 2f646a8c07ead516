import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { errands } from "../engine/lane";
import { activity } from "../figures/runs";
import { whole } from "../figures/shown";
import { examples, visit, visitExample, visitStarter, visitText } from "../work/address";
import { half, project, workId } from "../work/current";
import { attempt, tell } from "../work/notice";
import { stemOf, titleOf } from "../work/project";
import * as shelf from "../work/shelf";
import { chooseFiles, download, save, takeFiles } from "../work/transfer";
import { manualPage } from "./Manual";
import { Item, Menu } from "./Menu";
import { isSharing } from "./ShareDialog";
import { useAnswer } from "./useAnswer";

export const TopBar = () => (
  <header id="top">
    <span id="brand">oddsmith</span>
    <Menu id="examples-button" label="Examples">
      <Examples />
    </Menu>
    <Menu id="open" label="Open">
      <Openings />
    </Menu>
    <button id="save" onClick={() => attempt(save())} title="Save to a file. This browser keeps your work anyway.">
      Save
    </button>
    <button id="share" onClick={() => (isSharing.value = true)}>
      Share
    </button>
    <Menu id="export" label="Export">
      <Exports />
    </Menu>
    <button id="help" onClick={() => (manualPage.value = { name: "workbench" })}>
      Help
    </button>
  </header>
);

function Examples() {
  const all = useAnswer(examples, []) ?? [];
  return (
    <>
      <h3>To start with</h3>
      <Item then={() => visitText("4d6kh3\n3d6\n2d6 + 6\n")}>Plain dice, side by side</Item>
      <Item then={visitStarter}>A hero against an ogre</Item>
      {all.map((example, at) => (
        <Fragment key={example.name}>
          {example.group !== all[at - 1]?.group && <h3>{example.group}</h3>}
          <Item then={() => visitExample(example)}>{example.title.replace(`${example.group}: `, "")}</Item>
        </Fragment>
      ))}
    </>
  );
}

function Openings() {
  const [removals, setRemovals] = useState(0);
  const saved = useAnswer(shelf.list, [removals]) ?? [];
  const remove = async (work: shelf.Saved) => {
    await shelf.remove(work.id);
    setRemovals((count) => count + 1);
    tell({ text: `“${titleOf(work.project)}” has been deleted.`, undo: () => attempt(shelf.put(work)) });
  };
  const begin = () => {
    visitText("");
    half.value = "files";
  };
  const when = (time: number) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return (
    <>
      <Item then={() => chooseFiles((files) => attempt(takeFiles(files)))} note="Scenarios, tables, or a saved zip">
        Files from this computer…
      </Item>
      <Item then={begin}>A blank scenario</Item>
      {saved.length > 0 && <h3>Your work, in this browser</h3>}
      {saved.map((work) => (
        <div class="saved" key={work.id}>
          <Item then={() => visit(work)} note={work.id === workId.value ? "Open here" : when(work.changed)}>
            {titleOf(work.project)}
          </Item>
          {work.id !== workId.value && (
            <button aria-label={`Delete ${titleOf(work.project)}`} onClick={() => attempt(remove(work))}>
              ✕
            </button>
          )}
        </div>
      ))}
    </>
  );
}

function Exports() {
  const done = activity.value.state === "done" ? whole.value : null;
  const stem = stemOf(project.value);
  const item = (call: "page" | "report" | "json", path: string) => ({
    disabled: !done,
    then: () => done && attempt(errands.ask(call, done.results).then((made) => download({ ...made, path }))),
  });
  const sources = () => errands.ask("pack", project.value).then((made) => download({ ...made, path: `${stem}.zip` }));
  return (
    <>
      {!done && <p class="note">A report needs figures that are finished.</p>}
      <Item {...item("page", `${stem}_report.html`)} note="One page, to print or send">
        The report
      </Item>
      <Item {...item("report", `${stem}_report.zip`)} note="With every chart as SVG and every figure as CSV">
        The report’s folder
      </Item>
      <Item {...item("json", "results.json")} note="For other programs">
        The figures, as results.json
      </Item>
      <Item then={() => attempt(sources())} note="The scenario, its tables and its rule sets">
        The sources
      </Item>
      <p class="note">Each chart and table has its own buttons beneath it.</p>
    </>
  );
}
