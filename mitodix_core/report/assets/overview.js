// The overview of a batch. Every figure and interval comes from Python: this only draws them.
const { wells, groupings, unit } = data;
const TITLES = {
  division_rate: "division rate", mitotic_index: "mitotic index", death_rate: "death rate", growth_rate: "growth rate",
  median_mitosis: "median time in mitosis", divided_share: "mitoses that divided", multipolar_share: "multipolar mitoses",
  slipped_share: "mitoses that slipped", died_share: "mitoses that died", unresolved_share: "unresolved mitoses",
  asymmetric_share: "asymmetric divisions", divisions: "divisions", mitoses: "mitoses", cells_at_start: "cells at the start", cells_at_end: "cells at the end",
};
const COUNTS = ["divisions", "mitoses", "cells_at_start", "cells_at_end"];
const COLOURS = [BLACK, "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5195", "#8c8c00", "#8896a3"];
const FATES = { divided: "#0072b2", multipolar: "#cc79a7", slipped: "#e69f00", died: BLACK, unresolved: "#a3adb6" };
const LIMITS = ["low (95%)", "high (95%)"], NO_ESTIMATE = [null, null, null];
const axisTitle = (name) => `${TITLES[name] ?? "cells"} (${COUNTS.includes(name) ? "number" : data.units[name]})`;
const withInterval = ([value, low, high]) => (value === null ? "no value" : short(value) + (low === null ? "" : ` (${short(low)} to ${short(high)})`));
const chosen = () => ({ name: byId("figure").value, grouping: groupings[byId("column").selectedIndex] });
const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
const nameOf = (well) => [well.plate, well.name].filter(Boolean).join(", ");
const labelOf = (well) => [nameOf(well), ...well.columns.map(([name, text]) => `${name}: ${text}`)].join("; ");
const sized = (one) => `${one.name} (${one.wells.length})`;
const span = (values) => ({ low: -largest(values.map((value) => -value)) * 1.05, high: 1.05 * largest(values) || 1 });
const links = (well) => well.movies.map(({ name, link, status, note }) => html("span", { class: status },
  link ? html("a", { href: link }, name) : name, status === "done" ? " " : ` (${status}${note && `: ${note}`}) `));
const columnNames = [...new Set(wells.flatMap((well) => well.columns.map(([name]) => name)))];
let shown = new Set();

function drawPlates() {
  const { name } = chosen(), placed = wells.filter(({ place }) => place);
  byId("plate").hidden = !placed.length;
  const values = placed.map((well) => well.figures[name]).filter((value) => value !== null);
  const low = Math.min(0, ...values), high = Math.max(0, ...values);
  const shade = (share) => `hsl(207 75% ${96 - 74 * share}%)`;
  const needed = [0, 1].map((axis) => largest(placed.map(({ place }) => place[axis] + 1)));
  const [rows, columns] = [[2, 3], [4, 6], [8, 12], [16, 24], [32, 48]].find(([r, c]) => r >= needed[0] && c >= needed[1]) ?? needed;
  const width = columns > 12 ? 640 : fitted(640), side = (width - 40) / columns, middle = { "text-anchor": "middle" }, range = (n) => [...Array(n).keys()];
  const square = ([r, c], fill) => svg("rect", { x: 36 + c * side, y: 32 + r * side, width: side - 2, height: side - 2, rx: 3, fill, stroke: "var(--line)" });
  const drawn = (well) => {
    const value = well.figures[name], [r, c] = well.place, share = (value - low) / (high - low || 1);
    const mark = { failed: "×", suspect: "?", partial: "*" }[well.status] ?? (value === null ? "–" : "");
    const ink = `font-size: ${0.6 * side}px; fill: ${value !== null && share > 0.5 ? "white" : "#b3362b"}`;
    return leading(svg("g", { class: well.status }, square(well.place, value === null ? "#fdf0d5" : shade(share)),
      mark && svg("text", { x: 35 + (c + 0.5) * side, y: 31 + (r + 0.7) * side, style: ink, ...middle }, mark)),
    `${labelOf(well)}\n${value === null ? "no value" : short(value)}, ${well.status}`,
    () => byId("picked").replaceChildren(`${labelOf(well)}. `, ...links(well)));
  };
  byId("plates").replaceChildren(...[...new Set(placed.map(({ plate }) => plate))].map((plate) => figure(plate,
    Object.assign(steerable(svg("svg", { viewBox: `0 0 ${width} ${rows * side + 34}`, role: "img", "aria-label": `plate map of ${axisTitle(name)}` },
      svg("text", { x: 16 + width / 2, y: 10, ...middle }, "column"),
      svg("text", { transform: `translate(10 ${32 + (rows * side) / 2}) rotate(-90)`, ...middle }, "row"),
      range(columns).map((c) => svg("text", { x: 35 + (c + 0.5) * side, y: 26, ...middle }, String(c + 1))),
      range(rows).map((r) => svg("text", { x: 24, y: 35 + (r + 0.5) * side, ...middle }, (r > 25 ? "A" : "") + String.fromCharCode(65 + (r % 26)))),
      placed.filter((well) => well.plate === plate).map(drawn))),
    { table: () => [["well", "status", axisTitle(name), ...columnNames], ...placed.filter((well) => well.plate === plate)
      .map((well) => [well.name, well.status, well.figures[name], ...columnNames.map((one) => new Map(well.columns).get(one))])] }),
    [colourBar(`${axisTitle(name)}: ${short(low)}`, range(5).map((i) => shade(i / 4)), short(high)),
      "× failed, ? suspect, * some sites left out, – no value. Click a well for its reports."])));
}

