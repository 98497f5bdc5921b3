const AT_ONCE = 40;
let shown = AT_ONCE;

function timeline(video) {
  const track = make("div", { className: "track" });
  const mark = (className, start, end, note = className) => {
    const element = make("i", { className, title: `${start.toFixed(2)} to ${end.toFixed(2)} s: ${note}` });
    element.style.left = `${(100 * start) / video.seconds}%`;
    element.style.width = `${(100 * (end - start)) / video.seconds}%`;
    track.append(element);
  };
  let reached = 0;
  for (const [start, end] of [...video.shots, [video.seconds, video.seconds]]) {
    if (start - reached > 0.005) mark("transition", reached, start, "transition or damage");
    if (end > start) mark("shot", start, end);
    reached = end;
  }
  for (const [start, end, verdict, reason] of video.clips) mark(verdict, start, end, reason || verdict);
  const name = make("span", { className: "cut", title: video.name }, video.title || video.name);
  return make("div", { className: "timeline" }, name, track, make("span", { className: "soft" }, span(video.seconds)));
}

function draw() {
  const wanted = byId("find").value.toLowerCase();
  const found = timelines.filter((video) => `${video.name} ${video.title}`.toLowerCase().includes(wanted));
  byId("timelines").replaceChildren(...found.slice(0, shown).map(timeline));
  byId("more").hidden = found.length <= shown;
}

byId("find").oninput = draw;
byId("more").onclick = () => {
  shown += AT_ONCE;
  draw();
};
draw();
