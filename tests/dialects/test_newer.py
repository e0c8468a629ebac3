"""What MLIR 24 has added is kept, and texts go to and from both versions with their values."""

import numpy as np
import pytest

import mlirnb
from mlirnb.dialects.arith import flags_of
from mlirnb.ir.elements import to_array
from mlirnb.ir.printer import generic_text

from helpers.common import PROGRAMS, function, op_counts
from helpers.paths import ROOT
from helpers.spellings import GENERIC, pieces_of, reprinted


def adding(properties, operands="%x, %y"):
    return f'"arith.addf"({operands}) <{{{properties}}}> : (f32, f32) -> f32'


def reducing(flags):
    return function(
        "(%v: vector<2x2xf32>, %a: vector<2xf32>) -> vector<2xf32>",
        f"""%r = "vector.multi_reduction"(%v, %a) <{{fastmath = #arith.fastmath<{flags}>, kind = #vector.kind<add>,
            reduction_dims = array<i64: 1>}}> : (vector<2x2xf32>, vector<2xf32>) -> vector<2xf32>
        return %r : vector<2xf32>""",
    )


def test_a_newer_property_at_its_default_says_nothing():
    assert "vector.multi_reduction <add>, %v, %a [1] :" in str(reducing("none"))


def test_a_hint_is_kept_and_the_op_runs(upstream, iree_opt):
    module = reducing("nnan")
    np.testing.assert_array_equal(module.run(np.float32([[1, 2], [3, 4]]), np.float32([10, 20])), [13, 27])
    assert flags_of(next(op for op in module.op.walk() if op.name == "vector.multi_reduction")) == {"nnan"}
    assert "fastmath<nnan>" in upstream.opt(module)
    (newer,) = reprinted([module], tool=iree_opt)
    assert "#arith.fastmath<nnan>" in str(mlirnb.parse(newer))


@pytest.mark.parametrize("unknown", ["roundingmode = 2 : i32", "saturates"])
def test_an_op_that_may_mean_something_else_is_kept_as_it_is(unknown):
    module = function(
        "(%y: f32) -> (f32, f32)",
        f"""%x = arith.constant 1.0 : f32
        %folded = {adding(unknown, "%x, %x")}
        %plain = arith.addf %folded, %y : f32
        %other = {adding(unknown, "%folded, %y")}
        return %plain, %other : f32, f32""",
    )
    assert str(module).count(unknown) == 2
    assert str(mlirnb.parse(str(module))) == str(module.apply("canonicalize,cse")) == str(module)
    with pytest.raises(mlirnb.RunError, match=rf"arith\.addf.*property {unknown.split()[0]}"):
        module.run(1)


def test_an_unknown_property_on_ops_that_hold_or_end_a_region():
    module = mlirnb.parse("""
        "func.func"() <{function_type = (i1) -> (), sym_name = "f", is_cold}> ({
        ^bb0(%c: i1):
          scf.if %c {
            "scf.yield"() <{leaves_early}> : () -> ()
          }
          func.call @f(%c) : (i1) -> ()
          func.return
        }) : () -> ()""")
    assert "is_cold" in str(module) and "leaves_early" in str(module)
    assert not op_counts(module)["scf.if"]


@pytest.mark.parametrize(
    ("op", "words"),
    [
        (adding("fastmth = #arith.fastmath<fast>"), "has no property fastmth; did you mean fastmath"),
        ('"arith.constant"() <{number = 1.0 : f32}> : () -> f32', "has no property number"),
        ('"tosa.mul"(%x, %y) <{shift = 0 : i8}> : (f32, f32) -> f32', "older than 1.0"),
        ("arith.convertf %x : f32 to f16", "newer than MLIR 22"),
        ('"arith.adf"(%x, %x) : (f32, f32) -> f32', "did you mean arith.addf"),
    ],
)
def test_a_slip_is_still_an_error(op, words):
    with pytest.raises(mlirnb.ParseError, match=words):
        function("(%x: f32, %y: f32)", f"%r = {op}\nreturn")


def test_a_newer_op_is_kept():
    line = '%r = "arith.convertf"(%x) : (f16) -> bf16'
    assert line in str(function("(%x: f16)", f"{line}\nreturn"))


