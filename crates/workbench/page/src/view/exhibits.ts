// The buttons under each chart and table. The report's own script does the copying.
import { errands } from "../engine/lane";
import type { Exhibit, File } from "../engine/types";
import type { Placed } from "../figures/shown";
import { attempt } from "../work/notice";
import { download } from "../work/transfer";

/** The pixels of a PNG to each of the SVG's, as in a report's folder. */
const DETAIL = 2;

function button(label: string, data: Record<string, string>) {
  const made = Object.assign(document.createElement("button"), { className: "copy", textContent: label });
  Object.assign(made.dataset, data);
  return made;
}

export function equip(within: HTMLElement) {
  for (const exhibit of within.querySelectorAll("figure, .table")) {
    const [copies, formats] = exhibit.matches("figure") ? ["chart", ["PNG", "SVG"]] : ["table", ["CSV"]];
    const buttons = formats.map((saves) => button(saves, { saves }));
    if ("clipboard" in navigator) buttons.unshift(button(`Copy ${copies}`, { copies }));
    exhibit.querySelector(".caption")?.append(...buttons);
  }
  for (const plot of within.querySelectorAll(".plot[data-marks]")) {
    const ariaLabel = "Chart. The arrow keys pick a bar, and Enter tells a trial that ended there.";
    Object.assign(plot, { tabIndex: 0, role: "application", ariaLabel });
  }
  for (const link of within.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
}

/** The chart or the table that `inside` is a part of. */
export function exhibitOf(inside: Element, { key, layer: { results, pinned } }: Placed): Exhibit {
  const kind = inside.closest("figure") ? "figure" : ".table";
  const all = [...(inside.closest("section")?.querySelectorAll(kind) ?? [])];
  return { results, pinned, section: key, nth: all.findIndex((exhibit) => exhibit.contains(inside)) };
}

async function rendered(svg: File) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg.bytes], { type: "image/svg+xml" }));
  await image.decode();
  const canvas = new OffscreenCanvas(DETAIL * image.width, DETAIL * image.height);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return { path: svg.path.replace(/svg$/, "png"), bytes: await canvas.convertToBlob() };
}

export function press({ target }: MouseEvent, section: Placed) {
  const format = (target as HTMLElement).dataset.saves;
  if (!format) return;
  const made = errands.ask(format === "CSV" ? "csv" : "picture", exhibitOf(target as Element, section));
  attempt(made.then(async (file) => file && download(format === "PNG" ? await rendered(file) : file)));
}
