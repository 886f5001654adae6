// The list to review. One page is drawn at a time, so thousands of divisions stay quick.
const PAGE = 10;
let queue = [], current = 0, picking = 0;

const FILTERS = {
  all: () => true,
  events: (item) => rows.has(item) || (!item.reason && !isMitosis(item)),
  mitoses: isMitosis,
  misses: (item) => item.reason,
  open: (item) => verdictOf(item) === "undecided",
  accepted: (item) => verdictOf(item) === "accept",
  rejected: (item) => verdictOf(item) === "reject",
  rivals: (item) => lostTo.has(item) || [...lostTo.values()].includes(item),
  pending: (item) => local.has(keyOf(item.about)),
};
// An addition that was taken back has no card.
const exists = (item) => item.name !== "added" || verdictOf(item) !== "undecided";
const doubt = (item) => (isMitosis(item) ? 3 : item.probability === null ? 2 : Math.abs(item.probability - data.threshold));
const ORDERS = { doubt: (a, b) => doubt(a) - doubt(b), time: (a, b) => a.about.frame - b.about.frame };

function line(keep) {
  picking = 0;
  settle();
  queue = [...items.values()].filter(exists).filter(FILTERS[byId("filter").value]).sort(ORDERS[byId("order").value]);
  current = Math.max(queue.indexOf(keep), 0);
  draw();
}

// Bring a card into view, whatever the filter.
function show(item) {
  if (!queue.includes(item) || !exists(item)) {
    if (item && exists(item) && !FILTERS[byId("filter").value](item)) byId("filter").value = "all";
    line(item && exists(item) ? item : queue[current] === item ? queue[current - 1] : queue[current]);
  }
  move(queue.includes(item) ? queue.indexOf(item) - current : 0);
}

function button(text, action) {
  const element = html("button", {}, text);
  // The second click of a double click may land on another card.
  element.onclick = (event) => event.detail < 2 && action();
  return element;
}

const note = (...parts) => html("p", {}, html("small", {}, ...parts));

// Numbers are those of the reviewed tables.
function titleOf(item) {
  if (rows.has(item)) return `Division ${rows.get(item)}`;
  return item.reason && verdictOf(item) === "undecided" ? `Near miss ${missNumber(item)}` : "Not counted";
}

function divisionParts(item, index) {
  const cues = Object.entries(item.cues).map(([name, value]) => `${name.replaceAll("_", " ")}\u00a0${value}`);
  const { frame, cells, labels } = divisionOf(item), clicked = item.plain || correctionOf(item);
  const onPick = (click) => index === current && picking && correct(click);
  const flags = clicked ? [labels[1] && labels[1] === labels[2] && "both daughters lie in one mask"].filter(Boolean) : item.flags;
  const winner = lostTo.get(item), losers = [...lostTo.keys()].filter((other) => lostTo.get(other) === item);
  const slices = item.strip?.z && `From above, z ${span(item.strip.z).map((at) => short(at)).join(" to ")}. `;
  return {
    title: titleOf(item),
    accepted: winner ? "lost to a rival" : item.plain ? "added" : correctionOf(item) ? "corrected" : "accepted",
    pictures: [
      filmstrip(item, onPick), item.strip?.section && sectionStrip(item, onPick),
      slices && html("p", { class: "soft" }, html("small", {}, slices, item.strip.section && "Below, from the side through both sisters, with z running down.")),
      html("small", { class: "soft" }, cues.join(", ")),
    ],
    facts: [
      html("p", {}, `Frame ${frame}`, data.interval && frame && `, at ${lasting(frame)}`, item.probability !== null && `, probability ${item.probability.toFixed(2)}`),
      ...["Mother", "Daughter 1", "Daughter 2"].map((role, i) => html("p", { class: "cell soft" }, html("small", {},
        `${role} (${cells[i].map((at) => at.toFixed(data.decimals - 1)).join(", ")})`, data.masked && (labels[i] ? `, label ${labels[i]}` : ", no mask")))),
      item.name.startsWith("event") && rows.get(item) !== numberOf(item) && note(`Event ${numberOf(item)} before review.`),
      item.reason && verdictOf(item) === "undecided" && note(`Not counted: ${item.reason}.`),
      winner && note("It shares a cell with a division chosen later. Accept this one to count it instead. ", button(`Rival: ${titleOf(winner)}`, () => show(winner))),
      ...losers.map((other) => note("Counted in place of a rival that shares a cell. ", button("Show rival", () => show(other)))),
      ...flags.map((flag) => note(`Note: ${flag}.`)),
    ],
  };
}

