// Elements and plots. Text is only ever added as text.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const ACCENT = "var(--accent)", BLACK = "var(--black)";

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

// Buttons that save what `plot()` gives, with the keys that stand beside them.
const savers = (title, plot) => html("span", { class: "savers" }, ["SVG", "PNG", "CSV"].map((format) => {
  const saver = html("button", { "aria-label": `Save ${title} as ${format}` }, format);
  saver.onclick = () => savePlot(format, title, plot(),
    plot().keys ?? [...saver.closest("figure, #trees").querySelectorAll(".keyed")].map(({ key }) => key));
  return saver;
}));

const figure = (title, picture, caption) => html("figure", {},
  html("div", { class: "head" }, html("h3", {}, title), picture.table && savers(title || "Plate", () => picture)),
  picture, html("figcaption", {}, caption));

// Makes a part of a plot lead somewhere.
const leading = (element, label, follow) =>
  Object.assign(filled(element, { tabindex: -1, role: "button" }, [svg("title", {}, label)]), { follow });

// Such parts are one stop for Tab, and the arrow keys move among them.
function steerable(plot) {
  const parts = [...plot.querySelectorAll("[role=button]")];
  if (!parts.length) return plot;
  const partOf = (event) => event.target.closest("[role=button]");
  parts[0].setAttribute("tabindex", 0);
  plot.onclick = (event) => partOf(event)?.follow(partOf(event));
  plot.onkeydown = (event) => {
    const part = partOf(event), at = parts.indexOf(part);
    const to = { ArrowRight: at + 1, ArrowDown: at + 1, ArrowLeft: at - 1, ArrowUp: at - 1, Home: 0, End: parts.length - 1 }[event.key];
    if (!part || event.altKey || (to === undefined && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    if (to === undefined) part.follow(part);
    else if (parts[to]) {
      plot.querySelector("[tabindex='0']").setAttribute("tabindex", -1);
      filled(parts[to], { tabindex: 0 }, []).focus();
    }
  };
  return filled(plot, { role: "group" }, []);
}

// In a narrow window a plot is drawn narrower, since shrinking it would shrink its text.
const fitted = (width) => Math.min(width, Math.max(innerWidth - 60, 320));

// Every plot starts here. An axis is { low, high, title }, and perhaps `whole` numbers, `bare` of ticks or `down`.
// `table()` gives the plot's data as rows, under a row of headings. `indent` leaves room for names on the left.
function axes(across, up, { table, width = 340, height = 180, inner, indent = 0 } = {}) {
  if (!inner) inner = [(width = fitted(width)) - 68, height - 44];
  const margin = (width - inner[0]) / 2 + 20, left = margin + indent, right = margin + inner[0], top = 10, floor = top + inner[1];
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
    svg("text", { transform: `translate(${margin - 43} ${(top + floor) / 2}) rotate(-90)`, class: "title", ...middle }, up.title));
  return { x, y, add: (...children) => Object.assign(steerable(filled(plot, {}, children)), { table }) };
}

// A path through points, broken where one is null. A lone point shows as a dot.
const through = (points) => points.map((at, i) => (at ? `${points[i - 1] ? "L" : "M"}${at}h0` : "")).join("");
const curve = (points, stroke) => svg("path", { d: through(points), stroke, class: "curve" });
// A key keeps what it shows, so that a saved plot can draw it again.
const legend = (colours) => Object.assign(html("span", { class: "bar legend keyed" },
  Object.entries(colours).map(([name, colour]) => html("span", {}, html("i", { style: `background: ${colour}` }), name))),
{ key: { entries: Object.entries(colours) } });
const colourBar = (from, colours, to) => Object.assign(html("span", { class: "bar keyed" },
  from, html("span", { class: "grow", style: `height: 8px; min-width: 60px; background: linear-gradient(90deg, ${colours})` }), to),
{ key: { from, colours, to } });

// Bars of equal width, with perhaps a line at `mark`. Values beyond `high` count in the last, and nulls in none.
// A bar calls `follow` with the indices of its values.
function histogram(values, low, high, bins, title, { follow, mark, counted = "divisions", ...size }) {
  const members = Array.from({ length: bins }, () => []), edge = (i) => low + (i * (high - low)) / bins;
  values.forEach((value, i) => value !== null && members[Math.max(Math.min(Math.floor((bins * (value - low)) / (high - low)), bins - 1), 0)].push(i));
  const top = largest(members.map(({ length }) => length), 1), number = `number of ${counted}`;
  const upper = (i) => (i === bins - 1 ? largest(members[i].map((n) => values[n]), high) : edge(i + 1));
  const table = () => [[`${title} from`, `${title} to`, number], ...members.map(({ length }, i) => [edge(i), upper(i), length])];
  const { x, y, add } = axes({ low, high, title }, { low: 0, high: top, whole: true, title: number }, { ...size, table });
  return add(
    members.map((own, i) => own.length && leading(
      svg("rect", { x: x(edge(i)), y: y(own.length), width: (0.9 * (x(high) - x(low))) / bins, height: y(0) - y(own.length), fill: ACCENT }),
      `${own.length} from ${short(edge(i))} to ${short(upper(i))}`, (bar) => follow(own, bar))),
    mark && svg("line", { x1: x(mark), x2: x(mark), y1: y(top), y2: y(0), stroke: "var(--bad)", "stroke-dasharray": "4 3" }));
}
