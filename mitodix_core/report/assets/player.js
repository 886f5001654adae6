// A movie to play, zoom and pan, in its own pixel coordinates. The report and the page for annotating share it.
// `picture(t)` gives an SVG image, each of the named `layers` gives what is drawn over frame t, and so does `always`,
// which has no switch. `pick(t, x, y)` hears of clicks, and `drawn(t)` of each frame.
function makePlayer(host, { count, bounds: [[top, left], [bottom, right]], picture, layers, always = () => null, pick, drawn }) {
  const FRAME_MS = 125, DEEPEST = 64, SLIP = 4; // a press that moves further than SLIP pixels is a drag
  const width = right - left, height = bottom - top, within = (at, low, high) => Math.min(Math.max(at, low), high);
  let frame = 0, zoom = 1, x = left + width / 2, y = top + height / 2, timer = null, press = null;

  const control = (text, label, onclick) => Object.assign(html("button", { "aria-label": label, title: label }, text), { onclick });
  const range = { min: 0, max: count - 1, value: 0 };
  const slider = html("input", { type: "range", class: "grow", "aria-label": "Frame", ...range });
  const number = html("input", { type: "number", ...range });
  const toggle = Object.assign(html("button", { class: "play" }, "Play"), { onclick: () => play(!timer) });
  const switches = Object.keys(layers).map((name) => html("input", { type: "checkbox", checked: "", name }));
  const ground = svg("g", {}), marks = svg("g", { class: "marks" });
  const view = svg("svg", { style: `aspect-ratio: ${width} / ${height}` }, ground, marks);
  const stage = html("div", { class: "stage", tabindex: 0, role: "application", "aria-label": "Movie" }, view);
  const keys = { Space: "play", "\u2190 \u2192": "frame", G: "go to a frame", "+ \u2212 0": "zoom", "Shift+arrows": "pan", Enter: "click at the cross" };
  host.classList.add("player");
  host.append(
    html("div", { class: "bar" },
      toggle, control("\u2039", "Previous frame", () => go(frame - 1)), control("\u203a", "Next frame", () => go(frame + 1)),
      slider, html("label", {}, "Frame ", number),
      control("\u2212", "Zoom out", () => magnify(1 / 2)), control("+", "Zoom in", () => magnify(2)), control("Fit", "Fit the whole frame", fit),
      switches.map((box) => html("label", {}, box, ` ${box.name}`))),
    stage,
    html("p", { class: "bar soft keys" }, Object.entries(keys).map(([key, does]) => html("small", {}, html("kbd", {}, key), ` ${does}`)),
      html("small", {}, "Drag to pan. Ctrl and the wheel zoom.")));

  function draw() {
    // The last picture stays until the next is decoded, or the movie would flicker.
    const next = picture(frame);
    next.addEventListener("load", () => { while (next.previousSibling) next.previousSibling.remove(); });
    ground.append(next);
    marks.replaceChildren(...switches.filter((box) => box.checked).map((box) => svg("g", { "data-layer": box.name }, layers[box.name](frame))));
    filled(marks, {}, [always(frame)]);
    slider.value = frame;
    if (document.activeElement !== number) number.value = frame; // she may be typing
    drawn(frame);
  }

  function look(toX, toY, toZoom = zoom) {
    [x, y, zoom] = [within(toX, left, right), within(toY, top, bottom), within(toZoom, 1, DEEPEST)];
    view.setAttribute("viewBox", [x - width / zoom / 2, y - height / zoom / 2, width / zoom, height / zoom].join(" "));
  }

  function fit() {
    look(left + width / 2, top + height / 2, 1);
  }

  // The place `about` stays where it is on the screen.
  function magnify(factor, about = { x, y }) {
    const next = within(zoom * factor, 1, DEEPEST);
    if (next === 1) fit();
    else look(about.x + ((x - about.x) * zoom) / next, about.y + ((y - about.y) * zoom) / next, next);
  }

  function play(on) {
    clearInterval(timer);
    timer = on ? setInterval(() => { frame = (frame + 1) % count; draw(); }, FRAME_MS) : null;
    toggle.textContent = on ? "Pause" : "Play";
  }

  function go(t) {
    play(false);
    frame = within(Math.round(t) || 0, 0, count - 1);
    draw();
  }

  // Go to a frame, and perhaps to a place, with about `span` pixels around it.
  function show(t, place, span) {
    if (place) look(place[0], place[1], Math.max(zoom, Math.min(width, height) / span));
    go(t);
    host.scrollIntoView({ block: "nearest" });
    stage.focus({ preventScroll: true });
  }

  function click(at) {
    if (at.x < left || at.x > right || at.y < top || at.y > bottom) return;
    play(false);
    pick(frame, at.x, at.y);
  }

  const placeOf = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(view.getScreenCTM().inverse());
  stage.onpointerdown = (event) => {
    if (event.button) return;
    press = { from: event, x, y, dragged: false };
    stage.setPointerCapture(event.pointerId);
  };
  stage.onpointermove = (event) => {
    if (!press || !event.buttons) return;
    const across = event.clientX - press.from.clientX, down = event.clientY - press.from.clientY, scale = view.getScreenCTM().a;
    press.dragged ||= Math.hypot(across, down) > SLIP;
    if (press.dragged) look(press.x - across / scale, press.y - down / scale);
  };
  stage.onclick = (event) => {
    // The second half of a double click is no new click.
    const again = event.detail > 1;
    if (!press?.dragged && !again) click(placeOf(event));
    press = null;
  };
  stage.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the plain wheel scrolls the page
    event.preventDefault();
    magnify(2 ** within(-event.deltaY / 100, -0.5, 0.5), placeOf(event));
  }, { passive: false });

  const pan = (across, down) => () => {
    const step = Math.min(width, height) / zoom / 20;
    look(x + across * step, y + down * step);
  };
  const PANS = { arrowleft: pan(-1, 0), arrowright: pan(1, 0), arrowup: pan(0, -1), arrowdown: pan(0, 1) };
  const ACTIONS = {
    " ": () => play(!timer), arrowleft: () => go(frame - 1), arrowright: () => go(frame + 1),
    pageup: () => go(frame - 10), pagedown: () => go(frame + 10), home: () => go(0), end: () => go(count - 1),
    "+": () => magnify(2), "=": () => magnify(2), "-": () => magnify(1 / 2), 0: fit,
    g: () => { number.focus(); number.select(); }, enter: () => click({ x, y }),
  };
  stage.onkeydown = (event) => {
    const key = event.key.toLowerCase(), action = (event.shiftKey && PANS[key]) || ACTIONS[key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  // Keys that are pressed here must not decide a card that is out of sight.
  host.addEventListener("keydown", (event) => event.stopPropagation());
  slider.oninput = () => go(slider.value);
  number.onblur = () => { number.value = frame; };
  number.onfocus = () => play(false);
  number.onchange = () => go(number.value);
  number.addEventListener("keydown", (event) => event.key === "Enter" && stage.focus());
  for (const box of switches) box.onchange = draw;
  fit();
  return { draw, go, show };
}

const circleAt = ([cx, cy], r, kind) => svg("circle", { cx, cy, r, class: kind });
