"""The llvm dialect reads, prints and verifies as upstream's does."""

import random
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from xdsl.context import Context
from xdsl.dialects import builtin, llvm
from xdsl.dialects.builtin import i32
from xdsl.parser import Parser

import mlirnb
from mlirnb.dialects.llvm.branches import cases_of
from mlirnb.dialects.llvm.flags import flag_properties, flags_of, predicate_of, predicate_property
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import constant_of
from mlirnb.ir.names import op_name
from mlirnb.ir.printer import generic_text

from helpers.common import PROGRAMS, op_counts
from helpers.spellings import GENERIC, pieces_of, reprinted

FOLDER = Path(__file__).parent / "llvm"
SAMPLES = pieces_of(FOLDER / "ops.mlir")
ARGUMENTS = """%n: i32, %w: i64, %c: i1, %x: f32, %p: !llvm.ptr, %v: vector<4xf32>, %m: vector<4xi1>, %i: index,
    %s: !llvm.struct<(i32, array<2 x f32>)>"""
PAIR = "!llvm.struct<(i32, array<2 x f32>)>"


def holding(ops):
    return f"""llvm.func @takes(i32) -> f32
        llvm.func @variadic(i32, ...)
        llvm.mlir.global @g(0 : i32) : i32
        func.func @main({ARGUMENTS}) {{\n{ops}\nreturn\n}}"""


def first(module, name):
    return next(op for op in module.op.walk() if op.name == name)


def assert_nothing_is_lost(texts):
    generic = reprinted(texts, GENERIC)
    assert all(generic)
    modules = [mlirnb.parse(text) for text in (*texts, *generic)]
    assert reprinted(modules, GENERIC) == generic * 2
    assert reprinted([generic_text(module.op)[0] for module in modules[: len(texts)]], GENERIC) == generic
    kept = (op_name(op) for module in modules for op in module.op.walk() if op.name == "builtin.unregistered")
    assert {name for name in kept if name.startswith("llvm.")} == set()


def test_nothing_is_lost_in_any_spelling(upstream):
    assert_nothing_is_lost(SAMPLES)


def test_the_samples_use_every_op():
    used = {name for text in SAMPLES for name in op_counts(mlirnb.parse(text))}
    assert {name for name in DECLARATIONS if name.startswith("llvm.")} - used == set()


def test_what_is_imported_from_llvm_ir(upstream):
    command = [upstream.ROOT / "bin/mlir-translate", "--import-llvm", FOLDER / "like_c.ll"]
    assert_nothing_is_lost([subprocess.run(command, capture_output=True, text=True, check=True).stdout])


@pytest.mark.long
@pytest.mark.parametrize(
    "conversion",
    [
        "convert-to-llvm",
        "func.func(llvm-request-c-wrappers),finalize-memref-to-llvm{use-aligned-alloc},convert-to-llvm",
        "finalize-memref-to-llvm{use-generic-functions index-bitwidth=32},convert-arith-to-llvm{index-bitwidth=32}",
        "convert-func-to-llvm{use-bare-ptr-memref-call-conv},convert-cf-to-llvm",
    ],
)
def test_what_upstreams_conversions_emit(upstream, conversion):
    before = upstream.TO_LLVM.partition("convert-to-llvm")[0]
    pipeline = re.sub(r"\s+", " ", f"--pass-pipeline=builtin.module({before}{conversion})")
    lowered = list(filter(None, reprinted(list(PROGRAMS.values()), pipeline)))
    assert len(lowered) > len(PROGRAMS) / 2
    assert_nothing_is_lost(lowered)


def test_any_other_op_or_attribute_is_kept():
    line = '%r = "llvm.intr.coro.size"() {a = #llvm.target<triple = "t", chip = "c">, b = !llvm.x86_amx} : () -> i64'
    assert line in str(mlirnb.parse(holding(line)))
    with pytest.raises(mlirnb.ParseError, match="can keep it only in generic form"):
        mlirnb.parse(holding("%r = llvm.intr.coro.size : i64"))


