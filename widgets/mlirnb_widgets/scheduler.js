// The scheduler's front end: a form, a bar for each try, and the code of the chosen one.

const TABS = ["IR", "Python", "LLVM", "Assembly"];
const WIDTHS = [0, 4, 8, 16, 32, 64];
const LAYOUT = `
  <div class="m-card m-scheduler">
    <div class="m-top">
      <form>
        <div class="m-loops"></div>
        <label>Vector width <select>${WIDTHS.map((n) => `<option value="${n}">${n || "none"}</option>`).join("")}</select></label>
        <button class="m-button m-primary">Try</button>
        <div class="m-faint m-status" role="status"></div>
      </form>
      <div class="m-tries m-scroll"></div>
    </div>
    <div class="m-bar">${TABS.map((tab) => `<button type="button" class="m-button">${tab}</button>`).join("")}<code></code></div>
    <div class="m-listing m-scroll"></div>
  </div>`;

function loopRow(description, loop) {
  const row = document.createElement("div");
  row.dataset.loop = loop;
  row.innerHTML = `<button type="button" class="m-button" aria-label="Move d${loop} outwards">↑</button>
    <span><b>d${loop}</b> <span class="m-faint">${description}</span></span>
    <input type="number" min="0" placeholder="no tiles" aria-label="Tile size of d${loop}">`;
  row.querySelector("button").addEventListener("click", () => row.previousElementSibling?.before(row));
  return row;
}

function render({ model, el }) {
  el.classList.add("mlirnb");
  el.innerHTML = LAYOUT;
  const find = (selector) => el.querySelector(selector);
  const rows = model.get("_loops").map(loopRow);
  const tabs = [...el.querySelectorAll(".m-bar button")];

  function show() {
    const { tries, chosen, tab, listing, status } = model.get("_view");
    const slowest = Math.max(...tries.map(([, seconds]) => seconds));
    const bars = tries.map(([label, seconds, text], number) => {
      const bar = Object.assign(document.createElement("button"), { type: "button", ariaPressed: number === chosen });
      bar.innerHTML = `<code>${label}</code><span><div class="m-meter" style="width:${(100 * seconds) / slowest}%"></div></span>${text}`;
      bar.addEventListener("click", () => model.send({ chosen: number }));
      return bar;
    });
    find(".m-tries").replaceChildren(...bars);
    find(".m-status").textContent = status;
    find(".m-listing").innerHTML = listing;
    find(".m-bar code").textContent = model.get("pipeline");
    for (const button of tabs) button.ariaPressed = button.textContent === tab;
  }

  find(".m-loops").append(...rows);
  find("form").addEventListener("submit", (event) => {
    event.preventDefault();
    model.send({
      order: [...find(".m-loops").children].map((row) => Number(row.dataset.loop)),
      sizes: rows.map((row) => row.querySelector("input").valueAsNumber || 0),
      width: Number(find("select").value),
    });
  });
  for (const button of tabs) button.addEventListener("click", () => model.send({ tab: button.textContent }));
  model.on("change:_view", show);
  show();
  return () => model.off("change:_view", show);
}

export default { render };
