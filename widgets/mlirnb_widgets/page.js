// Stands in for the kernel in a saved trace. It follows stepper.js in one module.

const saved = JSON.parse(document.getElementById("trace").textContent);
const unpacked = new Map();

function unpack(text) {
  if (!unpacked.has(text)) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    unpacked.set(text, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(text);
}

const part = (index) => unpack(saved.parts[Math.floor(index / saved.framesPerPart)]);
const frameAt = async (index) => (await part(index)).frames[index % saved.framesPerPart];
const state = { _outline: saved.outline, _verdict: saved.verdict, _filter: {} };
const listeners = {};
const answers = {
  async move(index) {
    state._frame = await frameAt(index);
    listeners["change:_frame"]();
  },
  // Only for a gap of unchanged lines, which are those of the state after the step.
  async lines(index, [[, start], [, stop]]) {
    const { scope } = state._frame;
    const after = saved.outline.count ? index - scope + 1 : 0;
    const lines = (await unpack(saved.lines[scope])).filter(([born, died]) => born <= after && after < died);
    return lines.slice(start, stop).map(([, , html], i) => html.replace('data-number="1"', `data-number="${start + i + 1}"`)).join("");
  },
  labels: () => saved.labels,
  statistics: () => saved.statistics,
  source: (index) => saved.sources[saved.sourceSteps[index]],
  story: async (scope, op) => (await part(state._frame.index)).stories[`${scope}:${op}`] ?? "",
};
const savedModel = {
  isSaved: true,
  get: (name) => state[name],
  on: (event, listener) => (listeners[event] = listener),
  async send({ id, question, details }) {
    listeners["msg:custom"]({ id, answer: await answers[question](...details) });
  },
};

state._frame = await frameAt(saved.start);
render({ model: savedModel, el: document.getElementById("stepper") });
document.querySelector(".m-stepper").focus();
