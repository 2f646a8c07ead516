// Colour comes from a worker. Until it does, the last colours move with the text, so nothing flickers or waits.

import { type ChangeDesc, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import type { Colour, Language } from "./language";

const recolour = StateEffect.define<DecorationSet>();

const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((effect) => effect.is(recolour))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** A letter typed at the end of a word takes that word's colour. */
function mark({ from, to, kind }: Colour) {
  return Decoration.mark({ class: `odds-${kind}`, inclusiveEnd: true }).range(from, to);
}

/** Asks about one text at a time, so that fast typing builds up no queue. */
class Painter {
  /** What has been typed since the question that is under way. */
  private since: ChangeDesc | null = null;
  private isGone = false;

  constructor(
    private readonly view: EditorView,
    private readonly ask: (text: string) => Promise<Colour[]>,
  ) {
    void this.paint();
  }

  update({ docChanged, changes }: ViewUpdate) {
    if (!docChanged) return;
    if (this.since) this.since = this.since.composeDesc(changes);
    else void this.paint();
  }

  destroy() {
    this.isGone = true;
  }

  private async paint() {
    do {
      this.since = this.view.state.changes();
      const colours = await this.ask(this.view.state.doc.toString()).catch(() => null);
      if (this.isGone) return;
      if (colours) this.view.dispatch({ effects: recolour.of(Decoration.set(colours.map(mark)).map(this.since)) });
    } while (!this.since.empty);
    this.since = null;
  }
}

export function colour(language: Language, path: string): Extension {
  return [marks, ViewPlugin.define((view) => new Painter(view, (text) => language.colours(path, text)))];
}
