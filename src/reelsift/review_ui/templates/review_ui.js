const token = new URLSearchParams(location.search).get("token");
const QUEUES = { unsure: "Unsure clips", sample: "Test set" };
let queue = { name: "", clips: [] }, place = 0, clip = null, isBusy = false, frame = 0;

const address = (path, query) => `${path}?${new URLSearchParams({ token, ...query })}`;
const isBlind = () => queue.name === "sample";

async function ask(path, query, options) {
  const response = await fetch(address(path, { blind: isBlind(), ...query }), options);
  if (!response.ok) throw new Error(response.status === 500 ? await response.text() : response.statusText);
  return response.json();
}
const save = (path, body) => ask(path, { clip: clip?.clip_id }, { method: "POST", body });

// One thing at a time: a key that is pressed meanwhile would judge a clip that has not been seen.
async function act(action) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  try {
    await action();
    byId("fault").hidden = true;
  } catch (error) {
    byId("fault").textContent = `That did not work (${error.message}). Is reelsift review still running? What you did before is saved.`;
    byId("fault").hidden = false;
  }
  document.body.ariaBusy = isBusy = false;
}

async function open(name, path = "queue", query = { blind: name === "sample" }) {
  queue = { name, ...(await ask(path, query)) };
  for (const id in QUEUES) byId(id).ariaCurrent = id === name ? "page" : null;
  await show(0);
}

async function show(wanted) {
  const index = Math.max(0, Math.min(wanted, queue.clips.length));
  clip = index < queue.clips.length ? await ask("clip", { clip: queue.clips[index] }) : null;
  place = index;
  byId("workspace").hidden = !clip;
  byId("empty").hidden = !!clip;
  byId("workspace").dataset.clip = clip?.clip_id ?? "";
  if (clip) return draw();
  byId("video").pause();
  const [title, text] = byId("empty").children;
  title.textContent = queue.clips.length ? "That was the last clip" : queue.name in QUEUES ? "No clip is waiting here" : "Nothing was found";
  text.textContent = "Decisions take effect at the next run. Press 1 for the unsure clips, 2 for the test set, / to search, U to undo.";
}

function draw() {
  const own = { clip: clip.clip_id }, pill = (className, text) => [make("span", { className: `pill ${className}` }, text), " "];
  byId("stills").replaceChildren(...[0, 1, 2, 3, 4, 5].map((n) => make("img", { src: address(`still/${n}`, own), alt: "" })));
  byId("poster").src = byId("stills").children[(frame = 0)].src;
  Object.assign(byId("video"), { hidden: true, src: address("video", own) });
  byId("name").textContent = clip.title || clip.name;
  byId("facts").textContent = [`${clip.start_s.toFixed(1)} to ${clip.end_s.toFixed(1)} s`, `${clip.width}×${clip.height}`, clip.licence].filter(Boolean).join(" · ");
  byId("verdicts").replaceChildren(
    ...(clip.verdict ? pill(clip.verdict, `machine: ${clip.verdict}`) : []),
    ...(clip.accepted === null ? [] : clip.accepted ? pill("selected", "you: accepted") : pill("rejected", "you: rejected")),
    ...(clip.tags ?? []).flatMap((tag) => pill("", tag)),
  );
  byId("blind").hidden = !isBlind();
  byId("open").hidden = isBlind();
  byId("reason").textContent = clip.reason || clip.review_reason || "";
  byId("caption").value = clip.caption ?? "";
  byId("queue").textContent = QUEUES[queue.name] ?? queue.name;
  byId("progress").textContent = `${count(place + 1)} of ${count(queue.clips.length)}${queue.done ? `, and ${count(queue.done)} done before` : ""}`;
  const coming = queue.clips.slice(place + 1, place + 13);
  byId("coming").replaceChildren(...coming.map((id, n) => make("div", {
    className: "thumb", style: `background-image: url("${address("sprite", { clip: id })}")`, onclick: () => act(() => saveCaption().then(() => show(place + 1 + n))),
  })));
}

// The frames stand in for the clip until it plays, and for good where its source is not at hand.
setInterval(() => clip && byId("video").hidden && (byId("poster").src = byId("stills").children[++frame % 6].src), 450);
byId("video").onloadeddata = () => {
  byId("video").hidden = false;
  if (queue.clips[place + 1]) fetch(address("video", { clip: queue.clips[place + 1] })).then((reply) => reply.blob(), () => {});
};

async function judge(verdict) {
  if (!clip) return;
  await save(verdict);
  await show(place + 1);
}

async function undo() {
  const undone = (await save("undo")).clip;
  if (!undone) return;
  if (!queue.clips.includes(undone)) queue.clips.splice(place, 0, undone);
  await show(queue.clips.indexOf(undone));
}

const KEYS = {
  a: () => judge("accept"),
  r: () => judge("reject"),
  s: () => show(place + 1),
  b: () => show(place - 1),
  arrowright: () => show(place + 1),
  arrowleft: () => show(place - 1),
  u: undo,
  e: () => byId("caption").focus(),
  f: () => clip && open("Similar clips", "similar", { clip: clip.clip_id }),
  m: () => (byId("video").muted = !byId("video").muted),
  "/": () => byId("text").select(),
  1: () => open("unsure"),
  2: () => open("sample"),
};

async function saveCaption() {
  if (!clip || byId("caption").value === (clip.caption ?? "")) return;
  await save("caption", byId("caption").value);
  clip.caption = byId("caption").value;
}

// A caption that was typed is saved before anything else happens.
const press = (key) => act(async () => {
  await saveCaption();
  await KEYS[key]();
});

document.onkeydown = (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target === byId("caption") && (key === "Escape" || (key === "Enter" && !event.shiftKey))) {
    if (key === "Escape") target.value = clip.caption ?? "";
    event.preventDefault();
    target.blur();
    act(saveCaption);
  } else if (target.matches("input, textarea, select")) {
    if (key === "Escape") target.blur();
  } else if (key.toLowerCase() in KEYS && !event.repeat) {
    event.preventDefault();
    press(key.toLowerCase());
  }
};
for (const control of document.querySelectorAll("[data-key]")) control.onclick = () => press(control.dataset.key);
byId("search").onsubmit = (event) => {
  event.preventDefault();
  byId("text").blur();
  act(async () => {
    await saveCaption();
    await open("Found", "search", { text: byId("text").value, by: byId("by").value });
  });
};
act(() => open(location.hash === "#sample" ? "sample" : "unsure"));
