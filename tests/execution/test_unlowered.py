"""Long loops over tensors run as native code, though nothing that the user sees is lowered."""

import numpy as np
import pytest

import mlirnb
from mlirnb.passes.bufferize import bridges

ROWS = """
!t = tensor<?x4xi32>
!row = tensor<4xi32>
func.func @main(%x: !t, %n: index, %calls: memref<i32>) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %own = linalg.add ins(%x, %x : !t, !t) outs(%x : !t) -> !t
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %own) -> !t {
    %row = tensor.extract_slice %t[%i, 0] [1, 4] [1, 1] : !t to !row
    %first = tensor.extract_slice %own[0, 0] [1, 4] [1, 1] : !t to !row
    %sum = linalg.add ins(%row, %first : !row, !row) outs(%row : !row) -> !row
    %next = tensor.insert_slice %sum into %t[%i, 0] [1, 4] [1, 1] : !row into !t
    %before = memref.load %calls[] : memref<i32>
    %after = arith.addi %before, %one : i32
    memref.store %after, %calls[] : memref<i32>
    scf.yield %next : !t
  }
  return %r : !t
}"""


def rows(count):
    return np.arange(1, 4 * count + 1, dtype=np.int32).reshape(count, 4)


def test_a_million_iterations_end():
    x, calls = rows(10**6), np.zeros((), np.int32)
    assert np.array_equal(mlirnb.parse(ROWS).run(x, len(x), calls), 2 * x + 2 * x[0])
    assert calls == len(x)


def test_a_fault_names_the_users_op_and_leaves_buffers_as_the_interpreter_would():
    calls = np.zeros((), np.int32)
    with pytest.raises(mlirnb.RunError, match=r"tensor.extract_slice at .*10.*from 3 .* out of bounds"):
        mlirnb.parse(ROWS).run(rows(3), 10**6, calls)
    assert calls == 3


def test_a_check_of_bufferize_does_not_rest_on_bufferize(monkeypatch):
    monkeypatch.setattr(bridges, "may_overwrite", lambda tensor, *_: tensor.owner.writable is not None)
    monkeypatch.setattr("mlirnb.debug.check.loops.WORTH_COMPILING", 100)
    verdict = mlirnb.parse(ROWS).trace("bufferize").check(rows(20), 20, np.zeros((), np.int32))
    assert verdict.status == "wrong"
