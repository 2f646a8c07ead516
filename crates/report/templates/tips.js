"use strict";
// Shows the values under the pointer. Every figure, chart and switch on the page works without scripts.
const tip = Object.assign(document.createElement("div"), { className: "tip" });
const cursor = Object.assign(document.createElement("div"), { className: "cursor" });
/** @param {string} [list] */
const numbers = (list) => (list ? list.split(" ").map(Number) : []);

/** @param {number[]} spots @param {number} at */
function nearest(spots, at) {
  const gaps = spots.map((spot) => Math.abs(spot - at));
  return Math.max(0, gaps.indexOf(Math.min(...gaps)));
}

function hide() {
  tip.remove();
  cursor.remove();
}

/** @param {HTMLElement} plot @param {[string[], string[], string[]]} words @param {PointerEvent} event */
function show(plot, [rows, columns, texts], event) {
  const box = plot.getBoundingClientRect();
  const [x, y] = [event.clientX - box.left, event.clientY - box.top];
  const [xs, ys] = [numbers(plot.dataset.xs), numbers(plot.dataset.ys)];
  const [i, j] = [nearest(xs, (1000 * x) / box.width), nearest(ys, (1000 * y) / box.height)];
  const text = texts[i * Math.max(ys.length, 1) + j];
  if (!text) return hide();
  tip.textContent = (columns.length ? `${rows[i]}, ${columns[j]}` : rows[i + j]) + "\n" + text;
  const across = xs.length ? `left:calc(${Number(xs[i]) / 10}% - 1px);width:2px;` : "left:0;right:0;";
  cursor.style.cssText = across + (ys.length ? "display:none" : "top:24px;bottom:48px");
  plot.append(cursor, tip);
  const left = x + 14 + tip.offsetWidth > box.width ? x - 14 - tip.offsetWidth : x + 14;
  tip.style.left = `${Math.max(0, left)}px`;
  tip.style.top = `${y - 10 - tip.offsetHeight}px`;
}

const known = new WeakMap();
/** @param {PointerEvent} event */
function point(event) {
  const plot = event.target instanceof Element && event.target.closest(".plot");
  if (!(plot instanceof HTMLElement)) return hide();
  if (!known.has(plot)) known.set(plot, JSON.parse(plot.parentNode?.querySelector("script")?.textContent ?? ""));
  show(plot, known.get(plot), event);
}
// The workbench shares this script, and its charts come and go, so the window listens for them all.
addEventListener("pointermove", point);
addEventListener("pointerdown", point);
// A finger does not leave as a mouse does, so its tip ends at the next touch, or when this one turns into a scroll.
addEventListener("pointerout", (event) => event.pointerType === "mouse" && !event.relatedTarget && hide());
addEventListener("pointercancel", hide);
