import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

type Props = { id: string; title: string; onClose: () => void; children: ComponentChildren };

/** It is open for as long as it is rendered. */
export function Dialog({ id, title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog
      id={id}
      ref={dialog}
      aria-labelledby={`${id}-title`}
      onClose={onClose}
      onMouseDown={({ target }) => target === dialog.current && close()}
    >
      <div>
        <header>
          <h2 id={`${id}-title`}>{title}</h2>
          <button aria-label="Close" onClick={close}>
            ✕
          </button>
        </header>
        {children}
      </div>
    </dialog>
  );
}
