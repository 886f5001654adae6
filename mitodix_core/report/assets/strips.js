// Filmstrips and frames, in the movie's own pixel coordinates.
const picture = (name, x, y, width, height) =>
  svg("image", { href: `data:image/jpeg;base64,${data.images[name]}`, x, y, width, height, preserveAspectRatio: "none" });

function wholeFrame(t, slab = "") {
  const name = slab === "" ? `frame-${t}` : `frame-${t}-${slab}`;
  if (data.covered) return picture(name, LEFT, TOP, ...data.covered);
  const covered = (size) => Math.ceil((size - Math.floor(data.step / 2)) / data.step) * data.step;
  return picture(name, -0.5, -0.5, covered(WIDTH), covered(HEIGHT));
}

const ring = ([cx, cy], kind) => svg("circle", { cx, cy, r: 1.15 * data.radius, class: `ring ${kind}` });

function rings(division, t, kind = "") {
  if (t === division.mother_frame) return [ring(division.cells[0], `mother ${kind}`)];
  return t === division.frame ? division.cells.slice(1).map((cell) => ring(cell, kind)) : [];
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
  const division = divisionOf(item);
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
    if (born) tile.onclick = (event) => onPick(target(t, pointer(event, content), item.strip?.z ? span(item.strip.z) : undefined));
    return tile;
  });
  return svg("svg", { viewBox: "0 0 389 64" }, tiles);
}

// The same frames from the side, in the upright plane through both sisters. Its middle is 0, 0.
function sectionStrip(item, onPick) {
  const { frames, section: { x, y, z, dx, dy, side } } = item.strip, division = divisionOf(item), zStep = data.aspect[2];
  const cells = division.cells.map((at) => [(at[0] - x) * dx + (at[1] - y) * dy, (at[2] - z) * zStep]);
  const tiles = frames.map((t, i) => {
    const content = svg("g", {}, picture(`${item.name}-section`, -(i + 0.5) * side, -side / 2, side * frames.length, side), rings({ ...division, cells }, t));
    const born = t === division.frame;
    const tile = svg("g", { class: born ? "birth" : "" },
      svg("svg", { x: 65 * i, width: 64, height: 64, viewBox: `${-side / 2} ${-side / 2} ${side} ${side}` }, content),
      born && [1, 2].map((n) => {
        const [along, down] = beside(cells[n], cells[3 - n]);
        return svg("text", { x: 65 * i + 30 + (64 * along) / side, y: 35 + (64 * down) / side }, String(n));
      }));
    if (born) tile.onclick = (event) => {
      const [along, down] = pointer(event, content), depth = z + down / zStep;
      onPick(target(t, [x + along * dx, y + along * dy], Array(2).fill(data.covered ? depth : within(depth, 0, data.shape[0] - 1))));
    };
    return tile;
  });
  return svg("svg", { viewBox: "0 0 389 64", class: "section" }, tiles);
}
