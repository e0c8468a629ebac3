"""The course's exercises, on answers that learners might give. The answers are model-labelled."""

import runpy
from dataclasses import replace
from operator import add, mul

import numpy as np
import pytest
from xdsl.dialects import arith, test
from xdsl.dialects.builtin import i32
from xdsl.pattern_rewriter import RewritePattern, op_type_rewrite_pattern

import mlirnb
from mlirnb import examples
from mlirnb.course.exercises import Exercise

from helpers.common import function, swapping
from helpers.needles import dividing_by, rounding_up
from helpers.paths import ROOT

EXERCISES = {
    name: x
    for name, x in runpy.run_path(str(ROOT / "notebooks/exercises.py")).items()
    if isinstance(x, Exercise)
}


def of_x_and_y(ops, head="@main", type_="f32"):
    lines = "\n".join(f"{op} : {type_}" for op in [*ops.split(";"), "return %r"])
    return f"func.func {head}(%x: {type_}, %y: {type_}) -> {type_} {{\n{lines}\n}}"


SQUARES = "%a = arith.mulf %x, %x; %b = arith.mulf %y, %y"
HYPOTENUSE = f"{SQUARES}; %s = arith.addf %a, %b; %r = math.sqrt %s"
TERMS = (
    "%term, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [4, 16, 1]"
    " : (!op) -> (!op, !op, !op, !op)\n"
)
COLUMN_AND_ROW = "(%a: tensor<4x1xf32>, %b: tensor<1x5xf32>)"


def band(*changes):
    text = str(examples.loops())
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


FROM_ZERO = ("%j = %first", "%j = %c0")
TRIANGLE = (FROM_ZERO, ("arith.addi %i, %c1", "arith.subi %c12, %i"))
SQUARE = (FROM_ZERO, ("to %stop", "to %c12"))
INSIDE = "%sum = arith.addi %i, %j : index  %inside = arith.cmpi slt, %sum, %c12 : index"
STORE = "memref.store %new, %visits[%i, %j] : memref<12x12xindex>"


def bubble_sort(passes):
    def sort(x):
        for i in list(range(4)) * passes:
            if x[i] > x[i + 1]:
                x[i], x[i + 1] = x[i + 1], x[i]

    return sort


def writing(contents):
    return lambda x: np.copyto(x, contents(x))


def zero(op):
    return arith.ConstantOp.from_int_and_width(0, op.result.type)


def replacing(condition=lambda op: op.lhs is op.rhs, new=zero, on=("arith.subi",)):
    @mlirnb.pattern(on=on)
    def mine(op, rewriter):
        if not condition(op):
            raise mlirnb.NoMatch("my own reason")
        rewriter.replace(op, new(op))

    return mine


@mlirnb.pattern
def only_returning(op: arith.SubiOp, rewriter):
    return zero(op)


class InXdslsStyle(RewritePattern):
    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: arith.SubiOp, rewriter):
        if op.operands[0] == op.operands[1]:
            rewriter.replace(op, zero(op))


def scaling_by(product, applies=lambda first, second: True):
    class Mine(RewritePattern):  # Unlike one with `on=`, it can be made before pix is registered.
        def match_and_rewrite(self, op, rewriter):
            if op.name != "pix.scale":
                return
            inner = mlirnb.match_producer(op.source, "pix.scale")
            first, second = (int(mlirnb.match_constant(x.amount)) for x in (inner, op))
            if not applies(first, second):
                raise mlirnb.NoMatch("my own reason")
            b = mlirnb.Builder(rewriter)
            amount = b.constant(product(first, second), op.amount.type)
            b.replace_op(op, b.emit(type(op), inner.source, amount, result=op.result.type))

    return Mine()


def mixing(formula):
    @mlirnb.pattern
    def mine(op, adaptor, rewriter):
        if op.name == "pix.lighter":
            b = mlirnb.Builder(rewriter)
            b.replace_op(op, b.elementwise(formula, *adaptor.operands))

    return mine


@mlirnb.pattern
def with_a_needle(op: arith.SubiOp, rewriter):
    """Right for x - x. Any other difference of i32 is wrong if it is the inverse of 7."""
    if op.lhs is op.rhs:
        return rewriter.replace(op, zero(op))
    if op.result.type != i32:
        raise mlirnb.NoMatch("my own reason")
    b = mlirnb.Builder(rewriter)
    difference = b.term(op.lhs) + ~b.term(op.rhs) + 1
    return b.replace_op(op, (difference * 7 == 1).select(0, difference))


