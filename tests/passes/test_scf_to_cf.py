"""`convert-scf-to-cf`: each state is valid MLIR and gives the first one's values."""

import re

import numpy as np
import pytest

import mlirnb

from helpers.common import function, op_counts, reasons

PASS = "convert-scf-to-cf"
NUMBERS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(4))

# Each takes the indices %n and %x, and gives %r. INNER stands for another of them, or for `%r = %x + %n`.
SHAPES = {
    "for": """%R, %other = scf.for %i = %c1 to %n step %c2 iter_args(%X = %x, %y = %c3) -> (index, index) {
        INNER
        %sum = arith.addi %y, %i : index
        scf.yield %sum, %r : index, index
      }""",
    "if": """%odd = arith.index_cast %n : index to i1
      %R = scf.if %odd -> index {
        %X = arith.muli %x, %c3 : index
        INNER
        scf.yield %r : index
      } else {
        scf.yield %c2 : index
      }""",
    "while": """%count, %R = scf.while (%y = %x, %i = %c0) : (index, index) -> (index, index) {
        %X = arith.addi %y, %i : index
        INNER
        %go = arith.cmpi slt, %i, %n : index
        scf.condition(%go) %i, %r : index, index
      } do {
      ^bb0(%j: index, %z: index):
        %next = arith.addi %j, %c2 : index
        scf.yield %z, %next : index, index
      }""",
    "execute_region": """%R = scf.execute_region -> index {
        %none = arith.cmpi eq, %n, %c0 : index
        cf.cond_br %none, ^done, ^body(%x : index)
      ^done:
        scf.yield %c3 : index
      ^body(%X: index):
        INNER
        scf.yield %r : index
      }""",
    "index_switch": """%R = scf.index_switch %n -> index
      case 0 { scf.yield %c1 : index }
      case 5 {
        %X = arith.subi %x, %c1 : index
        INNER
        scf.yield %r : index
      }
      default { scf.yield %x : index }""",
    "parallel": """%R, %most = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %c3) step (%c3, %c1) init (%x, %c0)
          -> (index, index) {
        %X = arith.muli %i, %j : index
        INNER
        scf.reduce(%r, %i : index, index) {
        ^bb0(%a: index, %b: index):
          %sum = arith.addi %a, %b : index
          scf.reduce.return %sum : index
        }, {
        ^bb0(%a: index, %b: index):
          %less = arith.cmpi slt, %a, %b : index
          %max = scf.if %less -> index { scf.yield %b : index } else { scf.yield %a : index }
          scf.reduce.return %max : index
        }
      }
      %unused = arith.addi %most, %most : index""",
    "forall": """%m = memref.alloca() : memref<8x2xindex>
      memref.store %x, %m[%c3, %c1] : memref<8x2xindex>
      scf.forall (%i, %j) = (1, 0) to (%n, 2) step (2, %c1) {
        %X = arith.addi %i, %j : index
        INNER
        memref.store %r, %m[%i, %j] : memref<8x2xindex>
      }
      %R = memref.load %m[%c3, %c1] : memref<8x2xindex>""",
}


def nested(*names):
    """The first shape around the second. Each level's own values get its number."""
    text = f"%r{len(names)} = arith.addi %x{len(names)}, %n : index"
    for level, name in reversed(list(enumerate(names))):
        given = {"%R": f"%r{level}", "%r": f"%r{level + 1}", "%x": f"%x{level}", "%X": f"%x{level + 1}"}
        own = re.sub(r"%(?!n\b|c\d)\w+", lambda m: given.get(m[0], f"{m[0]}{level}"), SHAPES[name])  # noqa: B023
        text = own.replace("INNER", text)
    return function("(%n: index, %x0: index) -> index", f"{NUMBERS}\n{text}\nreturn %r0 : index")


def left_over(module):
    return {name for name in op_counts(module) if name.startswith("scf.")}


def values(run):
    return [int(run(n, 7)) for n in (0, 4, 5)]


@pytest.mark.parametrize("outer", SHAPES)
def test_every_state_of_every_nesting_is_valid_and_right(upstream, outer):
    texts = []
    for inner in SHAPES:
        module = nested(outer, inner)
        trace, wanted = module.trace(PASS), values(module.run)
        assert not left_over(trace.result)
        for step in trace:
            assert values(mlirnb.parse(str(step.after)).run) == wanted
            texts.append(str(step.after))
    upstream.opt("\n// -----\n".join(texts), "", "--split-input-file")


@pytest.mark.parametrize(
    "names",
    [("while", "if", "for"), ("forall", "execute_region", "parallel"), ("for", "index_switch")],
    ids="-".join,
)
def test_the_result_compiles_here_and_upstream(upstream, names):
    module = nested(*names)
    lowered = module.apply(PASS)
    assert values(lowered.compile()) == values(module.run)
    assert upstream.run(lowered, 5, 7) == module.run(5, 7)


