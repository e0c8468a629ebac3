"""Upstream MLIR 22, to judge our text and our values. Arrays reach `mlir-runner` as bytes on its standard streams."""

import io
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import mlirnb
from mlirnb.execution.entries import find_entry
from mlirnb.ir.types import dtype_of, element_of, is_memref, is_scalar, rank_of

ROOT = Path(os.environ.get("LLVM_ROOT", "/usr/lib/llvm-22"))
OPT, RUNNER = ROOT / "bin/mlir-opt", ROOT / "bin/mlir-runner"
LIBRARIES = [ROOT / f"lib/libmlir_{name}_utils.so" for name in ("c_runner", "runner", "float16")]
# Newer x86 processors have instructions for bf16 that flush subnormals to zero. All of them build on AVX.
SAME_ON_ANY_HOST = "--mattr=-avx"
FROM_TOSA = """func.func(tosa-optional-decompositions, tosa-to-scf, tosa-to-linalg-named, tosa-to-linalg,
    tosa-to-arith{include-apply-rescale}, tosa-to-tensor)"""
TO_LLVM = """convert-elementwise-to-linalg, func.func(lower-vector-mask),
    one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops
    function-boundary-type-conversion=identity-layout-map},
    convert-bufferization-to-memref, convert-linalg-to-loops, func.func(lower-vector-multi-reduction),
    convert-vector-to-scf, memref-expand, expand-strided-metadata, lower-affine, scf-forall-to-for, convert-scf-to-cf, arith-expand,
    convert-vector-to-llvm, convert-math-to-funcs, convert-math-to-llvm, convert-math-to-libm, convert-vector-to-llvm,
    convert-to-llvm, reconcile-unrealized-casts"""


class Refused(Exception):
    pass


def _tool(*command, given=b""):
    with tempfile.TemporaryFile() as stdin:  # One read of a pipe would give only its first 64 KiB.
        stdin.write(given)
        stdin.seek(0)
        done = subprocess.run(command, stdin=stdin, capture_output=True, timeout=30)
    if done.returncode:
        raise Refused(done.stderr.decode()[:2000])
    return done.stdout


def opt(text, pipeline="", *flags):
    passes = f"--pass-pipeline=builtin.module({''.join(pipeline.splitlines()).replace(',  ', ',')})"
    return _tool(OPT, passes, "--allow-unregistered-dialect", *flags, given=str(text).encode()).decode()


def generic(text):
    """One spelling for all texts that mean the same."""
    return opt(text, "", "--mlir-print-op-generic")


def refusals(texts):
    """Whether MLIR refuses each text, from one run of it."""
    command, given = [OPT, "--split-input-file"], "\n// -----\n".join(texts)
    printed = subprocess.run(command, input=given, capture_output=True, text=True).stdout.split("// -----")
    assert len(printed) == len(texts)
    return [not text.strip() for text in printed]


def execute(text, entry="main", given=b"", flags=()):
    """What a program without arguments or results writes."""
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as file:
        file.write(opt(text, f"{FROM_TOSA},{TO_LLVM}"))
        file.flush()
        libraries = ",".join(map(str, LIBRARIES))
        options = ["-e", entry, "--entry-point-result=void", f"--shared-libs={libraries}", SAME_ON_ANY_HOST]
        return _tool(RUNNER, file.name, *options, *flags, given=given)


def _transfer(call, buffer, type_, size):
    descriptor = "%stdin" if call == "read" else "%stdout"
    return f"""{buffer}.p = memref.extract_aligned_pointer_as_index {buffer} : {type_} -> index
        {buffer}.done = func.call @{call}({descriptor}, {buffer}.p, {size}) : (i32, index, index) -> index"""


