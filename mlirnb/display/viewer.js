// Zoom, pan and a larger view for a graph. A pane holds a frame, which scrolls around the SVG.

const LEGIBLE_SCALE = 0.8;
const ZOOM_STEP = 1.3;
const GRAPH_BUTTONS = {
  out: ["Zoom out (Ctrl and the wheel)", "M4 8h8"],
  in: ["Zoom in (Ctrl and the wheel)", "M4 8h8M8 4v8"],
  fit: ["Show the whole graph", "M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3"],
  enlarge: ["Larger view (Esc closes it)", "M9 3h4v4M13 3 3 13M3 9v4h4"],
};

// The middle of what a step changed or of the layer that was opened, or else of the graph's top.
function focusOf(svg) {
  const layer = [...svg.querySelectorAll("[data-fold]")].find((box) => box.dataset.fold === svg.dataset.focus);
  if (layer) {
    // Of a tall one, the top with its name.
    const { left, right, top, bottom } = layer.getBoundingClientRect();
    return [(left + right) / 2, Math.min((top + bottom) / 2, top + svg.parentElement.offsetHeight / 2 - 30)];
  }
  const changed = [...svg.querySelectorAll(".m-node:not(.m-kept, .m-layer)")];
  const boxes = (changed.length ? changed : [...svg.querySelectorAll(".m-node")]).map((node) => node.getBoundingClientRect());
  if (!boxes.length) return null;
  const middle = (low, high) => (Math.min(...boxes.map((box) => box[low])) + Math.max(...boxes.map((box) => box[high]))) / 2;
  return changed.length ? [middle("left", "right"), middle("top", "bottom")] : [middle("left", "right"), -1e6];
}

function attachViewer(pane) {
  const buttons = Object.entries(GRAPH_BUTTONS).map(([name, [title, path]]) =>
    `<button type="button" data-zoom="${name}" title="${title}" aria-label="${title}"><svg viewBox="0 0 16 16"><path d="${path}"/></svg></button>`);
  pane.innerHTML = `<div class="m-viewer"><div class="m-frame"></div><div class="m-zoom">${buttons.join("")}</div></div>`;
  const [viewer, frame] = [".m-viewer", ".m-frame"].map((selector) => pane.querySelector(selector));
  let [svg, scale, room] = [null, 1, ""];

  // Scroll bars that come with zooming do not change it.
  const outerSize = () => `${frame.offsetWidth} ${frame.offsetHeight}`;
  function resize(wanted) {
    scale = Math.min(Math.max(wanted, Math.min(fitting(), 0.5)), 4);
    const natural = svg.viewBox.baseVal;
    Object.assign(svg.style, { width: `${natural.width * scale}px`, height: `${natural.height * scale}px` });
    viewer.classList.toggle("m-is-cut", scale > fitting() + 0.02);
  }
  function fitting() {
    const natural = svg.viewBox.baseVal;
    return Math.min((frame.offsetWidth - 16) / natural.width, (frame.offsetHeight - 40) / natural.height);
  }
  function centre() {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [left + width / 2, top + height / 2];
  }
  // The point at x and y stays where it is.
  function zoom(factor, [x, y] = centre()) {
    const before = svg.getBoundingClientRect();
    resize(scale * factor);
    const after = svg.getBoundingClientRect();
    frame.scrollBy(after.left + ((x - before.left) * after.width) / before.width - x, after.top + ((y - before.top) * after.height) / before.height - y);
  }
  // Fits the graph, but never so small that it cannot be read: past that, it shows the part that matters.
  function layOut() {
    if (!svg || !frame.offsetWidth) return;
    room = outerSize();
    resize(Math.min(Math.max(fitting(), LEGIBLE_SCALE), viewer.popover ? 2 : 1.15));
    const [focus, [x, y]] = [focusOf(svg), centre()];
    if (focus) frame.scrollBy(focus[0] - x, focus[1] - y);
  }
  function enlarge(isLarge) {
    viewer.popover = isLarge ? "auto" : null;
    if (isLarge) viewer.showPopover();
    // Before JupyterLab can take the key.
    if (isLarge) window.addEventListener("keydown", closeOnEscape, true);
    else window.removeEventListener("keydown", closeOnEscape, true);
    layOut();
  }
  function closeOnEscape({ key }) {
    if (key === "Escape") enlarge(false);
  }

  const actions = { out: () => zoom(1 / ZOOM_STEP), in: () => zoom(ZOOM_STEP), fit: () => resize(fitting()), enlarge: () => enlarge(!viewer.popover) };
  for (const button of viewer.querySelectorAll("[data-zoom]")) button.onclick = actions[button.dataset.zoom];
  viewer.ontoggle = ({ newState }) => newState === "closed" && enlarge(false);
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(ZOOM_STEP ** Math.max(Math.min(-event.deltaY / 50, 1), -1), [event.clientX, event.clientY]);
  }, { passive: false });

  // Once a drag has captured the pointer, letting go is no click on an op.
  let last = null;
  frame.onpointerdown = (event) => (last = event.pointerType === "mouse" && event.target.closest("svg") ? event : null);
  frame.onpointermove = (event) => {
    if (!last || event.buttons !== 1) return void (last = null);
    const [x, y] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (!frame.hasPointerCapture(event.pointerId) && Math.hypot(x, y) < 4) return;
    frame.setPointerCapture(event.pointerId);
    frame.scrollBy(x, y);
    last = event;
  };
  new ResizeObserver(() => outerSize() === room || layOut()).observe(frame);

  return (text) => {
    frame.innerHTML = text;
    svg = frame.querySelector("svg");
    viewer.hidden = !svg;
    layOut();
  };
}

// A static view holds its graph as an image. As part of the page, it follows the theme and can be searched.
function viewStaticGraphs() {
  for (const image of document.querySelectorAll(".mlirnb .m-graph > img.m-drawing")) {
    const [pane, source] = [image.parentElement, image.getAttribute("src")];
    pane.style.minHeight = `${Math.min(Number(image.getAttribute("height")) + 44, 460)}px`;
    attachViewer(pane)(decodeURIComponent(source.slice(source.indexOf(",") + 1)).replace(/<style>.*?<\/style>/, ""));
  }
}
