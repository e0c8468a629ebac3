"""`check` on ops whose semantics a user gave."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest

import mlirnb

from helpers.own_dialect import define, one_op

pytestmark = pytest.mark.usefixtures("brief_checks")

THING, FOUR = "!own.thing", "tensor<4xf32>"


@pytest.fixture
def own():
    return define()


def function(parameters, result, *lines):
    """It returns `%r`, if it has a result."""
    end = f"return %r : {result}" if result else "return"
    return mlirnb.parse("\n".join([f"func.func @main({parameters}) -> ({result}) {{", *lines, end, "}"]))


def dot(order, type_="f32", second="%i"):
    tensor, lines = f"tensor<4x{type_}>", []
    for step, i in enumerate(order):
        lines += [
            f"%i{step} = arith.constant {i} : index",
            f"%j{step} = arith.constant {(i + 1) % 4} : index",
            f"%a{step} = tensor.extract %x0[%i{step}] : {tensor}",
            f"%b{step} = tensor.extract %x1[{second}{step}] : {tensor}",
            f"%s{step + 1} = math.fma %a{step}, %b{step}, %s{step} : {type_}",
        ]
    start, end = f"%s0 = arith.constant 0.0 : {type_}", f"%r = arith.addf %s4, %s0 : {type_}"
    return function(f"%x0: {tensor}, %x1: {tensor}", type_, start, *lines, end)


@pytest.mark.parametrize("type_", ["f16", "f32", "f64"])
@pytest.mark.parametrize("meaning", [lambda op, a, b: (a * b).sum(), lambda op, a, b: a.astype(float) @ b])
def test_a_dot_product_may_be_summed_in_any_order(own, type_, meaning):
    mlirnb.semantics(own.Op)(meaning)
    before = one_op([f"tensor<4x{type_}>"] * 2, [type_])
    assert mlirnb.check(before, dot([3, 1, 0, 2], type_)).status == "tested"


def test_a_wrong_dot_product(own):
    mlirnb.semantics(own.Op)(lambda op, a, b: a @ b)
    for wrong in (dot([0, 1, 2, 2]), dot(range(4), second="%j")):
        assert mlirnb.check(one_op([FOUR, FOUR], ["f32"]), wrong).status == "wrong"


def horner(*coefficients):
    names = [*(f"%p{i}" for i in range(len(coefficients) - 1)), "%r"]
    lines = [f"%p0 = arith.constant {coefficients[0]} : f32"]
    for i, coefficient in enumerate(coefficients[1:]):
        lines += [
            f"%c{i} = arith.constant {coefficient} : f32",
            f"%m{i} = arith.mulf {names[i]}, %x0 : f32",
            f"{names[i + 1]} = arith.addf %m{i}, %c{i} : f32",
        ]
    return function("%x0: f32", "f32", *lines)


def test_a_polynomial_may_cancel_near_its_root(own):
    @mlirnb.semantics(own.Op)
    def cube(op, x):
        x = np.float64(x)
        return x**3 - 30 * x**2 + 300 * x - 1000

    before, right = one_op(["f32"], ["f32"]), horner(1.0, -30.0, 300.0, -1000.0)
    assert mlirnb.check(before, right).status == "tested"
    assert mlirnb.check(before, right, 10.001).status != "wrong"
    assert mlirnb.check(before, right, np.inf).status == "inconclusive"
    assert mlirnb.check(before, horner(1.0, -30.0, 300.0, -1000.1)).status == "wrong"


def test_a_tie_and_a_nan_count_where_nothing_is_summed(own):
    before = one_op(["f32"], ["f32"])
    mlirnb.semantics(own.Op)(lambda op, x: np.rint(x))
    assert mlirnb.check(before, function("%x0: f32", "f32", "%r = math.roundeven %x0 : f32")).ok
    assert mlirnb.check(before, function("%x0: f32", "f32", "%r = math.round %x0 : f32")).status == "wrong"
    mlirnb.semantics(own.Op)(lambda op, x: np.maximum(x, 0))
    zero = "%zero = arith.constant 0.0 : f32"
    assert mlirnb.check(before, function("%x0: f32", "f32", zero, "%r = arith.maximumf %x0, %zero : f32")).ok
    verdict = mlirnb.check(before, function("%x0: f32", "f32", zero, "%r = arith.maxnumf %x0, %zero : f32"))
    assert verdict.status == "wrong"
    assert np.isnan(verdict.arguments[0])


@dataclass
class Pair:
    first: object
    second: object


def test_plain_objects_in_between(own):
    mlirnb.semantics(own.Op)(lambda op, a, b: Pair(float(a), float(b)))
    mlirnb.semantics(own.Unary)(lambda op, pair: pair.first * 0.1 - pair.second)
    parameters = "%a: f32, %b: f32"
    before = function(
        parameters,
        "f32",
        f'%p = "own.op"(%a, %b) : (f32, f32) -> {THING}',
        f'%r = "own.unary"(%p) : ({THING}) -> f32',
    )
    for operands, status in (("%m, %b", "tested"), ("%b, %m", "wrong")):
        lines = (
            "%c = arith.constant 0.1 : f32",
            "%m = arith.mulf %a, %c : f32",
            f"%r = arith.subf {operands} : f32",
        )
        assert mlirnb.check(before, function(parameters, "f32", *lines)).status == status


def test_an_input_that_the_semantics_refuse_says_nothing(own):
    @mlirnb.semantics(own.Op)
    def halve(op, x):
        if x < 0:
            raise mlirnb.Undefined("it is negative")
        return x // 2

    lowered = function("%x0: i32", "i32", "%c = arith.constant 2 : i32", "%r = arith.divui %x0, %c : i32")
    assert mlirnb.check(one_op(["i32"], ["i32"]), lowered).status == "tested"
    assert mlirnb.check(lowered, one_op(["i32"], ["i32"])).status == "wrong"


def test_an_exception_in_the_semantics_is_inconclusive(own):
    mlirnb.semantics(own.Op)(lambda op, x: int(x) * int(x) // int(x))
    modules = one_op(["i32"], ["i32"]), function("%r: i32", "i32")
    for before, after in (modules, modules[::-1]):
        verdict = mlirnb.check(before, after)
        assert verdict.status == "inconclusive"
        assert "its semantics raised ZeroDivisionError on (0)" in verdict.doubts[0].reason
        assert "mlirnb.Undefined" in verdict.doubts[0].advice


def test_a_loop_in_the_semantics_is_stopped(own):
    @mlirnb.semantics(own.Op)
    def count(op, n):
        return sum(1 for _ in range(n))

    verdict = mlirnb.check(one_op(["i64"], ["i64"]), function("%r: i64", "i64"), 2**60, seconds=0.1)
    assert "did not end" in verdict.doubts[0].reason


def test_given_objects_cross_a_change_of_signature(own):
    mlirnb.semantics(own.Op)(lambda op, xs: [x / 3 for x in xs])
    before, given = one_op([THING], [THING]), [0.1, 0.2, 7, 1e9]

    def dividing(by):
        constant = f"%c = arith.constant dense<{by}> : {FOUR}"
        return function(f"%x: {FOUR}", FOUR, constant, f"%r = arith.divf %x, %c : {FOUR}")

    (doubt,) = mlirnb.check(before, dividing(3.0)).doubts
    assert doubt.advice == "Pass the arguments to check."
    assert mlirnb.check(before, dividing(3.0), given).status == "tested"
    wrong = mlirnb.check(before, dividing(3.01), given)
    assert (wrong.status, wrong.arguments[0]) == ("wrong", given)
    assert "result 0" in wrong._repr_html_()
    assert "cannot become" in mlirnb.check(before, dividing(3.0), [1, 2]).doubts[0].reason


def test_integers_in_an_object_wrap_as_in_a_cast(own):
    mlirnb.semantics(own.Op)(lambda op, x: int(x) * 2**70 + int(x))
    before = one_op(["i32"], [THING])
    assert mlirnb.check(before, function("%r: i32", "i32")).status == "tested"
    wrong = mlirnb.check(before, function("%x: i32", "i32", "%r = arith.addi %x, %x : i32"))
    assert wrong.status == "wrong"
    assert "result 0" in wrong._repr_html_()


def test_each_run_gets_its_own_copy_of_an_object(own):
    mlirnb.semantics(own.Effect)(lambda op, stack: stack.pop()[0])
    module, stack = one_op([THING], ["i32"], "own.effect"), [[1], [2, 3]]
    assert mlirnb.check(module, module, stack).status == "tested"
    assert stack == [[1], [2, 3]]
    assert "cannot be copied" in mlirnb.check(module, module, (x for x in stack)).doubts[0].reason


def test_objects_as_results(own):
    class Bare:
        def __init__(self, *parts):
            self.parts = parts

    before = one_op(["i32", "i32"], [THING])
    swapped = function("%a: i32, %b: i32", THING, f'%r = "own.op"(%b, %a) : (i32, i32) -> {THING}')
    mlirnb.semantics(own.Op)(lambda op, a, b: Pair(a + b, "sum"))
    assert mlirnb.check(before, swapped).status == "tested"
    mlirnb.semantics(own.Op)(lambda op, a, b: Pair(int(a), int(b)))
    wrong = mlirnb.check(before, swapped)
    assert "Pair(first=" in str(wrong.differences[0])
    assert "Pair(first=" in wrong._repr_html_()
    mlirnb.semantics(own.Op)(lambda op, a, b: Bare(a, b))
    assert "__eq__" in mlirnb.check(before, swapped).doubts[0].advice


def test_what_is_printed_is_compared_and_not_shown(own, capsys):
    mlirnb.semantics(own.Effect)(lambda op, x: print(x))
    before = one_op(["i32"], [], "own.effect")
    assert mlirnb.check(before, function("%x: i32", "", "vector.print %x : i32")).status == "tested"
    assert mlirnb.check(before, function("%x: i32", "")).status == "wrong"
    assert capsys.readouterr().out == ""


def test_an_effect_that_cannot_be_seen_is_not_vouched_for(own):
    log = []
    mlirnb.semantics(own.Effect)(lambda op, x: log.append(x))
    before = one_op(["i32"], [], "own.effect")
    assert mlirnb.check(before, before).status == "tested"
    assert "own.effect has no result" in mlirnb.check(before, function("%x: i32", "")).doubts[0].reason


def test_semantics_with_state_get_no_verdict(own):
    numbers = itertools.count()
    mlirnb.semantics(own.Effect)(lambda op: next(numbers))
    module = one_op([], ["i32"], "own.effect")
    assert "something else each time" in mlirnb.check(module, module).doubts[0].reason


def test_an_unwritten_destination(own):
    mlirnb.semantics(own.Op)(lambda op, x, out: -x)
    mlirnb.semantics(own.Effect)(lambda op, x, out: np.copyto(out, -x))
    buffer, parameter = "memref<4xf32>", f"%x: {FOUR}"
    on_tensors = f"%e = tensor.empty() : {FOUR}", f'%r = "own.op"(%x, %e) : ({FOUR}, {FOUR}) -> {FOUR}'
    on_buffers = (
        f"%m = memref.alloc() : {buffer}",
        f'"own.effect"(%x, %m) : ({FOUR}, {buffer}) -> ()',
        f"%r = bufferization.to_tensor %m : {buffer} to {FOUR}",
    )
    for lines in (on_tensors, on_buffers):
        before = function(parameter, FOUR, *lines)
        assert mlirnb.check(before, function(parameter, FOUR, f"%r = arith.negf %x : {FOUR}")).ok
        unwritten = function(parameter, FOUR, f"%r = tensor.empty() : {FOUR}")
        assert mlirnb.check(before, unwritten).status == "wrong"


def test_poison_passes_through_objects(own):
    mlirnb.semantics(own.Op)(lambda op, x: Pair(int(x), None))
    mlirnb.semantics(own.Unary)(lambda op, pair: pair.first)
    shift, parameters = "%s = arith.shli %a, %b : i32", "%a: i32, %b: i32"
    through = f'%p = "own.op"(%s) : (i32) -> {THING}', f'%r = "own.unary"(%p) : ({THING}) -> i32'
    before, lowered = (
        function(parameters, "i32", shift, *through),
        function(parameters, "i32", shift.replace("%s", "%r")),
    )
    assert mlirnb.check(before, lowered).status == mlirnb.check(lowered, before).status == "tested"
    flagged = function(parameters, "i32", shift.replace(" :", " overflow<nsw> :"), *through)
    assert "poison" in str(mlirnb.check(lowered, flagged).differences[0])


def test_poison_that_a_test_hides_raises_no_alarm(own):
    mlirnb.semantics(own.Op)(lambda op, x: x == 4)
    shift, parameters = "%s = arith.shli %a, %b : i32", "%a: i32, %b: i32"
    before = function(parameters, "i1", shift, '%r = "own.op"(%s) : (i32) -> i1')
    lowered = function(
        parameters, "i1", shift, "%c = arith.constant 4 : i32", "%r = arith.cmpi eq, %s, %c : i32"
    )
    assert mlirnb.check(before, lowered).status != "wrong"
