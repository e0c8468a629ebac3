"""Our passes know nothing of a user's ops and types, and must keep every effect of theirs, in order."""

import numpy as np
import pytest
from xdsl.ir import Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import (
    IRDLOperation,
    irdl_attr_definition,
    irdl_op_definition,
    operand_def,
    region_def,
    result_def,
    traits_def,
)
from xdsl.traits import IsTerminator, Pure, SingleBlockImplicitTerminator

import mlirnb

from helpers.common import assert_same, function, op_counts, reasons

LOG = []


@irdl_attr_definition
class Box(ParametrizedAttribute, TypeAttribute):
    name = "probe.box"


@irdl_op_definition
class Log(IRDLOperation):
    name = "probe.log"
    value = operand_def()
    assembly_format = "$value attr-dict `:` type($value)"


@irdl_op_definition
class Stamp(IRDLOperation):
    """Logs its operand, and adds to it how many have been logged."""

    name = "probe.stamp"
    value, stamped = operand_def(), result_def()
    assembly_format = "$value attr-dict `:` type($value) `->` type($stamped)"


@irdl_op_definition
class Same(IRDLOperation):
    """The very same object, which puts it into a box or takes it out."""

    name, traits = "probe.same", traits_def(Pure())
    value, same = operand_def(), result_def()
    assembly_format = "$value attr-dict `:` type($value) `->` type($same)"


@irdl_op_definition
class Bump(IRDLOperation):
    """Adds 1 to a buffer, or to the one in a box."""

    name = "probe.bump"
    buffer = operand_def()
    assembly_format = "$buffer attr-dict `:` type($buffer)"


@irdl_op_definition
class End(IRDLOperation):
    name, traits = "probe.end", traits_def(IsTerminator())


@irdl_op_definition
class Twice(IRDLOperation):
    name, traits = "probe.twice", traits_def(SingleBlockImplicitTerminator(End))
    body = region_def()


def log(op, value):
    LOG.append(np.array(value))


def stamp(op, value):
    log(op, value)
    return value + np.float32(len(LOG))


def bump(op, buffer):
    buffer += 1


def twice(op, *, regions):
    regions[0]()
    regions[0]()


@pytest.fixture(autouse=True, scope="module")
def probe():
    mlirnb.register_dialect(Dialect("probe", [Log, Stamp, Same, Bump, End, Twice], [Box]))
    for op, meaning in {Log: log, Stamp: stamp, Same: lambda op, x: x, Bump: bump, Twice: twice}.items():
        mlirnb.semantics(op)(meaning)


T, M, BOX = "tensor<2x4xf32>", "memref<2x4xf32>", "!probe.box"
CAST = "builtin.unrealized_conversion_cast"
CONSTANTS = """%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c2 = arith.constant 2 : index
%one = arith.constant 1.0 : f32"""
SAME_PLACE, TURNED = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (j, i)>"


def generic(source, output, body, types=(T, T), read=SAME_PLACE):
    """`body` makes %y of %x."""
    elements = [type_[:-1].split("x", 2)[-1] for type_ in types]
    result = f"-> {types[1]}" if types[1].startswith("tensor") else ""
    return f"""linalg.generic {{indexing_maps = [{read}, {SAME_PLACE}], iterator_types = ["parallel", "parallel"]}}
      ins({source} : {types[0]}) outs({output} : {types[1]}) {{
    ^bb0(%x: {elements[0]}, %old: {elements[1]}):
      {body}
      linalg.yield %y : {elements[1]}
    }} {result}"""


def padded(effect):
    return f"""%row = tensor.extract_slice %t[1, 0] [1, 3] [1, 1] : {T} to tensor<1x3xf32>
    %r = tensor.pad %row low[1, 0] high[0, 1] {{
    ^bb0(%i: index, %j: index):
      {effect}
      tensor.yield %one : f32
    }} : tensor<1x3xf32> to {T}"""


