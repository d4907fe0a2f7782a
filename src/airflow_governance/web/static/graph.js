// Panning and zooming the lineage graph, and bringing out the path through one dataset.
"use strict";
const frame = document.querySelector(".graph");
const svg = frame?.querySelector("svg");

function centre(card) {
  const [inner, outer] = [card.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(inner.x + inner.width / 2 - outer.x - outer.width / 2, inner.y + 25 - outer.y - outer.height / 2);
}

function zoom(change) {
  const { width, height } = svg.viewBox.baseVal;
  const before = svg.width.baseVal.value / width;
  const fitting = Math.min(frame.clientWidth / width, frame.clientHeight / height, 1);
  const scale = change === "fit" ? fitting : Math.min(Math.max(before * change, fitting), 2);
  const [x, y] = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
  svg.setAttribute("width", width * scale);
  svg.setAttribute("height", height * scale);
  frame.scrollTo((x * scale) / before - frame.clientWidth / 2, (y * scale) / before - frame.clientHeight / 2);
}

function bringOut(id) {
  const wires = all(".wire", svg);
  const [ids, lit] = [new Set([id]), new Set()];
  for (const [near, far] of id ? [["to", "from"], ["from", "to"]] : []) {
    const onward = Map.groupBy(wires, (wire) => wire.dataset[near]);
    const reached = new Set([id]);
    for (const each of reached) {
      for (const wire of onward.get(each) ?? []) {
        lit.add(wire);
        ids.add(wire.dataset[far]);
        reached.add(wire.dataset[far]);
      }
    }
  }
  for (const wire of wires) wire.classList.toggle("faded", Boolean(id) && !lit.has(wire));
  for (const part of all(".card, .task", svg)) part.classList.toggle("faded", Boolean(id) && !ids.has(part.dataset.id ?? part.dataset.to));
}

if (svg) {
  // As much as can be shown while the names can be read.
  zoom(0.72);
  centre(svg.querySelector(".focus"));
  for (const button of all("[data-zoom]")) button.addEventListener("click", () => zoom(button.dataset.zoom));
  frame.addEventListener("pointermove", (event) => event.buttons === 1 && frame.scrollBy(-event.movementX, -event.movementY));
  for (const card of all(".card", svg)) {
    card.addEventListener("pointerenter", () => bringOut(card.dataset.id));
    card.addEventListener("pointerleave", () => bringOut(null));
  }
  document.querySelector("[data-finds]").addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    const card = wanted && all(".card", svg).find((each) => each.querySelector("title").textContent.toLowerCase().includes(wanted));
    bringOut(card ? card.dataset.id : null);
    if (card) centre(card);
  });
}