NEWER = """func.func @newer(%x: f32, %n: i8, %i: index, %m: memref<4xf32>, %t: tensor<2xi8>) {
  %0 = arith.addf %x, %x upward fastmath<nsz> : f32
  %1 = math.fma %x, %x, %x toward_zero : f32
  %2 = arith.extui %n nneg : i8 to i32
  %3 = "memref.load"(%m, %i) <{invariant = true}> : (memref<4xf32>, index) -> f32
  %4 = affine.load %m[0] {alignment = 4} : memref<4xf32>
  %5 = tosa.cast %t input_unsigned(true) : (tensor<2xi8>) -> tensor<2xi32>
  %6 = llvm.fpext %x fastmath<nnan> : f32 to f64
  scf.parallel unsigned (%j) = (%i) to (%i) step (%i) {
  }
  return
}
llvm.mlir.global thread_local(localexec) @own(0 : i32) : i32
llvm.func @exit(i32) attributes {cold, noreturn}"""


@pytest.mark.long
def test_we_read_what_mlir_24_prints_and_it_reads_ours(upstream, iree_opt):
    files = [ROOT / "tests/dialects/llvm/ops.mlir", ROOT / "tests/dialects/spellings.mlir"]
    older = reprinted([*PROGRAMS.values(), *(text for path in files for text in pieces_of(path))], GENERIC)
    generic = list(filter(None, reprinted([NEWER, *older], GENERIC, tool=iree_opt)))
    assert "@newer" not in older[0] and "newer" in generic[0] and len(generic) > 0.8 * len(older)
    modules = [mlirnb.parse(text) for text in (*generic, *reprinted(generic, tool=iree_opt))]
    ours = [generic_text(module.op)[0] for module in modules]
    assert reprinted(ours, GENERIC, tool=iree_opt) == generic * 2
    assert all(reprinted(modules))


def test_masked_accesses_of_mlir_24_become_those_of_22(upstream, iree_opt):
    text = """llvm.func @f(%p: !llvm.ptr, %m: vector<4xi1>) {
      %v = llvm.intr.masked.load(%p, %m), alignment(4) : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
      llvm.intr.masked.store(%v, %p, %m), alignment(4) : vector<4xf32>, vector<4xi1> into !llvm.ptr
      llvm.return
    }"""
    for spelling in (text, *reprinted([text], GENERIC, tool=iree_opt)):
        assert upstream.opt(mlirnb.parse(spelling)).count("{alignment = 4 : i32}") == 2


ELEMENTS = {"i1": 1, "ui1": 1, "i2": 2, "i4": 4, "ui4": 4, "i8": 8, "i12": 12, "i48": 48, "index": 63}
OTHERS = [*list(ELEMENTS)[1:], "f16", "bf16", "f8E4M3FN", "f4E2M1FN", "f32", "f64"]


@pytest.mark.parametrize("element", ["i1", *(pytest.param(name, marks=pytest.mark.long) for name in OTHERS)])
def test_a_large_constant_keeps_its_values_in_both(upstream, iree_opt, element, rng):
    if element in ELEMENTS:
        values = rng.integers(0, 2 ** ELEMENTS[element], (3, 43))
    else:
        values = rng.choice([0.5, -1.5, 2, 6], (3, 43))
    text = f'"user.holds"() {{value = dense<{values.tolist()}> : tensor<3x43x{element}>}} : () -> ()'
    module, as_lists = mlirnb.parse(text), "--mlir-print-elementsattrs-with-hex-if-larger=-1"
    for tool in (upstream.OPT, iree_opt):
        ours, theirs = reprinted([module, text], as_lists, tool=tool)
        assert ours == theirs != ""
        assert str(mlirnb.parse(reprinted([text], tool=tool)[0])) == str(module)


@pytest.mark.parametrize(
    ("digits", "trues"), [("FF", 16), ("01", 16), ("00", 0), ("0F01", 5), ("0100" * 8, 8)]
)
def test_booleans_in_hexadecimal(digits, trues):
    op = mlirnb.parse(f'%0 = arith.constant dense<"0x{digits}"> : tensor<16xi1>').op.body.block.first_op
    assert to_array(op.value).sum() == trues
