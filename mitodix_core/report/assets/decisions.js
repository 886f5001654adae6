// The reviewer's decisions: those that the result folder holds, then this browser's later ones.
const keyOf = (about) => JSON.stringify([about.frame, about.mother_frame, about.cells]);
const items = new Map(data.items.map((item) => [keyOf(item.about), item]));
const decisions = new Map();
const STORE = `mitodix ${data.movie}`;
let canStore = true;

// One that is about no listed division becomes an item of its own.
function remember(decision) {
  const key = keyOf(decision.about);
  if (!items.has(key)) items.set(key, { name: "added", about: decision.about, probability: null, flags: [], cues: {} });
  decisions.set(key, decision);
  return items.get(key);
}

function stored(change) {
  try {
    const local = JSON.parse(localStorage.getItem(STORE)) ?? {};
    if (change) localStorage.setItem(STORE, JSON.stringify({ ...local, [keyOf(change.about)]: change }));
    return Object.values(local);
  } catch {
    canStore = false;
    return [];
  }
}

function decide(about, verdict, corrected = null) {
  stored({ about, verdict, corrected });
  return remember({ about, verdict, corrected });
}

const verdictOf = (item) => decisions.get(keyOf(item.about))?.verdict ?? "undecided";
const correctionOf = (item) => decisions.get(keyOf(item.about))?.corrected ?? null;

function saveDecisions() {
  const record = { format_version: data.version, movie: data.movie, name: data.name, decisions: [...decisions.values()] };
  const href = URL.createObjectURL(new Blob([JSON.stringify(record)], { type: "application/json" }));
  html("a", { href, download: `${data.name}-decisions.json` }).click();
}

// A rerun may have moved a division a little.
const moved = new Map(data.saved.filter(({ item }) => item >= 0).map(({ about, item }) => [keyOf(about), data.items[item].about]));
for (const { about, verdict, corrected } of [...data.saved, ...stored()]) {
  remember({ about: moved.get(keyOf(about)) ?? about, verdict, corrected });
}
