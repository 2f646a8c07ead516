// Picks a bar, a point or a cell of a chart, by pointer or by keyboard, to hear of a trial that ended there.
import type { Placed } from "../figures/shown";
import { exhibitOf } from "./exhibits";
import { doubt } from "./StoryDialog";

/** Its edges are in thousandths of the plot. */
type Mark = { cell: [number, number]; left: number; top: number; right: number; foot: number };

/** How far beside a mark a pointer may be. */
const REACH = 15;

const outline = Object.assign(document.createElement("div"), { className: "picked" });
let picked = -1;

function marksOf(plot: HTMLElement): Mark[] {
  return (plot.dataset.marks ?? "").split(",").map((numbers) => {
    const [row = 0, column = 0, left = 0, top = 0, right = 0, foot = 0] = numbers.split(" ").map(Number);
    return { cell: [row, column], left, top, right, foot };
  });
}

/** A low bar is picked from anywhere above it, and a short one from anywhere along its row. */
function nearest(plot: HTMLElement, { clientX, clientY }: MouseEvent): number {
  const box = plot.getBoundingClientRect();
  const [x, y] = [(1000 * (clientX - box.left)) / box.width, (1000 * (clientY - box.top)) / box.height];
  const [across, down] = [plot.dataset.xs ? 1 : 0.001, plot.dataset.ys ? 1 : 0.001];
  const distances = marksOf(plot).map(
    ({ left, top, right, foot }) => across * Math.max(left - x, x - right, 0) + down * Math.max(top - y, y - foot, 0),
  );
  const least = Math.min(...distances);
  return least <= REACH ? distances.indexOf(least) : -1;
}

function pick(plot: HTMLElement, at: number): Mark | undefined {
  const mark = marksOf(plot)[(picked = at)];
  if (!mark) return void outline.remove();
  const edges = [mark.top, 1000 - mark.right, 1000 - mark.foot, mark.left];
  outline.style.inset = edges.map((edge) => `calc(${edge / 10}% - 2px)`).join(" ");
  if (outline.parentNode !== plot) plot.append(outline);
  return mark;
}

/** Brings up the tip, as a pointer there would. */
function pointAt(plot: HTMLElement, { left, top, right, foot }: Mark) {
  const box = plot.getBoundingClientRect();
  const [clientX, clientY] = [
    box.left + (box.width * (left + right)) / 2000,
    box.top + (box.height * (top + foot)) / 2000,
  ];
  plot.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
}

export function listenForMarks(holder: HTMLElement, section: () => Placed) {
  const plotOf = ({ target }: Event) => (target as Element).closest<HTMLElement>(".plot[data-marks]");
  const ask = (plot: HTMLElement, mark?: Mark) => {
    if (!mark) return;
    doubt.value = { project: section().layer.project, chart: exhibitOf(plot, section()), cell: mark.cell, turn: 0 };
  };
  holder.onpointermove = (event) => {
    const plot = plotOf(event);
    if (!plot) outline.remove();
    else if (event.isTrusted) pick(plot, nearest(plot, event));
  };
  holder.onpointerleave = () => outline.remove();
  holder.onclick = (event) => {
    const plot = plotOf(event);
    if (plot) ask(plot, pick(plot, nearest(plot, event)));
  };
  holder.onkeydown = (event) => {
    const plot = plotOf(event);
    const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Enter: 0, " ": 0 }[event.key];
    if (!plot || by === undefined) return;
    event.preventDefault();
    const at = outline.parentNode === plot ? picked + by : 0;
    const mark = pick(plot, Math.max(0, Math.min(at, marksOf(plot).length - 1)));
    if (by === 0) ask(plot, mark);
    else if (mark) pointAt(plot, mark);
  };
}
