// Other channels around division: the median of all divisions, and the middle half.
const ROLE_COLOURS = { mother: "#d98200", daughter1: "#0072b2", daughter2: "#009e73" };

function tracePlot({ channel, region, roles }) {
  const all = (name) => Object.values(roles).flatMap((role) => role[name]), least = (values) => -largest(values.map((v) => -v));
  const first = least(all("frames")), last = largest(all("frames")), { step, unit } = clock(last - first);
  const low = least(all("low")), high = 1.05 * largest(all("high")) || 1;
  const { x, y, add } = axes({ low: first * step, high: last * step, title: `time from division (${unit})` },
    { low, high, title: "mean over background (image units)" }, { width: 520, height: 260,
      table: () => [["channel", "region", "cell", `time from division (${unit})`, "median (image units)", "lower quartile", "upper quartile", "cells"],
        ...Object.entries(roles).flatMap(([name, role]) =>
          role.frames.map((t, i) => [channel, region, name, t * step, role.median[i], role.low[i], role.high[i], role.count[i]]))] });
  const points = (role, name) => role.frames.map((t, i) => [x(t * step), y(role[name][i])]);
  const drawn = Object.entries(roles).map(([name, role]) => [role, ROLE_COLOURS[name]]), counts = all("count");
  const plot = add(svg("line", { x1: x(0), x2: x(0), y1: y(low), y2: y(high), class: "axis", "stroke-dasharray": "4 3" }),
    drawn.map(([role, fill]) => svg("path", { d: through([...points(role, "low"), ...points(role, "high").reverse()]), fill, opacity: 0.18 })),
    drawn.map(([role, colour]) => curve(points(role, "median"), colour)));
  return figure(`${channel} in ${region === "ring" ? "a ring around the mask" : "the mask"}`, plot, [legend(ROLE_COLOURS),
    `Median and quartiles of ${counts.reduce((a, b) => Math.min(a, b))} to ${largest(counts)} cells. Time 0 is the daughters' first frame.`]);
}

byId("traces").append(...(data.traces.length ? data.traces.map(tracePlot) : ["No division was measured in these channels."]));
byId("tracing").hidden = !data.channels.length;
