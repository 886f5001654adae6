// Clicking divisions for `mitodix train`. One is { frame, cells }: the daughters' first frame, then (x, y, perhaps z) of
// the mother and of both daughters or neither.
const [width, height] = [...data.shape].reverse(), deep = data.shape.length === 3;
const STORE = `mitodix annotations ${data.movie}`;
const RING = Math.max(Math.min(width, height) / 80, 4), SAME = 2; // pixels within which two clicks mean one cell
const earlier = [];
let work = { divisions: [], open: null }, saved = "[]", canStore = true, complaint = "";

function recall() {
  try {
    const kept = JSON.parse(localStorage.getItem(STORE));
    if (kept) [work, saved] = [{ ...work, divisions: kept.divisions }, kept.saved];
  } catch {
    canStore = false;
  }
}

function keep() {
  try {
    localStorage.setItem(STORE, JSON.stringify({ divisions: work.divisions, saved }));
  } catch {
    canStore = false;
  }
  list();
}

const isSaved = () => JSON.stringify(work.divisions) === saved;
const slice = () => byId("slice").selectedIndex;

function change(next, frame) {
  earlier.push(work);
  work = { ...work, ...next };
  keep();
  if (frame === undefined) player.draw();
  else player.go(frame);
}

function undo() {
  if (!earlier.length) return;
  const { open } = work;
  work = earlier.pop();
  keep();
  if (work.open) player.go(work.open.frame);
  else if (open) player.go(open.frame - 1); // back to the mother
  else player.draw();
}

const finish = (division) => change({ divisions: [...work.divisions, division], open: null });

function objection(t, place) {
  const { divisions, open } = work, same = (other) => Math.hypot(...place.map((at, i) => at - other[i])) < SAME;
  if (open) return t !== open.frame ? `That was frame ${t}.` : open.cells.slice(1).some(same) && "That is the same daughter.";
  if (t === data.pictures.length - 1) return "No frame follows this one.";
  return divisions.some(({ frame, cells }) => frame === t + 1 && same(cells[0])) && "She is listed already.";
}

function pick(t, x, y) {
  const place = [x, y].map((at) => Number(at.toFixed(1))).concat(deep ? [slice()] : []), { open } = work;
  complaint = objection(t, place);
  if (complaint) player.draw();
  else if (!open) change({ open: { frame: t + 1, cells: [place] } }, t + 1);
  else if (open.cells.length === 1) change({ open: { ...open, cells: [...open.cells, place] } });
  else finish({ ...open, cells: [...open.cells, place] });
}

// In the daughters' frame, a dashed ring shows where their mother was. So it does for cells in other slices.
function annotations(t) {
  const mark = (cell, kind) => circleAt(cell, RING, `${kind} ${deep && cell[2] !== slice() ? "faint" : ""}`);
  return [...work.divisions, ...(work.open ? [work.open] : [])].flatMap(({ frame, cells: [mother, ...daughters] }) =>
    t === frame - 1 ? [mark(mother, "mother")] : t === frame ? [mark(mother, "mother faint"), ...daughters.map((cell) => mark(cell, ""))] : []);
}

function instruct() {
  const { open } = work;
  const step = open ? `Click ${open.cells.length === 1 ? "one daughter" : "her sister"} in frame ${open.frame}.` : "Click a mother in her last frame as one cell.";
  byId("next-step").textContent = complaint ? `${complaint} ${step}` : step;
  byId("lone").disabled = !open;
  byId("undo").disabled = !earlier.length;
  complaint = "";
}

function list() {
  const { divisions } = work, whole = divisions.filter(({ cells }) => cells.length === 3).length;
  const action = (text, onclick) => Object.assign(html("button", {}, text), { onclick });
  byId("annotated").replaceChildren(...divisions.map((one) => html("li", {},
    `Frame ${one.frame}, mother at (${one.cells[0].join(", ")})${one.cells.length === 1 ? ", no daughters" : ""} `,
    action("Show", () => {
      byId("slice").selectedIndex = one.cells[0][2] ?? 0;
      player.show(one.frame - 1, one.cells[0], 30 * RING);
    }), " ",
    action("Remove", () => change({ divisions: divisions.filter((other) => other !== one) })))));
  byId("status").textContent = `${divisions.length} annotated, ${whole} with both daughters.` +
    (isSaved() ? "" : " Not saved yet.") + (canStore ? "" : " This browser keeps nothing: save before you leave.");
  byId("save").disabled = !divisions.length;
}

function save() {
  const letters = [..."xyz".slice(0, data.shape.length)], columns = (cell) => data.roles.flatMap((role, i) => letters.map((axis, j) => cell(role, axis, i, j)));
  const rows = [...work.divisions].sort((a, b) => a.frame - b.frame).map(({ frame, cells }) => [frame, ...columns((_, __, i, j) => cells[i]?.[j] ?? "")]);
  const table = [["frame", ...columns((role, axis) => `${role}_${axis}`)], ...rows].map((row) => `${row}\n`);
  html("a", { href: URL.createObjectURL(new Blob(table, { type: "text/csv" })), download: data.file }).click();
  saved = JSON.stringify(work.divisions);
  keep();
}

for (const [id, names] of [["channel", data.channels], ["slice", [...Array(deep ? data.shape[0] : 1).keys()]]]) {
  byId(id).append(...names.map((name) => html("option", {}, String(name))));
  byId(id).onchange = () => player.draw();
  byId(`${id}s`).hidden = names.length < 2;
}
const player = makePlayer(byId("player"), {
  count: data.pictures.length,
  bounds: [[-0.5, -0.5], [height - 0.5, width - 0.5]],
  picture: (t) => svg("image", { href: `data:image/jpeg;base64,${data.pictures[t][byId("channel").selectedIndex][slice()]}`, x: -0.5, y: -0.5, width, height }),
  layers: { Divisions: annotations },
  pick,
  drawn: instruct,
});

function deeper(step) {
  byId("slice").selectedIndex = Math.min(Math.max(slice() + step, 0), byId("slice").length - 1);
  player.draw();
}
const KEYS = { u: undo, escape: () => work.open && change({ open: null }, work.open.frame - 1), "[": () => deeper(-1), "]": () => deeper(1) };
addEventListener("keydown", (event) => !event.metaKey && event.ctrlKey === event.altKey && KEYS[event.key.toLowerCase()]?.(), true);
addEventListener("beforeunload", (event) => !canStore && !isSaved() && event.preventDefault());
// Another tab of the same movie would otherwise be overwritten by this one's older list.
addEventListener("storage", ({ key }) => {
  if (key !== STORE) return;
  earlier.length = 0;
  recall();
  list();
  player.draw();
});
byId("lone").onclick = () => finish({ ...work.open, cells: work.open.cells.slice(0, 1) });
byId("undo").onclick = undo;
byId("save").onclick = save;
byId("name").textContent = document.title = data.name;
byId("training").textContent = data.command;
recall();
list();
player.draw();
