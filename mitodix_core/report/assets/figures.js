// The figures of one movie.
const frameCount = data.frames.frame.length;
const [[TOP, LEFT], [BOTTOM, RIGHT]] = data.bounds, HEIGHT = BOTTOM - TOP, WIDTH = RIGHT - LEFT;
const known = (name) => data.biology[name].filter((value) => value !== null);

function showNumbers() {
  const s = data.summary, unit = data.interval ? "hour" : "frame", rate = `rate_per_${unit}`;
  const card = (value, title, note) => html("div", { class: "card" }, html("b", {}, value), title, html("small", {}, note));
  const source = data.applied ? `with ${data.applied} review decisions applied` : "as detected, before any review";
  byId("numbers").append(...[
    card(String(s.divisions), `divisions in ${s.frames} frames`, source),
    s[rate] !== null && card(short(s[rate], 2), `divisions per cell and ${unit}`,
      `95% interval ${short(s[`${rate}_low`], 2)} to ${short(s[`${rate}_high`], 2)}`),
    s.doubling_frames !== null && card(`${short(s[`doubling_${unit}s`])} ${unit}s`, "doubling time",
      "from that rate, if no cell dies or leaves"),
    s.asymmetric_share !== null && card(`${Math.round(100 * s.asymmetric_share)}%`,
      `asymmetric, ${Math.round(100 * s.symmetric_share)}% symmetric`,
      `sizes ${s.asymmetry_threshold} to 1 or more.`),
  ].filter(Boolean));
}

function whereAndWhen() {
  const colour = (t) => `hsl(${260 - (215 * t) / Math.max(frameCount - 1, 1)} 80% 55%)`;
  const dot = Math.max(WIDTH, HEIGHT) / (data.events.length > 1000 ? 260 : 90);
  const map = svg("svg", { viewBox: `${LEFT} ${TOP} ${WIDTH} ${HEIGHT}`, style: "max-height: 230px; margin: 6px 0" },
    svg("rect", { x: LEFT, y: TOP, width: WIDTH, height: HEIGHT, fill: "#141a20" }),
    data.events.map(([t, y, x]) => svg("circle", { cx: x, cy: y, r: dot, fill: colour(t) }, svg("title", {}, `frame ${t}`))));
  const stops = [0, 1, 2, 3, 4].map((i) => colour((i * (frameCount - 1)) / 4));
  const scale = html("span", { class: "grow", style: `height: 8px; background: linear-gradient(90deg, ${stops})` });
  return figure("Where and when", map, html("span", { class: "bar" }, "frame 0", scale, `frame ${frameCount - 1}`));
}

function showTiming() {
  const step = data.interval ? data.interval / 60 : 1, each = Math.ceil(frameCount / 120);
  const bins = Math.ceil(frameCount / each), times = data.events.map(([t]) => t * step);
  const plot = histogram(times, -step / 2, (bins * each - 0.5) * step, bins, data.interval ? "hours" : "frame", { width: 520, height: 240 });
  byId("timing").append(figure("Divisions over time", plot, `A bar is ${each > 1 ? `${each} frames` : "one frame"}.`), whereAndWhen());
}

function duration(title, name, perFrame, unit, caption) {
  const frames = known(name), each = Math.ceil((largest(frames) + 1) / 24), bins = Math.max(Math.ceil((largest(frames) + 1) / each), 6);
  const step = data.interval ? perFrame : 1;
  return frames.length && figure(title,
    histogram(frames.map((n) => n * step), -step / 2, (bins * each - 0.5) * step, bins, data.interval ? unit : "frames"),
    `${frames.length} divisions. ${caption}`);
}

function channel(name, role) {
  const values = role === "mothers" ? known(`mother_channel_${name}`) : [1, 2].flatMap((n) => known(`daughter${n}_channel_${name}`));
  const all = ["mother", "daughter1", "daughter2"].flatMap((one) => known(`${one}_channel_${name}`));
  const low = -largest(all.map((value) => -value), -Infinity), high = largest(all, low);
  return values.length && figure(`Channel ${name} in ${role}`,
    histogram(values, low, high > low ? high : low + 1, 20, "mean intensity"), "Within the nuclear mask, background included.");
}

function showBiology() {
  const mark = data.summary.asymmetry_threshold, high = Math.max(3, Math.ceil(mark + 0.5));
  const ratio = (title, name, options, caption) => known(name).length &&
    figure(title, histogram(known(name), 1, high, 20, "larger over smaller", options), `${caption} The last bar holds all beyond it.`);
  const plots = [
    ratio("Daughters' sizes", "size_ratio", { mark }, "Right of the line is asymmetric."),
    ratio("Daughters' total intensity", "intensity_ratio", {}, "Over the background."),
    data.events.length && figure("Division angle", histogram(known("angle"), 0, 180, 12, "degrees"), "Anticlockwise from the x axis."),
    data.biology.tilt?.length && figure("Division tilt", histogram(known("tilt"), 0, 90, 9, "degrees"), "Out of the xy plane."),
    duration("Time in mitosis", "mitosis_frames", data.interval, "minutes", "While the mother is condensed, where the marker shows it."),
    duration("Cell-cycle length", "cycle_frames", data.interval / 60, "hours", "Only cycles that fit in the movie, so long ones are missing."),
    ...data.channels.flatMap((name) => [channel(name, "mothers"), channel(name, "daughters")]),
  ].filter(Boolean);
  byId("biology").append(...(plots.length ? plots : ["There is no division to measure."]));
}

document.title = `${data.name} - Mitodix`;
byId("name").textContent = data.name;
byId("warnings").append(...data.warnings.map((text) => html("li", {}, text)));
byId("warnings").hidden = !data.warnings.length;
byId("settings").append(...data.settings.flatMap(([topic, text]) => [html("dt", {}, topic), html("dd", {}, text)]));
showNumbers();
showTiming();
showBiology();
