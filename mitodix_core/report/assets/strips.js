// Filmstrips and frames, in the movie's own pixel coordinates.
const picture = (name, x, y, width, height) =>
  svg("image", { href: `data:image/jpeg;base64,${data.images[name]}`, x, y, width, height, preserveAspectRatio: "none" });

function wholeFrame(t) {
  if (data.covered) return picture(`frame-${t}`, LEFT, TOP, ...data.covered);
  const covered = (size) => Math.ceil((size - Math.floor(data.step / 2)) / data.step) * data.step;
  return picture(`frame-${t}`, -0.5, -0.5, covered(WIDTH), covered(HEIGHT));
}

const ring = ([cx, cy], kind) => svg("circle", { cx, cy, r: 1.15 * data.radius, class: `ring ${kind}` });

function rings(division, t, kind = "") {
  if (t === division.mother_frame) return [ring(division.cells[0], `mother ${kind}`)];
  return t === division.frame ? division.cells.slice(1).map((cell) => ring(cell, kind)) : [];
}

// A click has no z: `mitodix review` takes that of the nearest cell.
function clicked(event, element) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
  const within = (at, low, high) => Number(Math.min(Math.max(at, low), high).toFixed(data.decimals - 1));
  return [within(x, LEFT, RIGHT), within(y, TOP, BOTTOM), null].slice(0, data.shape.length);
}

// What the reviewer added has no filmstrip of its own, so it is cut from the whole frames.
function windowOf(division) {
  const [x, y] = division.cells[0], side = 8 * data.radius;
  const frames = [-3, -2, -1, 0, 1, 2].map((step) => division.frame + step).filter((t) => t >= 0 && t < frameCount);
  return { x: x - side / 2, y: y - side / 2, side, frames };
}

// Just outside a daughter's ring, on the side away from her sister.
function beside([x, y], [otherX, otherY]) {
  const angle = Math.atan2(y - otherY, x - otherX), reach = 1.6 * data.radius;
  return [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
}

function filmstrip(item, onPick) {
  const division = correctionOf(item) ?? item.about;
  const { x, y, side, frames } = item.strip ?? windowOf(division), scale = 64 / side;
  const tiles = frames.map((t, i) => {
    const content = svg("g", {},
      item.strip ? picture(item.name, x - 0.5 - i * side, y - 0.5, side * frames.length, side) : wholeFrame(t),
      rings(division, t));
    const left = 65 * i, born = t === division.frame;
    const tile = svg("g", { class: born ? "birth" : "" },
      svg("svg", { x: left, width: 64, height: 64, viewBox: `${x - 0.5} ${y - 0.5} ${side} ${side}` }, content),
      svg("text", { x: left + 2, y: 8 }, String(t)),
      born && [1, 2].map((n) => {
        const [cx, cy] = beside(division.cells[n], division.cells[3 - n]);
        return svg("text", { x: left + (cx - x) * scale - 2, y: (cy - y) * scale + 3 }, String(n));
      }));
    if (born) tile.onclick = (event) => onPick(clicked(event, content));
    return tile;
  });
  return svg("svg", { viewBox: "0 0 389 64" }, tiles);
}
