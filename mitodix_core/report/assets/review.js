// The list to review. One page is drawn at a time, so thousands of divisions stay quick.
const PAGE = 10;
let queue = [], current = 0, picking = 0;

const FILTERS = {
  all: () => true,
  events: (item) => !item.reason && !isMitosis(item),
  mitoses: isMitosis,
  misses: (item) => item.reason,
  open: (item) => verdictOf(item) === "undecided",
};
const doubt = (item) => (isMitosis(item) ? 3 : item.probability === null ? 2 : Math.abs(item.probability - data.threshold));
const ORDERS = { doubt: (a, b) => doubt(a) - doubt(b), time: (a, b) => a.about.frame - b.about.frame };

function line(keep) {
  picking = 0;
  queue = [...items.values()].filter(FILTERS[byId("filter").value]).sort(ORDERS[byId("order").value]);
  current = Math.max(queue.indexOf(keep), 0);
  draw();
}

function button(text, action) {
  const element = html("button", {}, text);
  element.onclick = action;
  return element;
}

function divisionParts(item, index) {
  const [kind, number] = item.name.split("-");
  const cues = Object.entries(item.cues).map(([name, value]) => `${name.replaceAll("_", " ")}\u00a0${value}`);
  return {
    title: { event: `Division ${number}`, candidate: `Near miss ${number}`, added: "Your own" }[kind],
    accepted: correctionOf(item) ? "corrected" : "accepted",
    pictures: [filmstrip(item, (place) => index === current && picking && correct(place)), html("small", { class: "soft" }, cues.join(", "))],
    facts: [
      html("p", {}, `Frame ${item.about.frame}`, item.probability !== null && `, probability ${item.probability.toFixed(2)}`),
      item.reason && html("p", {}, html("small", {}, `Not counted: ${item.reason}.`)),
      ...item.flags.map((flag) => html("p", {}, html("small", {}, `Note: ${flag}.`))),
    ],
  };
}

function mitosisParts(item, index) {
  const fate = correctionOf(item), lacksDaughters = ["divided", "multipolar"].includes(fate);
  const change = (chosen) => {
    decide(item.about, "accept", chosen);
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
  const element = html("div", { class: `card item ${verdict} ${index === current ? "current" : ""}` },
    html("div", {}, pictures),
    html("div", {},
      html("h3", {}, title, words && html("span", { class: "verdict" }, ` ${words}`)),
      facts,
      html("div", { class: "bar" },
        button("Accept", choose(() => judge("accept"))), button("Reject", choose(() => judge("reject"))), menu,
        verdict !== "undecided" && button("Undo", choose(() => judge("undecided"))))));
  element.firstChild.addEventListener("click", () => index !== current && move(index - current));
  return element;
}

function draw(hint = "") {
  const first = current - (current % PAGE), shown = queue.slice(first, first + PAGE);
  const done = [...decisions.values()].filter(({ verdict }) => verdict !== "undecided").length;
  byId("items").replaceChildren(...(shown.length ? shown.map((item, i) => card(item, first + i)) : ["Nothing to show."]));
  byId("items").className = picking ? "picking" : "";
  byId("page").textContent = `${shown.length && first + 1} to ${first + shown.length} of ${queue.length}`;
  byId("status").textContent = `${done} decided${canStore ? "" : ". This browser keeps nothing: save before you leave."}`;
  byId("hint").textContent = picking ? `Click the true daughter ${picking} in frame ${queue[current].about.frame}, or press Esc.` : hint;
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
  decide(item.about, verdict, verdict === "accept" ? correctionOf(item) ?? (isMitosis(item) ? item.fate ?? "unresolved" : null) : null);
  move(verdict === "undecided" ? 0 : 1);
}

function correct(place) {
  const item = queue[current], corrected = structuredClone(correctionOf(item) ?? item.about);
  corrected.cells[picking] = place;
  decide(item.about, "accept", corrected);
  move(0);
}

function pick(daughter) {
  move(0);
  picking = queue.length && !isMitosis(queue[current]) ? daughter : 0;
  draw();
}

const KEYS = {
  a: () => judge("accept"), r: () => judge("reject"), u: () => judge("undecided"),
  j: () => move(1), k: () => move(-1), 1: () => pick(1), 2: () => pick(2), escape: () => pick(0),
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
byId("save").onclick = () => {
  saveDecisions();
  draw("Saved with your downloads. To update the tables and figures, run: mitodix review RESULT_FOLDER THAT_FILE");
};
line();
