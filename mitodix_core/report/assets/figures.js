// The figures of one movie.
const frameCount = data.frames.frame.length;
const [[TOP, LEFT], [BOTTOM, RIGHT]] = data.bounds, HEIGHT = BOTTOM - TOP, WIDTH = RIGHT - LEFT;
const known = (name) => data.biology[name].filter((value) => value !== null);
const WIDE = { width: 520, height: 240 };

// The unit for a span of so many frames, and a frame's length in it.
function clock(frames) {
  if (!data.interval) return { step: 1, unit: "frames" };
  return frames * data.interval > 180 ? { step: data.interval / 60, unit: "hours" } : { step: data.interval, unit: "minutes" };
}

function lasting(frames) {
  const { step, unit } = clock(frames), count = short(frames * step);
  return `${count} ${count === "1" ? unit.slice(0, -1) : unit}`;
}

function showNumbers() {
  const s = data.summary, unit = data.interval ? "hour" : "frame", rate = `rate_per_${unit}`;
  const card = (value, title, note) => html("div", { class: "card" }, html("b", {}, value), title, html("small", {}, note));
  const source = data.applied ? `with ${data.applied} review decisions applied` : "as detected, before any review";
  const seen = !data.hidden, fates = data.fates.filter((fate) => s[`mitoses_${fate}`]).map((fate) => `${s[`mitoses_${fate}`]} ${fate}`);
  const median = (frames, title) => (frames === null
    ? card("Not known", title, "too few were seen from start to end")
    : card(lasting(frames), title, "Kaplan-Meier, which allows for unseen ends"));
  const growth = s.growth_doubling_frames;
  byId("numbers").append(...[
    card(String(s.divisions), `divisions in ${s.frames} frames`, source),
    s[rate] !== null && card(short(s[rate], 2), `divisions per cell and ${unit}`,
      `95% interval ${short(s[`${rate}_low`], 2)} to ${short(s[`${rate}_high`], 2)}`),
    s.doubling_frames !== null && card(`${short(s[`doubling_${unit}s`])} ${unit}s`, "doubling time from divisions",
      "from that rate, if no cell dies or leaves"),
    s.cell_frames > 0 && card(growth > 0 ? `${short(s[`growth_doubling_${unit}s`])} ${unit}s` : "No growth", "doubling time from cell counts",
      "includes cells that die, leave or arrive"),
    seen && card(String(s.mitoses), s.mitoses === 1 ? "mitosis" : "mitoses", fates.join(", ")),
    seen && s.mitoses > 0 && median(s.median_mitosis_frames, "median time in mitosis"),
    s.divisions > 0 && s.cell_frames > 0 && median(s.median_cycle_frames, "median cell cycle"),
    seen && card(String(s.interphase_deaths), `${s.interphase_deaths === 1 ? "death" : "deaths"} in interphase`, "not counted as mitoses"),
    s.asymmetric_share !== null && card(`${Math.round(100 * s.asymmetric_share)}%`,
      `asymmetric, ${Math.round(100 * s.symmetric_share)}% symmetric`,
      `sizes ${s.asymmetry_threshold} to 1 or more.`),
  ].filter(Boolean));
}

// The values of a histogram are in the order of the events, once or, for daughters, twice over.
const perEvent = (values, low, high, bins, title, options) => histogram(values, low, high, bins, title,
  { ...options, follow: (own, bar) => toCards([...new Set(own.map((i) => data.events[i % data.events.length]))], bar) });

function showTiming() {
  const { step, unit } = clock(frameCount), each = Math.ceil(frameCount / 120);
  const bins = Math.ceil(frameCount / each), times = data.events.map(([t]) => t * step);
  const plot = perEvent(times, -step / 2, (bins * each - 0.5) * step, bins, `time (${unit})`, WIDE);
  byId("timing").append(figure("Divisions over time", plot, `A bar is ${each > 1 ? `${each} frames` : "one frame"}.`));
}

function duration(title, name, perFrame, unit, caption) {
  const frames = known(name), each = Math.ceil((largest(frames) + 1) / 24), bins = Math.max(Math.ceil((largest(frames) + 1) / each), 6);
  const step = data.interval ? perFrame : 1;
  return frames.length && figure(title,
    perEvent(data.biology[name].map((n) => (n === null ? n : n * step)), -step / 2, (bins * each - 0.5) * step, bins, `duration (${data.interval ? unit : "frames"})`),
    `${frames.length} divisions. ${caption}`);
}

function channel(name, role) {
  const values = role === "mothers" ? data.biology[`mother_channel_${name}`] : [1, 2].flatMap((n) => data.biology[`daughter${n}_channel_${name}`]);
  const all = ["mother", "daughter1", "daughter2"].flatMap((one) => known(`${one}_channel_${name}`));
  const low = -largest(all.map((value) => -value), -Infinity), high = largest(all, low);
  return values.some((value) => value !== null) && figure(`Channel ${name} in ${role}`,
    perEvent(values, low, high > low ? high : low + 1, 20, "mean intensity (image units)", { counted: role }), "Within the nuclear mask, background included.");
}

function showBiology() {
  const mark = data.summary.asymmetry_threshold, high = Math.max(3, Math.ceil(mark + 0.5));
  const ratio = (title, name, options, caption) => known(name).length &&
    figure(title, perEvent(data.biology[name], 1, high, 20, "larger over smaller (ratio)", options), `${caption} The last bar holds all beyond it.`);
  const plots = [
    ratio("Daughters' sizes", "size_ratio", { mark }, "Right of the line is asymmetric."),
    ratio("Daughters' total intensity", "intensity_ratio", {}, "Over the background."),
    data.events.length && figure("Division angle", perEvent(data.biology.angle, 0, 180, 12, "angle (degrees)"), "Anticlockwise from the x axis."),
    data.biology.tilt?.length && figure("Division tilt", perEvent(data.biology.tilt, 0, 90, 9, "tilt (degrees)"), "Out of the xy plane."),
    duration("Time in mitosis", "mitosis_frames", data.interval, "minutes", "Only those whose entry into mitosis was seen."),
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
