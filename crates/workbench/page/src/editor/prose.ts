// The language's words as elements. They quote the designer's text, so they only ever become text nodes.

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** One paragraph, with what stands between backticks as code. */
function prose(text: string): (Node | string)[] {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", "", part) : part));
}

export function paragraphs(lines: string[], className = ""): HTMLElement[] {
  return lines.filter(Boolean).map((line) => element("p", className, ...prose(line)));
}
