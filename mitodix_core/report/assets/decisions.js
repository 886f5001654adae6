// The reviewer's decisions: those that the result folder holds, then this browser's later ones.
// One is about a division, which has `cells`, or a mitosis, which has a `place` and whose correction is a fate.
const isMitosis = ({ about }) => "place" in about;
const keyOf = (about) => JSON.stringify([about.frame, about.mother_frame, about.cells ?? about.place]);
const listed = [...data.items, ...data.mitosisItems];
const items = new Map(listed.map((item) => [keyOf(item.about), item]));
const decisions = new Map();
// Fates are kept apart, since older reports of the same movie read the first store.
const STORE = `mitodix ${data.movie}`, FATE_STORE = `${STORE} fates`;
let canStore = true;

// One that is about no listed division becomes an item of its own.
function remember(decision) {
  const key = keyOf(decision.about);
  if (!items.has(key)) items.set(key, { name: "added", about: decision.about, probability: null, flags: [], cues: {} });
  decisions.set(key, decision);
  return items.get(key);
}

function stored(store, change) {
  try {
    const local = JSON.parse(localStorage.getItem(store)) ?? {};
    if (change) localStorage.setItem(store, JSON.stringify({ ...local, [keyOf(change.about)]: change }));
    return Object.values(local);
  } catch {
    canStore = false;
    return [];
  }
}

function decide(about, verdict, corrected = null) {
  stored(isMitosis({ about }) ? FATE_STORE : STORE, { about, verdict, corrected });
  return remember({ about, verdict, corrected });
}

const verdictOf = (item) => decisions.get(keyOf(item.about))?.verdict ?? "undecided";
const correctionOf = (item) => decisions.get(keyOf(item.about))?.corrected ?? null;

function saveDecisions() {
  const all = [...decisions.values()];
  const fates = all.filter(isMitosis).map(({ about, verdict, corrected }) =>
    ({ ...about, fate: { accept: corrected, reject: "rejected", undecided: "undecided" }[verdict] }));
  const record = { format_version: data.version, movie: data.movie, name: data.name, decisions: all.filter((one) => !isMitosis(one)), fates };
  const href = URL.createObjectURL(new Blob([JSON.stringify(record)], { type: "application/json" }));
  html("a", { href, download: `${data.name}-decisions.json` }).click();
}

// A rerun may have moved a division a little.
const moved = new Map(data.saved.filter(({ item }) => item >= 0).map(({ about, item }) => [keyOf(about), listed[item].about]));
for (const { about, verdict, corrected } of [...data.saved, ...stored(STORE), ...stored(FATE_STORE)]) {
  remember({ about: moved.get(keyOf(about)) ?? about, verdict, corrected });
}
