// The overview of a batch: rates by condition, and a row for each movie.
const { movies, groups, unit } = data;
const alone = movies.map((movie, i) => ({ ...movie, value: movie.name, movies: [i] })).filter(({ rate }) => rate !== null);
const choices = [...groups, ["movie", alone]];

function drawRates() {
  const rows = choices[byId("column").selectedIndex][1], left = 190, span = 640, height = 26 * rows.length + 10;
  const high = 1.05 * largest([...rows.map((row) => row.high), ...alone.map((row) => row.rate)]) || 1;
  const x = (rate) => left + (span * rate) / high;
  byId("rates").replaceChildren(svg("svg", { viewBox: `0 0 860 ${height + 36}`, role: "img" },
    ticks(0, high).map((at) => svg("g", {},
      svg("line", { x1: x(at), x2: x(at), y1: 4, y2: height, stroke: "#e6eaee" }),
      svg("text", { x: x(at), y: height + 14, "text-anchor": "middle" }, short(at)))),
    svg("text", { x: left + span / 2, y: height + 31, "text-anchor": "middle" }, `divisions per cell and ${unit}`),
    rows.map((row, i) => svg("g", { transform: `translate(0 ${26 * i + 20})` },
      svg("text", { x: left - 12, y: 4, "text-anchor": "end" }, `${row.value.slice(0, 24) || "(blank)"} (${row.movies.length})`),
      row.movies.map((n) => svg("circle", { cx: x(movies[n].rate), cy: 6, r: 2.5, fill: "#8896a3" }, svg("title", {}, movies[n].name))),
      svg("line", { x1: x(row.low), x2: x(row.high), stroke: ACCENT, "stroke-width": 2 }),
      svg("circle", { cx: x(row.rate), r: 4.5, fill: ACCENT })))));
}

function movieRow(movie) {
  const rate = movie.rate === null ? "" : `${short(movie.rate, 2)} (${short(movie.low, 2)} to ${short(movie.high, 2)})`;
  const cells = [
    movie.link ? html("a", { href: movie.link }, movie.name) : movie.name,
    ...groups.map(([column]) => movie.columns[column]),
    String(movie.divisions ?? ""), rate, movie.asymmetric === null ? "" : `${Math.round(100 * movie.asymmetric)}%`,
    movie.error ? html("span", { style: "color: var(--bad)" }, `failed: ${movie.error}`) : movie.status,
  ];
  return html("tr", {}, cells.map((cell) => html("td", {}, cell)));
}

const failed = movies.filter(({ error }) => error).length;
document.title = `${data.name} - Mitodix`;
byId("name").textContent = data.name;
byId("totals").textContent = `Mitodix batch. Movies: ${movies.length}${failed ? `, of which ${failed} failed` : ""}.`;
byId("caption").textContent = "Grey dots are movies. Blue is their mean, with its 95% interval between movies, or from the counts for one alone."
  + (unit === "frame" ? " Not every frame interval is known, so compare only movies that share one." : "");
const titles = ["Movie", ...groups.map(([column]) => column), "Divisions", `Per cell and ${unit} (95%)`, "Asymmetric", "Status"];
byId("movies").append(html("tr", {}, titles.map((title) => html("th", {}, title))), ...movies.map(movieRow));
byId("column").append(...choices.map(([column]) => html("option", {}, column)));
// A condition is a column that groups the movies, neither all in one nor each by itself.
byId("column").selectedIndex = Math.max(choices.findIndex(([, rows]) => rows.length > 1 && rows.length < alone.length), 0);
byId("column").onchange = drawRates;
drawRates();
