"""Living with xDSL: its passes must not miscompile our programs, and we must not change it for its other users."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects import arith, memref, vector
from xdsl.transforms import get_all_passes

import mlirnb
from mlirnb.dialects import op_type

from helpers.common import assert_agree, function

NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in range(9))
MATRIX = "memref<2x2xi8>"


def theirs(name):
    return get_all_passes()[name]()()


def with_arguments(line):
    """`line` is the third of its text."""
    return function(
        f"(%i: i8, %x: f32, %n: index, %m: {MATRIX})",
        f"{NUMBERS}\n{line}\nreturn",
    )


def matmul(cast):
    return f"linalg.matmul {{cast = #linalg.type_fn<{cast}>}} ins(%m, %m : {MATRIX}, {MATRIX}) outs(%m : {MATRIX})"


UNKNOWN = {
    "unsignedCmp": ("scf.for", "scf.for unsigned %j = %i to %i step %i : i8 { }"),
    "roundingmode": ("arith.truncf", "%h = arith.truncf %x downward : f32 to f16"),
    "cast": ("linalg.matmul", matmul("cast_unsigned")),
}
HARMLESS = [
    "%h = arith.truncf %x to_nearest_even : f32 to f16",
    "%q = arith.divsi %i, %i exact : i8",
    "%b = arith.trunci %i overflow<nsw> : i8 to i1",
    f"%e = memref.load %m[%c0, %c0] {{alignment = 8}} : {MATRIX}",
    'vector.print str "text"',
    matmul("cast_signed"),
]


@pytest.mark.parametrize("name", UNKNOWN)
def test_a_pass_refuses_a_property_that_it_does_not_know(name):
    op, line = UNKNOWN[name]
    for pipeline in ("scf-for-loop-unroll", theirs("cse")):
        with pytest.raises(mlirnb.PassError, match=rf"refuses {op} at <text>:3:\d+: .* property {name}\b"):
            with_arguments(line).apply(pipeline)


@pytest.mark.parametrize("line", HARMLESS)
def test_a_default_or_a_hint_is_let_through(line):
    module = with_arguments(line)
    assert str(module.apply("scf-for-loop-unroll")) == str(module)


def guarded(divisor):
    return f"""%nonzero = arith.cmpi ne, %n, %c0 : index
      %r = scf.if %nonzero -> index {{
        %q = arith.remsi %c7, {divisor} : index
        scf.yield %q : index
      }} else {{ scf.yield %c0 : index }}"""


def invariant(divisor):
    return f"""%r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %c0) -> index {{
        %q = arith.remsi %c7, {divisor} : index
        scf.yield %q : index
      }}"""


def narrow(upper, offset):
    return f"""%lower = arith.constant 0 : i8
      %upper = arith.constant {upper} : i8
      %step = arith.constant 30 : i8
      %offset = arith.constant {offset} : i8
      %r = scf.for %i = %lower to %upper step %step iter_args(%x = %c0) -> index : i8 {{
        %moved = arith.addi %i, %offset : i8
        %wide = arith.index_cast %moved : i8 to index
        %sum = arith.addi %x, %wide : index
        scf.yield %sum : index
      }}"""


def parallel(step):
    return f"""scf.parallel (%i) = (%c0) to (%c8) step ({step}) {{ memref.store %i, %m[%i] : memref<8xindex> }}
      %r = memref.load %m[%c4] : memref<8xindex>"""


def accumulating(more):
    return f"""scf.for %i = %c0 to %c4 step %c1 {{
        %old = memref.load %m[%c1] : memref<8xindex>
        %new = arith.addi %old, %c1 : index
        memref.store %new, %m[%c1] : memref<8xindex>
        {more}
      }}
      %r = memref.load %m[%c1] : memref<8xindex>"""


def applied(operator):
    return f"%r = affine.apply affine_map<(d) -> ((d - 7) {operator} 4)>(%n)"


# For each pass: a program that it would get wrong, the reason given, and a like one that it gets right.
HAZARDS = {
    "control-flow-hoist": ("control-flow-hoist", guarded("%n"), "may be zero", guarded("%c2")),
    "range-folding": ("scf-for-loop-range-folding", narrow(100, 100), "overflow i8", narrow(100, 20)),
    "tiling": (
        "scf-parallel-loop-tiling{parallel-loop-tile-sizes=3}",
        parallel("%c2"),
        "skip",
        parallel("%c1"),
    ),
    "loop-hoist-memref": (
        "loop-hoist-memref",
        accumulating("memref.store %c8, %m[%i] : memref<8xindex>"),
        "other ops in it use %m",
        accumulating(""),
    ),
    "licm": (theirs("licm"), invariant("%n"), "may be zero", invariant("%c2")),
    "convert-scf-to-cf": (theirs("convert-scf-to-cf"), narrow(127, 0), "wrap", narrow(90, 0)),
    "lower-affine": (theirs("lower-affine"), applied("mod"), "negative", applied("floordiv")),
}


@pytest.mark.parametrize("pipeline, wrong, reason, right", HAZARDS.values(), ids=HAZARDS)
def test_a_pass_refuses_only_what_it_would_get_wrong(pipeline, wrong, reason, right):
    refused, taken = (
        function("(%n: index, %m: memref<8xindex>) -> index", f"{NUMBERS}\n{body}\nreturn %r : index")
        for body in (wrong, right)
    )
    with pytest.raises(mlirnb.PassError, match=f"refuses .* at <text>:.*{reason}"):
        refused.apply(pipeline)
    trace = taken.trace(pipeline)
    assert len(trace)
    assert_agree(taken.run, trace.result.run, 0, np.ones(8, np.int64))


def test_xdsls_clean_up_keeps_a_parallel_insertion():
    module = function(
        "(%part: tensor<1xf32>, %whole: tensor<4xf32>) -> tensor<4xf32>",
        """%r = scf.forall (%i) in (4) shared_outs(%out = %whole) -> tensor<4xf32> {
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
          }
        }
        return %r : tensor<4xf32>""",
    )
    result = module.apply("arith-add-fastmath").run(np.ones(1, np.float32), np.zeros(4, np.float32))
    assert list(result) == [1, 1, 1, 1]


@pytest.mark.parametrize("type_, values", [("i1", (0, -1)), ("i8", (0, 1, -1, -128, 127))])
def test_the_identities_that_canonicalize_borrows_hold(type_, values):
    binary = arith.SignlessIntegerBinaryOperation
    for name in (op.name for op in arith.Arith.operations if issubclass(op, binary)):
        for constant in values[:3]:
            module = function(
                f"(%x: {type_}) -> {type_}",
                f"%c = arith.constant {constant} : {type_}\n%r = {name} %x, %c : {type_}\nreturn %r : {type_}",
            )
            simplified = module.apply("canonicalize")
            for x in np.array(values).astype(bool if type_ == "i1" else np.int8):
                try:
                    wanted = module.run(x)
                except mlirnb.RunError:
                    continue
                assert simplified.run(x) == wanted, (name, x, constant)


def test_xdsl_is_the_same_after_using_mlirnb():
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("plain_xdsl.py")], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_ops_keep_xdsls_classes_and_pass_its_verifier():
    assert (op_type("vector.print"), op_type("memref.dma_start")) == (vector.PrintOp, memref.DmaStartOp)
    with_arguments("vector.print %x : f32\n%b = arith.trunci %i : i8 to i1").op.verify()


TRANSFER = "(memref<4xf32>, index, memref<4xf32, 1>, index, index, memref<4xf32>, index) -> ()"
SPELLINGS = [
    "%r = vector.reduction <add>, %v, fastmath<reassoc> : vector<4xf32> into f32",
    "%r = vector.reduction <add>, %v fastmath<reassoc> : vector<4xf32> into f32",
    "%r = vector.reduction <add>, %v, %x fastmath<reassoc> : vector<4xf32> into f32",
    "%r = memref.realloc %row() : memref<4xf32> to memref<8xf32>",
    "vector.print punctuation <newline>\n%r = arith.addi %n, %n : index",
    '"vector.print"() : () -> ()\n%r = arith.addi %n, %n : index',
    '%r = "memref.load"(%row, %n) {alignment = 4} : (memref<4xf32>, index) -> f32',
    f'"memref.dma_start"(%row, %n, %far, %n, %n, %row, %n) : {TRANSFER}',
    f'"memref.dma_start"(%row, %n, %far, %n, %n, %row, %n) {{note}} : {TRANSFER}',
    '"affine.dma_wait"(%row, %n, %n) {note, tag_map = affine_map<(d) -> (d)>} : (memref<4xf32>, index, index) -> ()',
]


@pytest.mark.parametrize("line", SPELLINGS)
def test_an_unusual_spelling_prints_as_what_upstream_reads(upstream, line):
    text = (
        "func.func @main(%x: f32, %n: index, %v: vector<4xf32>, %row: memref<4xf32>, %far: memref<4xf32, 1>) {\n"
        f"{line}\nreturn }}"
    )
    printed = str(mlirnb.parse(text))
    assert upstream.generic(printed) == upstream.generic(text)
    assert str(mlirnb.parse(printed)) == printed


def test_a_property_among_the_attributes_is_a_property():
    loop = """"scf.for"(%i, %i, %i) ({ ^bb0(%j: i8): scf.yield }) {unsignedCmp} : (i8, i8, i8) -> ()"""
    assert "scf.for unsigned %j" in str(with_arguments(loop))
