// A widget dies with its kernel, and JupyterLab then shows an error in preference to the HTML beside it.
// So the notebook is saved with a static view in each widget's place, and a widget that still lives takes it back.

const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
const STILLS = Symbol.for("mlirnb.stills");

function frozen(output, stills) {
  const { [WIDGET_VIEW]: view, ...data } = output.data ?? {};
  if (!stills.has(view?.model_id)) return output;
  return { ...output, data: { ...data, "text/html": stills.get(view.model_id) }, metadata: { ...output.metadata, mlirnb: view } };
}

// By widget. The first call hooks into what the notebook saves.
function stillsOf(notebook) {
  if (!notebook[STILLS]) {
    const [stills, toJSON] = [new Map(), notebook.toJSON.bind(notebook)];
    const freeze = (cell) => (cell.outputs ? { ...cell, outputs: cell.outputs.map((output) => frozen(output, stills)) } : cell);
    notebook[STILLS] = stills;
    notebook.toJSON = () => {
      const json = toJSON();
      return { ...json, cells: json.cells.map(freeze) };
    };
  }
  return notebook[STILLS];
}

function revive(notebook, id) {
  for (const { outputs } of notebook.cells) {
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const { data, metadata } = outputs.get(index);
      if (metadata.mlirnb?.model_id === id && !data[WIDGET_VIEW]) {
        outputs.set(index, { ...outputs.get(index).toJSON(), data: { ...data, [WIDGET_VIEW]: metadata.mlirnb } });
      }
    }
  }
}

function saveAsStill(model) {
  const context = model.widget_manager?.context;
  if (!context?.model?.cells) return; // Not JupyterLab.
  const [id, stills] = [model.get("_id"), stillsOf(context.model)];
  const keep = () => stills.set(id, model.get("_still"));
  keep();
  model.on("change:_still", keep);
  context.ready.then(() => revive(context.model, id));
}
