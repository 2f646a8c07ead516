// Copies a table or a chart for a rulebook, with its title and what it rests on. The words are all the page's own.
function wordsOf(exhibit) {
  const section = exhibit.closest("section");
  const heading = section.querySelector("h2 .title, h2:not(:has(.title))").textContent;
  const own = exhibit.querySelector("h3.title")?.textContent ?? exhibit.querySelector("summary")?.textContent;
  const title = !own || own === "Table" ? heading : own.startsWith(heading) ? own : `${heading}: ${own}`;
  const note = `${exhibit.querySelector(".caption .note").textContent} ${section.dataset.restsOn ?? ""}`.replace(/\s+/g, " ").trim();
  return { title, note };
}

function tableItem(exhibit) {
  const { title, note } = wordsOf(exhibit);
  const table = exhibit.querySelector("table").cloneNode(true);
  const cells = (row) => [...row.cells].map((cell) => cell.textContent);
  // As for CSV, a spreadsheet must not run a label as a formula.
  const safe = (text) => (/^\s*([=@]|[+-](?![\d.,]+%?( ± [\d.,]+%?)?( points)?$))/.test(text) ? `'${text}` : text);
  const lines = [[title], ...[...table.rows].map(cells), [note]].map((line) => line.map(safe).join("\t"));
  for (const cell of table.querySelectorAll("th, td")) {
    cell.style.textAlign = cell.className ? "left" : "right";
    cell.textContent = safe(cell.textContent);
  }
  const line = (tag, words) => Object.assign(document.createElement(tag), { textContent: safe(words) }).outerHTML;
  const html = `<p>${line("b", title)}</p>${table.outerHTML}<p>${line("small", note)}</p>`;
  const blob = (type, text) => ({ [type]: new Blob([text], { type }) });
  return new ClipboardItem({ ...blob("text/html", html), ...blob("text/plain", lines.join("\n").trimEnd() + "\n") });
}

function wrapped(pen, words, font, room) {
  pen.font = font;
  const lines = [];
  for (const word of words.split(" ").filter(Boolean)) {
    const fits = lines.length && pen.measureText(`${lines.at(-1)} ${word}`).width <= room;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines.map((text) => ({ text, font }));
}

async function picture(exhibit) {
  const [margin, detail] = [24, 2];
  const { title, note } = wordsOf(exhibit);
  const plot = new Image();
  plot.src = `data:image/svg+xml,${encodeURIComponent(exhibit.querySelector(".wide svg").outerHTML)}`;
  await plot.decode();
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  const above = wrapped(pen, title, "bold 19px Helvetica, Arial, sans-serif", plot.width);
  const below = wrapped(pen, note, "11px Helvetica, Arial, sans-serif", plot.width);
  const top = margin + 26 * above.length + 8;
  canvas.width = detail * (plot.width + 2 * margin);
  canvas.height = detail * (top + plot.height + 16 * below.length + margin);
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(detail, detail);
  pen.drawImage(plot, margin, top);
  for (const [lines, y, step, color] of [[above, margin + 16, 26, "#1f2933"], [below, top + plot.height + 16, 16, "#5b6672"]]) {
    lines.forEach(({ text, font }, at) => Object.assign(pen, { font, fillStyle: color }).fillText(text, margin, y + at * step));
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}

const chartItem = (exhibit) => new ClipboardItem({ "image/png": picture(exhibit) });

addEventListener("click", async ({ target: button }) => {
  if (!button.matches("button[data-copies]")) return;
  const exhibit = button.closest("figure, .table");
  const item = exhibit.matches("figure") ? chartItem(exhibit) : tableItem(exhibit);
  button.textContent = await navigator.clipboard.write([item]).then(() => "Copied", () => "Could not copy");
  setTimeout(() => (button.textContent = `Copy ${button.dataset.copies}`), 2000);
});
