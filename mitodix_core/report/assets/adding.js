// Two whole frames side by side, on which to click a mother and her daughters.
let clicks = [], ringed = "";
const panes = [0, 1].map(() => ({ title: html("small", { class: "soft" }), view: html("div", {}) }));

const countedInPanes = (frame = Number(byId("frame").value)) =>
  [...rows.keys()].filter((item) => item.about.frame === frame).map(divisionOf);

function drawPanes(done = "") {
  const frame = Number(byId("frame").value);
  const slab = byId("depth").value, counted = countedInPanes();
  ringed = JSON.stringify(counted);
  panes.forEach(({ title, view }, side) => {
    const t = frame - 1 + side, own = side ? clicks.slice(1) : clicks.slice(0, 1);
    const picture = svg("svg", { viewBox: `${LEFT} ${TOP} ${WIDTH} ${HEIGHT}`, style: `width: ${byId("zoom").value}%` },
      wholeFrame(t, slab),
      counted.flatMap((one) => rings(one, t, "known")),
      own.map(({ place }) => ring(place, side ? "" : "mother")));
    picture.onclick = (event) => side === Math.min(clicks.length, 1) &&
      addClick(target(t, pointer(event, picture), slab === "" ? undefined : span(data.slabs[slab])), frame);
    title.textContent = `Frame ${t}`;
    view.replaceChildren(picture);
  });
  const steps = ["Click the mother on the left. Dashed rings are counted already.", "Click one daughter on the right.", "Click her sister."];
  byId("step").textContent = done + steps[clicks.length];
}

function addClick(click, frame) {
  if (clicks.length === 2 && apart(click.place, clicks[1].place) < SAME) return drawPanes("That is the same daughter. ");
  clicks.push(click);
  if (clicks.length < 3) return drawPanes();
  const [cells, masks, labels] = ["place", "mask", "label"].map((name) => clicks.map((one) => one[name]));
  const about = { frame, mother_frame: frame - 1, cells, masks, labels }, lostBefore = new Set(lostTo.keys());
  decide({ about, added: true }, "accept");
  clicks = [];
  line(queue[current]);
  const item = items.get(keyOf(about)), rivals = [...lostTo.keys()].filter((one) => !lostBefore.has(one)).length;
  drawPanes(`Added above as ${titleOf(item).toLowerCase()}${rivals ? `, in place of ${rivals} that shared a cell with it` : ""}. `);
}

panes.forEach(({ title, view }, side) => {
  byId("panes").append(html("div", {}, title, view));
  view.onscroll = () => panes[1 - side].view.scrollTo(view.scrollLeft, view.scrollTop);
});
byId("frame").max = frameCount - 1;
byId("depth").hidden = !data.slabs.length;
byId("depth").append(...data.slabs.map((slab, value) => html("option", { value }, `z ${span(slab).map((at) => short(at)).join(" to ")}`)));
byId("zoom").onchange = byId("depth").onchange = () => drawPanes();
byId("frame").oninput = byId("restart").onclick = () => {
  clicks = [];
  drawPanes();
};
if (frameCount > 1) {
  drawPanes();
  addEventListener("drawn", () => ringed !== JSON.stringify(countedInPanes()) && drawPanes());
} else byId("panes").parentElement.replaceChildren("The movie has one frame.");
