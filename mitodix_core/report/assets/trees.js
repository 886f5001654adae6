// Lineage trees. One page is drawn at a time, so thousands stay quick.
const lineage = data.lineage, TREE_ROWS = 48;
const STATE_COLOURS = { interphase: "#a3adb6", mitosis: "#d55e00", dead: BLACK };
const VIRIDIS = ["#440154", "#481a6c", "#472f7d", "#414487", "#39568c", "#31688e", "#2a788e", "#23888e",
  "#1f988b", "#22a884", "#35b779", "#54c568", "#7ad151", "#a5db36", "#d2e21b", "#fde725"];
const UNMEASURED = "var(--line)";
const daughtersOf = lineage.track.map(() => []), leaves = lineage.track.map(() => 0), founders = [];
lineage.mother.forEach((mother, i) => (mother < 0 ? founders : daughtersOf[mother]).push(i));
// A mother is listed before her daughters.
for (let i = leaves.length - 1; i >= 0; i--) leaves[i] = daughtersOf[i].reduce((sum, one) => sum + leaves[one], 0) || 1;
founders.sort((a, b) => leaves[b] - leaves[a]);

const treePages = [];
let treePage = 0;
founders.forEach((founder, place) => {
  if (!treePages.length || treePages.at(-1).rows + leaves[founder] > TREE_ROWS) treePages.push({ first: place, trees: [], rows: 0 });
  treePages.at(-1).trees.push(founder);
  treePages.at(-1).rows += leaves[founder] + 0.5;
});

// A track as stretches of [first frame, colour]. Each lasts until the next.
function stretches(i, channel) {
  const first = lineage.first[i];
  if (channel) return [...channel.levels[i]].map((digit, n) => [first + n * lineage.step, VIRIDIS[parseInt(digit, 16)] ?? UNMEASURED]);
  return [[first, 0], ...(lineage.changes[i] ?? [])].map(([t, state]) => [t, Object.values(STATE_COLOURS)[state]]);
}

// The trees' data: a row for each stretch, with its state or the middle of its level.
function treeTable(trees, channel, step, unit) {
  const family = (i) => [i, ...daughtersOf[i].flatMap(family)];
  const meaning = (colour) => (!channel ? (data.hidden ? null : Object.keys(STATE_COLOURS).find((name) => STATE_COLOURS[name] === colour))
    : colour === UNMEASURED ? null : channel.low + ((VIRIDIS.indexOf(colour) + 0.5) * (channel.high - channel.low)) / VIRIDIS.length);
  return [["track", "mother's track", `from (${unit})`, `to (${unit})`, channel ? "level (image units over background)" : "state"],
    ...trees.flatMap(family).flatMap((i) => stretches(i, channel).map(([t, colour], n, all) =>
      [lineage.track[i], lineage.track[lineage.mother[i]], t * step, (all[n + 1]?.[0] ?? lineage.last[i] + 1) * step, meaning(colour)]))
      .filter(([, , from, to]) => to > from)];
}

// A track leads to the division or mitosis that ends it, or else to her birth.
function toCardOfTrack(i, origin) {
  const end = (one) => [lineage.last[one] + 1, ...lineage.place[one]];
  const own = data.mitosisItems.filter(({ track }) => track === lineage.track[i]).map(({ about: { frame, place: [x, y] } }) => [frame + 1, y, x]);
  if (daughtersOf[i].length) own.push(end(i));
  toCards(own.length || lineage.mother[i] < 0 ? own : [end(lineage.mother[i])], origin);
}

function drawTrees() {
  const { first, trees, rows } = treePages[treePage], channel = lineage.channels[byId("colouring").value];
  const { step, unit } = clock(frameCount), pitch = Math.max(Math.min(14, 900 / rows), 3);
  const { x, y, add } = axes({ low: 0, high: frameCount * step, title: `time (${unit})` },
    { low: 0, high: rows, down: true, bare: true, title: "cells, by track number" }, { width: 1090, height: Math.max(rows * pitch, 110) + 44,
      table: () => treeTable(trees, channel, step, unit) });
  let next = 0, forks = "";
  const branches = [], at = (t) => x(t * step);
  function branch(i) {
    const below = daughtersOf[i].map(branch), level = below.length ? (below[0] + below.at(-1)) / 2 : y(next++ + 0.5);
    const end = lineage.last[i] + 1, parts = stretches(i, channel).filter(([, colour], n, all) => colour !== all[n - 1]?.[1]);
    daughtersOf[i].forEach((one, n) => { forks += `M${at(end)} ${level}V${below[n]}H${at(lineage.first[one])}`; });
    const track = svg("g", { class: "track", "stroke-width": 0.55 * pitch },
      parts.map(([t, stroke], n) => svg("path", { d: `M${at(t)} ${level}H${at(parts[n + 1]?.[0] ?? end)}`, stroke })),
      svg("rect", { class: "hit", x: at(lineage.first[i]), y: level - pitch / 2, width: at(end) - at(lineage.first[i]), height: pitch }));
    branches.push(leading(track, `track ${lineage.track[i]}, frames ${lineage.first[i]} to ${lineage.last[i]}`, () => toCardOfTrack(i, track)));
    return level;
  }
  const names = trees.map((founder) => {
    const level = branch(founder);
    next += 0.5;
    return svg("text", { x: at(lineage.first[founder]) - 4, y: level + 4, "text-anchor": "end" }, String(lineage.track[founder]));
  });
  const key = channel ? colourBar(short(channel.low), VIRIDIS, `${short(channel.high)} image units over background, in the mask`)
    : data.hidden || legend(STATE_COLOURS);
  const plot = add(svg("path", { d: forks, class: "axis" }), branches, names);
  byId("trees").replaceChildren(html("div", { class: "head" }, savers(channel ? `Lineage by ${data.channels[byId("colouring").value]}` : "Lineage", () => plot)),
    plot, html("figcaption", {}, key));
  byId("tree-page").textContent = `${first + 1} to ${first + trees.length} of ${founders.length}, largest first`;
  byId("earlier-trees").disabled = treePage === 0;
  byId("later-trees").disabled = treePage === treePages.length - 1;
}

byId("colouring").append(...data.channels.map((name, value) => html("option", { value }, `Colour by ${name}`)));
byId("colouring").onchange = drawTrees;
byId("earlier-trees").onclick = () => { treePage--; drawTrees(); };
byId("later-trees").onclick = () => { treePage++; drawTrees(); };
if (founders.length) drawTrees();
else byId("trees").parentElement.replaceChildren("No cell was seen to divide, enter mitosis or die.");
