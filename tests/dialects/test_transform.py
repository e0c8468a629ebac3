"""Scripts read, verify and print as in MLIR."""

import re
from pathlib import Path

import pytest

import mlirnb
from mlirnb.dialects.transform import consumed_operands
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.labels import name_of
from mlirnb.ir.printer import generic_text

from helpers.spellings import GENERIC, reprinted, without_names

SAMPLES = re.findall(
    r"^[%t].*(?:\n .*)*", (Path(__file__).parent / "scripts/one_op_each.mlir").read_text(), re.M
)
PLAIN_PATTERNS = [
    name
    for name, row in DECLARATIONS.items()
    if name.startswith("transform.apply_patterns.") and not row.properties
]
SAMPLES.append(f"transform.apply_patterns to %h {{ {' '.join(PLAIN_PATTERNS)} }} : H")
TYPES = {"H": "!transform.any_op", "V": "!transform.any_value", "P": "!transform.param<i64>"}
CALLED = """
  transform.named_sequence @reads(%x: H {transform.readonly}) -> H { transform.yield %x : H }
  transform.named_sequence @also_reads(%x: H {transform.readonly}) -> H { transform.yield %x : H }
  transform.named_sequence @reads_two(%x: H {transform.readonly}, %y: H {transform.readonly}) -> H { transform.yield %x : H }
  transform.named_sequence private @consumes(H {transform.consumed})
  module @library attributes {transform.with_named_sequence} {
    transform.named_sequence @inner(%x: H {transform.readonly}) { transform.yield }
  }"""


def spelt_out(text):
    return re.sub(r"\b[HVP]\b", lambda short: TYPES[short[0]], text)


def library(*sequences):
    return spelt_out("\n".join(["module attributes {transform.with_named_sequence} {", *sequences, "}"]))


def sequence(ops, name="main", marks=None):
    """It has an argument for each value that `ops` may use."""
    types = {"h": "H", "g": "H", "v": "V", "p": "P"}
    types |= {name: f'!transform.op<"{name}">' for name in re.findall(r"%(\w+\.\w+)", ops)}
    arguments = ", ".join(f"%{name}: {type_} {(marks or {}).get(name, '')}" for name, type_ in types.items())
    return f"transform.named_sequence @{name}({arguments}) {{\n{ops}\ntransform.yield\n}}"


EVERYTHING = library(CALLED, *(sequence(ops, f"s{i}") for i, ops in enumerate(SAMPLES)))


def test_nothing_is_lost_in_any_spelling(upstream):
    generic = upstream.generic(EVERYTHING)
    for spelling in (EVERYTHING, upstream.opt(EVERYTHING), generic):
        module = mlirnb.parse(spelling)
        assert upstream.generic(module) == generic
        assert '"transform.' not in str(module)
    assert upstream.generic(generic_text(module.op)[0]) == generic


def test_we_print_what_upstream_does(upstream):
    (printed,) = reprinted([EVERYTHING])
    assert without_names(mlirnb.parse(printed)) == without_names(printed)


@pytest.mark.long
def test_we_read_what_mlir_24_prints(upstream, iree_opt):
    texts = reprinted([library(CALLED, sequence(ops)) for ops in SAMPLES if "lower_unpack" not in ops])
    newer = list(filter(None, [*reprinted(texts, tool=iree_opt), *reprinted(texts, GENERIC, tool=iree_opt)]))
    ours = [generic_text(mlirnb.parse(text).op)[0] for text in newer]
    assert len(newer) > len(texts)
    pairs = zip(reprinted(ours, tool=iree_opt), reprinted(newer, tool=iree_opt))
    assert all(
        back == printed or "tile_using_for " in printed or ".fuse " in printed for back, printed in pairs
    )


def test_the_samples_use_every_op():
    used = {op.name for op in mlirnb.parse(EVERYTHING).op.walk()}
    assert {name for name in DECLARATIONS if name.startswith("transform.")} - used == set()


