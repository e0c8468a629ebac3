"""StableHLO's syntax and rules. `stablehlo/ops.mlir` is written as it prints."""

import random
import re
from pathlib import Path

import numpy as np
import pytest

import mlirnb
from mlirnb.dialects import stablehlo
from mlirnb.display.highlight import highlight
from mlirnb.glossary import KEYWORDS, describe_type
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.printer import generic_text

from helpers.common import function, op_counts
from helpers.extras import needs_jax

FOLDER = Path(__file__).parent / "stablehlo"


def cases_in(path):
    return path.read_text().split("\n// -----\n")


PROGRAMS = {re.findall(r"func\.func @(\w+)", text)[0]: text for text in cases_in(FOLDER / "ops.mlir")}
INVALID = {
    f"{path.stem}-{number}": text
    for path in sorted(FOLDER.glob("invalid/*.mlir"))
    for number, text in enumerate(cases_in(path))
}
ARGUMENTS = "(%x: tensor<2x2xf32>, %s: tensor<f32>, %w: tensor<1x1x1xf32>)"
SHORT = {"X": "tensor<2x2xf32>", "S": "tensor<f32>", "W": "tensor<1x1x1xf32>"}


def lines_of(text):
    return [line.strip() for line in str(text).strip().splitlines()]


def with_op(op):
    return function(ARGUMENTS, re.sub(r"\b[XSW]\b", lambda name: SHORT[name[0]], f"%0 = {op}\nreturn"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_prints_as_it_was_written_also_from_generic_form(name):
    module = mlirnb.parse(PROGRAMS[name])
    assert lines_of(module)[1:-1] == lines_of(PROGRAMS[name])
    assert str(mlirnb.parse(generic_text(module.op)[0])) == str(module)
    assert str(mlirnb.parse(module.text(locations=True))) == str(module)


def test_the_programs_use_every_syntax():
    def syntax(name):
        row = DECLARATIONS[name]
        return str(row.assembly_format), *row.slots, *row.properties

    used = {syntax(name) for text in PROGRAMS.values() for name in op_counts(mlirnb.parse(text))}
    ours = [name for name in DECLARATIONS if name.startswith(("stablehlo.", "chlo.", "sdy."))]
    assert [name for name in ours if syntax(name) not in used] == []


GROUPS = "{batch_group_count = 1 : i64, feature_group_count = 1 : i64}"
CONVOLUTION = "stablehlo.convolution(%w, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window ="
RAW = (
    "raw input_feature_dimension = 2, input_spatial_dimensions = [1], kernel_input_feature_dimension = 1, "
    "kernel_output_feature_dimension = 2, kernel_spatial_dimensions = [0], output_feature_dimension = 2, "
    "output_spatial_dimensions = [1]"
)
SPELLINGS = {
    "stablehlo.add %x, %x : (X, X) -> X": "stablehlo.add %x, %x : X",
    "stablehlo.slice %x [0:2:1, 0:2:1] : (X) -> X": "stablehlo.slice %x [0:2, 0:2] : (X) -> X",
    "stablehlo.dynamic_slice %s, , sizes = [] : (S) -> S": "stablehlo.dynamic_slice %s, sizes = [] : (S) -> S",
    "stablehlo.compare #stablehlo<comparison_direction LT>, %s, %s : (S, S) -> tensor<i1>":
        "stablehlo.compare LT, %s, %s : (S, S) -> tensor<i1>",
    "stablehlo.constant() {value = dense<1.0> : S} : () -> S": "stablehlo.constant dense<1.0> : S",
    '"stablehlo.transpose"(%x) {permutation = dense<[1, 0]> : tensor<2xi64>} : (X) -> X':
        "stablehlo.transpose %x, dims = [1, 0] : (X) -> X",
    f"{CONVOLUTION} {{reverse = [1], stride = [1]}} {GROUPS} : (W, W) -> W":
        f"{CONVOLUTION} {{stride = [1], reverse = [true]}} {GROUPS} : (W, W) -> W",
    f'"stablehlo.convolution"(%w, %w) <{GROUPS}> {{dimension_numbers = #stablehlo.conv<{RAW}>, '
    "window_reversal = dense<true> : tensor<1xi1>} : (W, W) -> W":
        f"{CONVOLUTION} {{reverse = [true]}} {GROUPS} : (W, W) -> W",
    """stablehlo.reduce(%x init: %s) across dimensions = [0, 1] : (X, S) -> S
       reducer(%a: S loc("a"), %b: S loc(unknown)) {
         %sum = stablehlo.add %a, %b : S
         stablehlo.return %sum : S
       }""": "stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [0, 1] : (X, S) -> S",
}  # fmt: skip


@pytest.mark.parametrize("other", SPELLINGS, ids=lambda text: text[:40])
def test_other_spellings(other):
    assert str(with_op(other)) == str(with_op(SPELLINGS[other]))


def test_a_loop_whose_regions_name_their_values_differently_prints_in_generic_form():
    module = with_op("""
        "stablehlo.while"(%s) ({
        ^bb0(%a: S):
          %go = stablehlo.compare LT, %a, %s : (S, S) -> tensor<i1>
          stablehlo.return %go : tensor<i1>
        }, {
        ^bb0(%b: S):
          stablehlo.return %b : S
        }) : (S) -> S""")
    assert '"stablehlo.while"' in str(module)
    assert str(mlirnb.parse(str(module))) == str(module)


def test_ops_and_attributes_that_we_lack_are_kept():
    op = '"chlo.broadcast_add"(%x, %s) {a = #chlo<precision HIGH>, b = #stablehlo.type_extensions<bounds = [3]>}'
    assert op in str(with_op(f"{op} : (X, S) -> X"))


def test_an_einsum_in_a_form_that_is_not_verified_does_not_run():
    module = with_op('stablehlo.einsum %x, %x, config = "...j,jk->...k" : (X, X) -> X')
    with pytest.raises(mlirnb.RunError, match="not a letter for each dimension"):
        module.run(np.eye(2, dtype=np.float32), np.float32(0), np.ones((1, 1, 1), np.float32))


SUM = """
    %0 = stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [0] : (X, S) -> S
    return %0 : S""".replace("X", "tensor<3xf32>").replace("S", "tensor<f32>")


@mlirnb.pattern
def take_the_greater(op: stablehlo.AddOp, rewriter):
    rewriter.replace(op, stablehlo.MaximumOp.create(operands=op.operands, result_types=op.result_types))


@mlirnb.pattern
def double_the_total(op: stablehlo.AddOp, rewriter):
    if op.lhs is op.rhs:
        raise mlirnb.NoMatch("it does already")
    op.operands = [op.lhs, op.lhs]
    rewriter.notify_op_modified(op)


@pytest.mark.parametrize(
    ("rewrite", "shown"), [(take_the_greater, "applies stablehlo.maximum"), (double_the_total, "reducer(")]
)
def test_a_trace_shows_a_change_to_the_body_that_applies_stands_for(rewrite, shown):
    module = function("(%x: tensor<3xf32>, %s: tensor<f32>) -> tensor<f32>", SUM)
    (step,) = module.trace(rewrite)
    assert shown in str(step.after)
    assert shown in str(step.diff)
    assert module.run(np.float32([1, 5, 2]), np.float32(0)) == 8


@pytest.mark.parametrize("name", INVALID)
def test_a_broken_rule_is_named(name):
    rule = INVALID[name].partition("\n")[0].removeprefix("// ")
    with pytest.raises(mlirnb.ParseError) as raised:
        mlirnb.parse(INVALID[name])
    assert re.fullmatch(r"<text>:3:3: \S+ is invalid: (.*)", str(raised.value).partition("\n")[0])[1] == rule


REDUCE = "stablehlo.reduce(%x init: %s) applies stablehlo.{} across dimensions = [0, 1] : (X, S) -> S"
MISTAKES = {
    "stablehlo.mul %x, %x : X": "did you mean stablehlo.multiply?",
    "stablehlo.add(%x, %x) : X": "the operands of stablehlo.add have no parentheses",
    "chlo.erf %s": "write `: tensor<f32> -> tensor<f32>`",
    "stablehlo.gather %x, %x : X": 'stablehlo.gather has only the generic form: write "stablehlo.gather"(',
    "stablehlo.dot_general %x, %x : (X, X) -> X": "as in contracting_dims = [1] x [0]",
    "stablehlo.compare LESS, %s, %s : (S, S) -> S": "expected one of EQ, NE, GE, GT, LE, LT; did you mean LE?",
    "stablehlo.select %s, %s, %s : S": "the type of the values to choose from",
    "stablehlo.reduce_precision %s, format = f16 : S": "the exponent and the mantissa, as in e5m10",
    'stablehlo.constant "one"': "expected a constant such as dense<1.0> : tensor<f32>",
    "stablehlo.constant dense<1.0> : tensor<complex<f32>>": "are pairs such as (1.0, 2.0)",
    "stablehlo.slice %x [0:2, 0:99999999999999999999] : (X) -> X": "99999999999999999999 does not fit in i64",
    REDUCE.format("max"): "did you mean stablehlo.maximum?",
    REDUCE.format("and"): "not tensor<f32> (and I1)",
    f"{CONVOLUTION.replace('0, i', '1, i')} {{}}": "a layout has i, o and the spatial dimensions from 0 up",
    f"{CONVOLUTION} {{pad = [[1]]}}": "each dimension is padded by two numbers",
    f"{CONVOLUTION} {{stride = [1], stride = [2]}}": "stride is given twice",
    '"a.b"() {a = #stablehlo.gather<offset_dim = [1]>} : () -> S': "did you mean offset_dims?",
    '"a.b"() {a = #stablehlo.channel_handle<type = 1>} : () -> S': "#stablehlo.channel_handle also needs handle",
    '"a.b"() {a = #stablehlo.channel_handle<type = 1, type = 1>} : () -> S': "type is given twice",
    '"stablehlo.transpose"(%x) {permutation = [1, 0]} : (X) -> X': "its permutation must be an array<i64: …>",
    "sdy.sharding_constraint %x : X": "expected the <…> of a #sdy.sharding",
}


@pytest.mark.parametrize("op", MISTAKES, ids=lambda text: text[:40])
def test_mistakes(op):
    with pytest.raises(mlirnb.ParseError, match=re.escape(MISTAKES[op])):
        with_op(op)


def test_a_sharding_changes_nothing_on_one_device():
    module, x = mlirnb.parse(PROGRAMS["sharded"]), np.uint32([3, 4])
    lowered = module.apply("lower-stablehlo")
    assert not [name for name in op_counts(lowered) if name.startswith("sdy.")]
    assert module.run(x).tolist() == lowered.run(x).tolist() == [3, 4]


def test_every_attribute_and_type_has_a_sentence_to_hover_over():
    for kind in stablehlo.DIALECT.attributes:
        word = kind.name.removeprefix("stablehlo.").replace("transpose", "transpose_a")
        assert f"#{kind.name}" in KEYWORDS or word in KEYWORDS or kind.name == "stablehlo.token"
    assert "in order" in describe_type("!stablehlo.token")
    assert "The bounds say" in describe_type("tensor<?xf32, #stablehlo.bounds<3>>")
    line = highlight('"stablehlo.cross-replica-sum"(%x) {a = #stablehlo.gather<offset_dims = [1]>, b = #a.b}')
    assert re.findall(r'title="[^"]+">([^<]+)', line) == [
        "&quot;stablehlo.cross-replica-sum&quot;",
        "#stablehlo.gather",
        "offset_dims",
    ]


@needs_jax
@pytest.mark.parametrize("name", sorted(PROGRAMS.keys() - {"quantized"}))
def test_stablehlo_reads_what_we_print_and_we_read_what_it_prints(name):
    """JAX's context lacks the dialect of quantized types."""
    from jax.interpreters import mlir

    def theirs(text, generic=True):
        return mlir.ir.Module.parse(text, mlir.make_ir_context()).operation.get_asm(
            print_generic_op_form=generic
        )

    generic = theirs(PROGRAMS[name])
    for spelling in (PROGRAMS[name], theirs(PROGRAMS[name], generic=False), generic):
        module = mlirnb.parse(spelling)
        assert theirs(str(module)) == theirs(generic_text(module.op)[0]) == generic


@pytest.mark.long
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_mutated_program_is_a_module_or_a_parse_error(name):
    rng, text = random.Random(name), PROGRAMS[name]
    tokens = list(re.finditer(r'[%^@]?[\w.]+|"[^"]*"|\S', text))
    for _ in range(40):
        victim = rng.choice(tokens)
        other = rng.choice(["", rng.choice(tokens)[0], "-1", "0", "?", "99999999999999999999", "[]"])
        try:
            module = mlirnb.parse(text[: victim.start()] + other + text[victim.end() :])
        except mlirnb.ParseError as error:
            assert re.match(r"<text>:\d+:\d+: ", str(error))
        else:
            assert str(mlirnb.parse(str(module))) == str(module)
