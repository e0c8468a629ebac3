"""What `parse` and `load` get from other libraries. Objects are told by what they can do, so none is imported."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mlirnb.ir.registry import dialect_names

WEIGHTS = "weights, not MLIR; load them into their model, and call mlirnb.from_torch(model, *args)"
CHECKPOINT = "a PyTorch checkpoint, not MLIR; load its model, and call mlirnb.from_torch(model, *args)"
FILES = {
    ".onnx": "an ONNX model, not MLIR; call mlirnb.from_onnx(path)",
    ".pt2": "a program that PyTorch exported, not MLIR; call mlirnb.from_torch(torch.export.load(path))",
    ".safetensors": f"a file of {WEIGHTS} or mlirnb.from_jax(f, *args)",
    **dict.fromkeys([".pt", ".pth", ".ckpt"], CHECKPOINT),
    **dict.fromkeys(
        [".tflite", ".keras", ".h5"],
        "a TensorFlow or Keras model, not MLIR; convert it to ONNX, and call mlirnb.from_onnx(path)",
    ),
}
OBJECTS = {
    "state_dict": "mlirnb.from_torch(model, *args)",
    "opset_import": "mlirnb.from_onnx(model)",
    "lower": "mlirnb.from_jax(f, *args)",
}
"""By an attribute that each has."""


def _op_names(operation: Any) -> Iterator[str]:
    yield operation.name
    for region in operation.regions:
        for block in region.blocks:
            for op in block.operations:
                yield from _op_names(op.operation)


def text_of(module: Any) -> str | None:
    """With its locations and whole constants, in generic form if we lack a dialect. `None` if it is no module."""
    if hasattr(module, "mlir_module"):  # jax.export.Exported
        return module.mlir_module()
    if hasattr(module, "compiler_ir"):  # jax.stages.Lowered
        module = module.compiler_ir()
    # MLIR's Python bindings, of which jaxlib, torch-mlir and IREE each have their own.
    operation: Any = getattr(module, "operation", None)
    if not hasattr(operation, "get_asm"):
        return None
    is_foreign = any(name.partition(".")[0] not in dialect_names() for name in _op_names(operation))
    return operation.get_asm(enable_debug_info=True, print_generic_op_form=is_foreign)


def advice_on_object(given: Any) -> str:
    """The end of a message."""
    if isinstance(given, bytes | bytearray):
        return "; decode it first"
    return next((f"; use {call}" for name, call in OBJECTS.items() if hasattr(given, name)), "")


def advice_on_file(path: Path) -> str | None:
    """What it is and what to call, if its name says that it holds a model in another format."""
    return FILES.get(path.suffix.lower())