// An axis above a table's column of small pictures.
const ruler = ({ low, high }, x, title) => [title, svg("svg", { viewBox: "0 0 400 16" },
  ticks(low, high).map((at) => svg("text", { x: x(at), y: 12, "text-anchor": "middle" }, short(at))))];

// Buttons that save such a table's pictures as one plot.
const tableSavers = (id, title, across, conditions, table) => html("div", { class: "head" }, savers(title, () => {
  const count = conditions.length, height = Math.max(22 * count, 110), names = conditions.map(sized);
  const room = 6 * largest(names.map(({ length }) => length));
  const { x, y, add } = axes(across, { low: 0, high: count, down: true, bare: true, title: "condition (number of wells)" },
    { width: 436 + room, height: height + 44, inner: [368 + room, height], indent: room, table });
  return add([...byId(id).querySelectorAll("td:nth-child(2)")].flatMap((cell, i) => [
    svg("text", { x: x(across.low) - 8, y: y(i + 0.5) + 4, "text-anchor": "end" }, names[i]),
    svg("g", { transform: `translate(${x(across.low) - 16} ${y(i + 0.5) - 9})` }, [...(cell.querySelector("svg")?.cloneNode(true).children ?? [])])]));
}));

function drawConditions() {
  const { name, grouping: { conditions, controls, replicated } } = chosen(), control = controls[byId("control").selectedIndex];
  const ratios = control.ratios[name], valuesOf = (one) => one.wells.map((i) => wells[i]).filter((well) => well.figures[name] !== null);
  const range = span(conditions.flatMap((one) => [...(one.figures[name] ?? []), ...valuesOf(one).map((well) => well.figures[name])]));
  const x = (value) => 16 + (368 * (value - range.low)) / (range.high - range.low);
  const several = new Set(control.of.filter((i) => i !== null)).size > 1;
  const ratio = (i) => (control.of[i] === i ? "control" : control.of[i] === null ? "" : withInterval(ratios[i]) + (several ? ` to ${conditions[control.of[i]].name}` : ""));
  byId("rates").replaceChildren(html("table", {},
    row("th", ["Condition (wells)", ruler(range, x, axisTitle(name)), "Value (95%)", ratios ? "Ratio to control (95%)" : ""]),
    conditions.map((one, i) => {
      const [value, low, high] = one.figures[name] ?? NO_ESTIMATE;
      return row("td", [[sized(one), one.leftOut > 0 && html("span", { class: "failed" }, ` ${one.leftOut} left out`)],
        svg("svg", { viewBox: "0 0 400 22" },
          ticks(range.low, range.high).map((at) => svg("line", { x1: x(at), x2: x(at), y2: 22, class: "rule" })),
          valuesOf(one).map((well) => svg("circle", { cx: x(well.figures[name]), cy: 17, r: 2.2, fill: "#8896a3" }, svg("title", {}, nameOf(well)))),
          low !== null && svg("line", { x1: x(low), x2: x(high), y1: 8, y2: 8, stroke: ACCENT, "stroke-width": 2 }),
          value !== null && svg("circle", { cx: x(value), cy: 8, r: 4, fill: ACCENT })),
        one.figures[name] ? withInterval([value, low, high]) : "", ratios ? ratio(i) : ""]);
    })));
  byId("rate-savers").replaceChildren(tableSavers("rates", "Conditions", { ...range, title: axisTitle(name) }, conditions, () => [
    ["condition", "well", axisTitle(name), ...LIMITS, "control", "ratio to control", ...LIMITS.map((limit) => `ratio's ${limit}`)],
    ...conditions.flatMap((one, i) => [
      [one.name, "all", ...(one.figures[name] ?? NO_ESTIMATE), conditions[control.of[i]]?.name, ...(ratios?.[i] ?? NO_ESTIMATE)],
      ...valuesOf(one).map((well) => [one.name, nameOf(well), well.figures[name], ...Array(6).fill(null)])])]));
  const taken = data.control.map((pair) => pair.join(" = ")).join(", ");
  byId("caption").textContent = "Grey dots are wells, or movies without one. "
    + (name === "median_mitosis" ? "Blue is the Kaplan-Meier median of all their cells, if half were seen to end. "
      : conditions[0].figures[name] ? "Blue is their mean, with its 95% interval. " : "")
    + (replicated ? "" : "No replicates show the scatter between wells, so intervals allow for counting alone. ")
    + (control.chosen !== null ? "The tables keep the batch's own control. "
      : taken ? `The control is ${taken}, ${data.asked ? "as asked" : "taken by its name"}. ` : "No control was recognised: choose one above. ")
    + (taken && control.of.includes(null) ? "In this grouping, some conditions have no one control." : "");
}

