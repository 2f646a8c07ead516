import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import type { Language } from "./language";
import { element, paragraphs } from "./prose";

export function hover(language: Language, path: string): Extension {
  return hoverTooltip(
    async (view, at, side) => {
      const { doc } = view.state;
      const help = await language.hover(path, doc.toString(), Math.max(0, side < 0 ? at - 1 : at)).catch(() => null);
      if (!help || view.state.doc !== doc) return null;
      const dom = element("div", "odds-help", element("pre", "", help.title), ...paragraphs(help.doc.split("\n")));
      return { pos: help.from, end: help.to, above: true, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );
}
