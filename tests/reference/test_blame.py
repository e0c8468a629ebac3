"""Whose fault a failure is. Undefined behaviour is found on purpose, and a bug of ours is never taken for it."""

from dataclasses import replace

import numpy as np
import pytest

import mlirnb
from mlirnb.ir.registry import op_type
from mlirnb.reference.failures import OutOfMemory, UnsupportedOp
from mlirnb.reference.semantics import SEMANTICS

LOOP = """func.func @main(%x: i32, %yes: i1) -> i32 {
  %r = scf.if %yes -> i32 {
    %y = arith.addi %x, %x : i32
    scf.yield %y : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}"""


@pytest.mark.parametrize(
    "kind", [TypeError, ValueError, IndexError, OverflowError, ZeroDivisionError, KeyError]
)
def test_our_own_exception_comes_through_with_a_note(monkeypatch, kind):
    def broken(op, *operands):
        raise kind("oops")

    addition = op_type("arith.addi")
    monkeypatch.setitem(SEMANTICS, addition, replace(SEMANTICS[addition], function=broken))
    module = mlirnb.parse(LOOP)
    for use in (lambda: module.run(1, True), lambda: mlirnb.check(module, module, 1, True)):
        with pytest.raises(kind, match="oops") as raised:
            use()
        (note,) = raised.value.__notes__
        assert "a bug in mlirnb" in note
        assert "arith.addi at <text>:3" in note


def running(op, result, **arguments):
    """Each argument is a type and a value."""
    parameters = ", ".join(f"%{name}: {type_}" for name, (type_, _) in arguments.items())
    module = mlirnb.parse(f"func.func @main({parameters}) -> {result} {{\n{op}\nreturn %r : {result}\n}}")
    return lambda: module.run(*(value for _, value in arguments.values()))


def floats(type_, *shape):
    return f"tensor<{type_}xf32>", np.ones(shape, np.float32)


def integers(type_, *shape):
    return f"tensor<{type_}xi32>", np.zeros(shape, np.int32)


F, ANY = "tensor<?xf32>", "tensor<*xf32>"
UNDEFINED = {
    "must not be negative": lambda: running(
        f"%r = tensor.splat %x[%n] : {F}", F, x=("f32", 1), n=("index", -1)
    ),
    r"different shapes \(\d,\) and": lambda: running(
        f"%r = math.fma %a, %a, %b : {F}", F, a=floats("?", 2), b=floats("?", 3)
    ),
    "its operands have the different shapes": lambda: running(
        "%r, %high = arith.mului_extended %a, %b : tensor<?xi32>",
        "tensor<?xi32>",
        a=integers("?", 2),
        b=integers("?", 3),
    ),
    r"its source must have the shape \(2, 1\)": lambda: running(
        f"%r = tensor.scatter %a into %b[%i] scatter_dims([0]) unique"
        f" : (tensor<?x1xf32>, {F}, tensor<?x1xi32>) -> {F}",
        F,
        a=floats("?x1", 1, 1),
        b=floats("?", 3),
        i=integers("?x1", 2, 1),
    ),
    "has no view of shape": lambda: running(
        "%r = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32, strided<[?, 1]>> into memref<?xf32, strided<[1]>>",
        "memref<?xf32, strided<[1]>>",
        m=("memref<?x?xf32, strided<[?, 1]>>", np.ones((2, 3), np.float32)[:, :2]),
    ),
    "axis 1 is out of range for rank 1": lambda: running(
        f"%r = tosa.reverse %a {{axis = 1 : i32}} : ({ANY}) -> {ANY}", ANY, a=floats("*", 2)
    ),
    "must have rank 2": lambda: running(
        f"%r = tosa.transpose %a {{perms = array<i32: 1, 0>}} : ({ANY}) -> {ANY}", ANY, a=floats("*", 2)
    ),
    "must have rank 3": lambda: running(
        f"%r = tosa.matmul %a, %a, %z, %z : ({ANY}, {ANY}, tensor<1xf32>, tensor<1xf32>) -> {ANY}",
        ANY,
        a=floats("*", 2),
        z=floats("1", 1),
    ),
}


@pytest.mark.parametrize("message", UNDEFINED)
def test_sizes_that_do_not_fit_are_undefined_behaviour(message):
    with pytest.raises(mlirnb.RunError, match=message) as raised:
        UNDEFINED[message]()()
    assert type(raised.value) is mlirnb.RunError


def test_limits_of_ours_are_no_undefined_behaviour():
    huge = running(
        "%r = tensor.empty(%n, %m) : tensor<?x?xf32>", "tensor<?x?xf32>", n=("index", 0), m=("index", 2**62)
    )
    with pytest.raises(OutOfMemory, match="64 bits can address"):
        huge()
    wide = running(
        "%t = tensor.from_elements %x, %x : tensor<2xi128>\n"
        "%r = tensor.extract_slice %t[0][1][1] : tensor<2xi128> to tensor<1xi128>",
        "tensor<1xi128>",
        x=("i128", 1),
    )
    with pytest.raises(UnsupportedOp, match="more than 64 bits"):
        wide()


def test_a_stride_that_is_never_taken_may_be_huge():
    one = "tensor<1xf32>"
    run = running(
        f"%r = tensor.extract_slice %a[1][1][%n] : {F} to {one}",
        one,
        a=(F, np.float32([3, 4])),
        n=("index", 2**62),
    )
    assert run().tolist() == [4]
