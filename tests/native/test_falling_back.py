"""What has no native form is interpreted. A fault of ours is neither hidden by that, nor blamed on the program."""

import numpy as np
import pytest

import mlirnb
from mlirnb.execution import program
from mlirnb.native import nest
from mlirnb.native.writer import EMITTERS

from helpers.common import function

FILL = "affine.for %i = 0 to 4 { affine.store %x, %m[%i] : memref<4xi8> }\nreturn"


def test_a_terminator_of_another_dialect_keeps_its_function_out_of_kernels():
    """Its operand is wider than the result, and a kernel would store all of it."""
    module = mlirnb.parse("""func.func private @f(%x: i64) -> i8 { "other.return"(%x) : (i64) -> () }
    func.func @main(%x: i64, %m: memref<4xi8>) {
      affine.for %i = 0 to 4 {
        %y = func.call @f(%x) : (i64) -> i8
        affine.store %y, %m[%i] : memref<4xi8> }
      return }""")
    assert "not native: other.return has no native form" in module.compile().source


@pytest.mark.parametrize("kind", [TypeError, ValueError, IndexError, FloatingPointError])
@pytest.mark.parametrize("stage", ["writing", "compiling"])
@pytest.mark.parametrize("way", ["run", "compile"])
def test_a_fault_of_ours_is_passed_on(monkeypatch, way, stage, kind):
    def broken(*_):
        raise kind("our own")

    monkeypatch.setattr(program, "WORTH_COMPILING", 0)
    if stage == "writing":
        monkeypatch.setitem(EMITTERS, "affine.store", broken)
    else:
        monkeypatch.setattr(nest, "_compiled", {})
        monkeypatch.setattr(nest, "cached", broken)
    module = function("(%m: memref<4xi8>, %x: i8)", FILL)
    with pytest.raises(kind, match=r"^our own"):
        execute = module.run if way == "run" else module.compile()
        execute(np.zeros(4, np.int8), 1)