def test_ops_consume_what_they_do_in_mlir(upstream):
    """MLIR refuses a consumed argument that is marked readonly."""
    cases, ours = [], []
    for ops, parsed in zip(SAMPLES, list(mlirnb.parse(EVERYTHING).op.ops)[-len(SAMPLES) :]):
        op = parsed.body.block.first_op
        for name in sorted(set(re.findall(r"%([hgvp]|\w+\.\w+)\b", ops))):
            cases.append((ops, name))
            ours.append(any(name_of(value) == f"%{name}" for value in consumed_operands(op)))
    texts = [library(CALLED, sequence(ops, marks={name: "{transform.readonly}"})) for ops, name in cases]
    assert [case for case, we, they in zip(cases, ours, upstream.refusals(texts)) if we != they] == []


READONLY = "{transform.readonly}"
TILE = "transform.structured.tile_using_for %h tile_sizes"
UNROLL = "transform.loop.unroll %h {factor = 2} : H"
WRONG_OPS = {
    f"%r:2 = {TILE} [4, 0, 8] : (H) -> (H, H)": "a loop for each tile size that is not 0, so it needs 3 results, not 2",
    f"%r:2 = {TILE} [%p] : (H) -> (H, H)": "the op has 2 operands, but this gives 1 types",
    f"%r:2 = {TILE} [4] : (H) -> (H, V)": "must be a handle to ops",
    "%r:2 = transform.structured.tile_using_for %h [4] : (H) -> (H, H)": "tile_sizes",
    "%r:2 = transform.structured.tile_using_forall %h : (H) -> (H, H)": "it needs num_threads or tile_sizes",
    "%r:3 = transform.structured.tile_using_forall %h tile_sizes [2, 2] : (H) -> (H, H, H)": "(tiled_op, forall_op)",
    "%r:2 = transform.structured.fuse %h tile_sizes [4, 4] : (H) -> (H, H)": "it needs 3 results, not 2",
    "%r:3 = transform.structured.fuse %h tile_sizes [4, 4] {use_forall} : (H) -> (H, H, H)": "one scf.forall",
    "%r:2 = transform.structured.fuse %h tile_sizes [4] interchange [1] : (H) -> (H, H)": "each below 1",
    "%r = transform.structured.interchange %h iterator_interchange = [1, 1] : (H) -> H": "a permutation of [0, 1]",
    "%r:3 = transform.structured.pad %h pad_to_multiple_of [4] : (H) -> (H, H, H)": "padding_dimensions, which are []",
    '%r:3 = transform.structured.pad %h {copy_back_op = "copy"} : (H) -> (H, H, H)': "linalg.copy, none",
    "%r:3 = transform.structured.pad %h {nofold_flags = [2]} : (H) -> (H, H, H)": "must be 0 or 1",
    "%r:3 = transform.structured.pack_transpose %h with_compute_op(%g) : (H, H) -> (H, H, H)": "outer_perm or",
    "%r:2 = transform.loop.peel %h : (H) -> (H, H)": '!transform.op<"scf.for">, which transform.cast can make',
    "transform.loop.unroll %h {factor = 0} : H": "its factor must be at least 1",
    "transform.loop.unroll %h : H": "it needs factor",
    "%r = transform.get_parent_op %h {nth_parent = 0} : (H) -> H": "at least 1",
    "%r = transform.get_operand %h[1, 1] : (H) -> V": "each of them once",
    "%r = transform.split_handle %h {overflow_result = 1} : (H) -> H": "one of its 1 result",
    "%r = transform.structured.match interface{Linalg} in %h : (H) -> H": "did you mean LinalgOp",
    "%r = transform.param.constant 1.0 -> !transform.param<f64>": "holds integers",
    "%r = transform.memref.erase_dead_alloc_and_stores %h : (H) -> H": "has no results",
    "transform.apply_patterns to %h { transform.apply_cse to %h : H } : H": "not transform.apply_cse",
    "%r = transform.foreach %h : H -> H { ^bb0(%x: H): }": "must yield",
    "transform.sequence %h : H failures(propagate) { ^bb0(%x: H, %y: H): }": "but its body takes",
    "transform.sequence %h : H failures(ignore) { ^bb0(%x: H): }": "one of propagate, suppress",
    f"transform.sequence %g : H failures(suppress) {{ ^bb0(%x: H): {UNROLL} {UNROLL} }}".replace("%h", "%x"): "%x is consumed twice",
    "transform.include @consume failures(propagate) (%h) : (H) -> ()": "@consume; did you mean @consumes",
    "transform.include @library::@none failures(propagate) (%h) : (H) -> ()": "no transform.named_sequence @none",
    "transform.include @consumes failures(propagate) (%v) : (V) -> ()": "@consumes takes",
    "transform.include @reads failures(propagate) (%h) : (H) -> ()": "@reads yields",
    "%r = transform.collect_matching @none in %h : (H) -> H": "there is no transform.named_sequence @none",
    "transform.collect_matching @consumes in %h : (H) -> ()": "@consumes is a matcher",
    "%r = transform.foreach_match in %h @reads -> @reads_two : (H) -> H": "@reads_two takes",
    "%r = transform.foreach_match in %h @reads -> @also_reads : (H) -> H": "@also_reads yields",
    "transform.structured.vectorise %h : H": "did you mean transform.structured.vectorize",
    "transform.iree.bufferize %h : (H) -> H": "transform.iree.bufferize; mlirnb lacks this op of the transform dialect",
}  # fmt: skip