def _argument(name, type_, array):
    buffer = f"memref<{''.join(f'{n}x' for n in array.shape)}{element_of(type_)}>"
    lines = f"""{name}.m = memref.alloc() : {buffer}
        {name}.n = arith.constant {array.nbytes} : index
        {_transfer("read", f"{name}.m", buffer, f"{name}.n")}\n"""
    if is_scalar(type_):
        return lines + f"{name} = memref.load {name}.m[] : {buffer}"
    if is_memref(type_):
        return lines + f"{name} = memref.cast {name}.m : {buffer} to {type_}"
    tensor = buffer.replace("memref", "tensor")
    return f"""{lines}{name}.t = bufferization.to_tensor {name}.m restrict : {buffer} to {tensor}
        {name} = tensor.cast {name}.t : {tensor} to {type_}"""


def _result(name, type_):
    """Writes each size, then the elements."""
    rank, lines = rank_of(type_), [f"{name}.n0 = arith.constant {dtype_of(type_).itemsize} : index"]
    buffer = f"memref<{'?x' * rank}{element_of(type_)}>"
    for d in range(rank):
        lines.append(f"""{name}.c{d} = arith.constant {d} : index
            {name}.d{d} = {type_.name}.dim {name}, {name}.c{d} : {type_}
            {name}.n{d + 1} = arith.muli {name}.n{d}, {name}.d{d} : index
            {name}.s{d} = memref.alloca() : memref<index>
            memref.store {name}.d{d}, {name}.s{d}[] : memref<index>
            {_transfer("write", f"{name}.s{d}", "memref<index>", "%eight")}""")
    copy = f"{name}.copy"
    lines.append(f"{copy} = memref.alloc({', '.join(f'{name}.d{d}' for d in range(rank))}) : {buffer}")
    if is_scalar(type_):
        lines.append(f"memref.store {name}, {copy}[] : {buffer}")
    elif is_memref(type_):
        lines.append(f"memref.copy {name}, {copy} : {type_} to {buffer}")
    else:
        lines.append(
            f"bufferization.materialize_in_destination {name} in writable {copy} : ({type_}, {buffer}) -> ()"
        )
    return "\n".join([*lines, _transfer("write", copy, buffer, f"{name}.n{rank}")])


def run(module, *arguments):
    """As `Module.run`."""
    module = mlirnb.parse(module) if isinstance(module, str) else module
    signature = find_entry(module.op, "main").function_type
    inputs = {f"%a{i}": type_ for i, type_ in enumerate(signature.inputs)}
    results = {f"%r{i}": type_ for i, type_ in enumerate(signature.outputs)}
    reported = results | {name: type_ for name, type_ in inputs.items() if is_memref(type_)}
    arrays = [np.asarray(x, dtype_of(type_)) for x, type_ in zip(arguments, inputs.values(), strict=True)]
    body = [
        *map(_argument, inputs, inputs.values(), arrays),
        f"{', '.join(results)}{' =' * bool(results)} func.call @main({', '.join(inputs)}) : {signature}",
        *map(_result, reported, reported.values()),
    ]
    harness = """func.func private @read(i32, index, index) -> index
        func.func private @write(i32, index, index) -> index
        func.func @harness() {
          %stdin = arith.constant 0 : i32
          %stdout = arith.constant 1 : i32
          %eight = arith.constant 8 : index\n"""
    head, _, tail = str(module).partition("\n")
    text = "\n".join([head, harness, *body, "return\n}", tail])
    stream = io.BytesIO(execute(text, "harness", b"".join(array.tobytes() for array in arrays)))
    found = {}
    for name, type_ in reported.items():
        shape, dtype = np.frombuffer(stream.read(8 * rank_of(type_)), np.int64), dtype_of(type_)
        found[name] = np.frombuffer(stream.read(int(shape.prod()) * dtype.itemsize), dtype).reshape(shape)
    for name, argument in zip(inputs, arguments):
        if name in found:
            argument[...] = found[name]
    returned = tuple(found[name] for name in results)
    return returned[0] if len(returned) == 1 else returned or None
