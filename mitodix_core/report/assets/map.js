// Where and when the divisions were, over the last frame.
function whereAndWhen() {
  const colour = (t) => `hsl(${260 - (215 * t) / Math.max(frameCount - 1, 1)} 80% 55%)`;
  const room = fitted(WIDE.width), scale = Math.min((room - 68) / WIDTH, 300 / HEIGHT), last = frameCount - 1;
  const [width, height] = [WIDTH * scale, HEIGHT * scale], many = data.events.length > 1000;
  const [each, unit] = data.pixelSize ? [data.pixelSize, "\u00b5m"] : [1, data.unit];
  const { x, y, add } = axes({ low: LEFT * each, high: RIGHT * each, title: `x (${unit})` },
    { low: TOP * each, high: BOTTOM * each, down: true, title: `y (${unit})` },
    { width: room, height: height + 44, inner: [width, height],
      table: () => [["frame", `x (${unit})`, `y (${unit})`], ...data.events.map(([t, row, column]) => [t, column * each, row * each])] });
  const field = { x: x(LEFT * each), y: y(TOP * each), width, height }, pictured = `frame-${last}` in data.images;
  const round = roundStep((WIDTH * each) / 10), words = `${short(round)} ${unit}`, length = x(round) - x(0);
  const [end, floor] = [field.x + width - 8, field.y + height - 8];
  const backing = Math.max(length, 6 * words.length) + 8;
  const map = add(svg("rect", { ...field, fill: "#141a20" }),
    pictured && svg("svg", { ...field, viewBox: `${LEFT} ${TOP} ${WIDTH} ${HEIGHT}` }, wholeFrame(last)),
    svg("g", { class: "scale" },
      svg("rect", { x: end + 4 - backing, y: floor - 17, width: backing, height: 23, fill: "black", opacity: 0.55 }),
      svg("path", { d: `M${end} ${floor}h${-length}`, stroke: "white", "stroke-width": 3 }),
      svg("text", { x: end, y: floor - 6, "text-anchor": "end" }, words)),
    data.events.map(([t, row, column]) => leading(
      svg("circle", { cx: x(column * each), cy: y(row * each), r: many ? 1.5 : 3.5, fill: colour(t), stroke: many ? "none" : "white", "stroke-width": 0.7 }),
      `frame ${t}`, (dot) => toCards([[t, row, column]], dot))));
  const stops = [0, 1, 2, 3, 4].map((i) => colour((i * last) / 4));
  return figure("Where and when", map, [colourBar("frame 0", stops, `frame ${last}`),
    `A dot is a mother${pictured ? `, over frame ${last}` : ""}. Dots, bars and tracks lead to their cards: click, or use the arrow keys and Enter.`]);
}

byId("timing").append(whereAndWhen());