SQUARE = "%y = arith.mulf %x, %x : f32"
STAMP = "%y = probe.stamp %x : f32 -> f32"
SNAPSHOT = f"%before = bufferization.to_tensor %a : {M} to {T}"
PROGRAMS = {
    "on tensors, at top level": f"""
        %a = {generic("%t", "%t", SQUARE)}
        %b = probe.stamp %a : {T} -> {T}
        %unused = probe.stamp %a : {T} -> {T}
        %c = tensor.insert %one into %b[%c0, %c1] : {T}
        probe.log %b : {T}
        %r = arith.addf %c, %a : {T}""",
    "an operand that comes back as the result": f"""
        %a = arith.addf %t, %t : {T}
        %b = probe.same %a : {T} -> {T}
        %c = tensor.insert %one into %a[%c0, %c1] : {T}
        %d = tensor.insert %one into %b[%c1, %c1] : {T}
        probe.log %b : {T}
        %r = arith.addf %c, %d : {T}""",
    "on memrefs, between linalg ops": f"""
        %a = memref.alloc() : {M}
        {generic("%m", "%a", SQUARE, (M, M))}
        probe.bump %a : {M}
        {generic("%a", "%m", SQUARE, (M, M))}
        probe.log %m : {M}
        %r = arith.addf %t, %t : {T}""",
    "in a loop": f"""
        scf.for %i = %c0 to %c2 step %c1 {{
          scf.for %j = %c0 to %c2 step %c1 {{
            %x = probe.stamp %one : f32 -> f32
            %y = probe.stamp %one : f32 -> f32
            memref.store %y, %m[%i, %j] : {M}
          }}
        }}
        %r = arith.addf %t, %t : {T}""",
    "in a loop that carries a tensor and a box": f"""
        %first = probe.same %t : {T} -> {BOX}
        %r, %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %t, %box = %first) -> ({T}, {BOX}) {{
          %next = probe.same %a : {T} -> {BOX}
          %b = {generic("%a", "%a", SQUARE)}
          probe.log %box : {BOX}
          scf.yield %b, %next : {T}, {BOX}
        }}
        probe.log %last : {BOX}""",
    "in the bodies of a producer and its consumer": f"""
        %a = {generic("%t", "%t", STAMP)}
        %b = {generic("%a", "%t", SQUARE)}
        probe.log %one : f32
        %r = {generic("%b", "%t", STAMP)}
        %unused = {generic("%t", "%t", STAMP)}""",
    "in a body that only moves elements": f"""
        %e = tensor.empty() : tensor<4x2xf32>
        %turned = linalg.transpose ins(%t : {T}) outs(%e : tensor<4x2xf32>) permutation = [1, 0]
        %a = {generic("%turned", "%t", "probe.log %x : f32 %y = arith.constant 2.0 : f32", ("tensor<4x2xf32>", T), TURNED)}
        %r = {generic("%a", "%t", SQUARE)}""",
    "in a body on memrefs": f"""
        {generic("%m", "%m", STAMP, (M, M))}
        %r = arith.addf %t, %t : {T}""",
    "pure, in a body": f"""
        %box = probe.same %one : f32 -> {BOX}
        %a = {generic("%t", "%t", f"%z = probe.same %box : {BOX} -> f32 %y = arith.addf %x, %z : f32")}
        %r = {generic("%a", "%t", SQUARE)}""",
    "around our ops": f"""
        "probe.twice"() ({{
          scf.for %i = %c0 to %c2 step %c1 {{
            %a = {generic("%t", "%t", SQUARE)}
            probe.log %a : {T}
          }}
          "probe.end"() : () -> ()
        }}) : () -> ()
        %r = arith.addf %t, %t : {T}""",
    "in the body of a pad": padded("probe.log %one : f32"),
    "in the body of a pad, for each place": padded("probe.log %j : index"),
    "a memref as the result": f"""
        %same = probe.same %m : {M} -> {M}
        {generic("%same", "%m", SQUARE, (M, M))}
        %r = arith.addf %t, %t : {T}""",
    "casts to and from a tensor": f"""
        %a = arith.addf %t, %t : {T}
        %box = {CAST} %a : {T} to {BOX}
        %b = tensor.insert %one into %a[%c0, %c1] : {T}
        %c = {CAST} %box : {BOX} to {T}
        %d = tensor.insert %one into %c[%c1, %c1] : {T}
        probe.log %box : {BOX}
        %r = arith.mulf %b, %d : {T}""",
}
PIPELINES = [
    "bufferize",
    "optimize",
    "canonicalize,cse,licm,dce",
    "sink-transposes,linalg-fuse,linalg-vectorize",
    "linalg-interchange{order=1,0},linalg-tile{sizes=1,2},parallelize",
    "lower-to-loops,licm,cse,convert-scf-to-cf",
    "lower-to-loops,raise-scf-to-affine,affine-loop-interchange{order=1,0},affine-loop-unroll{factor=2},parallelize",
]


def program(body):
    return function(f"(%t: {T}, %m: {M}) -> {T}", f"{CONSTANTS}\n{body}\nreturn %r : {T}")


def observed(module, *arguments):
    """The result, the arguments afterwards, and the log."""
    LOG.clear()
    arguments = [x.copy() for x in arguments] or list(np.arange(16, dtype=np.float32).reshape(2, 2, 4))
    return [module.run(*arguments), *arguments, *LOG]


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("name", PROGRAMS)
def test_results_and_effects_stay(name, pipeline):
    module = program(PROGRAMS[name])
    assert_same(observed(module.apply(pipeline)), observed(module))


