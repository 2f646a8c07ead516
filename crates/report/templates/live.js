"use strict";
const banner = Object.assign(document.createElement("div"), { id: "mistake", role: "alert", hidden: true });
const stale = document.querySelector("main") ? ", so the figures below are out of date" : "";
banner.append(Object.assign(document.createElement("b"), { textContent: `The last save has a mistake${stale}.` }));
banner.append(document.createElement("pre"));
document.body.prepend(banner);

// The chosen views and the open folds outlive a reload.
const folds = [...document.querySelectorAll("details")];
const foldName = (fold) => `${fold.parentNode.closest("[id]").id}/${fold.firstElementChild.textContent}`;
const kept = JSON.parse(sessionStorage.getItem(location.pathname));
sessionStorage.removeItem(location.pathname);
if (kept) {
  for (const input of document.querySelectorAll("input")) input.checked ||= kept.views.includes(input.id);
  for (const fold of folds) fold.open = kept.folds.includes(foldName(fold));
  scrollTo(0, kept.y);
}

function latest(stamp, mistake) {
  if (stamp !== "STAMP") {
    const views = [...document.querySelectorAll("input:checked")].map((input) => input.id);
    const open = folds.filter((fold) => fold.open).map(foldName);
    sessionStorage.setItem(location.pathname, JSON.stringify({ views, folds: open, y: scrollY }));
    location.reload();
  } else if (banner.lastChild.textContent !== mistake) {
    banner.lastChild.textContent = mistake;
    banner.hidden = !mistake;
  }
}

// A page that is opened from a file may load a script from beside it, but may not fetch anything.
setInterval(() => {
  const script = document.createElement("script");
  script.src = `NEWS_FILE?${Date.now()}`;
  script.onload = script.onerror = () => script.remove();
  document.head.append(script);
}, 200);
