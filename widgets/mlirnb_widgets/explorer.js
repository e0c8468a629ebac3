// The explorer's front end: a list of rewrites, and a preview of the chosen one.

const LAYOUT = `
  <div class="m-card m-explorer">
    <div class="m-bar">
      <button type="button" class="m-button m-primary" data-action="apply">Apply</button>
      <button type="button" class="m-button" data-action="undo">Undo</button>
      <span class="m-faint m-applied"></span>
    </div>
    <div class="m-body"><div class="m-choices m-scroll"></div><div class="m-preview"></div></div>
  </div>`;

function render({ model, el }) {
  el.classList.add("mlirnb");
  el.innerHTML = LAYOUT;
  const find = (selector) => el.querySelector(selector);
  const send = (action, choice = model.get("_view").chosen) =>
    model.send({ action, choice, applied: model.get("_view").applied.length });

  function show() {
    const { choices, chosen, applied, preview } = model.get("_view");
    const rows = choices.map(([pattern, op], choice) => {
      const row = Object.assign(document.createElement("button"), { type: "button", ariaPressed: choice === chosen });
      row.appendChild(document.createElement("b")).textContent = pattern;
      row.appendChild(document.createElement("code")).textContent = op;
      row.addEventListener("click", () => send("preview", choice));
      return row;
    });
    find(".m-choices").replaceChildren(...rows);
    find(".m-preview").innerHTML = preview;
    find(".m-applied").textContent = `${choices.length} to choose from` + (applied.length ? `, after ${applied.slice(-4).join(" → ")}` : "");
    find('[data-action="apply"]').disabled = !choices.length;
    find('[data-action="undo"]').disabled = !applied.length;
    find(".m-explorer").dataset.applied = applied.length;
  }

  for (const action of ["apply", "undo"]) find(`[data-action="${action}"]`).addEventListener("click", () => send(action));
  model.on("change:_view", show);
  show();
  return () => model.off("change:_view", show);
}

export default { render };
