for (const exhibit of navigator.clipboard?.write ? document.querySelectorAll("figure, .table") : []) {
  const copies = exhibit.matches("figure") ? "chart" : "table";
  const button = Object.assign(document.createElement("button"), { className: "copy", textContent: `Copy ${copies}` });
  button.dataset.copies = copies;
  exhibit.querySelector(".caption").append(button);
}

// A page that was sent on alone has no index beside it.
document.getElementById("to-index").hidden = location.search !== "?index";
