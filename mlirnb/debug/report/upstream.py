"""Commands that lower a program with MLIR's own tools, and run it."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from mlirnb.debug.report.commands import Command, Unquoted
from mlirnb.ir.names import op_name
from mlirnb.ir.types import is_tensor

BUFFERIZE = (
    "one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map"
)
LOWERING = (
    ("transform.", "test-transform-dialect-erase-schedule"),
    ("tosa.cond_if tosa.while_loop tosa.scatter", "tosa-to-scf"),
    ("tosa.", "tosa-to-linalg-pipeline"),
    ("tosa.", "tosa-to-arith=include-apply-rescale"),
    ("tosa.", "tosa-to-tensor"),
    ("elementwise", "convert-elementwise-to-linalg"),
    ("vector.mask", "lower-vector-mask"),
    ("tensors", BUFFERIZE),
    ("bufferization.", "convert-bufferization-to-memref"),
    ("tensors linalg.", "convert-linalg-to-loops"),
    ("vector.multi_reduction", "lower-vector-multi-reduction"),
    ("affine.vector_load affine.vector_store", "lower-affine"),
    ("vectors", "convert-vector-to-scf"),
    ("memref.realloc", "expand-realloc"),
    ("memref.reshape tensor.reshape", "memref-expand"),
    ("tensors memref.", "expand-strided-metadata"),
    ("scf.forall", "scf-forall-to-for"),
    ("tensors vectors memref. affine.", "lower-affine"),
    ("tensors vectors memref. affine. scf.", "convert-scf-to-cf"),
    ("tosa. arith.ceildiv arith.floordiv", "arith-expand"),
    ("math.ipowi", "convert-math-to-funcs"),
    ("tosa. linalg. math.", "convert-math-to-llvm"),
    ("tosa. linalg. math.", "convert-math-to-libm"),
    ("", "convert-vector-to-llvm"),
    ("", "convert-to-llvm"),
    ("", "reconcile-unrealized-casts"),
)
"""Each pass, after what calls for it: the beginnings of ops' names, or kinds of values."""
LIBRARY_SUFFIX = ".dylib" if sys.platform == "darwin" else ".so"


def _features(modules: Iterable[ModuleOp]) -> set[str]:
    found = set[str]()
    for op in (op for module in modules for op in module.walk()):
        found.add(op_name(op))
        for type_ in (*op.operand_types, *op.result_types):
            found.add(f"{type_.name}s")
            if is_tensor(type_):
                is_elementwise = op.name.startswith(("arith.", "math.")) and op.operands
                found.update(["tensors", "elementwise"] if is_elementwise else ["tensors"])
    return found


def lowering_of(modules: Iterable[ModuleOp]) -> list[str]:
    """The flags of one pipeline that takes each of the modules to the llvm dialect."""
    found = _features(modules)
    return [
        f"--{flag}"
        for causes, flag in LOWERING
        if not causes or any(feature.startswith(tuple(causes.split())) for feature in found)
    ]


@dataclass(frozen=True)
class Tools:
    own: Sequence[str]
    """The user's tool, with its flags."""
    folder: Path | None
    """Where `mlir-opt` and `mlir-runner` stand beside it, with their libraries in `../lib`."""

    @staticmethod
    def beside(command: Sequence[str]) -> Tools:
        if (found := shutil.which(command[0])) is None:
            return Tools(command, None)
        tools = Tools([str(Path(found).absolute()), *command[1:]], Path(found).resolve().parent)
        needed = tools.program("mlir-opt"), tools.program("mlir-runner"), tools.library("c_runner")
        return tools if all(map(os.path.exists, needed)) else Tools(tools.own, None)

    def program(self, name: str) -> str:
        return str(self.folder / name) if self.folder else name

    def library(self, name: str) -> str:
        root = self.folder.parent if self.folder else '"$LLVM_ROOT"'
        return f"{root}/lib/libmlir_{name}_utils{LIBRARY_SUFFIX}"

    def applying(self, pipeline: str) -> list[str]:
        return [*self.own, f"--pass-pipeline=builtin.module({pipeline})"]

    def running(self, lowering: Sequence[str], *, prints_memrefs: bool) -> list[list[str]]:
        names = ["c_runner", "runner"] if prints_memrefs else ["c_runner"]
        libraries = f"--shared-libs={','.join(map(self.library, names))}"
        runner = [self.program("mlir-runner"), "--entry-point-result=void"]
        return [
            [self.program("mlir-opt"), *lowering],
            [*runner, libraries if self.folder else Unquoted(libraries)],
        ]

    def version(self) -> str:
        lines = Command([[*self.own, "--version"]]).run({}).text.splitlines()
        version = next((line.strip() for line in lines if "LLVM version" in line), "of an unknown version")
        return f"{Path(self.own[0]).name}: {version}"
