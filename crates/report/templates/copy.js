// Copies a table or a chart for a rulebook, with its title and what it rests on. The words are all the page's own.

/** @param {Element} exhibit */
function wordsOf(exhibit) {
  const section = exhibit.closest("section");
  const heading = section?.querySelector("h2 .title, h2:not(:has(.title))")?.textContent ?? "";
  const own = exhibit.querySelector("h3.title")?.textContent ?? exhibit.querySelector("summary")?.textContent;
  const title = !own || own === "Table" ? heading : own.startsWith(heading) ? own : `${heading}: ${own}`;
  const note = `${exhibit.querySelector(".caption .note")?.textContent} ${section?.dataset.restsOn ?? ""}`.replace(/\s+/g, " ").trim();
  return { title, note };
}

/** @param {Element} exhibit */
function tableItem(exhibit) {
  const { title, note } = wordsOf(exhibit);
  const table = /** @type {HTMLTableElement} */ (exhibit.querySelector("table")?.cloneNode(true));
  const rows = [...table.rows].map((row) => [...row.cells]);
  // As for CSV, a spreadsheet must not run a label as a formula.
  /** @param {string} text */
  const safe = (text) => (/^\s*([=@]|[+-](?![\d.,]+%?( ± [\d.,]+%?)?( points)?$))/.test(text) ? `'${text}` : text);
  const lines = [[title], ...rows.map((row) => row.map((cell) => cell.textContent)), [note]].map((line) => line.map(safe).join("\t"));
  for (const cell of rows.flat()) {
    cell.style.textAlign = cell.className ? "left" : "right";
    cell.textContent = safe(cell.textContent);
  }
  /** @param {string} tag @param {string} words */
  const line = (tag, words) => Object.assign(document.createElement(tag), { textContent: safe(words) }).outerHTML;
  const html = `<p>${line("b", title)}</p>${table.outerHTML}<p>${line("small", note)}</p>`;
  /** @param {string} type @param {string} text */
  const blob = (type, text) => ({ [type]: new Blob([text], { type }) });
  return new ClipboardItem({ ...blob("text/html", html), ...blob("text/plain", lines.join("\n").trimEnd() + "\n") });
}

/** @param {CanvasRenderingContext2D} pen @param {string} words @param {string} font @param {number} room */
function wrapped(pen, words, font, room) {
  pen.font = font;
  /** @type {string[]} */
  const lines = [];
  for (const word of words.split(" ").filter(Boolean)) {
    const fits = lines.length && pen.measureText(`${lines.at(-1)} ${word}`).width <= room;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines.map((text) => ({ text, font }));
}

/** @param {Element} exhibit @returns {Promise<Blob>} */
async function picture(exhibit) {
  const [margin, detail] = [24, 2];
  const { title, note } = wordsOf(exhibit);
  const plot = new Image();
  plot.src = `data:image/svg+xml,${encodeURIComponent(exhibit.querySelector(".wide svg")?.outerHTML ?? "")}`;
  await plot.decode();
  const canvas = document.createElement("canvas");
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const above = wrapped(pen, title, "bold 19px Helvetica, Arial, sans-serif", plot.width);
  const below = wrapped(pen, note, "11px Helvetica, Arial, sans-serif", plot.width);
  const top = margin + 26 * above.length + 8;
  canvas.width = detail * (plot.width + 2 * margin);
  canvas.height = detail * (top + plot.height + 16 * below.length + margin);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(detail, detail);
  pen.drawImage(plot, margin, top);
  for (const { lines, y, step, color } of [
    { lines: above, y: margin + 16, step: 26, color: "#1f2933" },
    { lines: below, y: top + plot.height + 16, step: 16, color: "#5b6672" },
  ]) {
    lines.forEach(({ text, font }, at) => Object.assign(pen, { font, fillStyle: color }).fillText(text, margin, y + at * step));
  }
  return new Promise((resolve, reject) => canvas.toBlob((png) => (png ? resolve(png) : reject())));
}

addEventListener("click", async ({ target: button }) => {
  if (!(button instanceof HTMLButtonElement && button.dataset.copies)) return;
  const exhibit = button.closest("figure, .table");
  if (!exhibit) return;
  const item = exhibit.matches("figure") ? new ClipboardItem({ "image/png": picture(exhibit) }) : tableItem(exhibit);
  button.textContent = await navigator.clipboard.write([item]).then(() => "Copied", () => "Could not copy");
  setTimeout(() => (button.textContent = `Copy ${button.dataset.copies}`), 2000);
});
