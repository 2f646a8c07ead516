import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { examples, visitExample, visitText } from "../work/address";
import { attempt } from "../work/notice";
import { Dialog } from "./Dialog";

type Place = { name: string; anchor?: string };

export const manualPage = signal<Place | null>(null);

export const Manual = () => (manualPage.value ? <Reading place={manualPage.value} /> : null);

/** The bundler has turned the manual's links into these marks. */
function follow(event: MouseEvent) {
  const link = (event.target as Element).closest<HTMLElement>("[data-page], [data-example], [data-try]");
  if (!link) return;
  event.preventDefault();
  const { page, anchor, example } = link.dataset;
  manualPage.value = page ? { name: page, anchor } : null;
  if (example) attempt(examples().then((all) => all.filter(({ name }) => name === example).forEach(visitExample)));
  else if (!page) visitText(link.previousElementSibling?.textContent ?? "");
}

function Reading({ place }: { place: Place }) {
  const text = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const heading = text.current?.querySelector(`[data-heading="${CSS.escape(place.anchor ?? "")}"]`);
    if (heading) heading.scrollIntoView();
    else text.current?.scrollTo(0, 0);
  }, [place]);
  const html = MANUAL.find(({ name }) => name === place.name)?.html ?? "";
  return (
    <Dialog id="manual" title="The manual" onClose={() => (manualPage.value = null)}>
      <div class="book">
        <div class="contents" role="navigation">
          {MANUAL.map(({ name, title }) => (
            <button key={name} aria-pressed={name === place.name} onClick={() => (manualPage.value = { name })}>
              {title}
            </button>
          ))}
        </div>
        <div class="text" ref={text} tabIndex={0} onClick={follow} dangerouslySetInnerHTML={{ __html: html }} />
      </div>
    </Dialog>
  );
}
