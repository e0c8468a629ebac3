"""What `parse` and `load` get from other libraries. Objects are told by what they can do, so none is imported."""

from pathlib import Path
from typing import Any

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


def text_of(module: Any) -> str | None:
    """With its locations, and its constants in full. `None` if it is no module."""
    if hasattr(module, "mlir_module"):  # jax.export.Exported
        return module.mlir_module()
    if hasattr(module, "compiler_ir"):  # jax.stages.Lowered
        module = module.compiler_ir()
    # MLIR's Python bindings, of which jaxlib, torch-mlir and IREE each have their own.
    operation: Any = getattr(module, "operation", None)
    return operation.get_asm(enable_debug_info=True) if hasattr(operation, "get_asm") else None


def advice_on_object(given: Any) -> str:
    """The end of a message."""
    if isinstance(given, bytes | bytearray):
        return "; decode it first"
    return next((f"; use {call}" for name, call in OBJECTS.items() if hasattr(given, name)), "")


def advice_on_file(path: Path) -> str | None:
    """What it is and what to call, if its name says that it holds a model in another format."""
    return FILES.get(path.suffix.lower())
