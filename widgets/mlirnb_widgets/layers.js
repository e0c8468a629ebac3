// The front end of a graph with layers. Python lays it out anew for each click.

const LAYOUT = `
  <div class="m-card m-widget m-layers">
    <div class="m-bar">
      <span class="m-key"></span><span class="m-faint m-summary"></span>
      <button type="button" class="m-button m-asks" title="Fold it as it was at first">Reset</button>
    </div>
    <div class="m-graph"></div>
    ${STATUS}
  </div>`;

const [LOWEST_PX, HIGHEST_PX] = [200, 600];

function render({ model, el }) {
  const find = mount(el, LAYOUT);
  const ask = connect(model, el);
  const pane = find(".m-graph");
  const showGraph = attachViewer(pane);
  let isWaiting = false;

  // A second click while Python works would undo the first.
  async function change(...question) {
    if (isWaiting) return;
    isWaiting = true;
    await ask(...question).catch(unlessUnanswered);
    isWaiting = false;
  }

  function show() {
    const { svg, legend, summary } = model.get("_view");
    const height = Number(svg.match(/height="(\d+)"/)[1]) + 44;
    pane.style.height = `${Math.min(Math.max(height, LOWEST_PX), HIGHEST_PX)}px`;
    find(".m-key").innerHTML = legend;
    find(".m-summary").textContent = `${summary}. Click a layer to open or close it.`;
    showGraph(svg);
  }

  pane.addEventListener("click", ({ target }) => {
    const key = target.closest("[data-fold]")?.dataset.fold;
    if (key) change("toggle", key);
  });
  find(".m-bar button").addEventListener("click", () => change("reset"));
  model.on("change:_view", show);
  show();
  return () => model.off("change:_view", show);
}

export default { initialize, render };