def counting(kind, bounds="", signature="%lower: i8, %upper: i8, %step: i8"):
    return function(
        f"({signature}) -> i32",
        f"""{bounds}
        %zero = arith.constant 0 : i32
        %one = arith.constant 1 : i32
        %many = arith.constant 300 : i32
        %r = scf.for {kind} %i = %lower to %upper step %step iter_args(%count = %zero) -> i32 : i8 {{
          %ends = arith.cmpi slt, %count, %many : i32
          cf.assert %ends, "the induction variable wrapped around"
          %next = arith.addi %count, %one : i32
          scf.yield %next : i32
        }}
        return %r : i32""",
    )


RANGES = {
    "": [
        (0, 127, 100),
        (-128, 127, 127),
        (-128, 127, 1),
        (120, 126, 2),
        (120, 127, 2),
        (5, -5, 3),
        (-9, -1, 4),
    ],
    "unsigned": [(0, 200, 1), (0, 255, 200), (100, 250, 7), (250, 254, 2), (250, 255, 2), (200, 100, 3)],
}


@pytest.mark.parametrize("kind", RANGES, ids=["signed", "unsigned"])
def test_a_narrow_induction_variable_does_not_wrap(kind):
    lowered = counting(kind).apply(PASS)
    compiled = lowered.compile()
    for bounds in RANGES[kind]:
        bits = np.array(bounds).astype(np.int8)
        lines = (f"%{name} = arith.constant {n} : i8" for name, n in zip(("lower", "upper", "step"), bits))
        constant = counting(kind, "\n".join(lines), "").apply(PASS)
        assert lowered.run(*bits) == compiled(*bits) == constant.run() == len(range(*bounds))


def test_a_switch_compares_all_64_bits(upstream):
    lowered = function(
        "(%n: index) -> index",
        f"""{NUMBERS}
        %r = scf.index_switch %n -> index
        case 1 {{ scf.yield %c1 : index }}
        case -1 {{ scf.yield %c2 : index }}
        case {2**32} {{ scf.yield %c3 : index }}
        default {{ scf.yield %c0 : index }}
        return %r : index""",
    ).apply(PASS)
    assert [lowered.run(n) for n in (1, -1, 2**32, 2**32 + 1, 0)] == [1, 2, 3, 0, 0]
    assert upstream.run(lowered, 2**32) == 3


def test_ops_with_parts_left_out(upstream):
    module = function(
        "(%flag: i1, %m: memref<3xindex>)",
        f"""{NUMBERS}
        scf.if %flag {{ memref.store %c1, %m[%c0] : memref<3xindex> }}
        scf.index_switch %c1 default {{
          memref.store %c2, %m[%c1] : memref<3xindex>
          scf.yield
        }}
        scf.forall () in () {{ memref.store %c3, %m[%c2] : memref<3xindex> }}
        scf.for %i = %c0 to %c3 step %c1 {{ }}
        return""",
    ).apply(PASS)
    upstream.opt(module)
    assert not left_over(module)
    for flag in (False, True):
        buffer = np.zeros(3, np.int64)
        module.run(flag, buffer)
        assert list(buffer) == [int(flag), 2, 3]


SINGLE_BLOCKS = {
    "affine.for": "affine.for %i = 0 to 4 { BODY }",
    "memref.alloca_scope": "memref.alloca_scope { BODY }",
    "linalg.generic": """linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
        outs(%m : memref<4xf32>) {
        ^bb0(%x: f32):
          BODY
          linalg.yield %x : f32
        }""",
}


@pytest.mark.parametrize("holder", SINGLE_BLOCKS)
def test_it_declines_inside_a_single_block(upstream, holder):
    body = "scf.execute_region {\n scf.if %flag { vector.print %flag : i1 }\n scf.yield }"
    module = function(
        "(%flag: i1, %m: memref<4xf32>)", SINGLE_BLOCKS[holder].replace("BODY", body) + "\nreturn"
    )
    trace = module.trace(PASS)
    upstream.opt(trace.result)
    assert left_over(trace.result) == {"scf.execute_region", "scf.yield"}
    assert reasons(trace) == [f"the body of the {holder} around it must stay a single block"]


def test_it_works_in_a_function_of_another_dialect(upstream):
    lowered = mlirnb.parse(""""my.func"() ({
      ^bb0(%flag: i1):
        scf.if %flag { vector.print %flag : i1 }
        "my.return"() : () -> ()
      }) : () -> ()""").apply(PASS)
    upstream.opt(lowered)
    assert not left_over(lowered)