# fmt: off
INVALID = {
    "%r = llvm.add %x, %x : f32": "expected a signless integer",
    "%r = llvm.add %i, %i : index": "expected a signless integer",
    "%r = llvm.fadd %n, %n : i32": "expected a float",
    "%r = llvm.add %n, %n overflow<nws> : i32": "expected one of none, nsw, nuw",
    '%r = llvm.icmp "olt" %n, %n : i32': "expected one of eq, ne",
    '%r = llvm.icmp "eq" %x, %x : f32': "compares integers or pointers",
    "%r = llvm.sext %w : i64 to i32": "i32 is not wider than i64",
    "%r = llvm.zext %m : vector<4xi1> to i32": "the same shape",
    "%r = llvm.bitcast %p : !llvm.ptr to i64": "llvm.ptrtoint",
    f"%r = llvm.extractvalue %s[2] : {PAIR}": "has no member 2",
    f"%r = llvm.extractvalue %s[1, -1] : {PAIR}": "has no member -1",
    f"%r = llvm.extractvalue %s[0, 0] : {PAIR}": "goes into i32, which has no members",
    f'%r = "llvm.extractvalue"(%s) <{{position = array<i64: 0>}}> : ({PAIR}) -> f32': "must be i32, not f32",
    f"%r = llvm.insertvalue %x, %s[0] : {PAIR}": "is used as i32",
    f"%r = llvm.getelementptr %p[0, %n] : (!llvm.ptr, i32) -> !llvm.ptr, {PAIR}": "must be a constant",
    f"%r = llvm.getelementptr %p[0, 2] : (!llvm.ptr) -> !llvm.ptr, {PAIR}": "has no member 2",
    "%r = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, f32": "f32, which has no members",
    "%r = llvm.load %n : i32 -> i32": "must be an !llvm.ptr",
    "%r = llvm.load %p : !llvm.ptr -> index": "a type that LLVM has",
    "%r = llvm.load %p : !llvm.ptr<f32> -> f32": "not what it points to",
    "%r = llvm.load %p atomic acquire : !llvm.ptr -> i32": "needs an alignment",
    "%r = llvm.load %p atomic acquire {alignment = 1} : !llvm.ptr -> i1": "can be atomic",
    "llvm.store %n, %p atomic acquire {alignment = 4} : i32, !llvm.ptr": "cannot be acquire",
    "%r = llvm.atomicrmw fadd %p, %n monotonic : !llvm.ptr, i32": "fadd takes floats",
    "%r = llvm.mlir.constant(1.0 : f32) : f64": "does not fit the type f64",
    "%r = llvm.mlir.constant(1 : i32) : f32": "does not fit the type f32",
    "%r = llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<4xi8>": "does not fit",
    '%r = llvm.mlir.constant("abc") : !llvm.array<2 x i8>': "does not fit",
    "%r = llvm.mlir.addressof @h : !llvm.ptr": "there is no llvm.mlir.global @h",
    "%r = llvm.mlir.addressof @g : !llvm.ptr<1>": "address space 0",
    "%r = llvm.call @take(%n) : (i32) -> f32": "did you mean @takes",
    "%r = llvm.call @takes(%w) : (i64) -> f32": r"cannot be called as \(i64\) -> \(f32\)",
    "llvm.call @takes(%n) : (i32) -> ()": "cannot be called as",
    "llvm.call @variadic(%n, %x) : (i32, f32) -> ()": "needs vararg",
    "llvm.call %n() : i32, () -> ()": "a pointer as its first operand",
    "llvm.br ^next(%n : i32)\n^next(%a: i64):": r"passes \(i32\) to a block that takes \(i64\)",
    "llvm.switch %n : i32, ^next [1: ^next(%n : i32)]\n^next:": r"passes \(i32\) to a block that takes \(\)",
}
REFUSED_BY_LLVM = {
    "%r = llvm.trunc %n : i32 to i64": "i64 is not narrower than i32",
    "%r = llvm.intr.vector.extract %v[4] : vector<2xf32> from vector<4xf32>": "lies outside",
    '%r = "llvm.intr.sadd.with.overflow"(%n, %n) : (i32, i32) -> i32': "must be !llvm.struct",
    "%r = llvm.bitcast %n : i32 to f64": "the same width",
    "%r = llvm.select %m, %x, %x : vector<4xi1>, f32": "the same shape",
    "%r = llvm.shufflevector %v, %v [8] : vector<4xf32>": "lanes go from 0 to 7",
    "llvm.return %n : i32\n^next:": r"returns \(i32\), but must return \(\)",
    "%r = llvm.intr.matrix.transpose %v {rows = 3 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>":
        "is no 3x2 matrix",
}
"""MLIR lets these pass, and LLVM does not."""
INVALID_SYMBOLS = {
    "llvm.func @f() -> i32 { llvm.return }": r"returns \(\), but must return \(i32\)",
    "llvm.func @f(%a: index) { llvm.return }": "types that LLVM has, not index",
    "llvm.func @f() -> (i32, i32)": "at most one result",
    "llvm.func internal @f()": "its linkage must be external",
    "llvm.func @f() { %0 = llvm.mlir.zero : i8 }": "must end in llvm.return",
    "%0 = llvm.mlir.zero : i8\nllvm.func @f() -> i8 { llvm.return %0 : i8 }": "not visible here",
    "llvm.mlir.global @g() : i32 { %0 = llvm.mlir.zero : i8\nllvm.return %0 : i8 }": r"must return \(i32\)",
    "llvm.func @f()\nllvm.mlir.global @f() : i8": "@f is already defined",
}
# fmt: on
REFUSALS = {holding(ops): words for ops, words in (INVALID | REFUSED_BY_LLVM).items()} | INVALID_SYMBOLS


