// A plot as a file: SVG, PNG, or its data as CSV.
const PAINT = ["fill", "stroke", "stroke-width", "stroke-linecap", "stroke-linejoin", "font-size"];
const PNG_SCALE = 4, LONGEST_CANVAS = 16000;

// As in the tables, an apostrophe keeps a spreadsheet from taking text for a formula.
function csvField(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? String(Number(value.toPrecision(10))) : "";
  return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
}

// Draws the legends and colour bars below the plot, from `top`, and returns where they end.
function drawKeys(sheet, keys, width, top) {
  const text = (words, x, y) => sheet.appendChild(svg("text", { x, y }, words));
  let y = top;
  for (const { entries, from, colours, to } of keys) {
    let x = 12;
    y += 16;
    for (const [name, fill] of entries ?? []) {
      const label = text(name, 0, 0), length = label.getComputedTextLength() + 26;
      if (x > 12 && x + length > width) [x, y] = [12, y + 16];
      filled(label, { x: x + 14, y }, []);
      sheet.append(svg("rect", { x, y: y - 9, width: 10, height: 10, fill }));
      x += length;
    }
    if (!colours) continue;
    x += text(from, x, y).getComputedTextLength() + 6;
    sheet.append(svg("linearGradient", { id: `key${y}` },
      colours.map((colour, i) => svg("stop", { offset: i / (colours.length - 1), "stop-color": inRgb(colour, sheet) }))),
    svg("rect", { x, y: y - 8, width: 120, height: 8, fill: `url(#key${y})` }));
    text(to, x + 126, y);
  }
  return y;
}

// Drawing programs know fewer ways to write a colour than browsers do.
function inRgb(fill, sheet) {
  const probe = sheet.appendChild(svg("g", { fill })), found = getComputedStyle(probe).fill;
  probe.remove();
  return found;
}

// The plot with its title and keys, in the light theme, with the style sheet's work written into each element.
function standalone(title, plot, keys) {
  const { width, height } = plot.viewBox.baseVal, content = svg("g", { transform: "translate(0 24)" }, [...plot.cloneNode(true).children]);
  const sheet = svg("svg", { class: "light", "font-family": "Arial, Helvetica, sans-serif" },
    svg("text", { x: 12, y: 18, class: "heading", "font-weight": "bold" }, title), content);
  sheet.querySelectorAll(".hit").forEach((one) => one.remove());
  document.body.append(sheet);
  const bottom = drawKeys(sheet, keys, width, height + 24) + 8;
  // Long names reach beyond the plot.
  const boxes = [...sheet.querySelectorAll("text:not([transform])")].map((one) => one.getBBox());
  const left = -Math.ceil(largest(boxes.map((box) => 4 - box.x))), right = Math.ceil(largest(boxes.map((box) => box.x + box.width + 4), width));
  const painted = [...sheet.querySelectorAll("text, path, line, rect, circle, polygon")].map((element) => {
    const style = getComputedStyle(element), names = PAINT.filter((name) => !element.getAttribute(name)?.startsWith("url"));
    return [element, Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)]))];
  });
  sheet.remove();
  for (const [element, paint] of painted) filled(element, paint, []);
  for (const element of [sheet, ...sheet.querySelectorAll("*")]) for (const name of ["class", "style", "tabindex", "role"]) element.removeAttribute(name);
  for (const image of sheet.querySelectorAll("image")) {
    image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", image.getAttribute("href"));
    image.removeAttributeNS(null, "href");
  }
  const size = { width: right - left, height: Math.ceil(bottom) };
  sheet.prepend(svg("rect", { x: left, ...size, fill: "white" }));
  filled(sheet, { ...size, viewBox: `${left} 0 ${size.width} ${size.height}` }, []);
  // XML has no way to hold control characters.
  return { ...size, text: new XMLSerializer().serializeToString(sheet).replace(/[\0-\x08\v\f\x0e-\x1f]/g, " ") };
}

async function asPng({ text, width, height }) {
  const image = new Image(), scale = Math.min(PNG_SCALE, LONGEST_CANVAS / Math.max(width, height));
  image.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await image.decode();
  const canvas = html("canvas", { width: Math.floor(width * scale), height: Math.floor(height * scale) });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

async function savePlot(format, title, plot, keys) {
  const content = await {
    SVG: () => standalone(title, plot, keys).text,
    PNG: () => asPng(standalone(title, plot, keys)),
    // The mark at the start tells Excel that this is UTF-8.
    CSV: () => `\ufeff${plot.table().map((row) => `${row.map(csvField)}\r\n`).join("")}`,
  }[format]();
  const name = [data.name, title].map((part) => part.replace(/[^\p{L}\p{N}]+/gu, " ").trim().slice(0, 50).replaceAll(" ", "_")).join("-");
  const href = URL.createObjectURL(new Blob([content]));
  html("a", { href, download: `${name}.${format.toLowerCase()}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
