// The stepper's front end. Python renders each step; this moves between them.

const PLAY_INTERVAL_MS = 900;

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
  <div class="m-card m-widget m-stepper" tabindex="0">
    <div class="m-controls m-asks">
      <div class="m-buttons">${Object.entries(BUTTONS).map(button).join("")}</div>
      <div class="m-timeline">
        <div class="m-marks"></div>
        <input type="range" min="0" step="1" aria-label="Step">
      </div>
      <div class="m-counter" aria-live="polite"></div>
    </div>
    <div class="m-statuses m-asks"></div>
    <div class="m-notices"></div>
    <div class="m-step">
      <div class="m-heading"></div>
      <div class="m-step-proof m-scroll"></div>
      <div class="m-panes">
        <div class="m-diff m-scroll"></div>
        <div class="m-script m-scroll" hidden></div>
        <div class="m-graph"></div>
      </div>
    </div>
    <div class="m-tools m-asks">
      <input type="search" placeholder="Filter by pattern, op, layer or line" aria-label="Filter steps">
      <span class="m-found"></span>
      <button type="button" class="m-button" data-action="graph" title="Show the graph in place of the script" hidden>Graph</button>
      <button type="button" class="m-button" data-panel="source" title="This pattern's Python">Source</button>
      <button type="button" class="m-button" data-panel="statistics" title="Counts and times of each pattern">Patterns</button>
      <button type="button" class="m-button" data-panel="check" title="Which step changed the result?">Check<span class="m-status"></span></button>
      <button type="button" class="m-button" data-panel="prove" title="Is each step right for every input?">Prove<span class="m-status"></span></button>
    </div>
    <div class="m-panel m-scroll"></div>
    ${STATUS}
  </div>`;

// The same rule as `matcher` in mlirnb/debug/search.py.
function matching(labels, query) {
  const withoutColumns = query.toLowerCase().replace(/(:\d+):\d+/g, "$1");
  const words = withoutColumns.replace(/(^|\s)(line\s+|:)(?=\d)/g, " line:").replace(/\d+/g, "$&;").split(/\s+/).filter(Boolean);
  return [...labels.keys()].filter((i) => words.every((word) => (word.includes(":") ? labels[i] : labels[i].split("\n")[0]).includes(word)));
}

// Keeps `search.matches`: the steps that the filter lets through, or null if there is no filter.
function attachSearch(root, model, ask, changed) {
  const input = root.querySelector("[type=search]");
  const search = { matches: null };
  let labels = null;

  // `key` is the entry of the legend that chose them, if one did.
  function use(matches, key) {
    Object.assign(search, { matches, key });
    for (const entry of root.querySelectorAll("[data-key]")) entry.ariaPressed = entry.dataset.key === key;
    root.querySelector(".m-found").textContent = matches
      ? `${matches.length} matching step${matches.length === 1 ? "" : "s"}`
      : `Click an op for its story${model.isSaved ? "" : " and its values"}.`;
    changed();
  }

  async function find() {
    labels ??= ask("labels");
    const all = await labels.catch(unlessUnanswered);
    if (!all) labels = null;
    else use(input.value.trim() ? matching(all, input.value) : null);
  }

  input.addEventListener("input", () => Object.assign(search, { ready: find(), isNew: true }));
  root.addEventListener("click", ({ target }) => {
    const { layer, line } = target.closest("[data-layer], [data-line]")?.dataset ?? {};
    if (!(layer ?? line)) return;
    input.value = layer ?? line;
    input.dispatchEvent(new Event("input"));
  });
  search.keepTo = (key) => {
    input.value = "";
    use(key ? model.get("_verdict").steps[key] : null, key);
  };
  search.followPython = () => {
    const { text, matches } = model.get("_filter");
    input.value = text ?? "";
    use(text ? matches : null);
  };
  return search;
}

// Gives a function that shows a frame's script. The script and the graph take turns beside the text.
function attachScript(root, showGraph) {
  const [script, graph, toggle] = [".m-script", ".m-graph", '[data-action="graph"]'].map((x) => root.querySelector(x));
  let frame = null;

  function scrollToCurrent() {
    const row = script.querySelector(".m-now");
    if (row) script.scrollTop = row.offsetTop - script.clientHeight / 2.5;
  }

  function show() {
    toggle.hidden = !frame.script;
    script.hidden = !frame.script || toggle.ariaPressed === "true";
    graph.hidden = !script.hidden;
    script.innerHTML = frame.script;
    if (script.hidden) showGraph(frame.graph);
    else scrollToCurrent();
    markHeld(null);
  }

  function markHeld(handle) {
    const held = new Set(handle?.dataset.held.split(" "));
    for (const row of root.querySelectorAll(".m-diff [data-op]")) row.classList.toggle("m-held", held.has(row.dataset.op));
  }

  toggle.addEventListener("click", () => {
    toggle.ariaPressed = toggle.ariaPressed !== "true";
    show();
  });
  script.addEventListener("mouseover", ({ target }) => markHeld(target.closest("[data-held]")));
  script.addEventListener("mouseleave", () => markHeld(null));
  onNewWidth(script, scrollToCurrent);
  return (next) => {
    frame = next;
    show();
  };
}

function drawMarks(container, count, matches, blamed) {
  // Many matches share a pixel, and one mark is enough for those.
  const place = (index) => ((100 * (index + 0.5)) / count).toFixed(1);
  const marks = [...new Set(matches?.map(place))].map((left) => `<i style="left:${left}%"></i>`);
  if (blamed != null) marks.push(`<i class="m-blamed" style="left:${place(blamed)}%"></i>`);
  container.innerHTML = marks.join("");
}

function render({ model, el }) {
  const find = mount(el, LAYOUT);
  const control = (name) => find(`[data-action="${name}"]`);
  const [root, slider, diff, graph] = [".m-stepper", "[type=range]", ".m-diff", ".m-graph"].map(find);
  const { count, passes, timeline, notice } = model.get("_outline");
  find(".m-timeline").insertAdjacentHTML("afterbegin", timeline);
  find(".m-notices").innerHTML = notice;
  root.classList.toggle("m-empty", count === 0);

  let wanted = model.get("_frame").index;
  let waiting = false;
  let player = null;
  let scope = 0;
  const ask = connect(model, el);
  const showBeside = attachScript(root, attachViewer(graph));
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
    const { bands = [], legend = "", steps } = model.get("_verdict");
    for (const band of root.querySelectorAll(".m-band")) band.remove();
    bands.forEach((band, i) => find(".m-passes").children[i].insertAdjacentHTML("beforeend", band));
    find(".m-statuses").innerHTML = legend;
    for (const entry of root.querySelectorAll("[data-key]")) {
      entry.disabled = !steps[entry.dataset.key].length;
      entry.addEventListener("click", () => toggleStatus(entry.dataset.key));
    }
    if (search.key) search.keepTo(null);
    panel.showVerdict();
    showMarks();
  }

  function toggleStatus(key) {
    search.keepTo(search.key === key ? null : key);
    if (search.matches && !search.matches.includes(wanted)) go(search.matches[0]);
  }

  // One request at a time. While the slider moves, only its latest position is asked for next.
  async function request() {
    if (waiting) return;
    waiting = true;
    try {
      let asked = model.get("_frame").index;
      while (asked !== wanted) {
        asked = wanted;
        await ask("move", asked);
      }
    } catch (error) {
      unlessUnanswered(error);
      setPlaying(false);
    }
    waiting = false;
    wanted = model.get("_frame").index;
    showPosition();
  }

  function showPosition() {
    slider.value = wanted;
    root.classList.toggle("m-stale", wanted !== model.get("_frame").index);
    find(".m-counter").innerHTML = `step <b>${wanted}</b> / ${count - 1}`;
    passes.forEach((pass, i) => {
      const done = (wanted + 0.5 - pass.start) / pass.count;
      const segment = find(".m-passes").children[i];
      segment.querySelector(".m-done").style.width = `${100 * Math.min(Math.max(done, 0), 1)}%`;
      segment.classList.toggle("m-current", done > 0 && done < 1);
    });
    for (const name of ["first", "back"]) control(name).ariaDisabled = Math.max(previous(), 0) === wanted;
    for (const name of ["forward", "last"]) control(name).ariaDisabled = atEnd();
  }

  function move(index) {
    wanted = Math.max(Math.min(index, count - 1), 0);
    showPosition();
    request();
  }

  function go(index) {
    setPlaying(false);
    move(index);
  }

  // Enter in the filter starts at the first match, and goes round and round.
  async function cycle(isBackwards) {
    await search.ready;
    const [near, farEnd] = isBackwards ? [previous(), search.matches?.at(-1)] : [next(), search.matches?.[0]];
    go(near === wanted || (search.isNew && search.matches) ? (farEnd ?? wanted) : near);
    search.isNew = false;
  }

  function showFrame() {
    const frame = model.get("_frame");
    find(".m-heading").innerHTML = frame.heading;
    find(".m-step-proof").innerHTML = frame.proof;
    diff.innerHTML = frame.diff;
    showBeside(frame);
    root.dataset.index = frame.index;
    root.classList.toggle("m-is-blamed", model.get("_verdict").step === frame.index);
    panel.follow(scope === frame.scope);
    scope = frame.scope;
    scrollToChange(diff);
    // A frame that this view did not ask for comes from Python, or from another view.
    if (!waiting) wanted = frame.index;
    showPosition();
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
    previousMatch: () => cycle(true),
    nextMatch: () => cycle(false),
  };
  const keys = { Home: "first", ArrowLeft: "back", " ": "play", ArrowRight: "forward", End: "last" };
  const shiftedKeys = { ArrowLeft: "previousPass", ArrowRight: "nextPass" };

  for (const name of Object.keys(BUTTONS)) control(name).addEventListener("click", actions[name]);
  slider.max = count - 1;
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  root.addEventListener("keydown", (event) => {
    const searching = { Enter: event.shiftKey ? "previousMatch" : "nextMatch" };
    const action = (event.target.type === "search" ? searching : event.shiftKey ? shiftedKeys : keys)[event.key];
    const pressesButton = event.key === " " && event.target.matches("button, summary");
    if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    actions[action]();
  });

  starts.forEach((start, i) => find(".m-passes").children[i].addEventListener("click", () => go(start)));
  root.style.setProperty("--count", count);
  onNewWidth(diff, () => scrollToChange(diff));
  attachGaps(diff, (gap) => ask("lines", model.get("_frame").index, gap));
  const followers = { _frame: showFrame, _verdict: showVerdict, _filter: search.followPython };
  for (const [name, follow] of Object.entries(followers)) {
    model.on(`change:${name}`, follow);
    follow();
  }
  return () => {
    clearInterval(player);
    for (const [name, follow] of Object.entries(followers)) model.off(`change:${name}`, follow);
  };
}

export default { initialize, render };
