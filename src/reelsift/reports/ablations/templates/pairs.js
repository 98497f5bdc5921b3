const MOST_SHOWN = 12;

function side(own, other) {
  const [a, b] = [own.selectedIndex, other.selectedIndex];
  const found = examples.filter((example) => example.selected_by[a] && !example.held_by[b]).slice(0, MOST_SHOWN);
  const cards = found.map(({ card, reasons }) => make("figure", { className: "card" },
    make("div", { className: `thumb p${card.picture}`, title: card.clip_id }),
    make("b", {}, card.title || card.name),
    make("p", { className: "soft" }, `${other.value}: ${reasons[b] || "cut differently"}`)));
  const total = pairs.only[a][b], shown = found.length < total ? `; ${found.length} shown` : "";
  return make("div", {}, make("h3", {}, `Only in ${own.value}: ${count(total)} clips${shown}`), make("div", { className: "cards" }, ...cards));
}

function draw() {
  const [left, right] = [byId("left"), byId("right")];
  byId("overlap").textContent = `${(100 * pairs.overlap[left.selectedIndex][right.selectedIndex]).toFixed(1)}% overlap`;
  byId("sides").replaceChildren(side(left, right), side(right, left));
}

byId("left").onchange = byId("right").onchange = draw;
draw();