function drawDoses() {
  const { name } = chosen(), { conditions } = groupings[0], series = data.series.filter(() => conditions[0].figures[name]);
  byId("dosing").hidden = !series.length;
  byId("doses").replaceChildren(...series.map((one) => {
    const logs = one.points.filter(([, dose]) => dose > 0).map(([, dose]) => Math.log10(dose)), fit = one.fits[name];
    const least = Math.min(...logs), most = Math.max(...logs), gap = (most - least) / 5 || 1, zero = least - gap;
    const { x, y, add } = axes({ low: zero - gap / 3, high: most + gap / 3, bare: true, title: `${one.dose} (${one.unit && `${one.unit}, `}log scale)` },
      { ...span(one.points.flatMap(([i]) => conditions[i].figures[name])), title: axisTitle(name) }, { width: 380, height: 260,
        table: () => [["condition", one.unit ? `${one.dose} (${one.unit})` : one.dose, axisTitle(name), ...LIMITS],
          ...one.points.map(([i, dose]) => [conditions[i].name, dose, ...conditions[i].figures[name]]),
          ...(fit?.curve?.[0] ?? []).map((dose, i) => ["fitted curve", dose, fit.curve[1][i], null, null])] });
    const at = (dose) => x(dose > 0 ? Math.log10(dose) : zero);
    let last = -Infinity;
    const marks = one.points.map(([, dose]) => dose).sort((a, b) => a - b).filter((dose) => at(dose) - last > 34 && (last = at(dose)));
    return figure(one.name, add(
      marks.map((dose) => svg("text", { x: at(dose), y: 240, "text-anchor": "middle" }, short(dose))),
      fit?.curve && curve(fit.curve[0].map((dose, i) => [at(dose), y(fit.curve[1][i])]), "#e69f00"),
      one.points.map(([i, dose]) => {
        const [value, low, high] = conditions[i].figures[name];
        return value !== null && svg("g", {}, svg("title", {}, sized(conditions[i])), svg("circle", { cx: at(dose), cy: y(value), r: 3.5, fill: ACCENT }),
          low !== null && svg("line", { x1: at(dose), x2: at(dose), y1: y(low), y2: y(high), stroke: ACCENT }));
      })),
    !fit ? "" : fit.note ? `No EC50: ${fit.note}.` : `EC50 ${withInterval([fit.ec50, fit.ec50_low, fit.ec50_high])} ${one.unit}, Hill slope ${short(fit.hill_slope, 2)}.`);
  }));
}

