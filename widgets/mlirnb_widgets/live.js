// What the widgets share: asking Python, and saying so when it is busy, stopped or gone.

const PATIENCE_MS = 600;
const LINE_PX = 18;
const FOOT_PX = 70; // The status line, and JupyterLab's own below it.
const GRACE_MS = 1500;
const LAST_STATUSES = ["restarting", "autorestarting", "dead"];
const GONE = "The kernel that made this is gone. Run the cell again to use it.";
const STATUS = `
  <div class="m-kernel" role="status" hidden>
    <progress max="1" hidden></progress><span></span>
    <button type="button" class="m-button" hidden>Stop</button>
  </div>`;

// A question that got no answer. The status line has said why.
class Unanswered extends Error {}
const unlessUnanswered = (error) => {
  if (!(error instanceof Unanswered)) throw error;
};

// Runs once for each widget, also for those that a reloaded page finds in its kernel.
function initialize({ model }) {
  saveAsStill(model);
  listenWithoutDeadline(model).catch(console.warn);
}

// anywidget drops every message to a widget whose script took 2 s to load, as on a busy page. Its base class does not.
async function listenWithoutDeadline(model) {
  const own = await model.widget_manager?.get_model?.(model.get("_id"));
  if (!own?.comm) return;
  const base = Object.getPrototypeOf(Object.getPrototypeOf(own));
  own.comm.on_msg(base._handle_comm_msg.bind(own));
  own.comm.send({ method: "request_state" });
}

// Gives a function that finds a part of the widget.
function mount(el, layout) {
  el.classList.add("mlirnb");
  el.innerHTML = layout;
  // Plain keys are the widget's. Those with Ctrl, such as Ctrl+S, stay JupyterLab's.
  const shareKeys = ({ ctrlKey, metaKey }) => el.toggleAttribute("data-lm-suppress-shortcuts", !ctrlKey && !metaKey);
  for (const event of ["focusin", "keydown", "keyup"]) el.addEventListener(event, shareKeys);
  return (selector) => el.querySelector(selector);
}

// Gives `ask(question, ...details)`, which resolves to Python's answer. `el` holds STATUS.
function connect(model, el) {
  const line = el.querySelector(".m-kernel");
  const [meter, text, stop] = line.children;
  const kernel = model.widget_manager?.kernel;
  const pending = new Map();
  let failure = "";
  let isGone = false;

  function showStatus() {
    const waiting = [...pending.values()].find((question) => question.isSlow);
    const progress = waiting?.progress;
    const activity = waiting && (waiting.isRunning ? (progress?.[0] ?? "working") : "waiting for the kernel, which is busy");
    text.textContent = isGone ? GONE : activity ? `${activity[0].toUpperCase()}${activity.slice(1)}…` : failure;
    if (line.hidden) line.classList.toggle("m-at-top", el.getBoundingClientRect().bottom > innerHeight - FOOT_PX);
    line.hidden = !text.textContent;
    line.dataset.state = isGone ? "gone" : activity ? "busy" : "failed";
    meter.hidden = !progress;
    meter.value = progress?.[1] ?? 0;
    stop.hidden = !(waiting?.isRunning && kernel?.interrupt);
    el.classList.toggle("m-gone", isGone);
  }

  function settle(id, outcome) {
    const question = pending.get(id);
    pending.delete(id);
    failure = outcome.failure ?? failure;
    showStatus();
    if ("answer" in outcome) question.resolve(outcome.answer);
    else question.reject(new Unanswered(failure));
  }

  function giveUp() {
    isGone = true;
    for (const id of [...pending.keys()]) settle(id, {});
    showStatus();
  }

  model.on("msg:custom", ({ id, progress, ...outcome }) => {
    if (!pending.has(id)) return;
    if (!progress) return settle(id, outcome);
    Object.assign(pending.get(id), { progress, isRunning: true });
    showStatus();
  });
  stop.addEventListener("click", () => kernel.interrupt());
  line.addEventListener("click", () => {
    if (document.getSelection().isCollapsed) failure = ""; // It has been read, and may be in the way.
    showStatus();
  });

  const followKernel = (_, status) => LAST_STATUSES.includes(status) && giveUp();
  kernel?.statusChanged?.connect(followKernel);
  model.on("comm:close", () => kernel?.statusChanged?.disconnect(followKernel));
  // ipywidgets marks a widget that was read from a notebook's stored state, and never had a kernel.
  if (el.classList.contains("jupyter-widgets-disconnected")) giveUp();

  return (question, ...details) =>
    new Promise((resolve, reject) => {
      const [id, asked] = [Math.random(), { resolve, reject }];
      pending.set(id, asked);
      failure = "";
      if (isGone) return settle(id, {});
      setTimeout(() => {
        asked.isSlow = true;
        showStatus();
      }, PATIENCE_MS);
      // A kernel that takes the message and goes idle without a reply does not know this widget.
      const status = ({ content }) => {
        asked.isRunning = true;
        if (content.execution_state === "idle") setTimeout(() => pending.has(id) && giveUp(), GRACE_MS);
        showStatus();
      };
      try {
        model.send({ id, question, details }, { iopub: { status } });
      } catch {
        giveUp();
      }
    });
}

// A click on a gap in a listing puts its lines there. What was on screen stays in place.
function attachGaps(pane, linesOf) {
  pane.addEventListener("click", async ({ target: gap }) => {
    if (!gap.dataset.gap) return;
    const html = await linesOf(JSON.parse(gap.dataset.gap)).catch(unlessUnanswered);
    if (!html || !gap.isConnected) return;
    const below = !gap.previousElementSibling && gap.nextElementSibling;
    const top = below && below.getBoundingClientRect().top;
    gap.outerHTML = html;
    // At the top, the view moves up a little, to show that there is more.
    if (below) pane.scrollTop += below.getBoundingClientRect().top - top - pane.clientHeight / 3;
  });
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
  const linesAbove = Math.max(Math.floor((pane.clientHeight - height(shown)) / 2 / LINE_PX), 1);
  pane.scrollTop = shown.top - linesAbove * LINE_PX;
}

// Not for a change of height, which opening a panel makes: that would scroll away what the user is looking at.
function onNewWidth(element, action) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.offsetWidth && element.offsetWidth !== width) action();
    width = element.offsetWidth || width;
  }).observe(element);
}

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
