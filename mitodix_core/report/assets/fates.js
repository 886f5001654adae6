// What a card in the review shows of a mitosis that did not divide.
function mitosisStrip(item) {
  const frames = item.strip?.frames ?? item.path.map(([t]) => t);
  const places = new Map(item.path.map(([t, ...place]) => [t, place])), width = item.strip?.side ?? 7 * data.radius;
  let left = -65;
  const tiles = frames.map((t, i) => {
    const skipped = i && t - frames[i - 1] - 1, place = places.get(t);
    // Without a filmstrip of her own, she is cut from the whole frames.
    const [cornerX, cornerY] = item.strip ? item.strip.corners[i] : place.map((at) => at - width / 2);
    const mitotic = t >= item.first && t <= item.about.frame;
    left += skipped ? 79 : 65;
    return svg("g", {},
      skipped && svg("text", { x: left - 7.5, y: 35, class: "skipped" }, svg("title", {}, `${skipped} frames skipped`), `+${skipped}`),
      svg("svg", { x: left, width: 64, height: 64, viewBox: `${cornerX - 0.5} ${cornerY - 0.5} ${width} ${width}` },
        item.strip ? picture(item.name, cornerX - 0.5 - i * width, cornerY - 0.5, width * frames.length, width) : wholeFrame(t),
        place && ring(place, mitotic ? "mother" : "outside known")),
      svg("text", { x: left + 2, y: 8 }, String(t)));
  });
  return svg("svg", { viewBox: `0 0 ${Math.max(left + 64, 561)} 64` }, tiles);
}

function mitosisFacts(item) {
  const [x, y] = item.about.place;
  if (!item.fate) return [note(`No mitosis is listed at x ${short(x, 4)}, y ${short(y, 4)} in frame ${item.about.frame}.`)];
  const whole = item.entry !== null && item.exit !== null;
  return [
    html("p", {}, `Detected as ${item.fate}, after ${whole ? "" : "at least "}${lasting(item.frames)}`),
    note(`Entry ${item.entry === null ? "not seen" : `in frame ${item.entry}`}, exit ${item.exit === null ? "not seen" : `in frame ${item.exit}`}. ` +
      `Track ${item.track}, x ${short(x, 4)}, y ${short(y, 4)}.`),
    ...item.flags.map((flag) => note(`Note: ${flag}.`)),
  ];
}

function fateMenu(item, onChange) {
  const menu = html("select", { class: "fate", "aria-label": "Fate" }, data.fates.map((value) => html("option", { value }, value)));
  menu.value = correctionOf(item) ?? item.fate ?? "unresolved";
  menu.onchange = () => onChange(menu.value);
  return menu;
}
