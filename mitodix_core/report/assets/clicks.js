// What a click stands for. It is settled here, shown, and saved, so that the tables say the same.
const DEEP = data.shape.length === 3, [SAME, SAME_IN_MASK, SAME_MOTHER] = data.same.map((radii) => radii * data.radius);
const apart = (a, b) => Math.hypot(...a.map((at, axis) => (at - b[axis]) * data.aspect[axis]));
const within = (at, low, high) => Math.min(Math.max(at, low), high);
const cellsIn = (t) => JSON.parse(data.cells[t]);

// In the coordinates of a picture.
function pointer(event, element) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(element.getScreenCTM().inverse());
  return [x, y];
}

// A cell whose mask has no known shape is a disc.
function covers([centre, , reach, bits], [x, y]) {
  if (!bits) return apart([x, y], centre) <= data.radius;
  const shape = atob(bits), grid = Math.sqrt(8 * shape.length);
  const [column, row] = [x, y].map((at, axis) => Math.floor((((at - centre[axis]) / reach + 1) * grid) / 2));
  const bit = row * grid + column;
  return Math.min(row, column) >= 0 && Math.max(row, column) < grid && (shape.charCodeAt(bit >> 3) >> (7 - (bit & 7))) & 1;
}

// The first and last z of slices given by their start and stop.
const span = ([start, stop]) => [start, data.covered ? stop : stop - 1];

// The place, and the mask under it. In 3D, only masks that reach between the depths shown count.
function target(t, [x, y], [low, high] = [-Infinity, Infinity]) {
  const flat = [within(x, LEFT, RIGHT), within(y, TOP, BOTTOM)];
  const placeOn = (centre) => (DEEP ? [...flat, within(centre[2], low, high)] : flat);
  const inView = ([centre, , reach]) => !DEEP || Math.abs(placeOn(centre)[2] - centre[2]) * data.aspect[2] <= (reach ? reach / 1.5 : data.radius);
  const [mask = null, label = null] = cellsIn(t).filter((cell) => inView(cell) && covers(cell, flat))
    .sort(([a], [b]) => apart(placeOn(a), a) - apart(placeOn(b), b))[0] ?? [];
  const middle = Number.isFinite(low) ? (low + high) / 2 : (data.shape[0] - 1) / 2;
  return { place: placeOn(mask ?? [...flat, middle]).map((at) => Number(at.toFixed(data.decimals - 1))), mask, label };
}

// Two daughters may share a mask, but not a place, and not a mask that one of them stands for whole.
function ontoSister({ place, mask }, sister) {
  return apart(place, sister) < SAME || (mask !== null && String(mask) === String(sister));
}
