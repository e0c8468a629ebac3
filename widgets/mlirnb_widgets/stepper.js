// The stepper's front end. Python renders each step; this moves between them.

const PLAY_INTERVAL_MS = 900;
const VALUES_DELAY_MS = 350;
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
        <div class="m-marks"></div>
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
    <div class="m-tools">
      <input type="search" placeholder="Filter by pattern, op or pass" aria-label="Filter steps">
      <span class="m-found"></span>
      <button type="button" class="m-button" data-panel="source" title="This pattern's Python">Source</button>
      <button type="button" class="m-button" data-panel="statistics" title="Counts and times of each pattern">Patterns</button>
      <button type="button" class="m-button" data-panel="check" title="Which step changed the result?">Check<span class="m-status"></span></button>
    </div>
    <div class="m-panel m-scroll"></div>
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

// Gives a function that asks Python a question, and resolves to the answer.
function asking(model) {
  const pending = new Map();
  model.on("msg:custom", ({ id, answer }) => {
    pending.get(id)?.(answer);
    pending.delete(id);
  });
  return (question, ...details) =>
    new Promise((resolve) => {
      const id = Math.random();
      pending.set(id, resolve);
      model.send({ id, question, details });
    });
}

// The panel below the step: an op's story and values, the pattern's source, the table of patterns, or a verdict.
function attachPanel(root, model, ask, go) {
  const panel = root.querySelector(".m-panel");
  let shown = null;
  let selected = null;
  let latest = 0;
  let valuesTimer = null;

  async function show(name, answer) {
    const ticket = ++latest;
    shown = name;
    if (name !== "story") select(null);
    for (const tab of root.querySelectorAll("[data-panel]")) tab.ariaPressed = tab.dataset.panel === name;
    if (name === "check") panel.innerHTML = '<div class="m-notice m-faint">Running the states…</div>';
    const html = await answer;
    if (ticket !== latest) return;
    panel.innerHTML = html;
    if (name === "story") showValues();
  }

  // Values take two runs, so they come after the story. While the user steps on, they wait.
  function showValues({ isPatient = false, delay = 0 } = {}) {
    if (!panel.querySelector(".m-story")) return;
    const part = Object.assign(document.createElement("div"), { className: "m-op-values" });
    const text = model.isSaved ? "A saved page cannot run the program. In a notebook, the op's values show here." : "Running…";
    part.innerHTML = `<div class="m-notes m-faint">${text}</div>`;
    panel.querySelector(".m-op-values")?.remove();
    panel.append(part);
    clearTimeout(valuesTimer);
    if (model.isSaved) return;
    valuesTimer = setTimeout(async () => {
      if (!part.isConnected || selected === null) return;
      const { index } = model.get("_frame");
      part.innerHTML = await ask("values", index, Number(selected), isPatient);
      part.dataset.index = index;
    }, delay);
  }

  // The same op is marked in the text and in the graph.
  function select(op, reveal) {
    selected = op;
    for (const element of root.querySelectorAll(".m-panes [data-op]")) {
      element.classList.toggle("m-selected", element.dataset.op === op);
    }
    const row = reveal && root.querySelector(".m-row.m-selected");
    if (row) row.closest(".m-diff").scrollTop = row.offsetTop - 120;
  }

  const contents = {
    source: () => ask("source", model.get("_frame").index),
    statistics: () => ask("statistics"),
    check: () => model.get("_verdict").html ?? ask("check"),
  };
  const toggle = (name) => (shown === name ? show(null, "") : show(name, contents[name]()));

  root.addEventListener("click", ({ target }) => {
    const { op, step, panel: name } = target.closest("[data-op], [data-step], [data-panel]")?.dataset ?? {};
    if (name || target.matches(".m-pattern")) toggle(name ?? "source");
    else if (target.matches("[data-patient]")) showValues({ isPatient: true });
    else if (step) go(Number(step));
    else if (target.matches(".m-live .m-gap")) ask("more");
    else if (op && document.getSelection().isCollapsed) {
      select(op, !target.closest(".m-diff"));
      show("story", ask("story", model.get("_frame").scope, Number(op)));
    }
  });
  root.querySelector('[data-panel="check"]').hidden = model.isSaved && !model.get("_verdict").html;

  return {
    showVerdict: () => model.get("_verdict").html && show("check", model.get("_verdict").html),
    follow(isSameScope) {
      if (shown === "source") show("source", contents.source());
      if (shown === "story" && !isSameScope) show(null, "");
      if (shown === "story") showValues({ delay: VALUES_DELAY_MS });
      select(selected);
    },
  };
}

