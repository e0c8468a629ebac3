"""`mlirnb.semantics`: what a user's function gets, what it may give, and whose fault a failure is."""

from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import mlirnb
from mlirnb.reference.failures import SemanticsError
from mlirnb.reference.semantics import SEMANTICS

from helpers.own_dialect import define, one_op


@pytest.fixture
def own():
    return define()


def giving(own, returned, types):
    mlirnb.semantics(own.Op)(lambda op: returned)
    return one_op([], types)


def test_it_takes_classes_and_names_and_returns_the_function(own):
    def double(op, x):
        return 2 * x

    assert mlirnb.semantics(own.Op, "own.unary")(double) is double
    assert one_op(["i32"], ["i32"]).run(4) == 8
    assert SEMANTICS[own.Unary].function is double


def test_a_new_meaning_reaches_modules_that_ran_and_kernels(own):
    module = giving(own, 1, ["i32"])
    kernel = module.compile()
    assert (module.run(), kernel()) == (1, 1)
    mlirnb.semantics(own.Op)(lambda op: 2)
    assert (module.run(), kernel()) == (2, 2)


def test_an_op_without_meaning_says_what_to_do(own):
    with pytest.raises(mlirnb.RunError, match=r'@mlirnb.semantics\("own.never"\)'):
        one_op([], [], "own.never").run()
    old = giving(own, 1, ["i32"])
    define()
    with pytest.raises(mlirnb.RunError, match="registered again, so the cell with its semantics must be run"):
        one_op([], ["i32"]).run()
    assert old.run() == 1


def test_only_a_built_in_op_without_meaning_can_be_given_one():
    with pytest.raises(mlirnb.Error, match=r"arith\.addi is built in"):
        mlirnb.semantics("arith.addi")
    module = mlirnb.parse("""func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %y = tosa.custom %x {operator_name = "flip", domain_name = "d", implementation_attrs = ""}
        : (tensor<2xf32>) -> tensor<2xf32>
      return %y : tensor<2xf32>
    }""")
    before = dict(SEMANTICS)
    try:
        mlirnb.semantics("tosa.custom")(lambda op, x: x[::-1])
        assert module.run(np.float32([1, 2])).tolist() == [2, 1]
    finally:
        SEMANTICS.clear()
        SEMANTICS.update(before)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda own: mlirnb.semantics(), r"as in @semantics\(MyOp\)"),
        (lambda own: mlirnb.semantics(lambda op: 1), r"as in @semantics\(MyOp\)"),
        (lambda own: mlirnb.semantics(own.Thing), "Thing is a type"),
        (lambda own: mlirnb.semantics(3), "not an object of type int"),
        (lambda own: mlirnb.semantics("own.unery"), "did you mean own.unary"),
        (lambda own: mlirnb.semantics(own.Unary, per_element=True), "no option per_element"),
        (lambda own: mlirnb.semantics(own.Unary)(3), "must be a function"),
        (lambda own: mlirnb.semantics(own.Unary)(lambda x: x), r"must take \(op, number\), not \(x\)"),
        (lambda own: mlirnb.semantics(own.Op)(lambda: 1), r"must take \(op, \*operands\)"),
    ],
)
def test_bad_use(own, use, message):
    with pytest.raises(mlirnb.Error, match=message):
        use(own)


def test_operands_are_numpy_and_tensors_are_read_only(own):
    seen = []
    mlirnb.semantics(own.Op)(lambda op, *operands: seen.extend(operands))
    module = one_op(["i8", "i1", "index", "bf16", "tensor<2xf32>", "memref<2xf32>"], [])
    module.run(-3, True, 5, 1.5, np.ones(2, np.float32), np.ones(2, np.float32))
    assert [type(x) for x in seen[:4]] == [np.int8, np.bool_, np.int64, ml_dtypes.bfloat16]
    assert [x.flags.writeable for x in seen[4:]] == [False, True]


TRAVELS = """
func.func private @same(%x: !own.thing) -> !own.thing { return %x : !own.thing }
func.func private @supplied(!own.thing) -> !own.thing
func.func @main(%x: !own.thing, %other: !own.thing, %yes: i1, %n: index) -> !own.thing {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = "own.unary"(%x) : (!own.thing) -> !own.thing
  %b = func.call @same(%a) : (!own.thing) -> !own.thing
  %c = arith.select %yes, %b, %other : !own.thing
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%carried = %c) -> !own.thing {
    %chosen = scf.if %yes -> !own.thing { scf.yield %carried : !own.thing } else { scf.yield %other : !own.thing }
    scf.yield %chosen : !own.thing
  }
  %e = builtin.unrealized_conversion_cast %d : !own.thing to !some.other
  %f = builtin.unrealized_conversion_cast %e : !some.other to !own.thing
  %g = func.call @supplied(%f) : (!own.thing) -> !own.thing
  cf.br ^last(%g : !own.thing)
^last(%result: !own.thing):
  return %result : !own.thing
}"""


def test_an_object_is_never_taken_apart(own):
    mlirnb.semantics(own.Unary)(lambda op, x: x)
    module, library = mlirnb.parse(TRAVELS), {"supplied": lambda x: x}
    kernel = module.compile(library=library)
    for thing in ([1, 2], [7], (), None, (x for x in "ab"), np.arange(3), {"a": 1}, [[1], [2, 3]]):
        assert module.run(thing, "no", True, 2, library=library) is thing
        assert kernel(thing, "no", True, 2) is thing


