"""From LLVM IR to machine code, and from that to a function that Python can call."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import binding

from mlirnb.native.symbols import link
from mlirnb.target.host import processor

ENTRY, PACKED_ENTRY = "run_kernel", "run_packed"
"""Python calls the first. The second takes its arguments as an array of words, and gives whether it raised."""
METH_FASTCALL = 0x80

binding.initialize_native_target()
binding.initialize_native_asmprinter()


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("code", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_new_function = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)(
    ("PyCFunction_NewEx", ctypes.pythonapi)
)
_loaded: dict[Callable[..., None], tuple[Any, ...]] = {}
"""For each loaded function, its engine and all else that it needs to stay alive."""


def target_machine() -> Any:
    name, features = processor()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(name, features, opt=2, codemodel="jitdefault", jit=True)


def parsed(text: str) -> Any:
    module, machine = binding.parse_assembly(text), target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    return module


def optimized(text: str, *, vectorize: bool) -> Any:
    """Code that is in vectors already compiles faster without LLVM's vectorizer, and spills less without unrolling."""
    module, machine = parsed(text), target_machine()
    options = binding.create_pipeline_tuning_options(speed_level=3 if vectorize else 2)
    options.loop_vectorization = options.loop_interleaving = vectorize
    options.slp_vectorization = False
    options.loop_unrolling = vectorize
    builder = binding.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return module


def object_code(module: Any) -> bytes:
    return target_machine().emit_object(module)


def loaded(code: bytes) -> Callable[..., None]:
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), target_machine())
    link(code)  # The engine has made LLVM look at the process's own libraries.
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    definition = _MethodDefinition(b"kernel", engine.get_function_address(ENTRY), METH_FASTCALL, None)
    function = _new_function(ctypes.addressof(definition), None, None)
    _loaded[function] = engine, definition, code
    return function


def packed_entry(function: Callable[..., None]) -> int:
    """The address at which other machine code can call a loaded kernel."""
    return _loaded[function][0].get_function_address(PACKED_ENTRY)