// Keeps `search.matches`: the steps that the filter lets through, or null if there is no filter.
function attachSearch(root, model, ask, changed) {
  const input = root.querySelector("[type=search]");
  const search = { matches: null };
  let labels = null;

  function use(matches) {
    search.matches = matches;
    root.querySelector(".m-found").textContent = matches
      ? `${matches.length} matching step${matches.length === 1 ? "" : "s"}`
      : `Click an op for its story${model.isSaved ? "" : " and its values"}.`;
    changed();
  }

  input.addEventListener("input", async () => {
    labels ??= ask("labels").then((all) => all.map((label) => label.toLowerCase()));
    const all = await labels;
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    use(words.length ? [...all.keys()].filter((i) => words.every((word) => all[i].includes(word))) : null);
  });
  search.followPython = () => {
    const { text, matches } = model.get("_filter");
    input.value = text ?? "";
    use(text ? matches : null);
  };
  return search;
}

function drawMarks(container, count, matches, blamed) {
  // Many matches share a pixel, and one mark is enough for those.
  const place = (index) => ((100 * (index + 0.5)) / count).toFixed(1);
  const marks = [...new Set(matches?.map(place))].map((left) => `<i style="left:${left}%"></i>`);
  if (blamed != null) marks.push(`<i class="m-blamed" style="left:${place(blamed)}%"></i>`);
  container.innerHTML = marks.join("");
}

function render({ model, el }) {
  el.classList.add("mlirnb");
  el.innerHTML = LAYOUT;
  const find = (selector) => el.querySelector(selector);
  const control = (name) => find(`[data-action="${name}"]`);
  const [root, slider, diff, graph] = [".m-stepper", "[type=range]", ".m-diff", ".m-graph"].map(find);
  const { count, passes, notice } = model.get("_outline");
  find(".m-notices").innerHTML = notice;
  root.classList.toggle("m-empty", count === 0);
  root.classList.toggle("m-live", !model.isSaved && count > 0);

  let wanted = model.get("index");
  let waiting = false;
  let player = null;
  let scope = 0;
  const ask = asking(model);
  const panel = attachPanel(root, model, ask, go);
  const search = attachSearch(root, model, ask, showMarks);
  const next = () => (search.matches ? search.matches.find((index) => index > wanted) : wanted + 1) ?? wanted;
  const previous = () => (search.matches ? search.matches.findLast((index) => index < wanted) : wanted - 1) ?? wanted;
  const atEnd = () => Math.min(next(), count - 1) <= wanted;

  function showMarks() {
    drawMarks(find(".m-marks"), count, search.matches, model.get("_verdict").step);
    root.classList.toggle("m-is-blamed", model.get("_verdict").step === model.get("_frame").index);
    showPosition();
  }

  function showVerdict() {
    const status = model.get("_verdict").status ?? "";
    find('[data-panel="check"]').dataset.status = status;
    find(".m-status").textContent = status && `: ${status}`;
    panel.showVerdict();
    showMarks();
  }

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
    for (const name of ["first", "back"]) control(name).ariaDisabled = Math.max(previous(), 0) === wanted;
    for (const name of ["forward", "last"]) control(name).ariaDisabled = atEnd();
  }

  function move(index) {
    wanted = Math.max(Math.min(index, count - 1), 0);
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
    root.classList.toggle("m-is-blamed", model.get("_verdict").step === frame.index);
    panel.follow(scope === frame.scope);
    scope = frame.scope;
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
    if (playing) move(atEnd() ? (search.matches?.[0] ?? 0) : next());
  }

  function advance() {
    if (!waiting) move(next());
    if (atEnd()) setPlaying(false);
  }

  const starts = passes.map((pass) => pass.start);
  const actions = {
    first: () => go(search.matches?.[0] ?? 0),
    back: () => go(previous()),
    play: () => setPlaying(player === null),
    forward: () => go(next()),
    last: () => go(search.matches?.at(-1) ?? count - 1),
    previousPass: () => go(starts.findLast((start) => start < wanted) ?? 0),
    nextPass: () => go(starts.find((start) => start > wanted) ?? count - 1),
  };
  const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "forward", End: "last" };
  const shiftedKeys = { ArrowLeft: "previousPass", ArrowRight: "nextPass" };

  for (const name of Object.keys(BUTTONS)) control(name).addEventListener("click", actions[name]);
  slider.max = count - 1;
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  root.addEventListener("keydown", (event) => {
    const searching = { Enter: event.shiftKey ? "back" : "forward" };
    const action = (event.target.type === "search" ? searching : event.shiftKey ? shiftedKeys : keys)[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    actions[action]();
  });

  drawPasses(find(".m-passes"), passes, go);
  root.style.setProperty("--count", count);
  const resizing = new ResizeObserver(layOut);
  resizing.observe(root);
  const followers = { _frame: showFrame, _verdict: showVerdict, _filter: search.followPython };
  for (const [name, follow] of Object.entries(followers)) {
    model.on(`change:${name}`, follow);
    follow();
  }
  return () => {
    clearInterval(player);
    resizing.disconnect();
    for (const [name, follow] of Object.entries(followers)) model.off(`change:${name}`, follow);
  };
}

export default { render };
