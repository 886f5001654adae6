// The reviewer's decisions: those that the result folder holds, and this browser's later ones.
// One is about a division, which has `cells`, or a mitosis, which has a `place` and whose correction is a fate.
const isMitosis = ({ about }) => "place" in about;
const keys = new WeakMap();
const keyOf = (about) => keys.get(about) ?? keys.set(about, JSON.stringify([about.frame, about.mother_frame, about.cells ?? about.place])).get(about);
const items = new Map([...data.items, ...data.mitosisItems].map((item) => [keyOf(item.about), item]));
const applied = new Map(data.saved.map((one) => [keyOf(one.about), one]));
// Each result has a store of its own, though another may be of the same movie.
const STORE = `mitodix ${data.movie} ${location.pathname}`;
const actions = []; // for each, what it replaced
let kept = {}, local = new Map(), setAside = [], canStore = true;

const decisionOf = (item) => local.get(keyOf(item.about)) ?? applied.get(keyOf(item.about));
const verdictOf = (item) => decisionOf(item)?.verdict ?? "undecided";
const correctionOf = (item) => decisionOf(item)?.corrected ?? null;
const decisions = () => [...new Map([...applied, ...local]).values()];
// Later than all that she has seen, even if a colleague's clock is ahead.
const now = () => largest(decisions().map(({ changed }) => changed + 1), Date.now());

// One that is about no listed division becomes an item of its own.
function giveItem({ about, plain = about, added }) {
  if (!items.has(keyOf(about))) items.set(keyOf(about), { name: "added", about, plain, added, probability: null, flags: [], cues: {} });
}

// A rerun may have taken away what a decision in the browser was about.
const RUN = [...JSON.stringify(data.items.map(({ about, labels }) => [about, labels]))].reduce((sum, c) => (Math.imul(sum, 31) + c.charCodeAt(0)) | 0, 0);
const stillFits = (one) => (one.added || one.corrected?.masks ? one.run === RUN : items.has(keyOf(one.about)));

// Change the store, which another tab may have written to, and see what in it is in force.
function store(changes = []) {
  try {
    if (canStore) kept = JSON.parse(localStorage.getItem(STORE)) ?? {};
  } catch {
    canStore = false;
  }
  for (const [key, one] of changes) kept[key] = one;
  // What the folder now holds needs no keeping.
  const entries = Object.entries(kept).filter(([key, one]) => one && one.changed !== applied.get(key)?.changed);
  const inForce = ([key, one]) => one.changed > (applied.get(key)?.changed ?? 0) && stillFits(one);
  kept = Object.fromEntries(entries);
  local = new Map(entries.filter(inForce));
  setAside = entries.filter((entry) => !inForce(entry)).map(([, one]) => one);
  local.forEach(giveItem);
  try {
    localStorage.setItem(STORE, JSON.stringify(kept));
  } catch {
    canStore = false;
  }
}

function act(changes) {
  actions.push(changes.map(([key]) => ({ key, before: kept[key] })));
  store(changes);
}

// `shown` is a corrected division with its labels.
function decide(item, verdict, corrected = null, shown = corrected) {
  const changed = now(), { about, added = false } = item, earlier = kept[keyOf(about)];
  const overrules = Boolean(earlier?.saved || earlier?.overrules);
  act([[keyOf(about), { about, verdict, corrected, shown, added, changed, chosen: changed, run: RUN, overrules }]]);
}

const discard = () => act(Object.keys(kept).map((key) => [key, null]));

// Take back the last action, and return the item that it was about.
function undo() {
  const changes = actions.pop().map(({ key, before }) => {
    const last = kept[key];
    if (!last?.saved && !last?.overrules) return [key, before];
    // A file has it, so only a later word can take it back.
    const earlier = before ?? applied.get(key) ?? { ...last, verdict: "undecided", corrected: null };
    return [key, { ...earlier, changed: now(), run: RUN, saved: false, overrules: true }];
  });
  store(changes);
  return items.get(changes[0][0]);
}

function download(all, name) {
  const fates = all.filter(isMitosis).map(({ about, verdict, corrected, changed }) =>
    ({ ...about, fate: { accept: corrected, reject: "rejected", undecided: "undecided" }[verdict], changed }));
  const divisions = all.filter((one) => !isMitosis(one)).map(({ about, verdict, corrected, added, changed, chosen }) =>
    ({ about, verdict, corrected, added, changed, chosen }));
  const record = { format_version: data.version, movie: data.movie, name: data.name, decisions: divisions, fates };
  const href = URL.createObjectURL(new Blob([JSON.stringify(record)], { type: "application/json" }));
  // The time keeps the browser from renaming it, which would leave the hint's command on an older file.
  const time = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const file = `${data.name.replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-/, "")}-${name}-${time}.json`;
  html("a", { href, download: file }).click();
  return file;
}

function saveDecisions() {
  store([...local].map(([key, one]) => [key, { ...one, saved: true }]));
  return download(decisions(), "decisions");
}

applied.forEach(giveItem);
store();
