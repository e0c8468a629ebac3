"""An ONNX graph in torch-mlir's dialect. worker.py runs this, since ONNX's converters can crash too."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from runpy import run_path
from typing import Any

onnx: Any = import_module("onnx")
inliner: Any = import_module("onnx.inliner")
ir: Any = import_module("torch_mlir.ir")
importer: Any = import_module("torch_mlir.extras.onnx_importer")

fold_shapes = run_path(str(Path(__file__).with_name("onnx_folding.py")))["fold_shapes"]

OLDEST_OPSET = 17
"""torch-mlir knows many ops only in their later forms."""
DOMAINS = ("", "ai.onnx", "com.microsoft")
LOWERED_WRONGLY = ("HammingWindow",)
"""torch-mlir's own patterns give other values than the definitions of these ops."""
SPELT_OUT = ("RMSNormalization", "RotaryEmbedding")
"""It fails on these. Their definitions compute shapes, so they go in before those are folded."""
FRAME = re.compile(r'File "([^"]+)", line (\d+)')


def _nodes(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from _nodes(attribute.g)


def _opset(model: Any) -> int:
    return max((x.version for x in model.opset_import if x.domain in ("", "ai.onnx")), default=OLDEST_OPSET)


def _set_shapes(graph: Any, shapes: Mapping[str, Sequence[int | str]]) -> None:
    for value in (value for value in graph.input if value.name in shapes):
        tensor = value.type.tensor_type
        shape = [None if size == "" else size for size in shapes[value.name]]
        value.type.CopyFrom(onnx.helper.make_tensor_type_proto(tensor.elem_type, shape))


def _inferred(model: Any) -> Any:
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def _keep_zeros(graph: Any) -> None:
    """`LpNormalization` leaves a row of zeros as it is, where torch-mlir divides 0 by 0."""
    for position, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "LpNormalization":
            (x,), (y,) = node.input, node.output
            node.output[0], is_not_zero = f"{y}.quotient", f"{y}.is_not_zero"
            test = onnx.helper.make_node("Cast", [x], [is_not_zero], node.name, to=onnx.TensorProto.BOOL)
            choice = onnx.helper.make_node("Where", [is_not_zero, node.output[0], x], [y], node.name)
            graph.node.insert(position + 1, test)
            graph.node.insert(position + 2, choice)


def _spelt_out(model: Any, op_types: set[str]) -> Any:
    """A definition depends on its operands' types, which the inliner does not look for among the weights."""
    graph, typed = model.graph, onnx.helper.make_tensor_value_info
    graph.value_info.extend(typed(x.name, x.data_type, x.dims) for x in graph.initializer)
    names = [("", op_type) for op_type in op_types]
    return inliner.inline_selected_functions(model, names, inline_schema_functions=True)


def prepared(path: str, shapes: Mapping[str, Sequence[int | str]]) -> Any:
    model = onnx.load(path)
    model.graph.name = "main"
    _set_shapes(model.graph, shapes)
    if model.functions:
        model = inliner.inline_local_functions(model, convert_version=True)
    for node in (node for node in _nodes(model.graph) if node.domain not in DOMAINS):
        raise NotImplementedError(f"torch-mlir knows no op of {node.domain}, such as {node.op_type}")
    if _opset(model) < OLDEST_OPSET:
        model = onnx.version_converter.convert_version(model, OLDEST_OPSET)
    _keep_zeros(model.graph)
    if present := {node.op_type for node in _nodes(model.graph)}.intersection(SPELT_OUT):
        model = _spelt_out(_inferred(model), present)
    model = _inferred(model)
    while fold_shapes(model):
        model = _inferred(model)
    return model


def has_definition(op_type: str) -> bool:
    """Whether ONNX defines it by other ops."""
    schema = onnx.defs.has(op_type) and onnx.defs.get_schema(op_type)
    return schema and (schema.has_function or schema.has_context_dependent_function)


def _location(node: Any) -> Any:
    """PyTorch's exporter keeps layers and lines in a node's metadata. Others put the layers in its name."""
    notes = {entry.key: entry.value for entry in node.metadata_props}
    name = node.name or node.op_type
    if scopes := notes.get("pkg.torch.onnx.name_scopes"):
        *layers, _ = ast.literal_eval(scopes)
        name = "/".join([*(re.sub(r"\.(?!\d)", "/", x) for x in layers[-1:] if x), node.op_type])
    lines = FRAME.findall(notes.get("pkg.torch.onnx.stack_trace", ""))
    frames = [ir.Location.file(file, int(line), 0) for file, line in reversed(lines)]
    chain = ir.Location.callsite(frames[0], frames[1:]) if len(frames) > 1 else next(iter(frames), None)
    return ir.Location.name(name, chain)


def imported(model: Any, expanded: set[str]) -> Any:
    """The kinds of op in `expanded` are replaced by their definitions."""
    locations = {}
    named = onnx.ModelProto()
    named.CopyFrom(model)
    # The importer takes a node's name for its location, and many nodes have none.
    for number, node in enumerate(_nodes(named.graph)):
        location, node.name = _location(node), f"node {number}"
        locations[str(ir.Location.name(node.name))] = location
    info = importer.ModelInfo(
        named, config=importer.Config(function_expansion_allowlists_by_domain={"": expanded})
    )
    module = info.create_module(context=ir.Context.current)
    importer.NodeImporter.define_function(info.main_graph, module.operation).import_all()

    def locate(op: Any) -> Any:
        op.location = locations.get(str(op.location), op.location)
        return ir.WalkResult.ADVANCE

    module.operation.walk(locate)
    module.operation.verify()
    return module