@pytest.mark.parametrize(("text", "words"), REFUSALS.items(), ids=REFUSALS.values())
def test_an_invalid_op_is_refused(text, words):
    with pytest.raises(mlirnb.ParseError, match=words):
        mlirnb.parse(text)


def test_upstream_refuses_them_too(upstream):
    texts = [holding(""), *map(holding, INVALID), *INVALID_SYMBOLS]
    names = ["nothing", *INVALID, *INVALID_SYMBOLS]
    assert [name for name, is_refused in zip(names, upstream.refusals(texts)) if not is_refused] == [
        "nothing"
    ]


@pytest.mark.long
@pytest.mark.parametrize("number", range(len(SAMPLES)))
def test_a_mutated_sample_is_a_module_or_a_parse_error(number):
    rng, custom = random.Random(number), SAMPLES[number]
    for text in (custom, generic_text(mlirnb.parse(custom).op)[0]):
        tokens = list(re.finditer(r'[%^@!#]?[\w.]+|"[^"]*"|\S', text))
        for victim in rng.sample(tokens, min(len(tokens), 8)):
            replacement = rng.choice(["", rng.choice(tokens)[0], "-1", "99999999999999999999", "[]"])
            try:
                printed = str(mlirnb.parse(text[: victim.start()] + replacement + text[victim.end() :]))
            except mlirnb.ParseError as error:
                assert re.match(r"<text>:\d+:\d+: ", str(error))
            else:
                assert str(mlirnb.parse(printed)) == printed


@pytest.mark.parametrize(
    ("op", "flags"),
    [
        ("llvm.add %n, %n overflow<nsw, nuw> : i32", "nsw nuw"),
        ("llvm.sdiv exact %n, %n : i32", "exact"),
        ("llvm.or disjoint %n, %n : i32", "disjoint"),
        ("llvm.zext nneg %n : i32 to i64", "nneg"),
        ("llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i8", "inbounds nusw"),
        ("llvm.getelementptr nusw|nuw %p[1] : (!llvm.ptr) -> !llvm.ptr, i8", "nusw nuw"),
        (
            "llvm.fneg %x {fastmathFlags = #llvm.fastmath<fast>} : f32",
            "nnan ninf nsz arcp contract afn reassoc",
        ),
        ("llvm.fneg %x : f32", ""),
    ],
)
def test_flags(op, flags):
    parsed = first(mlirnb.parse(holding(f"%r = {op}")), op.split()[0])
    assert flags_of(parsed) == set(flags.split())
    assert flag_properties(parsed.name, flags.split()).items() <= parsed.properties.items()


@pytest.mark.parametrize(
    ("op", "word"), [('icmp "uge" %n, %n : i32', "uge"), ('fcmp "_true" %x, %x : f32', "true")]
)
def test_predicates(op, word):
    parsed = first(mlirnb.parse(holding(f"%r = llvm.{op}")), f"llvm.{op[:4]}")
    assert predicate_of(parsed) == word
    assert predicate_property(parsed.name, word).items() <= parsed.properties.items()


def test_the_cases_of_a_switch():
    switch = first(mlirnb.parse(next(text for text in SAMPLES if "@branches" in text)), "llvm.switch")
    assert [(value, len(arguments)) for value, (_, arguments) in cases_of(switch)] == [(-1, 0), (2, 2)]


@pytest.mark.parametrize(
    ("constant", "wanted"),
    [
        ("(-3 : index) : i32", np.int32(-3)),
        ("(300 : i64) : i8", np.int8(44)),
        ("(1 : i64) : i1", np.True_),
        ("(true) : i32", np.int32(1)),
        ("(1.0 : f8E5M2) : i8", np.int8(0x3C)),
        ("(dense<[1, 2]> : vector<2xindex>) : vector<2xi32>", np.int32([1, 2])),
        ("(dense<2.0> : vector<f32>) : vector<1xf32>", np.float32([2])),
    ],
)
def test_a_constant_takes_the_type_of_its_result(constant, wanted):
    op = first(mlirnb.parse(holding(f"%r = llvm.mlir.constant{constant}")), "llvm.mlir.constant")
    np.testing.assert_array_equal(constant_of(op.results[0]), wanted, strict=True)


