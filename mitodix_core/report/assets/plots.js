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

// Bars of equal width from `low` to `high`, with perhaps a line at `mark`.
function bars(counts, low, high, unit, { mark, width = 340, height = 170 } = {}) {
  const top = largest(counts, 1), left = 34, floor = height - 34, span = width - left - 10;
  const x = (value) => left + (span * (value - low)) / (high - low);
  const y = (count) => floor - ((floor - 10) * count) / top, each = span / counts.length;
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" },
    ticks(0, top, true).map((count) => svg("g", {},
      svg("line", { x1: left, x2: left + span, y1: y(count), y2: y(count), stroke: "#e6eaee" }),
      svg("text", { x: left - 5, y: y(count) + 4, "text-anchor": "end" }, short(count)))),
    counts.map((count, i) => count && svg("rect",
      { x: left + i * each, y: y(count), width: each * 0.9, height: floor - y(count), fill: ACCENT })),
    ticks(low, high).map((at) => svg("text", { x: x(at), y: floor + 14, "text-anchor": "middle" }, short(at))),
    svg("text", { x: left + span / 2, y: floor + 29, "text-anchor": "middle" }, unit),
    mark && svg("line", { x1: x(mark), x2: x(mark), y1: 6, y2: floor, stroke: "#b3362b", "stroke-dasharray": "4 3" }));
}

// Values beyond `high` count in the last bar.
function histogram(values, low, high, bins, unit, options) {
  const counts = Array(bins).fill(0);
  for (const value of values) counts[Math.max(Math.min(Math.floor((bins * (value - low)) / (high - low)), bins - 1), 0)]++;
  return bars(counts, low, high, unit, options);
}