def test_a_cast_is_left_between_bridges():
    trace = program(PROGRAMS["casts to and from a tensor"]).trace("bufferize")
    counts = op_counts(trace.result)
    assert (trace.error, counts[CAST], counts["tensor.insert"]) == (None, 2, 0)
    for step in trace:
        assert_same(observed(step.after), observed(trace[0].before))


def test_a_cast_of_several_tensors_is_left_whole():
    module = program(f"%r = {CAST} %t, %t : {T}, {T} to {T}")
    assert str(module.apply("bufferize")) == str(module)


@pytest.mark.parametrize("boxing", [f"probe.same %a : {M} -> {BOX}", f"{CAST} %a : {M} to {BOX}"])
def test_a_snapshot_outlives_a_write_through_a_box(boxing):
    module = program(f"""
        %a = memref.alloc() : {M}
        memref.copy %m, %a : {M} to {M}
        %box = {boxing}
        {SNAPSHOT}
        probe.bump %box : {BOX}
        %r = arith.addf %before, %before : {T}""")
    trace = module.trace("bufferize")
    assert any("may write %a while %before is still needed" in reason for reason in reasons(trace))
    assert_same(observed(trace.result), observed(module))


def test_a_snapshot_outlives_a_call_that_takes_a_box():
    module = mlirnb.parse(f"""
      func.func private @bump(%box: {BOX}) {{
        probe.bump %box : {BOX}
        return
      }}
      func.func @main(%t: {T}, %m: {M}) -> {T} {{
        %a = memref.alloc() : {M}
        memref.copy %m, %a : {M} to {M}
        %box = probe.same %a : {M} -> {BOX}
        {SNAPSHOT}
        func.call @bump(%box) : ({BOX}) -> ()
        %r = arith.addf %before, %before : {T}
        return %r : {T}
      }}""")
    assert_same(observed(module.apply("bufferize")), observed(module))


def test_a_snapshot_outlives_a_read_through_a_box():
    module = program(f"""
        %a = memref.alloc() : {M}
        memref.copy %m, %a : {M} to {M}
        {SNAPSHOT}
        %again = bufferization.to_buffer %before read_only : {T} to {M}
        %box = probe.same %again : {M} -> {BOX}
        memref.store %one, %a[%c0, %c0] : {M}
        probe.log %box : {BOX}
        %r = arith.addf %t, %t : {T}""")
    assert_same(observed(module.apply("bufferize")), observed(module))


def test_narrowing_keeps_an_effect_beside_the_product():
    types = "tensor<12x2xi8>", "tensor<2x4xi8>", "tensor<12x4xi32>"
    maps = ", ".join(f"affine_map<(i, j, k) -> ({at})>" for at in ("i, k", "k, j", "i, j"))
    module = function(
        f"(%a: {types[0]}, %b: {types[1]}, %c: {types[2]}) -> {types[2]}",
        f"""%r = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel", "reduction"]}}
          ins(%a, %b : {types[0]}, {types[1]}) outs(%c : {types[2]}) {{
        ^bb0(%x: i8, %y: i8, %total: i32):
          %wide_x = arith.extsi %x : i8 to i32
          %wide_y = arith.extsi %y : i8 to i32
          probe.log %wide_x : i32
          %product = arith.muli %wide_x, %wide_y : i32
          %sum = arith.addi %total, %product : i32
          linalg.yield %sum : i32
        }} -> {types[2]}
        return %r : {types[2]}""",
    )
    left, right = np.arange(24, dtype=np.int8).reshape(12, 2), np.arange(8, dtype=np.int8).reshape(2, 4)
    arguments = left, right, np.zeros((12, 4), np.int32)
    assert reasons(module.trace("narrow-factors")) == [
        "its body holds a probe.log, whose effect would be lost"
    ]
    assert_same(observed(module.apply("optimize"), *arguments), observed(module, *arguments))


def test_a_body_of_a_single_block_stays_one():
    trace = program(PROGRAMS["around our ops"]).trace("convert-scf-to-cf")
    assert reasons(trace) == ["the body of the probe.twice around it must stay a single block"]


def test_pure_ops_are_merged_and_fused():
    module = program(PROGRAMS["pure, in a body"] + f"\n%again = probe.same %one : f32 -> {BOX}")
    counts = op_counts(module.apply("cse,linalg-fuse"))
    assert (counts["probe.same"], counts["linalg.generic"]) == (2, 1)
