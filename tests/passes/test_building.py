"""The public `Builder`, its terms, and the helpers that match constants and producers."""

import numpy as np
import pytest
from xdsl.dialects import arith, math
from xdsl.dialects.builtin import f32, i8, i32

import mlirnb

from helpers.common import assert_same, function, reasons, type_of


def built(build, result, *arrays, dynamic=False):
    """A module in which `build(b, *operands)` took the place of an op on the arrays."""
    types = [type_of(x, dynamic=dynamic) for x in (*arrays, result)]
    names = [f"%x{i}" for i in range(len(arrays))]
    module = function(
        f"({', '.join(map(': '.join, zip(names, types)))}) -> {types[-1]}",
        f'%r = "to.build"({", ".join(names)}) : ({", ".join(types[:-1])}) -> {types[-1]}  return %r : {types[-1]}',
    )

    @mlirnb.pattern
    def replace(op, rewriter):
        if op.name == "builtin.unregistered":
            b = mlirnb.Builder(rewriter)
            b.replace_op(op, build(b, *op.operands))

    return module.apply(replace)


X = np.float32([[1, -2, 3], [-4, 5, 6]])
N = np.int32([7, -7, 0, 12])


def zeros(b, *sizes):
    return b.filled(sizes, b.constant(0, f32))


def smoothed(b, x):
    padded, taps = b.pad(x, [1], [1], 9), b.dense([1, 2, 4], i32)
    start = b.filled(b.sizes(x), b.constant(0, i32))
    return b.generic("(i + k), (k) -> (i)", [padded, taps], start, lambda x, tap, sum_: sum_ + x * tap)


def moved(b, x):
    padded = b.pad(b.term(x), [1, 0], [0, 0], 0)
    rows = b.slice(b.term(padded), [np.int64(0), 0], b.sizes(b.term(x)))
    count = b.size(x, 0) * b.size(x, 1)
    return b.reshape(b.term(b.transpose(b.term(rows), [1, 0])), [count])


