"""`check` on StableHLO allows other roundings, and nothing else. `values` sees it too."""

import numpy as np
import pytest

import mlirnb

from helpers.common import function, swapping

pytestmark = pytest.mark.usefixtures("brief_checks")

LAYER = """func.func @main(%x: tensor<3x40xT>, %w: tensor<40x24xT>) -> tensor<3xT> {
  %product = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<3x40xT>, tensor<40x24xT>) -> tensor<3x24xT>
  %bent = stablehlo.tanh %product : tensor<3x24xT>
  %zero = stablehlo.constant dense<0.0> : tensor<T>
  %sum = stablehlo.reduce(%bent init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<3x24xT>, tensor<T>) -> tensor<3xT>
  return %sum : tensor<3xT>
}"""


def layer(element):
    return mlirnb.parse(LAYER.replace("T>", f"{element}>"))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_lowering_may_round_otherwise(dtype):
    module, rng = layer(f"f{8 * np.dtype(dtype).itemsize}"), np.random.default_rng(0)
    arguments = [rng.normal(0, 0.3, shape).astype(dtype) for shape in ((3, 40), (40, 24))]
    trace = module.trace("lower-stablehlo")
    assert (trace.result.run(*arguments) != module.run(*arguments)).any()
    assert trace.check(*arguments).status == "tested"


def test_a_wrong_step_is_blamed():
    trace = layer("f32").trace(["lower-stablehlo", swapping("math.tanh", "math.erf")])
    assert trace.check().step.index == len(trace) - 1


def binary(name, type_):
    return function(
        f"(%a: {type_}, %b: {type_}) -> {type_}", f"%r = {name} %a, %b : {type_}\nreturn %r : {type_}"
    )


def test_unsigned_arguments_reach_the_top_bit():
    trace = binary("stablehlo.maximum", "tensor<2xui32>").trace(
        ["lower-stablehlo", swapping("arith.maxui", "arith.maxsi")]
    )
    verdict = trace.check()
    assert verdict.status == "wrong" and max(x.max() for x in verdict.arguments) >= 2**31


def test_a_matrix_for_cholesky_is_made_up():
    type_ = "tensor<6x6xf32>"
    module = function(
        f"(%a: {type_}) -> {type_}", f"%r = stablehlo.cholesky %a : {type_}\nreturn %r : {type_}"
    )
    (matrix,) = mlirnb.examples.inputs(module)
    assert (np.diag(module.run(matrix)) > 0).all()


def test_an_element_of_a_solution_that_overflows_may_spoil_the_others():
    trace = function(
        "(%a: tensor<2x2xf32>, %b: tensor<2x1xf32>) -> tensor<2x1xf32>",
        """%r = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false,
          transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
        return %r : tensor<2x1xf32>""",
    ).trace("lower-stablehlo")
    arguments = np.array([[1e-30, 0], [0, 1]], np.float32), np.array([[1e10], [1]], np.float32)
    assert trace[0].before.run(*arguments).tolist() == [[np.inf], [1]]
    assert trace.check(*arguments).status != "wrong"


def test_an_op_on_bits_stays_narrow_among_wide_floats():
    def module(divides):
        return function(
            "(%x: tensor<64xf32>) -> (tensor<64xf32>, tensor<64xi32>)",
            f"""%three = stablehlo.constant dense<{3.0 if divides else 1 / 3}> : tensor<64xf32>
            %third = stablehlo.{"divide" if divides else "multiply"} %x, %three : tensor<64xf32>
            %next = chlo.next_after %third, %x : tensor<64xf32>, tensor<64xf32> -> tensor<64xf32>
            %bits = stablehlo.bitcast_convert %next : (tensor<64xf32>) -> tensor<64xi32>
            %seen = stablehlo.custom_call @same(%next) : (tensor<64xf32>) -> tensor<64xf32>
            return %seen, %bits : tensor<64xf32>, tensor<64xi32>""",
        )

    dtypes, x = set(), np.linspace(1, 2, 64, dtype=np.float32)
    library = {"same": lambda x: dtypes.add(x.dtype.name) or x}
    assert (module(True).run(x, library=library)[1] != module(False).run(x, library=library)[1]).any()
    assert mlirnb.check(module(True), module(False), x, library=library).status == "tested"
    assert dtypes == {"float32"}


