"""The passes that tutorials use: their options, their cost, and every step of theirs on generated programs."""

import random

import numpy as np
import pytest

import mlirnb

from helpers.common import function, op_counts, reasons
from helpers.generated.affine_nests import affine_nests
from helpers.generated.branches import branches
from helpers.generated.index_arithmetic import index_arithmetic
from helpers.generated.linalg_chains import on_memrefs, on_tensors

BUFFERIZE = (
    "one-shot-bufferize{function-boundary-type-conversion=identity-layout-map bufferize-function-boundaries}"
)
PIPELINES = {
    branches: "sccp,symbol-dce,inline{default-pipeline=},sccp,canonicalize",
    index_arithmetic: "inline,sccp,raise-scf-to-affine{symbolic-steps},loop-invariant-code-motion,symbol-dce",
    on_tensors: f"linalg-generalize-named-ops,linalg-fuse-elementwise-ops,{BUFFERIZE},convert-linalg-to-affine-loops",
    on_memrefs: "convert-linalg-to-affine-loops,affine-loop-tile{tile-sizes=3,2},canonicalize",
    affine_nests: "affine-loop-tile{tile-size=2},loop-invariant-code-motion,sccp",
}
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.long) for seed in (0, 4, 6, 7))]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("generate", PIPELINES)
def test_every_step_on_a_generated_program(generate, seed, brief_checks):
    program = generate(random.Random(seed))
    trace = mlirnb.parse(program.text).trace(PIPELINES[generate])
    arguments = [np.copy(x) if isinstance(x, np.ndarray) else x for x in program.fresh_arguments()[0]]
    assert trace.error is None and len(trace)
    assert trace.check(*arguments, every_step=True).ok


SUMS = function(
    "(%x: i32) -> (i32, i32)",
    """%zero = arith.constant 0 : i32
    %a = arith.addi %x, %zero : i32
    %b = arith.xori %x, %x : i32
    return %a, %b : i32, i32""",
)


@pytest.mark.parametrize(
    "options, patterns",
    [
        ("", ["drop_neutral_operand", "erase_unused", "fold_equal_operands"]),
        ("top-down=false", ["fold_equal_operands", "drop_neutral_operand"]),
        ("max-iterations=1 max-num-rewrites=1", ["drop_neutral_operand"]),
        ("disable-patterns=erase_unused,fold_equal_operands", ["drop_neutral_operand"]),
        ("enable-patterns=fold_equal_operands", ["fold_equal_operands"]),
    ],
)
def test_the_options_of_canonicalize(options, patterns):
    assert [step.pattern for step in SUMS.trace(f"canonicalize{{{options}}}")] == patterns


@pytest.mark.parametrize(
    "pipeline, words",
    [
        ("canonicalize{max-iterations=1 test-convergence}", "does not converge with max-iterations=1"),
        ("canonicalize{disable-patterns=erase_unusd}", "did you mean erase_unused"),
        (
            "canonicalize{enable-patterns=TheirPattern}",
            r"external\(.canonicalize\{enable-patterns=TheirPattern",
        ),
        ("affine-loop-tile{sizes=2 tile-size=2}", "takes either sizes, or"),
        ("affine-loop-tile{tile-size=-2}", "must be at least 1, not -2"),
    ],
)
def test_options_that_fail(pipeline, words):
    with pytest.raises(mlirnb.PassError, match=words):
        SUMS.apply(pipeline)


def test_a_step_shows_the_table_of_its_pattern():
    assert '"addi(x, 0) -> x"' in SUMS.trace("canonicalize")[0].source


def chain(length, order):
    links = [
        f"func.func private @f{n}(%x: f32) -> f32 {{\n%y = call @f{n + 1}(%x) : (f32) -> f32\n"
        "%z = arith.addf %y, %y : f32\nreturn %z : f32\n}"
        for n in range(length)
    ]
    last = f"func.func private @f{length}(%x: f32) -> f32 {{\nreturn %x : f32\n}}"
    return mlirnb.parse("\n".join([*links, last][::order]).replace("private @f0", "@f0"))


@pytest.mark.parametrize("order", [1, -1])
def test_inlining_copies_each_op_of_a_chain_once(order):
    trace = chain(20, order).trace("inline")
    assert sum(op.name == "arith.addf" for step in trace for op in step.added) == 19
    assert trace.result.run(np.float32(1)) == 2**20


def test_a_function_that_an_unknown_op_names_outlives_its_last_call():
    module = mlirnb.parse("""
    func.func private @f(%x: i32) -> i32 { return %x : i32 }
    func.func @main() -> i32 {
      "my.keep"() {functions = [@f]} : () -> ()
      %one = arith.constant 1 : i32
      %r = call @f(%one) : (i32) -> i32
      return %r : i32
    }""")
    result = module.apply("sccp,inline,symbol-dce")
    assert op_counts(result)["func.call"] == 0 and "return %x" in str(result)


def test_a_call_into_a_nested_module():
    module = mlirnb.parse("""
    module @inner {
      func.func nested @own(%x: f32) -> f32 { %y = arith.negf %x : f32  return %y : f32 }
    }
    func.func private @own(%x: f32) -> f32 { return %x : f32 }
    module @other {
      func.func private @own(%x: f32) -> f32 { %y = math.exp %x : f32  return %y : f32 }
      func.func @entry(%x: f32) -> f32 { %y = call @own(%x) : (f32) -> f32  return %y : f32 }
    }
    func.func @main(%x: f32) -> f32 { %y = call @own(%x) : (f32) -> f32  return %y : f32 }""")
    result = module.apply("inline")
    assert "@own" not in str(result) and op_counts(result)["math.exp"] == 1
    assert result.run(np.float32(2)) == 2


def test_a_declared_function_cannot_spoil_a_tensor_that_is_still_needed():
    module = mlirnb.parse("""
    func.func private @spoil(tensor<2xf32>)
    func.func @main(%t: tensor<2xf32>) -> tensor<2xf32> {
      call @spoil(%t) : (tensor<2xf32>) -> ()
      return %t : tensor<2xf32>
    }""")
    on_buffers = module.apply("one-shot-bufferize{bufferize-function-boundaries}")
    assert "tensor" not in str(on_buffers)
    assert list(on_buffers.run(np.float32([1, 2]), library={"spoil": lambda x: x.fill(0)})) == [1, 2]


def test_a_tile_too_long_for_an_index_is_declined():
    module = function("()", "affine.for %i = 0 to 4 step 4 {}\nreturn")
    assert "might overflow" in reasons(module.trace(f"affine-loop-tile{{tile-size={2**62}}}"))[0]


@pytest.mark.parametrize("pipeline", ["inline", "sccp", "symbol-dce"])
def test_their_steps_can_be_explored_and_checked(pipeline):
    module = mlirnb.parse("""
    func.func private @unused()
    func.func private @f(%x: i32) -> i32 { return %x : i32 }
    func.func @main() -> i32 {
      %one = arith.constant 1 : i32
      %r = call @f(%one) : (i32) -> i32
      return %r : i32
    }""")
    steps = module.rewrites(pipeline)
    assert steps and all(step.after.run() == 1 for step in steps)
    assert module.trace(pipeline).check(every_step=True).ok
