"""Other processors and systems, as far as mocks and cross-compiling can stand in for them."""

import ctypes
import re
from types import SimpleNamespace

import numpy as np
import pytest
from llvmlite import binding

import mlirnb
from mlirnb.dialects.libm import FUNCTIONS
from mlirnb.native import machine, nest, symbols
from mlirnb.native.intrinsics import vectors
from mlirnb.reference import libm
from mlirnb.target import targets

from helpers.common import function
from helpers.machines import LINUX, MACOS, WINDOWS


def assembly_of_a_wide_fma():
    text = """define void @f(ptr %p) {
      %x = load <16 x float>, ptr %p
      %y = call <16 x float> @llvm.fmuladd.v16f32(<16 x float> %x, <16 x float> %x, <16 x float> %x)
      store <16 x float> %y, ptr %p
      ret void
    }"""
    return machine.target_machine().emit_assembly(machine.optimized(text, vectorize=False))


@pytest.mark.parametrize(
    "name, settings, target, instruction",
    [
        ("avx512", {}, "avx512", r"vfmadd.*zmm"),
        ("avx512", {"CPU_NAME": "haswell"}, "avx2", r"vfmadd.*ymm"),
        ("avx512", {"CPU_NAME": "znver3"}, "avx2", r"vfmadd.*ymm"),
        ("avx512", {"CPU_FEATURES": "-avx512f"}, "avx2", r"vfmadd.*ymm"),
        ("avx512", {"CPU_NAME": "x86-64", "CPU_FEATURES": "+avx2,+fma"}, "avx2", r"vfmadd.*ymm"),
        ("avx512", {"CPU_NAME": "x86-64-v2"}, "baseline", r"\smulps"),
        ("avx512", {"CPU_NAME": "generic"}, "baseline", r"\smulps"),
        ("avx512", {"CPU_NAME": "misspelt"}, "baseline", r"\smulps"),
        ("avx512", {"ENABLE_AVX": "0"}, "baseline", r"\smulps"),
        ("avx512", {"ENABLE_AVX": "0", "CPU_NAME": "haswell"}, "baseline", r"\smulps"),
        ("avx512", {"ENABLE_AVX": "1"}, "avx512", r"vfmadd.*zmm"),
        ("apple", {}, "neon", "fmla"),
        ("apple", {"ENABLE_AVX": "0"}, "neon", "fmla"),
        ("apple", {"CPU_NAME": "generic"}, "neon", "fmla"),
        ("unknown arm", {}, "neon", "fmla"),
    ],
)  # fmt: skip
def test_schedules_and_machine_code_are_for_the_chosen_processor(
    pretend, name, settings, target, instruction
):
    pretend(name, **settings)
    assert targets.host_name() == target
    assert re.search(instruction, assembly_of_a_wide_fma())


@pytest.mark.parametrize("settings", [{"CPU_NAME": "skylake-avx512"}, {"CPU_FEATURES": "+avx512bw"}])
def test_registers_that_the_machine_lacks_are_not_used(pretend, settings):
    pretend("avx2", **settings)
    with pytest.warns(UserWarning, match="lacks avx512f"):
        assert targets.host_name() == "avx2"
    assert re.search("vfmadd.*ymm", assembly_of_a_wide_fma())


def test_instructions_that_the_machine_lacks_are_not_used(pretend):
    pretend("avx512", CPU_NAME="bdver4")  # It would prefer FMA4's vfmaddps.
    assert re.search(r"vfmadd\d{3}ps", assembly_of_a_wide_fma())


def object_code(triple, text):
    target = binding.Target.from_triple(triple).create_target_machine(jit=True)
    module = binding.parse_assembly(text)
    module.triple = triple
    return target.emit_object(module)


@pytest.mark.parametrize("triple, own", [(LINUX, set()), (WINDOWS, {"__chkstk"}), (MACOS, set())])
def test_the_symbols_that_llvm_adds_are_found_too(triple, own):
    text = """@fault = external global i8
    declare void @take(ptr, ptr, float)
    define void @f(float %x, float %y, i64 %size) {
      %large = alloca [100000 x i8]
      call void @llvm.memset.p0.i64(ptr %large, i8 1, i64 %size, i1 false)
      %remainder = frem float %x, %y
      call void @take(ptr %large, ptr @fault, float %remainder)
      ret void
    }"""
    assert symbols.undefined_symbols(object_code(triple, text)) == {"fault", "take", "memset", "fmodf"} | own


def test_a_missing_symbol_is_an_error():
    text = f"declare void @nowhere()\ndefine void @{machine.ENTRY}() {{ call void @nowhere() ret void }}"
    with pytest.raises(mlirnb.RunError, match="needs nowhere"):
        machine.loaded(machine.object_code(machine.optimized(text, vectorize=False)))


class WindowsLibrary(dict):
    def __missing__(self, name):
        raise AttributeError(name)


def test_windows_has_its_own_library_and_names(monkeypatch):
    hypot = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float, ctypes.c_float)(np.hypot)
    libraries = {"ucrtbase": WindowsLibrary(_hypotf=hypot)}
    monkeypatch.setattr(libm, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(ctypes, "CDLL", libraries.get)
    monkeypatch.setattr(libm, "library", libm.library.__wrapped__)
    monkeypatch.setattr(libm, "c_function", libm.c_function.__wrapped__)
    assert libm.on_arrays(FUNCTIONS["hypotf"])(3, 4) == 5
    assert libm.on_arrays(FUNCTIONS["fabsf"])(np.float32(-2)) == 2  # There, it is only in a header.


def test_integer_products_without_x86s_instruction_for_pairs(rng, tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "PAIR_INSTRUCTIONS", {})  # as on ARM
    monkeypatch.setattr(nest, "_compiled", {})
    monkeypatch.setenv("MLIRNB_CACHE_DIR", str(tmp_path))
    module = function(
        "(%a: tensor<1x16x64xi8>, %b: tensor<1x64x64xi8>) -> tensor<1x16x64xi32>",
        """%zero = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
        %r = tosa.matmul %a, %b, %zero, %zero
          : (tensor<1x16x64xi8>, tensor<1x64x64xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x16x64xi32>
        return %r : tensor<1x16x64xi32>""",
    )
    a, b = (rng.integers(-128, 128, (1, rows, 64), np.int8) for rows in (16, 64))
    kernel = module.apply("optimize").compile()
    assert "add_pairs" in kernel.source
    np.testing.assert_array_equal(kernel(a, b), a.astype(np.int32) @ b)