// Where a decision stands that the result folder does not hold.
function pending(item) {
  const own = local.get(keyOf(item.about)), theirs = applied.get(keyOf(item.about));
  const said = theirs && { accept: theirs.corrected && !isMitosis(item) ? "corrected" : "accepted", reject: "rejected" }[theirs.verdict];
  return own && html("p", { class: "pending" }, html("small", {}, own.saved ? "Saved, not yet applied." : "Unsaved.", said && ` The folder has it as ${said}.`));
}

function mitosisParts(item, index) {
  const fate = correctionOf(item), lacksDaughters = ["divided", "multipolar"].includes(fate);
  const change = (chosen) => {
    decide(item, "accept", chosen);
    move(index - current);
    document.querySelector(".current .fate").focus();
  };
  return {
    title: "Mitosis",
    accepted: fate === item.fate ? "accepted" : `changed to ${fate}`,
    pictures: item.path ? [mitosisStrip(item), html("small", { class: "soft" }, "The ring is solid in mitosis. +N marks N skipped frames.")] : [],
    facts: [...mitosisFacts(item), lacksDaughters && html("p", {}, html("small", {}, "To count her daughters too, add the division below."))],
    menu: fateMenu(item, change),
  };
}

function card(item, index) {
  const { title, accepted, pictures, facts, menu } = (isMitosis(item) ? mitosisParts : divisionParts)(item, index);
  const verdict = verdictOf(item), words = { accept: accepted, reject: "rejected" }[verdict];
  const choose = (action) => () => { current = index; action(); };
  const element = html("div", { class: `card item ${lostTo.has(item) ? "lost" : verdict} ${index === current ? "current" : ""}` },
    html("div", {}, pictures),
    html("div", {},
      html("h3", {}, title, words && html("span", { class: "verdict" }, ` ${words}`)),
      facts, pending(item),
      html("div", { class: "bar" },
        button("Accept", choose(() => judge("accept"))), button("Reject", choose(() => judge("reject"))), menu,
        filled(button("Movie", () => cardToMovie(item)), { class: "to-movie" }, []),
        verdict !== "undecided" && button("Clear", choose(() => judge("undecided"))))));
  element.firstChild.addEventListener("click", () => index !== current && move(index - current));
  return element;
}

function draw(hint = "") {
  settle();
  const first = current - (current % PAGE), shown = queue.slice(first, first + PAGE);
  const done = decisions().filter(({ verdict }) => verdict !== "undecided").length;
  byId("items").replaceChildren(...(shown.length ? shown.map((item, i) => card(item, first + i)) : ["Nothing to show."]));
  byId("items").className = picking ? "picking" : "";
  byId("page").textContent = `${shown.length && first + 1} to ${first + shown.length} of ${queue.length}`;
  byId("status").textContent = `${done} decided${canStore ? "" : ". This browser keeps nothing: save before you leave."}`;
  const unsaved = [...local.values()].filter(({ saved }) => !saved).length;
  byId("pending").textContent = [unsaved && `${unsaved} unsaved`, local.size > unsaved && `${local.size - unsaved} saved, not yet applied`].filter(Boolean).join(", ");
  byId("aside").hidden = !setAside.length;
  byId("aside-count").textContent = setAside.length;
  byId("discard").disabled = !local.size && !setAside.length;
  byId("undo").disabled = !actions.length;
  dispatchEvent(new Event("drawn"));
  byId("hint").textContent = picking && !hint ? `Click the true daughter ${picking} in frame ${queue[current].about.frame}, or press Esc.` : hint;
}

