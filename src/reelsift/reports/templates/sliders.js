const BINS = 60, STEPS = 1000, ACROSS = 8;

function unpack(base64, Kind) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Kind(bytes.buffer);
}

const seconds = unpack(numbers.seconds, Float64Array);
const [capped, endorsed, unasked] = [numbers.capped, numbers.endorsed, numbers.unasked].map((text) => unpack(text, Uint8Array));
const columns = new Map(numbers.measures.map(({ name, values }) => [name, unpack(values, Float64Array)]));
const limits = numbers.limits.map((limit) => ({ ...limit, configured: limit.value }));
const examples = [...byId("examples").content.children];
const brief = (value) => Number(value.toPrecision(3));

// As in verdicts/rules.py: a value at the limit is within it, and so is one that was not measured.
const breaks = (limit, value) => limit.value !== null && (limit.side === "min" ? value < limit.value : value > limit.value);

function judge() {
  const ruled = capped.map((isCapped) => !isCapped), kept = endorsed.slice();
  for (const limit of limits.filter(({ value }) => value !== null)) {
    const values = columns.get(limit.column), passing = limit.follows_review ? kept : ruled;
    for (let i = 0; i < values.length; i++) if (breaks(limit, values[i])) passing[i] = 0;
  }
  return { ruled, kept: kept.map((isKept, i) => isKept & ruled[i]) };
}

// Places from 0 to 1 along a measure's range, logarithmic where most values crowd at its low end.
function axisOf(values, own) {
  const known = values.filter(Number.isFinite).sort();
  const marks = [...own.map(({ value }) => value), known[0], known.at(-1)].filter(Number.isFinite);
  const low = marks.length ? Math.min(...marks) : 0, range = Math.max(low, ...marks) - low || 1;
  const knee = Math.max(known[known.length >> 1] - low, range / 5000) / 4;
  const isLog = knee < range / 24, full = Math.log1p(range / knee);
  return {
    isLog,
    place: (value) => Math.max(0, Math.min(1, isLog ? Math.log1p(Math.max(0, value - low) / knee) / full : (value - low) / range)),
    value: (place) => low + (isLog ? knee * Math.expm1(place * full) : place * range),
  };
}

function slider(limit, axis) {
  const key = limit.path.join("."), isRequired = limit.path.at(-1).startsWith("min_");
  const range = make("input", { type: "range", max: STEPS, ariaLabel: `${key} slider` });
  const exact = make("input", { type: "number", step: "any", placeholder: "off", ariaLabel: key });
  const element = make("div", { className: "limit" }, range, make("code", { className: "soft" }, key), exact);
  const offEnd = limit.side === "min" ? 0 : STEPS;
  const set = (value) => {
    limit.value = value ?? (isRequired ? 0 : null);
    update();
  };
  range.oninput = () => set(range.valueAsNumber === offEnd ? null : brief(axis.value(range.valueAsNumber / STEPS)));
  exact.oninput = () => set(exact.value === "" ? null : exact.valueAsNumber);
  limit.show = () => {
    element.classList.toggle("unset", limit.value === null);
    if (document.activeElement !== range) range.value = limit.value === null ? offEnd : STEPS * axis.place(limit.value);
    if (document.activeElement !== exact) exact.value = limit.value ?? "";
  };
  return element;
}

