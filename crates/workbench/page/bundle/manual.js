// The manual's pages as HTML, with their links turned into marks that the page follows.
import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { Marked, Renderer } from "marked";

const REPOSITORY = new URL("../../../../", import.meta.url);
const PAGES = [
  ...["workbench", "tutorial", "coming-from", "language", "studies", "tables", "best-play", "house-rules"],
  ...["exact", "reports", "commands", "speed", "systems/gieden", "systems/elethian", "systems/chariot"],
];

/** @param {string} path */
const read = (path) => readFileSync(new URL(path, REPOSITORY), "utf8");

/** As GitHub names it. @param {string} heading */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

/** Whether it runs by itself: it records something, and reads no file. @param {string} code */
const canBeTried = (code) => /^\s*record\b/m.test(code) && !/^(table\b|use ")/m.test(code);

/** @param {string} name */
function page(name) {
  const beside = (/** @type {string} */ href) => posix.join("docs", posix.dirname(name), href);
  const text = read(`docs/${name}.md`);
  const marked = new Marked().use({
    renderer: {
      heading({ tokens, depth, text }) {
        return `<h${depth} data-heading="${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>`;
      },
      code(token) {
        const offer =
          /^odds( \S+\.odds)?$/.test(token.lang ?? "") && canBeTried(token.text)
            ? "<button data-try>Try it</button>"
            : "";
        return new Renderer().code(token) + offer;
      },
      link({ href, tokens }) {
        const words = this.parser.parseInline(tokens);
        if (/^https?:/.test(href)) return `<a href="${href}" target="_blank" rel="noreferrer">${words}</a>`;
        const [file = "", anchor = ""] = href.split("#");
        const path = file ? beside(file) : `docs/${name}.md`;
        const other = PAGES.find((it) => path === `docs/${it}.md`);
        if (other) return `<a href="#" data-page="${other}" data-anchor="${anchor}">${words}</a>`;
        const example = /^scenarios\/\w+\/(\w+)\.odds$/.exec(path)?.[1];
        const isShipped = example && read("scenarios/lib.rs").includes(`"${example}"`);
        return isShipped ? `<a href="#" data-example="${example}">${words}</a>` : words;
      },
      // A photograph of the page would only make the page larger.
      image({ href, text }) {
        if (!href.endsWith(".svg") || !existsSync(new URL(beside(href), REPOSITORY))) return "";
        return `<img alt="${text}" src="data:image/svg+xml,${encodeURIComponent(read(beside(href)))}">`;
      },
    },
  });
  return { name, title: /^# (.*)/m.exec(text)?.[1] ?? name, html: marked.parse(text, { async: false }) };
}

export const manual = () => PAGES.map(page);
