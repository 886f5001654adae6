// From a dot, a bar or a track to its cards, and back.
const wayBack = html("button", { id: "way-back", class: "main", hidden: "" });
document.body.append(wayBack);

// The card of each cell that divided or left mitosis, given as [the frame after, row, column].
function cardsOf(cells) {
  const byFrame = new Map();
  for (const item of [...items.values()].filter(exists)) {
    const { frame, mother_frame: before = frame, place, cells: [mother] = [place] } = isMitosis(item) ? item.about : divisionOf(item);
    // Rivals share a mother: the one that counts comes first.
    const rank = rows.has(item) ? 0 : isMitosis(item) ? 1 : 2;
    for (const t of new Set([before + 1, Math.max(frame, before + 1)])) (byFrame.get(t) ?? byFrame.set(t, []).get(t)).push({ item, mother, rank });
  }
  return cells.flatMap(([t, row, column]) => (byFrame.get(t) ?? [])
    .map((one) => ({ ...one, away: Math.hypot(one.mother[0] - column, one.mother[1] - row) / data.radius }))
    .filter(({ away }) => away < 1).sort((a, b) => a.away - b.away + (a.rank - b.rank) / 2).slice(0, 1).map(({ item }) => item));
}

function openCard(item, origin) {
  show(item);
  const card = document.querySelector("#items .current");
  filled(card, { tabindex: -1 }, []).focus({ preventScroll: true });
  card.scrollIntoView({ block: "center" });
  const place = origin.closest("figure, #trees");
  Object.assign(wayBack, { hidden: false, textContent: "\u2039 Back to the plot (B)" }).onclick = () => {
    wayBack.hidden = true;
    (origin.isConnected ? origin : place).scrollIntoView({ block: "center" });
    origin.focus({ preventScroll: true });
  };
}

// One card opens at once. Several are listed under the plot.
function toCards(cells, origin) {
  const found = cardsOf(cells);
  byId("choices")?.remove();
  if (found.length === 1) return openCard(found[0], origin);
  const choices = found.map((item) => {
    const choice = html("button", {}, `${isMitosis(item) ? "Mitosis" : titleOf(item)}, frame ${item.about.frame}`);
    choice.onclick = () => openCard(item, choice);
    return choice;
  });
  origin.ownerSVGElement.after(html("div", { id: "choices", class: "bar", role: "status" }, found.length ? choices : "No card: only divisions and mitoses have one."));
  choices[0]?.focus();
}

addEventListener("keydown", (event) => {
  if (event.key.toLowerCase() !== "b" || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  if (!wayBack.hidden) wayBack.click();
});