function measure(name, values) {
  const own = limits.filter(({ column }) => column === name), axis = axisOf(values, own);
  const binOf = Int8Array.from(values, (value) => (Number.isNaN(value) ? -1 : Math.min(BINS - 1, axis.place(value) * BINS)));
  const tally = (which) => binOf.reduce((sums, bin, i) => (bin >= 0 && which(i) && sums[bin]++, sums), new Array(BINS).fill(0));
  const all = tally(() => true), most = Math.max(1, ...all), bars = all.map((n) => make("i", { title: count(n) }));
  bars.forEach((bar, bin) => (bar.style.height = all[bin] ? `max(2px, ${(100 * all[bin]) / most}%)` : 0));
  const valueOf = (example) => values[example.dataset.row];
  const pool = examples.filter((example) => !Number.isNaN(valueOf(example))).sort((a, b) => valueOf(a) - valueOf(b));
  const shown = Math.min(ACROSS, pool.length);
  const across = Array.from({ length: shown }, (_, i) => pool[Math.round((i * (pool.length - 1)) / Math.max(1, shown - 1))]);
  const row = (title, chosen) => [
    make("h3", {}, title),
    make("div", { className: "row" }, ...chosen.map((example) => {
      const className = own.some((limit) => breaks(limit, valueOf(example))) ? "out" : "";
      return make("div", { className }, example.firstElementChild.cloneNode(), `${Number(valueOf(example).toPrecision(4))}`);
    })),
  ];
  const [note, chart, pictures] = [make("small"), make("div", { className: "histogram" }), make("div")];
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((place) => make("span", {}, `${brief(axis.value(place))}`));
  byId("measures").append(make("section", { className: "panel measure" }, make("h2", {}, name, note), chart,
    make("div", { className: "axis" }, ...ticks), ...own.map((limit) => slider(limit, axis)), pictures));

  let drawnFor;
  return (kept) => {
    tally((i) => kept[i]).forEach((n, bin) => bars[bin].style.setProperty("--kept", `${(100 * n) / (all[bin] || 1)}%`));
    const state = JSON.stringify(own.map(({ value }) => value));
    if (state === drawnFor) return;
    drawnFor = state;
    const active = own.filter(({ value }) => value !== null);
    const beyond = values.filter((value) => active.some((limit) => breaks(limit, value))).length;
    note.textContent = [active.length && `${count(scaled(beyond))} beyond its thresholds`, axis.isLog && "log scale"].filter(Boolean).join(" · ");
    chart.replaceChildren(...bars, ...active.map(({ value }) => make("u", { style: `left: ${100 * axis.place(value)}%` })));
    pictures.replaceChildren(...row("Across the range", across), ...active.flatMap((limit) => {
      const isLow = (example) => breaks(limit, valueOf(example)) === (limit.side === "min");
      const [low, high] = [pool.filter(isLow), pool.filter((example) => !isLow(example))];
      return low.length && high.length ? row(`Either side of ${limit.value}`, [...low.slice(-ACROSS / 2), ...high.slice(0, ACROSS / 2)]) : [];
    }));
  };
}

function yaml() {
  const tree = {};
  for (const { path, value } of limits.filter((limit) => limit.value !== limit.configured)) {
    path.slice(0, -1).reduce((node, key) => (node[key] ??= {}), tree)[path.at(-1)] = String(value);
  }
  const lines = (node, indent) => Object.entries(node).flatMap(([key, child]) =>
    typeof child === "string" ? `${indent}${key}: ${child}` : [`${indent}${key}:`, ...lines(child, `${indent}  `)]);
  return lines(tree, "").join("\n") || "# Nothing is changed.";
}

const scaled = (amount) => (amount * numbers.total) / (seconds.length || 1);
const redraws = [...columns].map(([name, values]) => measure(name, values));

function update() {
  const { ruled, kept } = judge(), sum = (term) => scaled(ruled.reduce((total, _, i) => total + term(i), 0));
  const waiting = sum((i) => ruled[i] & unasked[i]);
  byId("ruled").textContent = count(sum((i) => ruled[i]));
  byId("kept").textContent = count(sum((i) => kept[i]));
  byId("length").textContent = span(sum((i) => kept[i] * seconds[i]));
  byId("unasked").textContent = count(waiting);
  byId("unasked").parentElement.hidden = !waiting;
  byId("yaml").textContent = yaml();
  limits.forEach((limit) => limit.show());
  redraws.forEach((redraw) => redraw(kept));
}

byId("reset").onclick = () => {
  limits.forEach((limit) => (limit.value = limit.configured));
  update();
};
byId("copy").onclick = () => {
  getSelection().selectAllChildren(byId("yaml"));
  navigator.clipboard?.writeText(yaml());
};
update();
