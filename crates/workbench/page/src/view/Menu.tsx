import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

type Props = { id: string; label: ComponentChildren; title?: string; children: ComponentChildren };

/** What it holds is made anew each time that it opens. A click on an `.item` closes it. */
export function Menu({ id, label, title, children }: Props) {
  const [button, list] = [useRef<HTMLButtonElement>(null), useRef<HTMLDivElement>(null)];
  const isOpen = useSignal(false);
  const toggle = ({ newState }: ToggleEvent) => {
    isOpen.value = newState === "open";
    const { left = 0, bottom = 0 } = button.current?.getBoundingClientRect() ?? {};
    list.current?.style.setProperty("--left", `${left}px`);
    list.current?.style.setProperty("--top", `${bottom + 4}px`);
  };
  const step = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const items = [...(list.current?.querySelectorAll<HTMLElement>(".item:enabled") ?? [])];
    if (!by || !items.length) return;
    event.preventDefault();
    items.at((items.indexOf(document.activeElement as HTMLElement) + by) % items.length)?.focus();
  };
  return (
    <span onKeyDown={step}>
      <button id={id} ref={button} popovertarget={`${id}-menu`} class="opens" title={title} aria-label={title}>
        {label}
      </button>
      <div
        id={`${id}-menu`}
        ref={list}
        popover="auto"
        class="menu"
        onBeforeToggle={toggle}
        onClick={({ target }) => (target as Element).closest(".item") && list.current?.hidePopover()}
      >
        {isOpen.value && children}
      </div>
    </span>
  );
}

type ItemProps = { then: () => void; note?: string; disabled?: boolean; children: ComponentChildren };

export const Item = ({ then, note, disabled, children }: ItemProps) => (
  <button class="item" onClick={then} disabled={disabled}>
    {children}
    {note && <small>{note}</small>}
  </button>
);