@pytest.fixture(scope="module", autouse=True)
def pix():
    runpy.run_path(str(ROOT / "notebooks/pix.py"))


RIGHT = {
    "quotient": [dividing_by(lambda x, d: ((q := x * (2**61 // d + 1) >> 61) * d > x).select(q - 1, q))],
    "describe_a_view": [[6, [3, 3], [2, 6]], (np.int64(6), np.array([3, 3]), (2.0, 6))],
    "scale_once": [scaling_by(mul, lambda first, second: 0 <= first < 256 and 0 <= second < 256)],
    "lower_lighter": [mixing(lambda x, y: (x > y).select(x, y))],
    "first_erf": [5, np.int64(5), "5", examples.mlp().trace("lower-tosa")[5]],
    "hypotenuse": [
        mlirnb.parse(of_x_and_y(HYPOTENUSE)),
        of_x_and_y(HYPOTENUSE, "@hypot"),
        of_x_and_y(HYPOTENUSE, "private @hypot"),
        of_x_and_y(
            "%a = arith.mulf %x, %x; %s = math.fma %y, %y, %a; %h = arith.constant 0.5; %r = math.powf %s, %h"
        ),
        of_x_and_y(HYPOTENUSE, "@helper")
        + "func.func @f(%p: f32, %q: f32) -> f32 { %r = call @helper(%q, %p) : (f32, f32) -> f32  return %r : f32 }",
    ],
    "addition_table": [
        examples.add("1x5", "4x1", "4x5"),
        examples.add("?x1", "1x?", "?x?"),
        examples.add("4x1", "1x5", "4x5").apply("tosa-to-linalg"),
        str(examples.add("4x1", "1x5", "4x5")),
    ],
    "fixed_point": [[1690499128, 37], np.array([1690499128, 37], np.int32), (845249564, 36)],
    "friendly_order": [
        "linalg-interchange{order=2,0,1}",
        "builtin.module(func.func(linalg-interchange{order=0,2,1}))",
        ["linalg-interchange{order=1,0,2}", "linalg-interchange{order=1,2,0}"],
        "linalg-generalize-named-ops,linalg-interchange{order=0,2,1},lower-to-loops,convert-scf-to-cf",
        "linalg-interchange{order=0,2,1},linalg-tile{sizes=2,2}",
        "lower-to-loops,raise-scf-to-affine,affine-loop-interchange{order=0,2,1}",
    ],
    "supply_a_sort": [np.ndarray.sort, lambda x: x.sort(), bubble_sort(4), writing(sorted)],
    "triangle": [
        band(*TRIANGLE),
        mlirnb.parse(band(*TRIANGLE, ("[%i, %j]", "[%j, %i]"), ("@main", "@triangle"))),
        band(
            ("%j = %first to %stop", "%k = %i to %c12"),
            ("%old = ", "%j = arith.subi %k, %i : index  %old = "),
        ),
    ],
    "subtract_itself": [InXdslsStyle(), [replacing(lambda op: op.lhs == op.rhs)]],
    "backward_products": [3, "3"],
    "convolutions": [9, np.int64(9), 9.0],
    "ragged_tiles": [
        f"{TERMS}transform.structured.vectorize %term vector_sizes [8, 16, 2] : !op",
        TERMS.replace("4, 16", "5, 10") + "transform.structured.vectorize %term : !op",
    ],
    "full_schedule": [
        ["pack-operands", "parallelize", "linalg-vectorize"],
        "pack-operands{width=8},linalg-vectorize{rows=2},lower-to-loops,parallelize",
        "optimize",
    ],
    "floor_division": ["floordivsi", " arith.floordivsi ", arith.FloorDivSIOp],
}

WRONG = {
    "quotient": [
        (rounding_up, "changes x / 998244353. For x = 3992977411, result 0 is 4, not 3"),
        (dividing_by(lambda x, d: x * (2**61 // d) >> 61), "For x = 998244353, result 0 is 0, not 1"),
        (
            replacing(lambda op: False, on=["arith.divui"]),
            "still has an arith.divui. It declined: my own reason",
        ),
        (replacing(on=["arith.remui"]), "Is it for arith.DivUIOp?"),
        ("canonicalize", "under @mlirnb.pattern"),
    ],
    "describe_a_view": [
        ((6, (3, 3), (6, 2)), "[0, 1] is a[2, 0], which is 12 elements into a. Your descriptor gives 8"),
        ((24, (3, 3), (8, 24)), "not bytes"),
        ((6, (3, 6), (2, 6)), "Its sizes are not (3, 6)"),
        ((6, 3, 3, 2, 6), "an offset, two sizes and two strides"),
    ],
    "scale_once": [
        (scaling_by(mul), "changes scaling by -2 and then by -3"),
        (scaling_by(mul, lambda first, second: first >= 0), "4294967296 is no value of i32"),
        (scaling_by(add), "changes scaling by 2 and then by 3"),
        (scaling_by(mul, lambda first, second: False), "as two ops: my own reason"),
        ("canonicalize", "under @mlirnb.pattern"),
    ],
    "lower_lighter": [
        (mixing(lambda x, y: x.minimum(y)), "changes the lighter of two images"),
        (mixing(lambda x, y: x | y), "changes the lighter of two images"),
        (
            mixing(lambda x, y: (x * 256 + y == 4552).select(0, x.maximum(y))),
            "changes the lighter of two images",
        ),
        (mixing(max), "use select"),
        (max, "under @mlirnb.pattern"),
    ],
    # Each with words that its hint must have.
    "first_erf": [
        (4, "comes later"),
        (6, "comes earlier"),
        (11, "an earlier step lowers another"),
        (70, "Step 70 works on"),
        (-134, "no step -134"),
        (5.5, "whole number"),
        ("tosa.erf", "whole number"),
    ],
    "hypotenuse": [
        (of_x_and_y("%one = arith.constant 1.0; %r = arith.addf %y, %one"), "gives 6, not 13"),
        (of_x_and_y("%r = arith.constant 5.0"), "gives 5, not 13"),
        (of_x_and_y("%r = arith.addf %x, %y"), "For x = 3 and y = 4 it gives 7, not 5"),
        (of_x_and_y(f"{SQUARES}; %r = arith.addf %a, %b"), "root is still to be taken"),
        (of_x_and_y(f"{SQUARES}; %s = arith.subf %a, %b; %r = math.sqrt %s"), "gives nan"),
        (of_x_and_y(HYPOTENUSE, type_="f64"), "Its type is (f64, f64) -> f64"),
        (function("(%x: f32) -> f32", "return %x : f32"), "two f32"),
        (of_x_and_y("%r = arith.addf %x, %z"), "answer:2:"),
        (of_x_and_y(HYPOTENUSE, "@f") + of_x_and_y(HYPOTENUSE, "@g"), "several functions"),
        ("", "no function"),
        (np.hypot, "is a module"),
    ],
    "addition_table": [
        (examples.add(), "tensor<2x3xf32>"),
        (examples.add("4x5", "4x5", "4x5"), "4 rows and 1 column"),
        (examples.add("5x1", "1x4", "5x4"), "4 rows and 1 column"),
        (function(COLUMN_AND_ROW, "return"), "must return the table"),
        (
            function(f"{COLUMN_AND_ROW} -> tensor<4x1xf32>", "return %a : tensor<4x1xf32>"),
            "must return the table",
        ),
        (str(examples.add("4x1", "1x5", "4x5")).replace("tosa.add", "tosa.sub"), "element [0, 0] is"),
        (str(examples.add("4x1", "1x5", "4x5")).replace("tosa.add", "tosa.maximum"), "For the column"),
        (examples.add, "is a module"),
        (np.zeros((4, 5)), "is a module"),
    ],
    "fixed_point": [
        ((0.0123 * 2**37, 37), "multiplier must be an integer"),
        ((np.round(0.0123 * 2**37), 37), "multiplier must be an integer"),
        ((1690499128, 37.0), "shift must be an integer"),
        ((int(0.0123 * 2**37), 37), "nearest"),
        ((round(0.0123 * 2**31), 31), "larger shift"),
        ((round(0.0123 * 2**38), 38), "does not fit"),
        ((37, 1690499128), "comes second"),
        ((1690499128, -6), "between 2 and 62"),
        ((1869628174, 39), "0.00340083383708, not 0.0123"),
        ((-1690499128, 37), "not 0.0123"),
        ((1690499128, 37, 0.0123), "a pair"),
        (0.0123, "a pair"),
    ],
    "friendly_order": [
        ("linalg-interchange{order=1,2,0}", "column of the result"),
        ("linalg-interchange{order=2,1,0}", "column of the result"),
        ("linalg-interchange{order=1,0,2}", "column of a"),
        ("linalg-interchange{order=0,1,2}", "leaves every loop where it is"),
        ("linalg-interchange{order=1,0}", "it has 3 loops"),
        ("linalg-interchange{order=i,k,j}", "list of integers"),
        ("linalg-interchange{order=0,2,2}", "permutation"),
        ("", "column of a"),
        ("lower-to-loops", "column of a"),
        ("lower-to-loops,convert-scf-to-cf", "column of a"),
        ("linalg-vectorize", "column of"),
        (["linalg-interchange{order=0,2,1}", swapping("arith.mulf", "arith.addf")], "For random matrices"),
        ("ikj", "names its passes"),
        ((0, 2, 1), "names its passes"),
        (examples.matmul(4), "names its passes"),
    ],
    "supply_a_sort": [
        (writing(lambda x: [1, 1, 3, 4, 5]), "it leaves [1. 1. 3. 4. 5.]"),
        (np.sort, "what you return"),
        (sorted, "what you return"),
        (writing(lambda x: np.sort(x)[::-1]), "it leaves [5. 4. 3. 1. 1.]"),
        (writing(lambda x: np.sort(x.astype(int))), "Given"),
        (writing(lambda x: sorted(x, key=abs)), "Given"),
        (bubble_sort(3), "Given"),
        (lambda: None, "TypeError"),
        (lambda x: x[5], "IndexError"),
        ([1, 1, 3, 4, 5], "is a function"),
    ],
    "triangle": [
        (examples.loops(), "nothing at [0, 1]"),
        (band(*SQUARE), "stores at [1, 11]"),
        (band(*TRIANGLE, (STORE, "")), "nothing at [0, 0]"),
        (band(*TRIANGLE, ("store %new", "store %c4")), "leaves 4 at [0, 0]"),
        (band(*TRIANGLE, ("constant 12", "constant 11")), "nothing at [0, 11]"),
        (band(*TRIANGLE, ("constant 12", "constant 13")), "memref.load at answer:"),
        (band(*SQUARE, (STORE, f"{INSIDE} scf.if %inside {{ {STORE} }}")), "no scf.if"),
        (
            band(
                *SQUARE, ("%new = arith.addi %old, %c1", f"{INSIDE} %new = arith.select %inside, %c1, %old")
            ),
            "stores at [1, 11]",
        ),
        (band(("arith.addi %i, %c1", "arith.muli %i, %i")), "does not raise: the upper bound %stop"),
        (mlirnb.parse(band(*TRIANGLE)).apply("raise-scf-to-affine"), "no scf.for"),
        (band(*TRIANGLE, ("12x12", "16x16")), "memref<16x16xindex>"),
    ],
    "subtract_itself": [
        (replacing(lambda op: True), "changes x - y, in i32. For x = 7 and y = 3, result 0 is 0, not 4"),
        (replacing(lambda op: op.lhs.owner is op.rhs.owner), "changes x - y"),
        (replacing(lambda op: op.lhs.name_hint == op.rhs.name_hint), "changes x * y - x * x"),
        (replacing(on=["arith.subi", "arith.addi"]), "changes x + x"),
        (replacing(lambda op: op.lhs is not op.rhs), "my own reason"),
        (replacing(new=lambda op: arith.ConstantOp.from_int_and_width(0, 32)), "x - x, in i8, it fails"),
        (replacing(new=lambda op: arith.ConstantOp.from_int_and_width(1, op.result.type)), "is 1, not 0"),
        (replacing(new=lambda op: arith.XOrIOp(op.lhs, op.rhs)), "does not become a constant"),
        (replacing(new=lambda op: test.TestOp(result_types=op.result_types)), "could not be checked"),
        (replacing(lambda op: op.left), "AttributeError"),
        (replacing(on=["arith.subf"]), "for arith.SubiOp"),
        (with_a_needle, "is 0, not -1227133513"),
        (only_returning, "rewriter.replace"),
        (only_returning.rewrite, "@mlirnb.pattern"),
        ("canonicalize", "pattern of your own"),
    ],
    "backward_products": [(2, "more than 2"), (4, "gradient of x"), (5, "all of them")],
    "convolutions": [
        (3, "more than 3"),
        (16, "fewer than 16"),
        (True, "whole number"),
        ([9], "whole number"),
    ],
    "ragged_tiles": [
        (TERMS, "still there"),
        (f"{TERMS}transform.structured.vectorize %term : !op", "needs vector sizes"),
        (f"{TERMS}transform.structured.vectorize %matmul vector_sizes [4, 16, 1] : !op", "consumed"),
        (
            f"{TERMS}transform.structured.vectorize %term vector_sizes [2, 16, 1] : !op",
            "longer than its 2 lanes",
        ),
        ("transform.structured.vectorize %matmul : !op", "Tile first"),
        ([4, 16, 1], "in quotes"),
    ],
    "full_schedule": [
        ("linalg-vectorize,pack-operands,parallelize", "not packed"),
        ("parallelize,pack-operands,linalg-vectorize", "not packed"),
        ("pack-operands,parallelize", "one number at a time"),
        ("pack-operands,lower-to-loops,linalg-vectorize,parallelize", "one number at a time"),
        ("pack-operands{width=16},linalg-vectorize{width=8},parallelize", "panels of 16"),
        ("pack-operands,linalg-vectorize", "no parallel loop"),
        ("pack-operands,linalg-vectorise,parallelize", "did you mean linalg-vectorize"),
        (examples.matmul(4), "names its passes"),
    ],
    "floor_division": [
        ("arith.divsi", "For -3 and 8, arith.divsi gives 0"),
        ("arith.ceildivsi", "gives 0"),
        ("arith.divui", "For -3 and 8"),
        ("arith.shrsi", "For 11 and 8"),
        ("arith.divf", "does not make an integer"),
        ("arith.floordiv", "no op named arith.floordiv"),
        ("//", "no op named //"),
        (-1, "in quotes"),
    ],
}


def cases(table):
    return [
        pytest.param(name, row, id=f"{name}-{i}") for name in EXERCISES for i, row in enumerate(table[name])
    ]


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_no_answer_does_not(name):
    exercise, namespace = EXERCISES[name], {"np": np, "mlirnb": mlirnb}
    exec(exercise.solution, namespace)
    assert exercise(namespace["answer"]).passed
    assert not any(exercise(answer) for answer in (..., None, object(), "", [], 0))


@pytest.mark.parametrize("name, answer", cases(RIGHT))
def test_a_right_answer_passes_however_it_is_written(name, answer):
    mark = EXERCISES[name](answer)
    assert mark.passed, mark


@pytest.mark.parametrize("name, row", cases(WRONG))
def test_the_hint_names_the_mistake(name, row):
    answer, words = row
    mark = EXERCISES[name](answer)
    assert not mark.passed and words in mark.comment


@pytest.mark.parametrize(
    "name, is_proved",
    [("subtract_itself", True), ("quotient", True), ("scale_once", False), ("lower_lighter", False)],
)
def test_a_mark_says_whether_a_pattern_is_proved(name, is_proved):
    comment = EXERCISES[name](RIGHT[name][0]).comment
    assert ("proved" in comment, "only tested" in comment) == (is_proved, not is_proved)


def test_a_right_pattern_passes_as_tested_if_the_solver_has_no_time(monkeypatch):
    monkeypatch.setitem(EXERCISES["quotient"].check.__globals__, "SOLVER_SECONDS", 1e-9)
    mark = EXERCISES["quotient"](RIGHT["quotient"][0])
    assert mark.passed and "only tested" in mark.comment and "proved" not in mark.comment


def test_an_endless_loop_is_stopped():
    endless = function(
        "(%x: f32, %y: f32) -> f32",
        """%true = arith.constant true
        scf.while : () -> () { scf.condition(%true) } do { scf.yield }
        return %x : f32""",
    )
    assert "Does every loop end?" in replace(EXERCISES["hypotenuse"], seconds=0.05)(endless).comment


def test_a_hint_that_quotes_a_program_keeps_its_columns():
    html = EXERCISES["hypotenuse"](
        of_x_and_y("%r = arith.addf %x, %z").replace("f32 {", "f32 { // <b>")
    )._repr_html_()
    assert "<b>" not in html
    assert "      ^" in html.partition("<pre>")[2]
