// What stays in sight above the results: the sliders, the main figures, and how the work is going.
import type { Method } from "../engine/types";
import { isPinning } from "../figures/pin";
import { activity, start, stop } from "../figures/runs";
import { freshFrom, Grade, tiles, top } from "../figures/shown";
import { change, edit, pin, project } from "../work/current";
import { Controls, Settings } from "./Controls";
import { Item, Menu } from "./Menu";

export const Bench = () => (
  <div id="bench">
    <div id="dials">
      <Controls />
      <Tiles />
    </div>
    <div id="bar">
      <Status />
      <span class="gap" />
      <Settings />
      <Pin />
    </div>
  </div>
);

const Tiles = () => (
  <div id="tiles">
    {tiles.value.map(({ key, html, layer }) => (
      <div
        key={key}
        class="tile"
        data-stale={layer.revision < freshFrom.value}
        dangerouslySetInnerHTML={{ __html: html }}
      />
    ))}
  </div>
);

function Status() {
  const [now, layer] = [activity.value, top.value];
  const isBusy = now.state === "rough" || now.state === "final";
  const isFresh = layer !== null && layer.revision >= freshFrom.value;
  const isRough = isFresh && !layer.view.isExact && layer.grade < Grade.Partial;
  const figures = isFresh
    ? `${isRough ? "Rough: " : ""}${layer.view.method}`
    : layer
      ? "Out of date"
      : "No figures yet";
  return (
    <div id="status" data-state={now.state} data-fresh={isFresh} data-revision={layer?.revision}>
      <Menu id="method" label={now.state === "stopped" ? `Stopped. ${figures}` : figures}>
        <MethodForm />
      </Menu>
      {isBusy && (
        <span class="busy">
          <progress key={now.done === undefined} aria-label="Progress" value={now.done} />
          <button id="stop" class="link" onClick={stop}>
            Stop
          </button>
        </span>
      )}
      {now.state === "stopped" && (
        <button id="go-on" class="link" onClick={() => start()}>
          Run again
        </button>
      )}
    </div>
  );
}

function MethodForm() {
  const { method } = project.value;
  const set = (name: keyof Method) => (event: { currentTarget: { value: string } }) =>
    edit((it) => ({ ...it, method: { ...it.method, [name]: event.currentTarget.value } }));
  return (
    <div class="form">
      <label for="engine-choice">Work it out</label>
      <select id="engine-choice" value={method.engine} onChange={set("engine")}>
        <option value="auto">Exactly, where that is quick</option>
        <option value="exact">Exactly, or not at all</option>
        <option value="simulate">By playing trials</option>
      </select>
      <label for="trials">Trials</label>
      <input
        id="trials"
        defaultValue={method.trials}
        placeholder="Up to 1M"
        disabled={method.engine === "exact"}
        onChange={set("trials")}
      />
      <label for="seed">Seed</label>
      <input id="seed" defaultValue={method.seed} placeholder="1" onChange={set("seed")} />
    </div>
  );
}

function Pin() {
  const pinned = pin.value;
  const pinThis = () => change({ pin: project.value });
  const cannot = activity.value.state === "failed";
  if (!pinned) {
    return (
      <button id="pin" disabled={cannot} onClick={pinThis} title="Keep these figures, to compare others with">
        Pin
      </button>
    );
  }
  // The two change places, so that neither is lost.
  const swap = () => change({ project: pinned, pin: project.value });
  return (
    <Menu id="pinned" label={isPinning.value ? "Pinning…" : "Pinned"}>
      <Item then={pinThis} disabled={cannot}>
        Pin this run instead
      </Item>
      <Item then={swap} disabled={cannot} note="Its text and settings come back, and this run is pinned">
        Swap with the pinned run
      </Item>
      <Item then={() => change({ pin: null })}>Unpin</Item>
    </Menu>
  );
}
