// Elements and plots. Text is only ever added as text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const ACCENT = "#1769aa";

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const short = (value, digits = 3) => (value === null ? "" : String(Number(value.toPrecision(digits))));
const largest = (values, least = 0) => values.reduce((a, b) => Math.max(a, b), least);

function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((times) => times * power >= rough);
}

function ticks(low, high, whole) {
  const step = Math.max(roundStep((high - low) / 6), whole ? 1 : 0), found = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) found.push(i * step);
  return found;
}

const figure = (title, picture, caption) =>
  html("figure", {}, html("h3", {}, title), picture, html("figcaption", {}, caption));

// Every plot starts here. An axis is { low, high, title }, and perhaps `whole` numbers, `bare` of ticks or `down`.
function axes(across, up, { width = 340, height = 180, inner = [width - 68, height - 44] } = {}) {
  const left = (width - inner[0]) / 2 + 20, right = left + inner[0], top = 10, floor = top + inner[1];
  const scale = ({ low, high }, from, to) => (value) => from + ((to - from) * (value - low)) / (high - low || 1);
  const x = scale(across, left, right), y = up.down ? scale(up, top, floor) : scale(up, floor, top);
  const marks = ({ low, high, whole, bare }) => (bare ? [] : high > low ? ticks(low, high, whole) : [low]);
  const middle = { "text-anchor": "middle" };
  const plot = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", class: "plot", "aria-label": `${up.title} against ${across.title}` },
    marks(up).map((at) => svg("g", {},
      svg("line", { x1: left, x2: right, y1: y(at), y2: y(at), class: "rule" }),
      svg("text", { x: left - 5, y: y(at) + 4, "text-anchor": "end" }, short(at, 6)))),
    svg("path", { class: "axis", d: `M${left} ${floor}H${right}${marks(across).map((at) => `M${x(at)} ${floor}v3`).join("")}` }),
    marks(across).map((at) => svg("text", { x: x(at), y: floor + 14, ...middle }, short(at, 6))),
    svg("text", { x: (left + right) / 2, y: floor + 29, class: "title", ...middle }, across.title),
    svg("text", { transform: `translate(${left - 43} ${(top + floor) / 2}) rotate(-90)`, class: "title", ...middle }, up.title));
  return { x, y, add: (...children) => filled(plot, {}, children) };
}

// A path through points, broken where one is null. A lone point shows as a dot.
const through = (points) => points.map((at, i) => (at ? `${points[i - 1] ? "L" : "M"}${at}h0` : "")).join("");
const curve = (points, stroke) => svg("path", { d: through(points), stroke, class: "curve" });
const legend = (colours) => html("span", { class: "bar legend" },
  Object.entries(colours).map(([name, colour]) => html("span", {}, html("i", { style: `background: ${colour}` }), name)));
const colourBar = (from, colours, to) => html("span", { class: "bar" },
  from, html("span", { class: "grow", style: `height: 8px; background: linear-gradient(90deg, ${colours})` }), to);

// Bars of equal width from `low` to `high`, with perhaps a line at `mark`.
function bars(counts, low, high, title, { mark, counted = "divisions", ...size } = {}) {
  const top = largest(counts, 1);
  const { x, y, add } = axes({ low, high, title }, { low: 0, high: top, whole: true, title: `number of ${counted}` }, size);
  const each = (x(high) - x(low)) / counts.length;
  return add(
    counts.map((count, i) => count && svg("rect",
      { x: x(low) + i * each, y: y(count), width: each * 0.9, height: y(0) - y(count), fill: ACCENT })),
    mark && svg("line", { x1: x(mark), x2: x(mark), y1: y(top), y2: y(0), stroke: "#b3362b", "stroke-dasharray": "4 3" }));
}

// Values beyond `high` count in the last bar.
function histogram(values, low, high, bins, unit, options) {
  const counts = Array(bins).fill(0);
  for (const value of values) counts[Math.max(Math.min(Math.floor((bins * (value - low)) / (high - low)), bins - 1), 0)]++;
  return bars(counts, low, high, unit, options);
}