def test_a_custom_call_of_several_types_is_made_up():
    text = """func.func @main(%x: tensor<2xf32>, %n: tensor<3xi8>) -> (tensor<2xf32>, tensor<3xi8>) {
      %twice = stablehlo.add %x, %x : tensor<2xf32>
      %a = stablehlo.custom_call @mystery(%twice) : (tensor<2xf32>) -> tensor<2xf32>
      %b = stablehlo.custom_call @mystery(%n) : (tensor<3xi8>) -> tensor<3xi8>
      return %a, %b : tensor<2xf32>, tensor<3xi8>
    }"""
    module = mlirnb.parse(text)
    verdict = module.trace("lower-stablehlo").check(compiled=True)
    assert verdict.ok and "@mystery was made up" in repr(verdict)
    assert "call 1 to @mystery" in repr(mlirnb.check(module, mlirnb.parse(text.replace("(%twice)", "(%x)"))))


def test_unwritten_elements_pass_through_a_reduction():
    def module(source):
        return function(
            "(%x: tensor<1x2xi32>) -> tensor<2xi32>",
            f"""%rest = {source} : tensor<1x2xi32>
            %both = stablehlo.concatenate %x, %rest, dim = 0 : (tensor<1x2xi32>, tensor<1x2xi32>) -> tensor<2x2xi32>
            %zero = stablehlo.constant dense<0> : tensor<i32>
            %r = stablehlo.reduce(%both init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<2x2xi32>, tensor<i32>) -> tensor<2xi32>
            return %r : tensor<2xi32>""",
        )

    unwritten, zeros = module("tensor.empty()"), module("stablehlo.constant dense<0>")
    assert mlirnb.check(unwritten, zeros).ok
    (difference,) = mlirnb.check(zeros, unwritten).differences
    assert "never written" in str(difference) and difference.wrong.tolist() == [False, True]


SORT = """func.func @main(%x: tensor<9xf32>) -> tensor<9xf32> {
  %r = "stablehlo.sort"(%x) ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %less = func.call @less(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<9xf32>) -> tensor<9xf32>
  return %r : tensor<9xf32>
}
func.func private @less(%a: tensor<f32>, %b: tensor<f32>) -> tensor<i1> {
  %r = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %r : tensor<i1>
}"""


def test_elements_that_a_comparator_cannot_order_say_nothing():
    module, turned = mlirnb.parse(SORT), mlirnb.parse(SORT.replace("LT, %a, %b", "GT, %b, %a"))
    x = np.arange(9, 0, -1, dtype=np.float32)
    assert mlirnb.check(module, turned, x).status == "tested"
    x[4] = np.nan
    assert "no strict order" in repr(mlirnb.check(module, turned, x))
    assert mlirnb.check(module, mlirnb.parse(SORT.replace("LT", "GT"))).status == "wrong"


def test_an_endless_loop_is_given_up():
    body = """%r = stablehlo.while(%i = %x) : tensor<i1>
      cond { stablehlo.return %i : tensor<i1> } do { stablehlo.return %i : tensor<i1> }
      return %r : tensor<i1>"""
    module = function("(%x: tensor<i1>) -> tensor<i1>", body)
    assert "did not end" in repr(mlirnb.check(module, module, np.array(True), seconds=0.2))


def test_dynamic_sizes_are_inferred_through_products():
    module = function(
        "(%x: tensor<?x?xf32>, %w: tensor<11x13xf32>, %b: tensor<17x?xf32>) -> tensor<?x?xf32>",
        """%p = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<?x?xf32>, tensor<11x13xf32>) -> tensor<?x?xf32>
        %r = stablehlo.add %p, %b : (tensor<?x?xf32>, tensor<17x?xf32>) -> tensor<?x?xf32>
        return %r : tensor<?x?xf32>""",
    )
    assert [x.shape for x in mlirnb.examples.inputs(module)] == [(17, 11), (11, 13), (17, 13)]


def test_values_leave_out_the_insides_of_a_comparator():
    values = mlirnb.parse(SORT).values(np.arange(9, 0, -1, dtype=np.float32))
    assert values["%r"].tolist() == list(range(1, 10))
    with pytest.raises(KeyError, match="many elements at once"):
        values["%less"]