def including(name, other, mark=READONLY):
    include = f"transform.include @{other} failures(propagate) (%h) : (H) -> ()"
    return f"transform.named_sequence @{name}(%h: H {mark}) {{ {include} transform.yield }}"


WRONG = {library(CALLED, sequence(ops)): words for ops, words in WRONG_OPS.items()} | {
    spelt_out(sequence("")): "module attributes {transform.with_named_sequence}",
    library(sequence(UNROLL, marks={"h": READONLY})): "transform.loop.unroll consumes %h, so mark it {transform.consumed}",
    library(CALLED, including("a", "consumes")): "transform.include consumes %h",
    library(sequence("", marks={"h": "{transform.readonly, transform.consumed}"})): "not both",
    library("transform.named_sequence private @a(H)"): "each argument of @a must be marked",
    library("transform.named_sequence @b(%h: H) { transform.yield }", including("a", "b")): "argument of @b must be marked",
    library("transform.named_sequence @a(%h: H) {}"): "must end in transform.yield",
    library("transform.named_sequence @a(%h: H) { transform.verify %h : H }"): "transform.yield",
    library("transform.named_sequence @a(%h: H) -> H { transform.yield }"): "must yield",
    library(including("a", "a")): "recursive, but @a includes @a",
    library(including("a", "b"), including("b", "c"), including("c", "a")): "@a includes @b",
}  # fmt: skip


@pytest.mark.parametrize("text", WRONG, ids=WRONG.values())
def test_a_mistake_is_named(text):
    with pytest.raises(mlirnb.ParseError, match=re.escape(WRONG[text])):
        mlirnb.parse(text)


def test_mlir_refuses_those_too(upstream):
    assert [WRONG[text] for text, refused in zip(WRONG, upstream.refusals(WRONG)) if not refused] == []


def test_an_op_that_we_lack_is_kept_in_generic_form():
    op = '"transform.iree.tile"(%h) ({ transform.yield }) {size = #transform.size<4>} : (H) -> !transform.tile<"a">'
    text = str(mlirnb.parse(library(sequence(f"%r = {op}"))))
    assert all(
        part in text for part in ('"transform.iree.tile"(%h)', "#transform.size<4>", '!transform.tile<"a">')
    )
    assert str(mlirnb.parse(text)) == text
