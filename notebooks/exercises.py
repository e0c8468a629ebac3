"""What marks the course's exercises. It holds the solutions too, so look away."""

import numpy as np

import mlirnb
from mlirnb import examples, exercise


def names_in(module):
    return [op.name for op in module.op.walk()]


def require_right(verdict, hint):
    assert verdict.status != "wrong", hint
    assert verdict.ok, f"It could not be checked. {verdict.doubts[0].reason}"


def as_module(answer):
    return mlirnb.parse(answer) if isinstance(answer, str) else answer


@exercise("""
    trace = mlirnb.examples.mlp().trace("lower-tosa")
    answer = trace.find("tosa.erf")[0].index
""")
def first_erf(answer):
    trace = examples.mlp().trace("lower-tosa")
    assert answer in range(len(trace)), "It is a step's number, within lower-tosa."
    assert trace[answer] == trace.find("tosa.erf")[0], f"That step works on {trace[answer].op}."


@exercise('''
    answer = """func.func @main(%x: f32, %y: f32) -> f32 {
      %xx = arith.mulf %x, %x : f32
      %yy = arith.mulf %y, %y : f32
      %sum = arith.addf %xx, %yy : f32
      %root = math.sqrt %sum : f32
      return %root : f32
    }"""
''')
def hypotenuse(answer):
    for x, y in ((3, 4), (-5, 12)):
        found = as_module(answer).run(x, y)
        assert np.isclose(found, np.hypot(x, y)), f"For {x} and {y} it gives {found}, not {np.hypot(x, y)}."


@exercise('answer = mlirnb.examples.add("4x1", "1x5", "4x5")')
def addition_table(answer):
    shapes = [type_.get_shape() for type_ in answer.op.body.block.first_op.function_type.inputs]
    assert shapes == [(4, 1), (1, 5)], (
        f"Its operands have the shapes {shapes}. It needs a column and then a row."
    )
    return "Look at its indexing maps: each operand is read at 0 in the dimension that it lacks."


@exercise("""
    fraction, exponent = np.frexp(0.0123)
    answer = round(fraction * 2**31), 31 - int(exponent)
""")
def fixed_point(answer):
    multiplier, shift = answer
    assert 2**30 <= multiplier < 2**31, (
        "Use all 31 bits of the multiplier: it should lie between 2**30 and 2**31."
    )
    assert abs(multiplier / 2**shift - 0.0123) < 1e-10, f"That stands for {multiplier / 2**shift}."


@exercise('answer = "linalg-interchange{order=0,2,1}"  # i, k, j')
def friendly_order(answer):
    tall = np.ones((3, 4), np.float32)
    module = mlirnb.from_einsum("ki,kj->ij", tall, tall).apply(answer)
    *_, generic = (op for op in module.op.walk() if op.name == "linalg.generic")
    for operand, map_ in zip(("a", "b", "the result"), generic.indexing_maps):
        assert all(2 not in e.used_dims() for e in map_.data.results[:-1]), (
            f"The innermost loop jumps between the rows of {operand}."
        )


@exercise("""
    def answer(x):
        x[:] = np.sort(x)
""")
def supply_a_sort(answer):
    module = mlirnb.parse("""func.func private @sort(memref<5xf32>)
        func.func @main(%x: memref<5xf32>) { call @sort(%x) : (memref<5xf32>) -> ()  return }""")
    module.run(x := np.array([3, 1, 4, 1, 5], np.float32), library={"sort": answer})
    assert x.tolist() == [1, 1, 3, 4, 5], f"The buffer holds {x}. A memref is changed in place, not returned."


@exercise('''
    answer = """func.func @main(%visits: memref<12x12xindex>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c12 = arith.constant 12 : index
      scf.for %i = %c0 to %c12 step %c1 {
        %stop = arith.subi %c12, %i : index
        scf.for %j = %c0 to %stop step %c1 {
          memref.store %c1, %visits[%i, %j] : memref<12x12xindex>
        }
      }
      return
    }"""
''')
def triangle(answer):
    raised = as_module(answer).apply("raise-scf-to-affine")
    assert "scf.for" in names_in(as_module(answer)), "Write it with scf.for."
    assert not {"scf.for", "scf.if"} & set(names_in(raised)), (
        "Every loop must raise, and the bounds alone must make the shape."
    )
    raised.run(visits := np.zeros((12, 12), np.int64))
    assert (visits == np.tri(12)[::-1]).all(), "It should mark exactly the points with i + j < 12."


@exercise("""
    from xdsl.dialects import arith

    @mlirnb.pattern
    def answer(op: arith.SubiOp, rewriter):
        if op.lhs is not op.rhs:
            raise mlirnb.NoMatch("the operands differ")
        rewriter.replace(op, arith.ConstantOp.from_int_and_width(0, op.result.type))
""")
def subtract_itself(answer):
    trace = mlirnb.parse("""func.func @main(%x: i32, %y: i32) -> (i32, i32) {
        %a = arith.subi %x, %x : i32
        %b = arith.subi %x, %y : i32
        return %a, %b : i32, i32
    }""").trace(answer)
    require_right(trace.check(), "It changes the results. Does it leave x - y alone?")
    assert names_in(trace.result).count("arith.subi") == 1, "x - x is still there."


@exercise('answer = sum(op.name == "tosa.conv2d" for op in mlirnb.examples.resnet().op.walk())')
def convolutions(answer):
    assert answer == names_in(examples.resnet()).count("tosa.conv2d"), (
        "Walk `model.op`, and look at each op's `name`."
    )


@exercise('answer = "pack-operands,linalg-vectorize,parallelize"')
def full_schedule(answer):
    module = examples.matmul(128)
    trace = module.trace(answer)
    result = trace.result
    assert trace.find("pack_into_panels"), "The right operand is not packed."
    assert any(name.startswith("vector.") for name in names_in(result)), "It has no vectors."
    assert "scf.parallel" in names_in(result), "It has no parallel loop."
    require_right(mlirnb.check(module, result, *examples.inputs(module)), "It gives other results.")


@exercise('answer = "arith.floordivsi"')
def floor_division(answer):
    module = mlirnb.parse(
        f"func.func @main(%a: i32, %b: i32) -> i32 {{ %q = {answer} %a, %b : i32  return %q : i32 }}"
    )
    for a in (-3, 11):
        assert module.run(a, 8) == a // 8, f"For {a} and 8 it gives {module.run(a, 8)}, not {a // 8}."
