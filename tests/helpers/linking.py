"""A module in the llvm dialect as really compiled code, called as a C program would call it."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided

from mlirnb.dialects.common.functions import name_of_symbol, type_of_function
from mlirnb.dialects.llvm.lowered_types import stated_type_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import bit_width, dtype_of, is_float, is_memref, rank_of

from helpers.oracle import LIBRARIES, ROOT, SAME_ON_ANY_HOST, Refused

FOR_C = "llvm-request-c-wrappers,lower-to-llvm"


def _tool(*command, given=""):
    done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=600)
    if done.returncode:
        raise Refused(done.stderr[:2000])
    return done.stdout


def translate(text, *flags):
    return _tool(ROOT / "bin/mlir-translate", "--mlir-to-llvmir", *flags, given=str(text))


def compile_object(module, path):
    options = ["-O1", "-relocation-model=pic", "-filetype=obj", SAME_ON_ANY_HOST]
    _tool(ROOT / "bin/llc", *options, "-o", path, given=translate(module))


def _library(module):
    with tempfile.TemporaryDirectory() as folder:
        code, shared = Path(folder, "code.o"), Path(folder, "code.so")
        compile_object(module, code)
        _tool("gcc", "-shared", "-o", shared, code, *LIBRARIES, f"-Wl,-rpath,{ROOT}/lib", "-lm")
        return ctypes.CDLL(str(shared))


def _struct(*members):
    return type("Struct", (ctypes.Structure,), {"_fields_": [(f"_{i}", x) for i, x in enumerate(members)]})


def _in_memory(type_):
    if not is_memref(type_):
        return np.ctypeslib.as_ctypes_type(f"u{dtype_of(type_).itemsize}")
    numbers = ctypes.c_int64 * rank_of(type_)
    return _struct(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, numbers, numbers)


def _in_register(type_):
    """A narrower number lies in the low bits."""
    return ctypes.c_double if is_float(type_) else ctypes.c_uint64


def _argument(array, type_):
    if not is_memref(type_):
        return _in_register(type_).from_buffer_copy(array.tobytes().ljust(8, b"\0"))
    offset = layout_of(type_).offset or 0
    start, strides = array.ctypes.data - offset * array.itemsize, np.array(array.strides) // array.itemsize
    if not array.size:
        strides[:] = 1
    return ctypes.byref(_in_memory(type_)(start, start, offset, array.shape, tuple(map(int, strides))))


def _elements(data, type_):
    """LLVM says nothing of the bits above an odd width."""
    dtype = dtype_of(type_)
    if dtype.kind == "b":
        return np.frombuffer(data, np.uint8) & 1 == 1
    spare = 8 * dtype.itemsize - bit_width(type_)
    return np.frombuffer(data, dtype) << spare >> spare if spare else np.frombuffer(data, dtype)


def _result(value, type_):
    width = dtype_of(type_).itemsize
    if not is_memref(type_):
        return _elements(bytes(value)[:width], type_)[0]
    start, sizes, strides = (value._1 or 0) + value._2 * width, list(value._3), list(value._4)
    if 0 in sizes:
        return np.empty(sizes, dtype_of(type_))
    low, high = (sum(end(0, (n - 1) * step) for n, step in zip(sizes, strides)) for end in (min, max))
    flat = _elements(ctypes.string_at(start + low * width, (high - low + 1) * width), type_)
    return as_strided(flat[-low:], sizes, [step * width for step in strides]).copy()


def linked(module, entry="main"):
    """As `Module.run`, for what `FOR_C` gives. Arrays must have the declared layout."""
    op = next(op for op in module.op.ops if op.name == "llvm.func" and name_of_symbol(op) == entry)
    signature, function = (
        stated_type_of(op) or type_of_function(op),
        _library(module)[f"_mlir_ciface_{entry}"],
    )
    outputs = signature.outputs.data
    is_plain = len(outputs) < 2 and not any(map(is_memref, outputs))
    function.restype = _in_register(outputs[0]) if is_plain and outputs else None

    def call(*given):
        arrays = [np.asarray(x, dtype_of(type_)) for x, type_ in zip(given, signature.inputs, strict=True)]
        arguments = list(map(_argument, arrays, signature.inputs))
        if is_plain:
            returned = function(*arguments)
            return _result(function.restype(returned), outputs[0]) if outputs else None
        room = _struct(*map(_in_memory, outputs))()
        function(ctypes.byref(room), *arguments)
        results = [
            _result(kind.from_buffer(room, getattr(type(room), name).offset), type_)
            for (name, kind), type_ in zip(room._fields_, outputs)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    return call
