// Two whole frames side by side, on which to click a mother and her daughters.
let clicks = [];
const panes = [0, 1].map(() => ({ title: html("small", { class: "soft" }), view: html("div", {}) }));

function drawPanes(done = "") {
  const frame = Number(byId("frame").value);
  const counted = [...items.values()].filter((item) => !isMitosis(item) &&
    (verdictOf(item) === "undecided" ? item.name.startsWith("event") : verdictOf(item) === "accept"));
  panes.forEach(({ title, view }, side) => {
    const t = frame - 1 + side, own = side ? clicks.slice(1) : clicks.slice(0, 1);
    const picture = svg("svg", { viewBox: `${LEFT} ${TOP} ${WIDTH} ${HEIGHT}`, style: `width: ${byId("zoom").value}%` },
      wholeFrame(t),
      counted.flatMap((item) => (item.about.frame === frame ? rings(correctionOf(item) ?? item.about, t, "known") : [])),
      own.map((place) => ring(place, side ? "" : "mother")));
    picture.onclick = (event) => side === Math.min(clicks.length, 1) && addClick(clicked(event, picture), frame);
    title.textContent = `Frame ${t}`;
    view.replaceChildren(picture);
  });
  const steps = ["Click the mother on the left. Dashed rings are counted already.", "Click one daughter on the right.", "Click her sister."];
  byId("step").textContent = done + steps[clicks.length];
}

function addClick(place, frame) {
  if (clicks.length === 2 && String(place) === String(clicks[1])) return; // a double click
  clicks.push(place);
  if (clicks.length < 3) return drawPanes();
  decide({ frame, mother_frame: frame - 1, cells: clicks }, "accept");
  clicks = [];
  line(queue[current]);
  drawPanes("Added to the list above. ");
}

panes.forEach(({ title, view }, side) => {
  byId("panes").append(html("div", {}, title, view));
  view.onscroll = () => panes[1 - side].view.scrollTo(view.scrollLeft, view.scrollTop);
});
byId("frame").max = frameCount - 1;
byId("zoom").onchange = () => drawPanes();
byId("frame").oninput = byId("restart").onclick = () => {
  clicks = [];
  drawPanes();
};
if (frameCount > 1) drawPanes();
else byId("panes").parentElement.replaceChildren("The movie has one frame.");
