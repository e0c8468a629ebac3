// The stepper's front end. Python renders each step; this moves between them.

const PLAY_INTERVAL_MS = 900;
const SMALLEST_GRAPH_SCALE = 0.64;

const ICONS = {
  first: "M4 3v10M12 3.5 6.5 8l5.5 4.5z",
  back: "M10 3.5 5.5 8l4.5 4.5",
  play: "M5.5 3.5v9l7-4.5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  forward: "M6 3.5 10.5 8 6 12.5",
  last: "M12 3v10M4 3.5 9.5 8 4 12.5z",
};

const BUTTONS = {
  first: "First step (Home)",
  back: "Previous step (←)",
  play: "Play (Space)",
  forward: "Next step (→)",
  last: "Last step (End)",
};

const icon = (name) => `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;

const button = ([name, title]) =>
  `<button type="button" data-action="${name}" title="${title}" aria-label="${title}">${icon(name)}</button>`;

const LAYOUT = `
  <div class="m-card m-stepper" tabindex="0" data-lm-suppress-shortcuts="true">
    <div class="m-controls">
      <div class="m-buttons">${Object.entries(BUTTONS).map(button).join("")}</div>
      <div class="m-timeline">
        <div class="m-passes"></div>
        <input type="range" min="0" step="1" aria-label="Step">
      </div>
      <div class="m-counter" aria-live="polite"></div>
    </div>
    <div class="m-notices"></div>
    <div class="m-heading"></div>
    <div class="m-panes">
      <div class="m-diff m-scroll"></div>
      <div class="m-graph m-scroll"></div>
    </div>
  </div>`;

function drawPasses(container, passes, go) {
  for (const pass of passes) {
    const segment = container.appendChild(document.createElement("div"));
    segment.className = "m-segment";
    segment.style.flexGrow = pass.count;
    segment.title = `${pass.name}: steps ${pass.start} to ${pass.start + pass.count - 1}`;
    segment.appendChild(document.createElement("span")).textContent = pass.name;
    segment.addEventListener("click", () => go(pass.start));
  }
}

// Centres the change if it fits. Otherwise shows its largest part, which is where the rewrite happened.
function scrollToChange(pane) {
  const runs = [];
  for (const row of pane.querySelectorAll(".m-added, .m-removed")) {
    const run = runs.at(-1);
    const bottom = row.offsetTop + row.offsetHeight;
    if (run && row.offsetTop - run.bottom < 80) run.bottom = bottom;
    else runs.push({ top: row.offsetTop, bottom });
  }
  if (!runs.length) return;
  const height = (run) => run.bottom - run.top;
  const whole = { top: runs[0].top, bottom: runs.at(-1).bottom };
  const shown = height(whole) <= pane.clientHeight ? whole : runs.reduce((a, b) => (height(b) > height(a) ? b : a));
  pane.scrollTop = shown.top - Math.max((pane.clientHeight - height(shown)) / 2, 18);
}

// Shrinks the graph to fit, but not until its text is unreadable: past that, it scrolls.
function fitGraph(pane) {
  const svg = pane.querySelector("svg");
  if (!svg || !pane.clientWidth) return;
  const { width, height } = svg.viewBox.baseVal;
  const fitting = Math.min((pane.clientWidth - 18) / width, (pane.offsetHeight - 18) / height);
  const scale = Math.min(Math.max(fitting, SMALLEST_GRAPH_SCALE), 1.15);
  Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  pane.scrollTo((pane.scrollWidth - pane.clientWidth) / 2, (pane.scrollHeight - pane.clientHeight) / 2);
}

function render({ model, el }) {
  el.classList.add("mlirnb");
  el.innerHTML = LAYOUT;
  const find = (selector) => el.querySelector(selector);
  const control = (name) => find(`[data-action="${name}"]`);
  const [root, slider, diff, graph] = [".m-stepper", "input", ".m-diff", ".m-graph"].map(find);
  const { count, passes, notice } = model.get("_outline");
  find(".m-notices").innerHTML = notice;
  root.classList.toggle("m-empty", count === 0);
  if (count === 0) return undefined;

  let wanted = model.get("index");
  let waiting = false;
  let player = null;

  // One request at a time. While the slider moves, only its latest position is asked for next.
  function request() {
    if (waiting || wanted === model.get("index")) return;
    waiting = true;
    model.set("index", wanted);
    model.save_changes();
  }

  function showPosition() {
    slider.value = wanted;
    find(".m-counter").innerHTML = `step <b>${wanted}</b> / ${count - 1}`;
    passes.forEach((pass, i) => {
      const done = (wanted + 0.5 - pass.start) / pass.count;
      const segment = find(".m-passes").children[i];
      segment.style.setProperty("--done", `${100 * Math.min(Math.max(done, 0), 1)}%`);
      segment.classList.toggle("m-current", done > 0 && done < 1);
    });
    for (const name of ["first", "back"]) control(name).ariaDisabled = wanted === 0;
    for (const name of ["forward", "last"]) control(name).ariaDisabled = wanted === count - 1;
  }

  function move(index) {
    wanted = Math.min(Math.max(index, 0), count - 1);
    showPosition();
    request();
    root.classList.toggle("m-stale", wanted !== model.get("_frame").index);
  }

  function go(index) {
    setPlaying(false);
    move(index);
  }

  function layOut() {
    scrollToChange(diff);
    fitGraph(graph);
  }

  function showFrame() {
    const frame = model.get("_frame");
    find(".m-heading").innerHTML = frame.heading;
    diff.innerHTML = frame.diff;
    graph.innerHTML = frame.graph;
    root.dataset.index = frame.index;
    layOut();
    // A frame that this view did not ask for comes from Python, or from another view.
    if (!waiting) wanted = frame.index;
    waiting = false;
    move(wanted);
  }

  function setPlaying(playing) {
    clearInterval(player);
    player = playing ? setInterval(advance, PLAY_INTERVAL_MS) : null;
    control("play").innerHTML = icon(playing ? "pause" : "play");
    control("play").ariaPressed = playing;
    if (playing) move(wanted === count - 1 ? 0 : wanted + 1);
  }

  function advance() {
    if (!waiting) move(wanted + 1);
    if (wanted === count - 1) setPlaying(false);
  }

  const starts = passes.map((pass) => pass.start);
  const actions = {
    first: () => go(0),
    back: () => go(wanted - 1),
    play: () => setPlaying(player === null),
    forward: () => go(wanted + 1),
    last: () => go(count - 1),
    previousPass: () => go(starts.findLast((start) => start < wanted) ?? 0),
    nextPass: () => go(starts.find((start) => start > wanted) ?? count - 1),
  };
  const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "forward", End: "last" };
  const shiftedKeys = { ArrowLeft: "previousPass", ArrowRight: "nextPass" };

  for (const name of Object.keys(BUTTONS)) control(name).addEventListener("click", actions[name]);
  slider.max = count - 1;
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  root.addEventListener("keydown", (event) => {
    const action = (event.shiftKey ? shiftedKeys : keys)[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    actions[action]();
  });

  drawPasses(find(".m-passes"), passes, go);
  root.style.setProperty("--count", count);
  const resizing = new ResizeObserver(layOut);
  resizing.observe(root);
  model.on("change:_frame", showFrame);
  showFrame();
  return () => {
    clearInterval(player);
    resizing.disconnect();
    model.off("change:_frame", showFrame);
  };
}

export default { render };