function move(step) {
  current = Math.max(Math.min(current + step, queue.length - 1), 0);
  picking = 0;
  draw();
  document.querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function judge(verdict) {
  const item = queue[current];
  if (!item) return;
  // A division that she corrected stays so when she accepts it again.
  const corrected = verdict === "accept" ? correctionOf(item) ?? (isMitosis(item) ? item.fate ?? "unresolved" : null) : null;
  const lostBefore = new Set(lostTo.keys());
  decide(item, verdict, corrected, corrected && !isMitosis(item) ? divisionOf(item) : null);
  if (verdict === "undecided") return show(item);
  move(1);
  tellOfRivals(item, lostBefore);
}

function tellOfRivals(item, lostBefore) {
  const count = [...lostTo].filter(([loser, winner]) => winner === item && !lostBefore.has(loser)).length;
  if (count) draw(`${titleOf(item)} takes the place of ${count > 1 ? `${count} rivals that share` : "a rival that shares"} a cell with it. U undoes that.`);
}

function correct(click) {
  const item = queue[current], corrected = structuredClone(divisionOf(item)), lostBefore = new Set(lostTo.keys());
  if (ontoSister(click, corrected.cells[3 - picking])) {
    return draw("That is her sister. Click another cell, or press Esc. If both lie in that mask, first move the sister to her own place in it.");
  }
  corrected.masks = [...(correctionOf(item) ?? item.about).masks ?? corrected.cells.map((place, i) => (corrected.labels[i] ? place : null))];
  [corrected.cells[picking], corrected.masks[picking], corrected.labels[picking]] = [click.place, click.mask, click.label];
  decide(item, "accept", corrected);
  move(0);
  tellOfRivals(item, lostBefore);
}

function takeBack() {
  if (!actions.length) return draw("There is nothing to undo since the page was opened.");
  const item = undo();
  line(queue[current]);
  show(item);
}

function sayHowToApply(file) {
  const path = decodeURIComponent(location.pathname).replace(/\/[^/]*$/, ""), windows = /^\/[a-z]:/i.test(path);
  const folder = windows ? `"${path.slice(1)}"` : `'${path.replaceAll("'", "'\\''")}'`;
  draw(`Saved with your downloads. In CellProfiler, move the file beside this report and run the pipeline again. Otherwise, to update the tables and figures, run this there, then reload: mitodix review ${location.protocol === "file:" && !location.host ? folder : "RESULT_FOLDER"} ${file}`);
}

function pick(daughter) {
  move(0);
  picking = queue.length && !isMitosis(queue[current]) ? daughter : 0;
  draw();
}

const KEYS = {
  a: () => judge("accept"), r: () => judge("reject"), u: takeBack,
  j: () => move(1), k: () => move(-1), 1: () => pick(1), 2: () => pick(2), escape: () => pick(0),
  m: () => queue.length && cardToMovie(queue[current]),
};
document.onkeydown = (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && KEYS[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
};
byId("order").onchange = byId("filter").onchange = () => line();
byId("to-mitoses")?.addEventListener("click", () => {
  byId("filter").value = "mitoses";
  line();
});
byId("earlier").onclick = () => move(-PAGE - (current % PAGE));
byId("later").onclick = () => move(PAGE - (current % PAGE));
byId("undo").onclick = (event) => event.detail < 2 && takeBack();
byId("save").onclick = () => sayHowToApply(saveDecisions());
byId("save-aside").onclick = () => sayHowToApply(download(setAside, "set-aside"));
byId("discard").onclick = () => {
  discard();
  line(queue[current]);
  draw("The page now shows what the result folder holds. U brings your decisions back.");
};
onstorage = (event) => {
  if (event.key !== STORE) return;
  store();
  line(queue[current]);
};

// Her place outlasts a reload, and a visit to another page.
onpagehide = () => {
  const place = { filter: byId("filter").value, order: byId("order").value, key: queue[current] && keyOf(queue[current].about) };
  if (canStore) sessionStorage.setItem(STORE, JSON.stringify(place));
};
const lastPlace = (canStore && JSON.parse(sessionStorage.getItem(STORE))) || { filter: "all", order: "doubt" };
byId("filter").value = lastPlace.filter;
byId("order").value = lastPlace.order;
line(items.get(lastPlace.key));
