// The figures of mitosis: each cell's fate, and the mitotic index.
const FATE_COLOURS = { divided: "#0072b2", multipolar: "#cc79a7", slipped: "#e69f00", died: BLACK, unresolved: "#a3adb6" };

function fatePlot() {
  const { frames, fate, entered, left, ends } = data.mitoses, count = frames.length, title = "Fate of each mitosis";
  if (!count) return figure(title, html("p", {}, "No cell was seen in mitosis."));
  const order = frames.map((_, i) => i).sort((a, b) => frames[b] - frames[a] || fate[a] - fate[b]);
  const longest = largest(frames), { step, unit } = clock(longest);
  const { x, y, add } = axes({ low: -0.02 * longest * step, high: 1.02 * longest * step, title: `time from entry into mitosis (${unit})` },
    { low: 0, high: count, whole: true, down: true, title: "number of cells, longest first" }, { width: 520, height: 340,
      table: () => [[`time in mitosis (${unit})`, "fate", "entry seen", "exit seen", "last frame in mitosis", `x (${data.unit})`, `y (${data.unit})`],
        ...order.map((i) => [frames[i] * step, data.fates[fate[i]], entered[i], left[i], ends[i][0] - 1, ends[i][2], ends[i][1]])] });
  const row = y(1) - y(0), thick = row > 3 ? Math.min(0.8 * row, 16) : row, tip = Math.max(Math.min(thick / 2, 4), 1.5);
  // One path for each fate keeps thousands of bars quick.
  const paths = data.fates.map(() => ""), arrow = (at, middle, way) => `M${at + way} ${middle - tip}v${2 * tip}l${6 * way} ${-tip}z`;
  let unseen = "";
  order.forEach((i, place) => {
    const middle = y(place + 0.5), end = x(frames[i] * step);
    paths[fate[i]] += `M${x(0)} ${middle - thick / 2}H${end}v${thick}H${x(0)}z`;
    unseen += (entered[i] ? "" : arrow(x(0), middle, -1)) + (left[i] ? "" : arrow(end, middle, 1));
  });
  const plot = add(paths.map((d, i) => d && svg("path", { d, fill: FATE_COLOURS[data.fates[i]], class: data.fates[i] })),
    svg("path", { d: unseen, class: "unseen" }),
    order.map((i, place) => leading(svg("rect", { class: "hit", x: x(0), y: y(place + 0.5) - thick / 2, width: x(frames[i] * step) - x(0), height: thick }),
      `${data.fates[fate[i]]}, ${lasting(frames[i])}`, (bar) => toCards([ends[i]], bar))));
  return figure(title, plot, [legend(FATE_COLOURS), "A bar is one cell. An arrowhead marks an entry or exit that was not seen, so she took longer. ",
    data.mitosisItems.length > 0 && html("a", { href: "#review", id: "to-mitoses" }, "Review those that did not divide.")]);
}

function mitoticIndex() {
  const { step, unit } = clock(frameCount), shares = data.frames.mitotic_index.map((share) => (share === null ? null : 100 * share));
  const { x, y, add } = axes({ low: 0, high: (frameCount - 1) * step, title: `time (${unit})` },
    { low: 0, high: 1.05 * largest(shares, 1), title: "cells in mitosis (%)" }, { width: 520, height: 340,
      table: () => [[`time (${unit})`, "cells in mitosis (%)"], ...shares.map((share, t) => [t * step, share])] });
  return figure("Mitotic index", add(curve(shares.map((share, t) => share !== null && [x(t * step), y(share)]), ACCENT)),
    "The share of each frame's cells that are in mitosis.");
}

byId("fates").append(...(data.hidden ? [html("p", { class: "card" }, data.hidden)] : [fatePlot(), mitoticIndex()]));
