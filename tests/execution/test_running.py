"""`run`, `compile` and `optimize`, and what they take and give."""

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_same, each_executor, function, op_counts, type_of

SCALE = function(
    "(%m: memref<?x?xf32>, %k: f32)",
    """linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
        outs(%m : memref<?x?xf32>) {
    ^bb0(%x: f32):
      %y = arith.mulf %x, %k : f32
      linalg.yield %y : f32
    }
    return""",
)


@each_executor
def test_the_model_gives_pytorchs_numbers(execute, mlp, mlp_data):
    assert_same(execute(mlp)(mlp_data[0]), mlp_data[1])


def test_every_state_runs(mlp_trace, mlp_data):
    for step in mlp_trace:
        assert_same(step.after.run(mlp_data[0]), mlp_data[1])


def test_states_mean_the_same_to_upstream(upstream, mlp_trace, mlp_data):
    for step in mlp_trace[::-30]:
        assert_same(upstream.run(step.after, mlp_data[0]), mlp_data[1])


def test_a_kernel_shows_its_code(mlp_trace):
    kernel = mlp_trace.result.compile()
    compile(kernel.source, "kernel", "exec")
    assert "for k in range(" in kernel.source
    assert "fmul" in kernel.llvm
    assert "mul" in kernel.asm


@each_executor
def test_a_memref_is_written_in_place_in_any_layout(execute):
    whole = np.arange(24, dtype="f").reshape(4, 6)
    expected = whole.copy()
    expected[::-1, ::2] *= 3
    assert execute(SCALE)(whole[::-1, ::2], 3) is None
    assert_same(whole, expected)


@each_executor
def test_a_tensor_is_never_written(execute):
    module = function(
        "(%t: tensor<2xi32>, %v: i32) -> (tensor<2xi32>, tensor<2xi32>, i32)",
        """%c0 = arith.constant 0 : index
        %new = tensor.insert %v into %t[%c0] : tensor<2xi32>
        return %new, %t, %v : tensor<2xi32>, tensor<2xi32>, i32""",
    )
    given = np.int32([1, 2])
    new, old, number = execute(module)(given, 7)
    assert (new.tolist(), old.tolist(), given.tolist(), number) == ([7, 2], [1, 2], [1, 2], 7)
    assert not np.shares_memory(old, given)


@each_executor
@pytest.mark.parametrize(
    "arguments, message",
    [
        ((np.ones((2, 2), "f"),), "takes 2 arguments"),
        ((np.ones((2, 2)), 1), "must hold float32, not float64"),
        ((np.ones(2, "f"), 1), r"shape \(2,\)"),
        (([[1.0]], 1), "must be a NumPy array"),
        ((np.ones((2, 2), "f"), "1"), "must be a number"),
        ((np.broadcast_to(np.float32(1), (2, 2)), 2), "read-only"),
    ],
)
def test_wrong_arguments(execute, arguments, message):
    with pytest.raises(mlirnb.RunError, match=message):
        execute(SCALE)(*arguments)


def test_choosing_the_entry():
    text = "func.func @{0}() -> i8 {{\n%0 = arith.constant {1} : i8\nreturn %0 : i8\n}}\n"
    module = mlirnb.parse(text.format("one", 1) + text.format("two", 2))
    assert (module.run(entry="one"), module.compile(entry="two")()) == (1, 2)
    with pytest.raises(mlirnb.RunError, match="choose one with entry=: one, two"):
        module.run()
    with pytest.raises(mlirnb.RunError, match="did you mean two"):
        module.run(entry="twoo")


@pytest.mark.parametrize("m, k, n, dtype", [(13, 600, 70, "f"), (1, 40, 33, "d"), (7, 9, 130, "i")])
def test_optimize_tiles_and_vectorizes_a_matmul(rng, m, k, n, dtype):
    a, b, c = (rng.integers(-9, 9, shape).astype(dtype) for shape in ((m, k), (k, n), (m, n)))
    types = [type_of(x) for x in (a, b, c)]
    module = function(
        "(%a: {}, %b: {}, %c: {}) -> {}".format(*types, types[2]),
        "%r = linalg.matmul ins(%a, %b : {0}, {1}) outs(%c : {2}) -> {2}\nreturn %r : {2}".format(*types),
    )
    trace = module.trace("optimize")
    assert op_counts(trace.result)["vector.broadcast"]
    for step in trace[:: len(trace) // 4 + 1]:
        assert_same(step.after.run(a, b, c), a @ b + c)
    assert_same(trace.result.compile()(a, b, c), a @ b + c)
