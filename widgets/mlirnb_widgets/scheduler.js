// The scheduler's front end: a form, a bar for each try, and the code of the chosen one.

const TABS = ["IR", "Script", "Python", "LLVM", "Assembly"];
const WIDTHS = [0, 4, 8, 16, 32, 64];
const LAYOUT = `
  <div class="m-card m-widget m-scheduler">
    <label class="m-bar m-which m-asks"><span class="m-title">Schedule</span><select aria-label="Op to schedule"></select>
      <span class="m-faint">Bars time the whole program.</span></label>
    <div class="m-top">
      <form class="m-asks">
        <div class="m-loops"></div>
        <label title="For every op of the program">Vector width
          <select name="width">${WIDTHS.map((n) => `<option value="${n}">${n || "none"}</option>`).join("")}</select></label>
        <button class="m-button m-primary">Try</button>
      </form>
      <div class="m-tries m-scroll"></div>
    </div>
    <div class="m-notes"></div>
    <div class="m-bar m-tabs">${TABS.map((tab) => `<button type="button" class="m-button m-asks">${tab}</button>`).join("")}<code></code></div>
    <div class="m-listing m-scroll"></div>
    ${STATUS}
  </div>`;

function loopRow(description, loop) {
  const row = make("div");
  row.dataset.loop = loop;
  row.innerHTML = `<button type="button" class="m-button" aria-label="Move d${loop} outwards">↑</button>
    <span><b>d${loop}</b> <span class="m-faint">${description}</span></span>
    <input type="number" min="0" placeholder="no tiles" aria-label="Tile size of d${loop}">`;
  row.querySelector("button").addEventListener("click", () => row.previousElementSibling?.before(row));
  return row;
}

function render({ model, el }) {
  const find = mount(el, LAYOUT);
  const ask = connect(model, el);
  const [which, tries, submit] = [".m-which select", ".m-tries", ".m-primary"].map(find);
  const tabs = [...el.querySelectorAll(".m-tabs button")];
  const view = () => model.get("_view");
  let rows = [];

  function showLoops() {
    rows = model.get("_ops")[which.selectedIndex].loops.map(loopRow);
    find(".m-loops").replaceChildren(...rows);
  }

  function followOp() {
    if (rows.length && which.selectedIndex === model.get("op")) return;
    which.selectedIndex = model.get("op");
    showLoops();
  }

  function show() {
    const hadFocus = tries.contains(document.activeElement);
    tries.innerHTML = view().tries;
    const bar = tries.querySelector('[aria-selected="true"]');
    if (bar) tries.scrollTop = Math.min(Math.max(tries.scrollTop, bar.offsetTop + bar.offsetHeight - tries.clientHeight), bar.offsetTop);
    if (hadFocus) bar.focus({ preventScroll: true });
    find(".m-notes").textContent = view().notes;
    find(".m-listing").innerHTML = view().listing;
    find(".m-tabs").hidden = !bar;
    find(".m-tabs code").textContent = model.get("pipeline");
    for (const button of tabs) button.ariaPressed = button.textContent === view().tab;
  }

  function choose({ target }) {
    const bar = target.closest("[data-try]");
    if (bar) ask("show", Number(bar.dataset.try), view().tab).catch(unlessUnanswered);
  }

  which.append(...model.get("_ops").map(({ title }) => make("option", {}, title)));
  which.addEventListener("change", showLoops);
  find("form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const order = [...find(".m-loops").children].map((row) => Number(row.dataset.loop));
    const sizes = rows.map((row) => row.querySelector("input").valueAsNumber || 0);
    submit.disabled = true;
    await ask("try", which.selectedIndex, order, sizes, Number(find("[name=width]").value)).catch(unlessUnanswered);
    submit.disabled = false;
  });
  tries.addEventListener("click", choose);
  tries.addEventListener("keydown", (event) => event.key === "Enter" && choose(event));
  for (const button of tabs) button.addEventListener("click", () => ask("show", view().chosen, button.textContent).catch(unlessUnanswered));
  attachGaps(find(".m-listing"), (gap) => ask("lines", view().chosen, gap));
  model.on("change:_view", show);
  model.on("change:op", followOp);
  followOp();
  show();
}

export default { initialize, render };
