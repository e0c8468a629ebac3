// The panel below a step: an op's story and values, the pattern's source, the table of patterns, or a verdict.

const VALUES_DELAY_MS = 350;
const PEEK_PX = 110;
const JUDGES = ["check", "prove"];

function attachPanel(root, model, ask, go) {
  const panel = root.querySelector(".m-panel");
  let shown = null;
  let selected = null;
  let latest = 0;
  let valuesTimer = null;

  // `answer` may be a promise. If none comes, the panel closes, and the status line says why.
  async function show(name, answer, clicked) {
    const ticket = ++latest;
    shown = name;
    if (name !== "story") select(null);
    for (const tab of root.querySelectorAll("[data-panel]")) tab.ariaPressed = tab.dataset.panel === name;
    if (JUDGES.includes(name)) panel.innerHTML = "";
    const html = await Promise.resolve(answer).catch(unlessUnanswered);
    if (ticket !== latest) return;
    if (html === undefined) return show(null, "");
    panel.innerHTML = html;
    if (clicked) peek(clicked);
    if (name === "story") showValues();
  }

  // Moves the page only if the panel opened out of sight, and never so far that what was clicked leaves it.
  function peek(clicked) {
    const start = make("div", { style: `position: absolute; width: 1px; height: ${PEEK_PX}px` });
    panel.prepend(start);
    start.scrollIntoView({ block: "nearest" });
    start.remove();
    if (clicked.isConnected && clicked.getBoundingClientRect().height < PEEK_PX) clicked.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  // Values take two runs, so they come after the story. While the user steps on, they wait.
  function showValues({ isPatient = false, delay = 0 } = {}) {
    if (!panel.querySelector(".m-story")) return;
    const part = make("div", { className: "m-op-values" });
    const text = model.isSaved ? "A saved page cannot run the program. In a notebook, the op's values show here." : "Running…";
    part.innerHTML = `<div class="m-notes m-faint">${text}</div>`;
    panel.querySelector(".m-op-values")?.remove();
    panel.append(part);
    clearTimeout(valuesTimer);
    if (model.isSaved) return;
    valuesTimer = setTimeout(async () => {
      if (!part.isConnected || selected === null) return;
      const { index } = model.get("_frame");
      const html = await ask("values", index, Number(selected), isPatient).catch(unlessUnanswered);
      if (html === undefined) return part.remove();
      part.innerHTML = html;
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

  const verdictOf = (name) => (model.get("_verdict").panel === name ? model.get("_verdict").html : null);
  const contents = {
    source: () => ask("source", model.get("_frame").index),
    statistics: () => ask("statistics"),
    check: () => verdictOf("check") ?? ask("check"),
    prove: () => verdictOf("prove") ?? ask("prove"),
  };
  const toggle = (name, clicked) => (shown === name ? show(null, "") : show(name, contents[name](), clicked));

  root.addEventListener("click", ({ target }) => {
    const { op, step, panel: name } = target.closest("[data-op], [data-step], [data-panel]")?.dataset ?? {};
    if (name || target.matches(".m-pattern")) toggle(name ?? "source", target);
    else if (target.matches("[data-patient]")) showValues({ isPatient: true });
    else if (step) go(Number(step));
    else if (op && document.getSelection().isCollapsed) {
      select(op, !target.closest(".m-diff"));
      show("story", ask("story", model.get("_frame").scope, Number(op)), target);
    }
  });

  return {
    showVerdict() {
      const { panel: judge, status, html } = model.get("_verdict");
      for (const name of JUDGES) {
        const tab = root.querySelector(`[data-panel="${name}"]`);
        tab.hidden = model.isSaved && name !== judge;
        tab.dataset.status = name === judge ? status : "";
        tab.querySelector(".m-status").textContent = name === judge ? `: ${status}` : "";
      }
      if (html) show(judge, html);
    },
    follow(isSameScope) {
      if (shown === "source") show("source", contents.source());
      if (shown === "story" && !isSameScope) show(null, "");
      if (shown === "story") showValues({ delay: VALUES_DELAY_MS });
      select(selected);
    },
  };
}
