import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { verdict } from "../figures/runs";
import { freshFrom, type Layer, type Placed, sections, top, whole } from "../figures/shown";
import { opening } from "../work/current";
import { equip, press } from "./exhibits";
import { reveal } from "./Files";
import { listenForMarks } from "./marks";
import { Prose, sentence } from "./Mistakes";

export function Results() {
  const [layer, studied] = [top.value, whole.value];
  useEffect(() => document.querySelectorAll("#results, #report").forEach((it) => it.scrollTo(0, 0)), [opening.value]);
  const mistake = verdict.value?.mistakes.find(({ isWarning }) => !isWarning);
  const [open, folded] = [false, true].map((isFolded) => sections.value.filter((it) => it.isFolded === isFolded));
  return (
    <div id="report" tabIndex={-1} onClick={showBacking}>
      {mistake && (
        <div id="out-of-date">
          <button onClick={() => reveal(mistake)}>
            <b>{layer ? "These figures are out of date." : "There are no figures yet."}</b>{" "}
            <Prose text={sentence(mistake.message)} />
          </button>
        </div>
      )}
      <div class="paper" key={opening.value}>
        {layer && <h1>{layer.view.title}</h1>}
        {layer && <Html class="lede" html={layer.view.description} layer={layer} />}
        {layer?.view.pinned && <p class="was">{layer.view.pinned}</p>}
        {studied?.view.answers && <Html id="answers" html={studied.view.answers} layer={studied} />}
        {open?.map((section) => (
          <Section key={section.key} section={section} />
        ))}
        {folded?.map((section) => (
          <Folded key={section.key} section={section} />
        ))}
        {studied && <Html id="closing" html={studied.view.closing} layer={studied} />}
      </div>
    </div>
  );
}

function showBacking({ target }: MouseEvent) {
  const key = (target as HTMLElement).dataset.shows;
  const section = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (section instanceof HTMLDetailsElement) section.open = true;
  if (section) section.scrollIntoView({ behavior: "smooth" });
}

function Folded({ section }: { section: Placed }) {
  const isOpen = useSignal(false);
  return (
    <details class="minor" data-key={section.key} onToggle={({ currentTarget }) => (isOpen.value = currentTarget.open)}>
      <summary>{section.heading}</summary>
      {isOpen.value && <Section section={section} />}
    </details>
  );
}

function Section({ section }: { section: Placed }) {
  const [holder, latest] = [useRef<HTMLDivElement>(null), useRef(section)];
  latest.current = section;
  useEffect(() => (holder.current ? listenForMarks(holder.current, () => latest.current) : undefined), []);
  return (
    <div ref={holder} data-key={section.key} onClick={(event) => press(event, section)}>
      <Html html={section.html} layer={section.layer} />
    </div>
  );
}

const FOCUSABLE = "a, button, input, summary, [tabindex]";

/** HTML from Rust, which has made the designer's text safe. The chosen views, the open folds and the focus outlive it. */
function Html({ html, layer, ...own }: { html: string; layer: Layer; id?: string; class?: string }) {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const all = <T extends HTMLElement>(selector: string) => [...element.querySelectorAll<T>(selector)];
    const chosen = all("input:checked").map(({ id }) => id);
    const opened = all("details[open] > summary").map(({ textContent }) => textContent);
    const focused = all(FOCUSABLE).indexOf(document.activeElement as HTMLElement);
    element.innerHTML = html;
    equip(element);
    for (const input of all<HTMLInputElement>("input")) input.checked ||= chosen.includes(input.id);
    for (const fold of all<HTMLDetailsElement>("details"))
      fold.open = opened.includes(fold.children[0]?.textContent ?? "");
    all(FOCUSABLE)[focused]?.focus({ preventScroll: true });
  }, [html]);
  return <div {...own} ref={holder} data-stale={layer.revision < freshFrom.value} />;
}
