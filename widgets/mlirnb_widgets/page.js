// Stands in for the kernel in a saved trace. It follows stepper.js in one module.

const saved = JSON.parse(document.getElementById("trace").textContent);
const unpacked = [];

function part(index) {
  const number = Math.floor(index / saved.framesPerPart);
  if (!unpacked[number]) {
    const bytes = Uint8Array.from(atob(saved.parts[number]), (character) => character.charCodeAt(0));
    unpacked[number] = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }
  return unpacked[number];
}

const frameAt = async (index) => (await part(index)).frames[index % saved.framesPerPart];
const state = { index: saved.start, _outline: saved.outline, _verdict: saved.verdict, _filter: {} };
const listeners = {};
const answers = {
  labels: () => saved.labels,
  statistics: () => saved.statistics,
  source: (index) => saved.sources[saved.patterns[index]],
  story: async (scope, op) => (await part(state.index)).stories[`${scope}:${op}`] ?? "",
};
const savedModel = {
  isSaved: true,
  get: (name) => state[name],
  set: (name, value) => (state[name] = value),
  on: (event, listener) => (listeners[event] = listener),
  async save_changes() {
    state._frame = await frameAt(state.index);
    listeners["change:_frame"]();
  },
  async send({ id, question, details }) {
    listeners["msg:custom"]({ id, answer: await answers[question](...details) });
  },
};

state._frame = await frameAt(state.index);
render({ model: savedModel, el: document.getElementById("stepper") });
document.querySelector(".m-stepper").focus();