function drawCurves() {
  const { conditions } = chosen().grouping, size = { width: 480, height: 270 };
  const lines = [...shown].map((i, n) => ({ ...conditions[i], i, colour: COLOURS[n % COLOURS.length] }));
  byId("shown").querySelectorAll("i").forEach((key, i) => (key.style.background = lines.find((one) => one.i === i)?.colour ?? "none"));
  // The ticked conditions above are these plots' legend.
  const keyed = (plot) => Object.assign(plot, { keys: [{ entries: lines.map(({ name, colour }) => [name, colour]) }] });
  const nothing = (title) => figure(title, html("p", {}, lines.length ? "These results do not show it." : "Tick a condition."));
  const overTime = (name, title, caption) => {
    const values = lines.flatMap((one) => one.curves[name].map(([value]) => value)).filter((value) => value !== null);
    if (!values.length) return nothing(title);
    // One wide band should not flatten every curve, so bands are cut at the top.
    const top = Math.min(largest(lines.flatMap((one) => one.curves[name].flat())), 1.5 * largest(values) || Infinity);
    const { x, y, add } = axes({ low: 0, high: largest(lines.flatMap((one) => one.times)), title: `time (${unit}s)` }, { ...span([top]), title: axisTitle(name) }, { ...size,
      table: () => [["condition", `time (${unit}s)`, axisTitle(name), ...LIMITS],
        ...lines.flatMap((one) => one.curves[name].map((estimate, t) => [one.name, one.times[t], ...estimate]))] });
    return figure(title, keyed(add(lines.flatMap(({ times, curves, colour }) => {
      const edge = (k) => curves[name].map((one, t) => one[k] !== null && [x(times[t]), y(Math.min(one[k], 1.05 * top))]);
      const band = [...edge(1), ...edge(2).reverse()].filter(Boolean);
      return [svg("polygon", { points: band.join(" "), fill: colour, opacity: 0.1 }), curve(edge(0), colour)];
    }))), caption);
  };
  const survival = () => {
    const longest = largest(lines.flatMap((one) => one.survival[0]));
    if (!longest) return nothing("Time in mitosis");
    const { x, y, add } = axes({ low: 0, high: longest, title: `time from entry into mitosis (${data.units.median_mitosis})` }, { low: 0, high: 1, title: "still in mitosis (share)" }, { ...size,
      table: () => [["condition", `time from entry into mitosis (${data.units.median_mitosis})`, "still in mitosis (share)"],
        ...lines.flatMap(({ name, survival: [times, waiting] }) => times.map((time, i) => [name, time, waiting[i]]))] });
    return figure("Time in mitosis", keyed(add(lines.map(({ survival: [times, waiting], colour }) =>
      svg("path", { class: "curve", stroke: colour, d: `M${x(0)} ${y(1)}${times.map((time, i) => `H${x(time)}V${y(waiting[i])}`).join("")}` })))),
    "Kaplan-Meier curves of all the wells' cells whose entry was seen.");
  };
  const bands = "Means over wells, with 95% intervals at each time.";
  byId("curves").replaceChildren(overTime("division_rate", "Division rate", bands), overTime("mitotic_index", "Mitotic index", bands),
    overTime("growth", "Growth", "Geometric means over wells, with 95% intervals where there are replicates."), survival());
}

