// The keyboard's pointer, for adding a division and changing a daughter: arrows move a cross, and Enter clicks at it.
const AIMS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1], Enter: [0, 0] };
const cross = svg("path", { id: "cross" });
let aim = [NaN, NaN];

// What awaits a click, in the movie's coordinates.
function aimedAt() {
  if (picking) return document.querySelector(".current .birth svg g");
  return document.activeElement === byId("panes") ? panes[Math.min(clicks.length, 1)].view.firstChild : null;
}

// A cross that was left in another picture starts from the middle.
function moveCross(content, by) {
  const { x, y, width, height } = content.closest("svg").viewBox.baseVal, limits = [[x, x + width], [y, y + height]], arm = data.radius / 2;
  const inside = limits.every(([low, high], axis) => aim[axis] >= low && aim[axis] <= high);
  aim = limits.map(([low, high], axis) => within((inside ? aim[axis] : (low + high) / 2) + by[axis], low, high));
  content.append(filled(cross, { d: `M${aim}m${-arm} 0h${2 * arm}m${-arm} ${-arm}v${2 * arm}` }, []));
}

function showCross() {
  if (aimedAt()) moveCross(aimedAt(), [0, 0]);
  else cross.remove();
}

addEventListener("keydown", (event) => {
  const content = aimedAt(), way = AIMS[event.key];
  if (!content || !way || event.altKey || event.target.matches("input, select")) return;
  event.preventDefault();
  moveCross(content, way.map((sign) => sign * data.radius * (event.shiftKey ? 3 : 0.25)));
  if (event.key === "Enter") {
    const { x: clientX, y: clientY } = new DOMPoint(...aim).matrixTransform(content.getScreenCTM());
    content.dispatchEvent(new MouseEvent("click", { clientX, clientY, bubbles: true }));
    showCross();
  }
  cross.scrollIntoView({ block: "nearest", inline: "nearest" });
});
if (frameCount > 1) {
  filled(byId("panes"), { tabindex: 0, role: "application", "aria-label": "Frames in which to add a division" }, [])
    .after(html("small", { class: "soft" }, "By keyboard, here and when you change a daughter: arrows move a cross, faster with Shift, and Enter clicks."));
  byId("panes").onfocus = () => (aim = [NaN, NaN]);
  byId("panes").onkeyup = showCross;
  byId("panes").onblur = () => cross.remove();
}