CASES = {
    "elementwise": (lambda b, x: b.elementwise(lambda x, y: abs(x) * y + 1, x, x), abs(X) * X + 1, X),
    "another type": (lambda b, x: b.elementwise(lambda x: x > 0, x), X > 0, X),
    "equality": (
        lambda b, x: b.elementwise(lambda x: (x == 7).select(x, x * (x != 12).to(i32) + 1), x),
        np.int32([7, -6, 1, 1]),
        N,
    ),
    "terms and NumPy sizes": (moved, np.pad(X, [(1, 0), (0, 0)])[:2].T.reshape(6), X),
    "loop": (lambda b, x: b.loop(0, 3, 1, lambda i, x: b.elementwise(lambda a: a * 2, x), [x])[0], N * 8, N),
    "math": (lambda b, x: b.elementwise(lambda x: x.apply(math.ExpOp), x), np.exp(X), X),
    "NumPy on the left": (lambda b, x: b.elementwise(lambda x: np.float32(2) - x, x), 2 - X, X),
    "division": (lambda b, x: b.elementwise(lambda x: x // 2 + (1 & x), x), np.int32([4, -2, 0, 6]), N),
    "unsigned": (
        lambda b, x: b.elementwise(lambda x: x.to(i32, unsigned=True) % 10, x),
        np.int32(N.view("u4") % 10),
        N,
    ),
    "matmul": (
        lambda b, x: b.generic(
            "(i, k), (j, k) -> (i, j)", [x, x], zeros(b, *[b.size(x, 0)] * 2), lambda x, y, s: s + x * y
        ),
        X @ X.T,
        X,
    ),
    "a number as the body": (lambda b, x: b.generic("-> (i, j)", [], x, lambda x: 2), X * 0 + 2, X),
    "window": (smoothed, np.int32(np.correlate(np.pad(N, 1, constant_values=9), [1, 2, 4])), N),
}


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_what_is_built_computes_its_formula(name, dynamic):
    build, expected, array = CASES[name]
    assert_same(built(build, expected, array, dynamic=dynamic).run(array), expected)


def test_terms_work_on_whole_tensors():
    assert_same(built(lambda b, x: b.term(x) * 2 + x, X, X).run(X), X * 3)


@pytest.mark.parametrize(
    "build, words",
    [
        (lambda b, x: b.elementwise(lambda x: x * 0.5, x), "0.5 is no value of i32"),
        (lambda b, x: b.elementwise(lambda x: x.to(f32) % 2, x), "for integers, not for f32"),
        (lambda b, x: b.elementwise(lambda x: x.to(i8) + 1000, x), "1000 is no value of i8"),
        (lambda b, x: b.elementwise(lambda x: x.to(i8).clip(0, 255), x), "past the range of a signed i8"),
        (lambda b, x: b.elementwise(lambda x: x.to(i8) < 200, x), "past the range of a signed i8"),
        (lambda b, x: b.elementwise(lambda x: x + 1 if x == 0 else x, x), "use select"),
        (lambda b, x: b.elementwise(lambda x: None, x), "must return a term"),
        (lambda b, x: b.elementwise(lambda x: x if x > 0 else -x, x), "use select"),
        (lambda b, x: b.elementwise(lambda x: (x > 0).select(1, 0), x), "one choice must be a term"),
        (lambda b, x: b.elementwise(abs, b.constant(1)), "ranked tensors, not index"),
        (lambda b, x: b.generic("i, i", [x], x, max), "expected subscripts such as"),
        (lambda b, x: b.generic("i -> i", [x], x, max), "cannot read the subscripts i"),
        (lambda b, x: b.generic("(i) -> (i)", [x, x], x, max), "is for 2 operands, but there are 3"),
        (lambda b, x: b.generic("(i) -> (i)", [x], x, lambda x, y: None), "must return 1 value, not 0"),
    ],
)
def test_a_mistake_in_building_is_named(build, words):
    with pytest.raises(mlirnb.PassError, match=words):
        built(build, N, N)


@mlirnb.pattern
def subtract_zero(op: arith.SubfOp, rewriter):
    mlirnb.match_constant(op.rhs, equal_to=0.0)
    rewriter.replace_with(op, op.lhs)


@pytest.mark.parametrize(
    "definition, reason",
    [
        ("arith.constant dense<0.0>", None),
        ("arith.constant dense<-0.0>", "%c is a constant, but not 0.0"),
        ("arith.constant dense<[0.0, 1.0]>", "%c is a constant, but not 0.0"),
        ("arith.negf %x", "%c is not a constant"),
    ],
)
def test_matching_a_constant(definition, reason):
    t = "tensor<2xf32>"
    body = f"%c = {definition} : {t}  %r = arith.subf %x, %c : {t}  return %r : {t}"
    trace = function(f"(%x: {t}) -> {t}", body).trace(subtract_zero)
    assert (len(trace), reasons(trace)) == ((0, [reason]) if reason else (1, []))


def test_matching_a_producer():
    @mlirnb.pattern
    def negate_twice(op: arith.NegfOp, rewriter):
        rewriter.replace_with(op, mlirnb.match_producer(op.operand, "arith.negf", single_use=True).operand)

    ops = "%a = arith.negf %x; %b = arith.negf %a; %c = arith.addf %a, %b; %d = arith.negf %c; %e = arith.negf %d"
    module = function("(%x: f32) -> f32", "".join(f"{op} : f32\n" for op in [*ops.split(";"), "return %e"]))
    trace = module.trace(negate_twice)
    assert reasons(trace) == [
        "%x is a block argument, and does not come from arith.negf",
        "%a has other uses too",
        "%c comes from arith.addf, not from arith.negf",
    ]
    assert "return %c" in str(trace.result)


def test_the_source_of_an_elementwise_step_is_its_formula():
    sources = {step.op.name: step.source for step in mlirnb.examples.mlp().trace("tosa-to-linalg")}
    assert "def _mul" in sources["tosa.mul"] and "math.ErfOp" in sources["tosa.erf"]
    assert "x + y" in sources["tosa.add"]
    assert not any("broadcast_map" in source for source in sources.values())
