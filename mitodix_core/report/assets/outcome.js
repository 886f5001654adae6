// What `mitodix review` will write, by the rules of analysis/review.py.
let rows = new Map(), lostTo = new Map(), decidedMisses = [], settled = null;

// With its labels, and any correction.
function divisionOf(item) {
  return correctionOf(item) ? decisionOf(item).shown : item.plain ?? { ...item.about, labels: item.labels };
}

const numberOf = (item) => Number(item.name.split("-")[1]);
const missNumber = (item) => numberOf(item) - decidedMisses.filter((number) => number < numberOf(item)).length;

// Accepted divisions take their cells, the last chosen first. Undecided events get what is left.
function settle() {
  if (settled === local) return;
  settled = local;
  const all = [...items.values()].filter((item) => !isMitosis(item)).map((item) => ({ item, verdict: verdictOf(item) }));
  const order = new Map(decisions().map((one, i) => [one, i]));
  const accepted = all.filter(({ verdict }) => verdict === "accept").map((entry) => ({ ...entry, decision: decisionOf(entry.item) }))
    .sort(({ decision: a }, { decision: b }) => b.chosen - a.chosen || order.get(b) - order.get(a));
  const open = all.filter(({ item, verdict }) => verdict === "undecided" && item.name.startsWith("event"));
  const taken = new Map(), counted = [];
  lostTo = new Map();
  for (const { item, decision } of [...accepted, ...open]) {
    const { frame, mother_frame, cells, labels } = divisionOf(item), clicked = Boolean(item.plain || decision?.corrected);
    const own = cells.map((place, i) => ({ item, place, clicked, label: labels[i], slot: i ? frame : `mother ${mother_frame}` }));
    const same = (a, b) => apart(a.place, b.place) < ((a.clicked || b.clicked) && a.label && a.label === b.label ? SAME_IN_MASK : SAME);
    const twice = (other) => (clicked || other.clicked) && apart(cells[0], other.place) < SAME_MOTHER;
    const rival = own.map((cell) => taken.get(cell.slot)?.find((other) => same(cell, other))).find(Boolean) ??
      [-1, 1].map((step) => taken.get(`mother ${mother_frame + step}`)?.find(twice)).find(Boolean);
    if (rival) {
      lostTo.set(item, rival.item);
      continue;
    }
    counted.push({ item, place: [frame, ...cells.flatMap((place) => [...place].reverse())] });
    for (const cell of decision?.verdict === "accept" ? own : []) taken.set(cell.slot, [...(taken.get(cell.slot) ?? []), cell]);
  }
  counted.sort((a, b) => {
    const i = a.place.findIndex((at, axis) => at !== b.place[axis]);
    return i < 0 ? 0 : a.place[i] - b.place[i];
  });
  rows = new Map(counted.map(({ item }, i) => [item, i + 1]));
  decidedMisses = all.filter(({ item, verdict }) => item.reason && verdict !== "undecided").map(({ item }) => numberOf(item));
}