@pytest.mark.parametrize(
    ("returned", "type_", "expected"),
    [
        (2**32 + 5, "i32", np.int32(5)),
        (2**70 - 1, "i64", np.int64(-1)),
        (np.int64(200), "i8", np.int8(-56)),
        (True, "i1", np.True_),
        (0.1, "f32", np.float32(0.1)),
        (3, "bf16", ml_dtypes.bfloat16(3)),
        (10**400, "f64", np.float64("inf")),
        (Fraction(1, 4), "f16", np.float16(0.25)),
        ([2**63, -1], "tensor<2xi64>", np.int64([-(2**63), -1])),
        ([], "tensor<?xi32>", np.int32([])),
        ([[1, 2.5]], "vector<1x2xf32>", np.float32([[1, 2.5]])),
        (range(2), "memref<2xf32, strided<[3]>>", np.float32([0, 1])),
    ],
)
def test_a_result_is_made_to_fit(own, returned, type_, expected):
    result = giving(own, returned, [type_]).run()
    assert type(result) is type(expected)
    np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize(
    ("returned", "types", "message"),
    [
        (1.0, ["i32"], "the float 1.0, but result 0 has the type i32"),
        ([1, 2.5], ["tensor<2xi32>"], "the float 2.5"),
        (np.zeros(2), ["tensor<2xi32>"], "an array of floats"),
        ("12", ["f32"], "'12', of type str"),
        (1j, ["f32"], "of type complex"),
        (np.zeros(3), ["tensor<2xf32>"], r"an array of shape \(3,\)"),
        (np.zeros(3, np.float32), ["memref<4xf32>"], r"an array of shape \(3,\)"),
        (0, ["tensor<2xf32>"], "a single number"),
        ([[1], [2, 3]], ["tensor<2x2xf32>"], "no array of numbers"),
        (None, ["f32"], "is a `return` missing"),
        ((1, 2, 3), ["i8", "i8"], "3 values, but it has 2 results"),
        (1, [], "the one value 1, but it has 0 results"),
    ],
)
def test_a_result_that_cannot_fit(own, returned, types, message):
    with pytest.raises(SemanticsError, match=rf"own\.op at \S+:2:\d+: its semantics gave .*{message}"):
        giving(own, returned, types).run()


def test_several_results(own):
    assert giving(own, [300, [1, 2]], ["i8", "!own.thing"]).run() == (44, [1, 2])


def test_a_cast_converts_an_object_and_refuses_a_misfit(own):
    module = mlirnb.parse("""func.func @main(%x: !own.thing) -> (tensor<2xi8>, !own.thing) {
      %t = builtin.unrealized_conversion_cast %x : !own.thing to tensor<2xi8>
      %y = builtin.unrealized_conversion_cast %t : tensor<2xi8> to !own.thing
      return %t, %y : tensor<2xi8>, !own.thing
    }""")
    assert [x.tolist() for x in module.run([1, 257])] == [[1, 1], [1, 1]]
    with pytest.raises(mlirnb.RunError, match=r"cast at \S+:2:\d+: its !own.thing holds an array of shape"):
        module.run([1, 2, 3])


def test_a_memref_result_may_be_a_view_but_only_with_its_layout(own):
    module, buffer = one_op(["memref<4xf32>"], ["memref<2xf32>"]), np.zeros(4, np.float32)
    mlirnb.semantics(own.Op)(lambda op, whole: whole[:2])
    module.run(buffer)[1] = 7
    assert buffer.tolist() == [0, 7, 0, 0]
    mlirnb.semantics(own.Op)(lambda op, whole: whole[::2])
    with pytest.raises(SemanticsError, match="a view of float32 with strides"):
        module.run(buffer)


def test_undefined_behaviour_and_other_exceptions(own):
    @mlirnb.semantics(own.Op)
    def invert(op, x):
        if x < 0:
            raise mlirnb.Undefined("it is negative")
        return 1 // int(x)

    module = one_op(["i32"], ["i32"])
    with pytest.raises(mlirnb.RunError, match=r"own\.op at \S+:2:\d+: it is negative") as undefined:
        module.run(-1)
    assert type(undefined.value) is mlirnb.RunError
    with pytest.raises(SemanticsError, match=r"its semantics raised ZeroDivisionError on \(0\)") as raised:
        module.run(0)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


REPEAT = """func.func @main(%n: i32, %by: i32) -> i32 {
  %r = "own.region"(%n) ({
  ^body(%x: i32):
    %y = arith.divsi %x, %by : i32
    "own.yield"(%y) : (i32) -> ()
  }) : (i32) -> i32
  return %r : i32
}"""


def test_regions(own):
    @mlirnb.semantics(own.WithRegion)
    def twice(op, x, *, regions):
        try:
            return regions[0](*regions[0](x))
        except Exception:
            return -1

    module = mlirnb.parse(REPEAT)
    assert module.run(100, 2) == module.compile()(100, 2) == 25
    with pytest.raises(mlirnb.RunError, match=r"^arith\.divsi at \S+ division by zero"):
        module.run(100, 0)
    mlirnb.semantics(own.WithRegion)(lambda op, x, *, regions: regions[0]())
    with pytest.raises(SemanticsError, match="the region takes 1 argument, not 0"):
        module.run(1, 1)


def test_in_the_body_of_a_linalg_op(own):
    mlirnb.semantics(own.Unary)(lambda op, x: 2 * int(x))
    module = mlirnb.parse("""func.func @main(%x: tensor<3xi32>) -> tensor<3xi32> {
      %empty = tensor.empty() : tensor<3xi32>
      %y = linalg.map ins(%x : tensor<3xi32>) outs(%empty : tensor<3xi32>) (%a: i32, %out: i32) {
        %b = "own.unary"(%a) : (i32) -> i32
        linalg.yield %b : i32
      }
      return %y : tensor<3xi32>
    }""")
    x = np.int32([1, 2, 3])
    assert module.run(x).tolist() == module.compile()(x).tolist() == [2, 4, 6]
    assert module.values(x)["%y"].tolist() == [2, 4, 6]
