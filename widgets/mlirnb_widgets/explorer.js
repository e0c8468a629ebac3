// The explorer's front end: a list of rewrites, and either a preview of the chosen one or the last that was applied.

const LAYOUT = `
  <div class="m-card m-widget m-explorer">
    <div class="m-bar">
      <button type="button" class="m-button m-primary m-asks" data-action="apply">Apply</button>
      <button type="button" class="m-button m-asks" data-action="undo">Undo</button>
      <span class="m-summary"></span><span class="m-faint m-applied"></span>
    </div>
    <div class="m-body"><div class="m-choices m-scroll m-asks"></div><div class="m-preview"></div></div>
    ${STATUS}
  </div>`;

function render({ model, el }) {
  const find = mount(el, LAYOUT);
  const ask = connect(model, el);
  const [list, preview, apply, undo] = [".m-choices", ".m-preview", '[data-action="apply"]', '[data-action="undo"]'].map(find);
  const view = () => model.get("_view");
  // The chosen row is kept here, since a busy kernel may not have heard of it yet.
  let [chosen, turn, isChanging] = [null, null, false];

  async function act(action) {
    const isChange = action !== "preview";
    isChanging ||= isChange;
    showChoice();
    await ask("act", action, chosen, turn).catch(unlessUnanswered);
    if (isChange) isChanging = false;
    showChoice();
  }

  function choose(choice) {
    chosen = choice;
    act("preview");
  }

  function showChoice() {
    [...list.children].forEach((row, choice) => Object.assign(row, { ariaPressed: choice === chosen, disabled: isChanging }));
    apply.disabled = isChanging || chosen === null;
    undo.disabled = isChanging || !view().applied.length;
    preview.classList.toggle("m-stale", chosen !== view().chosen);
  }

  function show() {
    if (turn !== view().turn) {
      ({ turn, chosen } = view());
      const row = ([pattern, op], choice) =>
        make("button", { type: "button", onclick: () => choose(choice) }, make("b", {}, pattern), make("code", {}, op));
      list.replaceChildren(...view().choices.map(row));
    }
    preview.innerHTML = view().body;
    attachGaps(find(".m-diff"), (gap) => ask("lines", gap));
    scrollToChange(find(".m-diff"));
    find(".m-summary").textContent = view().summary;
    find(".m-applied").textContent = view().applied.slice(-3).join(" → ");
    find(".m-applied").title = view().applied.join("\n");
    find(".m-explorer").dataset.applied = view().applied.length;
    showChoice();
  }

  apply.addEventListener("click", () => act("apply"));
  undo.addEventListener("click", () => act("undo"));
  model.on("change:_view", show);
  show();
  onNewWidth(preview, () => scrollToChange(find(".m-diff")));
}

export default { initialize, render };
