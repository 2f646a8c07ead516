import { errands } from "../engine/lane";
import type { Control, Setting } from "../engine/types";
import { controls } from "../figures/runs";
import { top, whole } from "../figures/shown";
import { change, edit, project } from "../work/current";
import { attempt, complain } from "../work/notice";
import { withSetting } from "../work/project";
import { undoable } from "../work/transfer";

const standsFor = (setting: Setting, control: Control) =>
  setting.name === control.name && setting.over === control.over;
const settingOf = (control: Control) => project.value.settings.find((setting) => standsFor(setting, control));

export function Controls() {
  const read = [...(top.value?.params ?? []), ...(whole.value?.params ?? [])];
  const isRead = ({ name }: Control) => read.some((param) => name === param || name.startsWith(`${param}.`));
  const own = controls.value.filter(({ ruleSet }) => !ruleSet);
  const others = controls.value.filter((it) => it.ruleSet && (isRead(it) || settingOf(it)));
  if (!own.length && !others.length) return null;
  return (
    <div id="controls">
      <Rows controls={own} />
      {[...new Set(others.map(({ ruleSet }) => ruleSet))].map((name) => {
        const its = others.filter(({ ruleSet }) => ruleSet === name);
        const changed = its.filter(settingOf).length;
        return (
          <details key={name}>
            <summary>
              Params of {name}
              {changed > 0 && `, ${changed} changed`}
            </summary>
            <Rows controls={its} />
          </details>
        );
      })}
    </div>
  );
}

const Rows = ({ controls }: { controls: Control[] }) => (
  <div class="rows">
    {controls.map((control) => (
      <Row key={control.name} control={control} />
    ))}
  </div>
);

function Row({ control }: { control: Control }) {
  const [setting, id] = [settingOf(control), `param-${control.name}`];
  const set = (value: string | null) => edit((it) => withSetting(it, control, value === control.over ? null : value));
  return (
    <div class="control" data-param={control.name} data-set={setting !== undefined}>
      <label for={id} title={`${control.name}\n${control.description}`.trim()}>
        {control.label}
      </label>
      <Input id={id} control={control} value={setting?.value ?? control.value} set={set} />
      <button
        class="reset"
        title={`Back to ${control.over}`}
        aria-label={`Reset ${control.label}`}
        onClick={() => set(null)}
      >
        ↺
      </button>
    </div>
  );
}

type InputProps = { id: string; control: Control; value: string; set: (value: string | null) => void };

function Input({ id, control: { input, label }, value, set }: InputProps) {
  // The box is the browser's while it is being typed in, and is made anew when the value changes.
  const box = (own: { id?: string; class: string; "aria-label"?: string }, unit = "") => (
    <input
      {...own}
      ref={(it) => void (it && it !== document.activeElement && (it.value = value))}
      spellcheck={false}
      onChange={({ currentTarget: { value: typed } }) =>
        set(/^\s*-?[\d.]+\s*$/.test(typed) ? typed.trim() + unit : typed.trim() || null)
      }
    />
  );
  switch (input.kind) {
    case "slider":
      return (
        <>
          <input
            id={id}
            type="range"
            min={input.min}
            max={input.max}
            step={input.step}
            value={parseFloat(value)}
            aria-valuetext={value}
            onInput={({ currentTarget }) => set(currentTarget.value + input.unit)}
          />
          {box({ class: "value", "aria-label": `${label}, typed` }, input.unit)}
        </>
      );
    case "switch":
      return (
        <input
          id={id}
          type="checkbox"
          role="switch"
          checked={value === "true"}
          onChange={({ currentTarget }) => set(String(currentTarget.checked))}
        />
      );
    case "menu":
      return (
        <select id={id} value={value} onChange={({ currentTarget }) => set(currentTarget.value)}>
          {input.options.map(([option, name]) => (
            <option key={option} value={option}>
              {name}
            </option>
          ))}
        </select>
      );
    case "text":
      return box({ id, class: "written" });
  }
}

async function writeIn() {
  const before = project.value;
  const after = await errands.ask("writeSettings", before);
  if (project.value !== before) return;
  change({ project: after });
  const left = after.settings.filter((setting) => controls.value.some((control) => standsFor(setting, control)));
  if (left.length) complain(`The text has no plain place for ${left.map(({ name }) => name).join(", ")}.`);
  else undoable("The text now has these settings as its defaults.", before);
}

/** What can be done with all the settings at once. */
export const Settings = () =>
  controls.value.some(settingOf) ? (
    <>
      <button id="reset" class="link" onClick={() => edit((it) => ({ ...it, settings: [] }))}>
        Reset
      </button>
      <button id="write-in" class="link" onClick={() => attempt(writeIn())}>
        Write into the text
      </button>
    </>
  ) : null;
