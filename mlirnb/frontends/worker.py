"""The process that runs torch-mlir's passes: worker.py FOLDER

It reads job.json there, and leaves report.json, and lowered.mlir unless the report has an "error". It imports
nothing of mlirnb, so that it starts quickly.
"""

import json
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from runpy import run_path
from typing import Any

ir: Any = import_module("torch_mlir.ir")
PassManager: Any = import_module("torch_mlir.passmanager").PassManager

FROM_TORCH = "func.func(torch-match-quantized-custom-ops),torchdynamo-export-to-torch-backend-pipeline"
FROM_ONNX = "inline,torch-onnx-to-torch-backend-pipeline"
ILLEGAL = re.compile(r"(?:failed to legalize operation|unsupported op|found an op that was) ?'?([\w.]+)")
HARMLESS = ("constant.", "vtensor.literal", "prim.ListConstruct", "torch_c.")
TENSOR = re.compile(r"!torch\.vtensor<\[(.*)\],(.*)>")
OPERATOR = re.compile(r'"torch\.operator".*?name = "([\w.]+)"')


class Refusal(Exception):
    def __init__(self, message: str, op: str = "") -> None:
        super().__init__(message)
        self.op = op


def _place(location: Any) -> str:
    """The op's layer, and its innermost line of Python."""
    text = str(location)
    name, line = re.search(r'"([^"]+)"[()]', text), re.search(r'"([^"]+)":(\d+)', text)
    return "".join([f" in {name[1]}" if name else "", f" at {line[1]}:{line[2]}" if line else ""])


def _refusal(error: Any) -> Refusal:
    if not error.error_diagnostics:
        return Refusal(f"torch-mlir failed: {error}")
    first = error.error_diagnostics[0]
    if found := OPERATOR.search(str(error)) or ILLEGAL.search(first.message):
        op = found[1].removeprefix("torch.")
        return Refusal(f"torch-mlir cannot lower {op}{_place(first.location)}", op)
    return Refusal(f"torch-mlir says “{first.message.splitlines()[0]}”{_place(first.location)}")


def _unsigned(types: Any) -> list[int]:
    return [position for position, type_ in enumerate(types) if re.search(r",ui\d+>", str(type_))]


def _ops(module: Any) -> Iterator[Any]:
    found: list[Any] = []
    module.operation.walk(lambda op: found.append(op) or ir.WalkResult.ADVANCE)
    return iter(found)


def _collapse_first(view: Any) -> None:
    """torch-mlir lowers a view from `[?, ?, 4]` to `[?, 4]` as if the second size were 1. From `[?, 4]` it is right."""
    source, result = (TENSOR.fullmatch(str(value.type)) for value in (view.operands[0], view.results[0]))
    if not source or not result:
        return
    sizes, wanted = source[1].split(","), result[1].split(",")
    kept: list[str] = []
    while len(wanted) > 1 and sizes and sizes[-1] == wanted[-1] != "?":
        kept = [sizes.pop(), *kept]
        wanted.pop()
    if sizes.count("?") < 2:
        return
    with ir.InsertionPoint(view), view.location:
        first, last = (_integer(axis) for axis in (0, len(sizes) - 1))
        type_ = ir.Type.parse(f"!torch.vtensor<[{','.join(['?', *kept])}],{source[2]}>")
        view.operands[0] = ir.Operation.create(
            "torch.prims.collapse", [type_], [view.operands[0], first, last]
        ).result


def _integer(value: int) -> Any:
    attributes = {"value": ir.IntegerAttr.get(ir.IntegerType.get_signless(64), value)}
    return ir.Operation.create("torch.constant.int", [ir.Type.parse("!torch.int")], [], attributes).result


def _run(pipeline: str, module: Any) -> None:
    try:
        PassManager.parse(f"builtin.module({pipeline})").run(module.operation)
    except ir.MLIRError as error:
        refusal = _refusal(error)
        if refusal.op.startswith(HARMLESS):
            # It was kept only by an op that no pattern took.
            refusal = next(_leftovers(module), refusal)
        raise refusal from None


def _leftovers(module: Any) -> Iterator[Refusal]:
    for op in _ops(module):
        name = op.attributes["name"].value if op.name == "torch.operator" else op.name.removeprefix("torch.")
        if op.name.startswith("ml_program.global_"):
            yield Refusal(f"it draws random numbers{_place(op.location)}; pass them in as an argument")
        elif op.name.startswith(("torch.", "tm_tensor.")) and not name.startswith(HARMLESS):
            yield Refusal(f"torch-mlir cannot lower {name}{_place(op.location)}", name)


def _lower(module: Any, to_torch: str, from_torch: str) -> dict[str, Any]:
    (main,) = (op for op in module.body if op.attributes["sym_name"].value == "main")
    type_ = main.attributes["function_type"].value
    report = {"unsigned arguments": _unsigned(type_.inputs), "unsigned results": _unsigned(type_.results)}
    _run(to_torch, module)
    for op in _ops(module):
        if op.name == "torch.aten.view":
            _collapse_first(op)
    _run(from_torch, module)
    for refusal in _leftovers(module):
        raise refusal
    return report


def _from_torch(job: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    module = ir.Module.parseFile(job["torch"])
    return module, _lower(module, FROM_TORCH, job["pipeline"])


def _from_onnx(job: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    graphs = run_path(str(Path(__file__).with_name("onnx_graphs.py")))
    try:
        model = graphs["prepared"](job["onnx"], job["shapes"])
        expanded = set(graphs["LOWERED_WRONGLY"])
        while True:
            module = graphs["imported"](model, expanded)
            try:
                return module, _lower(module, FROM_ONNX, job["pipeline"])
            except Refusal as refusal:
                op_type = refusal.op.removeprefix("onnx.")
                if op_type in expanded or not graphs["has_definition"](op_type):
                    raise
                expanded.add(op_type)
    except Refusal:
        raise
    except Exception as error:  # ONNX refuses a bad model with errors of many kinds.
        raise Refusal(f"{type(error).__name__}: {error}") from None


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text("utf-8"))
    with ir.Context() as context:
        import_module("torch_mlir.dialects.torch").register_dialect(context)
        try:
            module, report = (_from_onnx if "onnx" in job else _from_torch)(job)
            with (folder / "lowered.mlir").open("wb") as file:
                module.operation.print(file=file, binary=True, enable_debug_info=True)
        except ir.MLIRError as error:
            report = {"error": str(_refusal(error))}
        except Refusal as refusal:
            report = {"error": str(refusal)}
    (folder / "report.json").write_text(json.dumps(report), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