function drawFates() {
  const { conditions, fates } = chosen().grouping, x = (share) => 16 + 368 * share;
  const bar = (one) => {
    let reached = 0;
    return one.figures.divided_share[0] === null ? "no mitoses known" : svg("svg", { viewBox: "0 0 400 18" }, fates.map((fate) => {
      const estimate = one.figures[`${fate}_share`], from = x(reached);
      reached += estimate[0];
      return svg("rect", { x: from, y: 2, width: x(reached) - from, height: 14, fill: FATES[fate] }, svg("title", {}, `${fate}: ${withInterval(estimate)}`));
    }));
  };
  const shares = { low: 0, high: 1, title: "mitoses (share, mean over wells)" };
  const table = () => [["condition", "fate", shares.title, ...LIMITS], ...conditions.flatMap((one) => fates.map((fate) => [one.name, fate, ...one.figures[`${fate}_share`]]))];
  byId("fates").replaceChildren(tableSavers("fates", "Fates of mitosis", shares, conditions, table), legend(FATES), html("div", { class: "scroll", tabindex: 0 }, html("table", {},
    row("th", ["Condition (wells)", ruler(shares, x, shares.title), axisTitle("median_mitosis")]),
    conditions.map((one) => row("td", [sized(one), bar(one), one.figures.median_mitosis[0] === null && one.survival[0].length ? "not reached" : short(one.figures.median_mitosis[0])])))));
}

function regroup() {
  const { conditions, controls } = chosen().grouping;
  const own = [...new Set(controls[0].of)].filter((i) => i !== null);
  byId("control").replaceChildren(...controls.map(({ chosen: i }) =>
    html("option", {}, (i === null ? own.map((n) => conditions[n].name).join("; ") || "none" : conditions[i].name).slice(0, 40))));
  // More curves than colours cannot be told apart, so the rest wait for a tick.
  const every = Math.ceil(conditions.length / 8);
  shown = new Set([...own.slice(0, 2), ...[...conditions.keys()].filter((i) => i % every === 0)]);
  byId("shown").replaceChildren(...conditions.map((one, i) => {
    const box = html("input", { type: "checkbox" });
    box.checked = shown.has(i);
    box.onchange = () => { shown[box.checked ? "add" : "delete"](i); drawCurves(); };
    return html("label", {}, box, html("i", {}), one.name);
  }));
  drawConditions(); drawCurves(); drawFates();
}

const movies = wells.flatMap((well) => well.movies), problems = movies.filter(({ note }) => note);
document.title = `${data.name} - Mitodix`;
byId("name").textContent = data.name;
byId("totals").textContent = `Mitodix batch. Movies: ${movies.length}. Replicates: ${wells.length}.`
  + (problems.length ? ` Movies left out, as failed or suspect: ${problems.length}.` : "")
  + (unit === "frame" ? " Not every frame interval is known, so compare only movies that share one." : "");
byId("problems").hidden = !problems.length;
byId("problems").append(...links({ movies: problems }).map((one) => html("li", {}, one)));
byId("figure").append(...Object.entries(TITLES).map(([value, title]) => html("option", { value }, title)));
byId("column").append(...groupings.map(({ columns }) => html("option", {}, columns.join(" and ") || "replicate")));
byId("movies").append(row("th", ["Replicate", ...columnNames, "Divisions", `Per cell and ${unit} (95%, counting alone)`, "Status", "Reports"]),
  ...wells.map((well) => {
    const { divisions, division_rate: rate, division_rate_low: low, division_rate_high: high } = well.figures, own = new Map(well.columns);
    return row("td", [well.name, ...columnNames.map((name) => own.get(name)), String(divisions ?? ""), withInterval([rate, low, high]),
      html("span", { class: well.status }, well.status), links(well)]);
  }));
byId("figure").onchange = () => { drawPlates(); drawConditions(); drawDoses(); };
byId("column").onchange = regroup;
byId("control").onchange = drawConditions;
drawPlates(); drawDoses(); regroup();
