// The report's movie: what is drawn over it, and the way between it and the cards.
const TAIL = 10; // links of a track that are drawn behind its cell
let sought = null, trackArrays = null;
const isSought = (t) => sought && Math.abs(t - sought.frame) <= TAIL;

function outlinesIn(t) {
  const image = wholeFrame(t);
  image.setAttribute("href", `data:image/png;base64,${data.outlines[t]}`);
  return image;
}

function tailsIn(t) {
  const { starts, levels } = data.tracks, bytes = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer;
  // Unpacked at first need, so that the page opens as fast.
  const [places, previous] = trackArrays ??= [new Uint16Array(bytes(data.tracks.places)), new Int32Array(bytes(data.tracks.previous))];
  let d = "";
  for (let cell = starts[t]; cell < starts[t + 1]; cell++) {
    for (let row = cell, n = 0; row >= 0 && n <= TAIL; row = previous[row], n++) d += `${n ? "L" : "M"}${places[2 * row + 1]} ${places[2 * row]}`;
  }
  return svg("path", { d, class: "tails", transform: `translate(${LEFT} ${TOP}) scale(${WIDTH / levels} ${HEIGHT / levels})` });
}

// The cells of the divisions that count. Daughters stay marked for a frame more, where they were born.
function dividingIn(t) {
  return [...rows.keys()].flatMap((item) => {
    const { frame, mother_frame, cells: [mother, ...daughters] } = divisionOf(item);
    if (t === mother_frame) return [{ item, place: mother, kind: "mother" }];
    return t === frame || t === frame + 1 ? daughters.map((place) => ({ item, place, kind: t === frame ? "" : "faint" })) : [];
  });
}

const divisionsIn = (t) => dividingIn(t).map(({ place, kind }) => circleAt(place, 1.3 * data.radius, kind));

function showCard(item) {
  show(item);
  filled(document.querySelector("#items .current"), { tabindex: -1 }, []).focus({ preventScroll: true });
}

function pickInMovie(t, x, y) {
  const away = ({ place }) => Math.hypot(place[0] - x, place[1] - y);
  const [nearest] = dividingIn(t).filter((cell) => away(cell) < 1.5 * data.radius).sort((a, b) => away(a) - away(b));
  // The card that she came from goes before a rival with the same mother.
  const back = isSought(t) && away(sought) < (nearest ? 0.5 : 3) * data.radius && sought.item;
  if (back || nearest) showCard(back || nearest.item);
}

function listDivisions(t) {
  const here = [...new Set(dividingIn(t).filter(({ kind }) => kind !== "faint").map(({ item }) => item))];
  const back = sought?.item ? [button("\u2039 Back to the card", () => showCard(sought.item))] : [];
  byId("dividing").replaceChildren(...back, ...here.map((item) => button(titleOf(item), () => showCard(item))));
}

const player = makePlayer(byId("player"), {
  count: frameCount,
  bounds: data.bounds,
  picture: (t) => wholeFrame(t),
  layers: { ...(data.outlines.length && { Outlines: outlinesIn }), ...(data.tracks && { Tracks: tailsIn }), Divisions: divisionsIn },
  always: (t) => isSought(t) && circleAt(sought.place, 3 * data.radius, "sought"),
  pick: pickInMovie,
  drawn: listDivisions,
});
byId("player").append(html("div", { id: "dividing", class: "bar" }));

// Go to a place in the movie, and ring it. With an `item`, there is a way back to its card.
function showInMovie(frame, x, y, item = null) {
  sought = { frame, place: [x, y], item };
  player.show(frame, sought.place, 20 * data.radius);
}

function cardToMovie(item) {
  const { frame, mother_frame = frame, place, cells = [place] } = isMitosis(item) ? item.about : divisionOf(item);
  showInMovie(mother_frame, cells[0][0], cells[0][1], item);
}

// A decision changes what is drawn, but the keys that decide must not wait for a movie that is out of sight.
let inSight = false;
new IntersectionObserver((changes) => (inSight = changes.at(-1).isIntersecting) && player.draw()).observe(byId("player"));
addEventListener("drawn", () => inSight && player.draw());
