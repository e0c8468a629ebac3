"""A user's ops and values stay with the interpreter, and the loops around them still give the right results."""

from fractions import Fraction

import numpy as np
import pytest

import mlirnb
from mlirnb.execution import program

from helpers import own_dialect
from helpers.common import function

START = """%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c4 = arith.constant 4 : index
%a = "own.unary"(%x) : (i64) -> !own.thing
%b = "own.op"(%a, %a) : (!own.thing, !own.thing) -> !own.thing
"""
END = """%n = "own.unary"(%r) : (!own.thing) -> i64
return %n : i64
"""
PASS_ON = "func.func private @pass_on(%t: !own.thing) -> !own.thing { return %t : !own.thing }"


@pytest.fixture(params=["run", "compile"])
def execute(request, monkeypatch):
    """`run` offers every loop to the native back end."""
    monkeypatch.setattr(program, "WORTH_COMPILING", -1)
    return lambda module: module.run if request.param == "run" else module.compile()


@pytest.fixture
def own():
    """A thing is a third of a number, which no kernel could hold exactly."""
    dialect = own_dialect.define()

    @mlirnb.semantics(dialect.Unary)
    def convert(op, x):
        return int(3 * x) if isinstance(x, Fraction) else Fraction(int(x), 3)

    mlirnb.semantics(dialect.Op)(lambda op, first, second: first + second)
    return dialect


def in_a_loop(body):
    """It has no op of the user's, so only the types keep it from being a kernel."""
    return f"""%r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %a) -> !own.thing {{
      %late = arith.cmpi sgt, %i, %c1 : index
      {body}
      scf.yield %u : !own.thing }}"""


GIVING_B = {
    "captured": in_a_loop("%u = scf.execute_region -> !own.thing { scf.yield %b : !own.thing }"),
    "selected": in_a_loop("%u = arith.select %late, %b, %t : !own.thing"),
    "selected outside loops": "%yes = arith.cmpi eq, %x, %x : i64\n%r = arith.select %yes, %b, %a : !own.thing",
    "if": in_a_loop(
        "%u = scf.if %late -> !own.thing { scf.yield %b : !own.thing } else { scf.yield %t : !own.thing }"
    ),
    "call": in_a_loop("%u = func.call @pass_on(%b) : (!own.thing) -> !own.thing"),
    "swapped": """%c3 = arith.constant 3 : index
      %r, %s = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %a, %u = %b) -> (!own.thing, !own.thing) {
        scf.yield %u, %t : !own.thing, !own.thing }""",
    "affine.for": "%r = affine.for %i = 0 to 4 iter_args(%t = %a) -> !own.thing { affine.yield %b : !own.thing }",
    "while": """%k, %r = scf.while (%i = %c0, %t = %a) : (index, !own.thing) -> (index, !own.thing) {
        %go = arith.cmpi slt, %i, %c4 : index
        scf.condition(%go) %i, %t : index, !own.thing
      } do { ^bb0(%j: index, %u: !own.thing):
        %l = arith.addi %j, %c1 : index
        scf.yield %l, %b : index, !own.thing }""",
    "branches": """%r = scf.execute_region -> !own.thing {
        cf.br ^next(%b : !own.thing)
      ^next(%t: !own.thing):
        scf.yield %t : !own.thing }""",
    "made in the loop": in_a_loop('%u = "own.op"(%a, %a) : (!own.thing, !own.thing) -> !own.thing'),
}


@pytest.mark.parametrize("body", GIVING_B.values(), ids=GIVING_B)
def test_a_users_value_passes_through_control_flow(own, execute, body):
    module = mlirnb.parse(f"{PASS_ON}\nfunc.func @main(%x: i64) -> i64 {{ {START}{body}\n{END} }}")
    assert execute(module)(7) == 14


def test_a_function_of_several_blocks_takes_and_gives_users_values(own, execute):
    module = function(
        "(%t: !own.thing) -> !own.thing",
        "cf.br ^end(%t : !own.thing)\n^end(%u: !own.thing): return %u : !own.thing",
    )
    assert execute(module)(Fraction(1, 3)) == Fraction(1, 3)


def test_the_loops_inside_an_interpreted_one_are_still_kernels(own):
    module = function(
        "(%x: i64, %m: memref<4xi64>) -> i64",
        f"""{START}
        %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %a) -> !own.thing {{
          %u = "own.op"(%t, %a) : (!own.thing, !own.thing) -> !own.thing
          %y = "own.unary"(%u) : (!own.thing) -> i64
          scf.for %j = %i to %c4 step %c1 {{ memref.store %y, %m[%j] : memref<4xi64> }}
          scf.yield %u : !own.thing
        }}
        {END}""",
    )
    kernel, memory = module.compile(), np.zeros(4, int)
    assert kernel(7, memory) == 35
    assert memory.tolist() == [14, 21, 28, 35]
    assert "not native: !own.thing has no native form" in kernel.source
    assert kernel.source.count("@kernel") == 1


def test_a_users_op_on_numbers_gets_numpy_scalars_from_kernels(own, execute):
    seen = []
    mlirnb.semantics(own.Effect)(lambda op, *operands: seen.extend(operands))
    module = function(
        "(%x: f32)",
        """%c4 = arith.constant 4 : index
        %sum = affine.for %i = 0 to 4 iter_args(%s = %x) -> f32 {
          %t = arith.addf %s, %x : f32
          affine.yield %t : f32 }
        "own.effect"(%sum, %c4) : (f32, index) -> ()
        return""",
    )
    execute(module)(0.5)
    assert [(type(x), x) for x in seen] == [(np.float32, 2.5), (np.int64, 4)]


def test_a_buffer_that_a_users_op_may_keep_is_not_reused():
    """Its name says nothing of what it does."""
    keep = own_dialect._variadic("keeping.load")
    mlirnb.register_dialect(own_dialect.Dialect("keeping", [keep]))
    kept = []
    mlirnb.semantics(keep)(lambda op, buffer: kept.append(buffer))
    lines = (
        f"""%m{n} = memref.alloc() : memref<4xindex>
        %c{n} = arith.constant {n} : index
        affine.for %i = 0 to 4 {{ affine.store %c{n}, %m{n}[%i] : memref<4xindex> }}
        "keeping.load"(%m{n}) : (memref<4xindex>) -> ()"""
        for n in (1, 2)
    )
    function("()", "\n".join([*lines, "return"])).compile()()
    assert [buffer.tolist() for buffer in kept] == [[1] * 4, [2] * 4]


def test_a_users_terminator_is_not_taken_for_a_return(own):
    """Nothing verifies that its operands have the types of the function's results."""
    module = mlirnb.parse("""func.func private @f(%x: i64) -> i64 { "own.yield"(%x) : (i64) -> () }
    func.func @main(%x: i64, %m: memref<4xi64>) {
      affine.for %i = 0 to 4 {
        %y = func.call @f(%x) : (i64) -> i64
        affine.store %y, %m[%i] : memref<4xi64> }
      return }""")
    kernel, memory = module.compile(), np.zeros(4, int)
    kernel(7, memory)
    assert memory.tolist() == [7] * 4
    assert "not native: own.yield has no native form" in kernel.source