LOAD, STORE = "llvm.load %p : !llvm.ptr -> i32", "llvm.store %n, %p : i32, !llvm.ptr"


@pytest.mark.parametrize(
    ("op", "between", "left"),
    [
        ("llvm.add %n, %n : i32", STORE, 1),
        (LOAD, STORE, 2),
        (LOAD, "%f = llvm.call @takes(%n) : (i32) -> f32", 2),
        (
            LOAD,
            '"llvm.intr.memcpy"(%p, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()',
            2,
        ),
        ("llvm.load volatile %p : !llvm.ptr -> i32", "", 2),
        ("llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32", "", 2),
        ("llvm.alloca %n x i32 : (i32) -> !llvm.ptr", "", 2),
        ("llvm.atomicrmw add %p, %n monotonic : !llvm.ptr, i32", "", 2),
    ],
)
def test_what_may_be_merged(op, between, left):
    type_ = op.split()[-1]
    module = mlirnb.parse(
        holding(f'%a = {op}\n{between}\n%b = {op}\n"user.use"(%a, %b) : ({type_}, {type_}) -> ()')
    )
    assert op_counts(module.apply("cse,canonicalize"))[op.split()[0]] == left


@pytest.mark.parametrize(
    ("op", "stays"),
    [
        (LOAD, False),
        ("llvm.sdiv %n, %n : i32", False),
        ("llvm.alloca %n x i32 : (i32) -> !llvm.ptr", False),
        ("llvm.load volatile %p : !llvm.ptr -> i32", True),
        ("llvm.call @takes(%n) : (i32) -> f32", True),
        ("llvm.va_arg %p : (!llvm.ptr) -> i32", True),
    ],
)
def test_what_may_be_erased(op, stays):
    assert op_counts(mlirnb.parse(holding(f"%unused = {op}")).apply("dce"))[op.split()[0]] == stays


def test_a_pattern_may_match_and_build_xdsls_classes(upstream):
    @mlirnb.pattern
    def call_instead(op: llvm.SIToFPOp, rewriter):
        one = rewriter.insert(llvm.AllocaOp(op.operands[0], i32))
        rewriter.insert(llvm.StoreOp(op.operands[0], one))
        loaded = rewriter.insert(llvm.LoadOp(one, i32))
        twice = rewriter.insert(llvm.AddOp(loaded.results[0], loaded.results[0]))
        rewriter.replace(op, llvm.CallOp("takes", twice, return_type=op.results[0].type))

    module = mlirnb.parse(holding('%r = llvm.sitofp %n : i32 to f32\n"user.use"(%r) : (f32) -> ()'))
    assert "llvm.call @takes" in upstream.opt(module.apply(call_instead))
    assert isinstance(first(module, "llvm.func").linkage, llvm.LinkageAttr)


def test_what_xdsl_itself_reads_is_ours_too(upstream):
    text = """llvm.mlir.global internal constant @g(1 : i32) {addr_space = 0 : i32} : i32
    llvm.func @f(%p: !llvm.ptr, %v: vector<2xf32>, %m: vector<2xi1>, %x: f32) -> i32 {
      %g = llvm.mlir.addressof @g : !llvm.ptr
      %q = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
      %n = llvm.load %q : !llvm.ptr -> i32
      %c = llvm.fcmp "olt" %x, %x : f32
      %e = llvm.intr.exp(%x) : (f32) -> f32
      llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<2xf32>, vector<2xi1> into !llvm.ptr
      %r = llvm.call @f(%g, %v, %m, %e) : (!llvm.ptr, vector<2xf32>, vector<2xi1>, f32) -> i32
      llvm.cond_br %c, ^done(%n : i32), ^done(%r : i32)
    ^done(%result: i32):
      llvm.return %result : i32
    }"""
    context = Context()
    for dialect in (builtin.Builtin, llvm.LLVM):
        context.load_dialect(dialect)
    mlirnb.register_dialect(llvm.LLVM)
    assert upstream.generic(mlirnb.Module(Parser(context, text).parse_module())) == upstream.generic(text)


@pytest.mark.long
def test_cleaning_up_leaves_valid_programs_that_do_the_same(upstream):
    assert all(reprinted([mlirnb.parse(text).apply("canonicalize,cse,dce") for text in SAMPLES]))
    text = next(text for text in PROGRAMS.values() if "@factorial" in text)
    cleaned = mlirnb.parse(upstream.opt(text, upstream.TO_LLVM)).apply("canonicalize,cse,dce")
    assert upstream.execute(cleaned) == upstream.execute(text)
