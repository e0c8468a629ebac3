"""We print what `mlir-opt` prints, apart from names, aliases and line ends. CHECK lines would notice anything else."""

import random
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from xdsl.dialects.builtin import UnitAttr

import mlirnb
from mlirnb.ir.names import clone
from mlirnb.ir.printer import generic_text, print_module

from helpers.common import PROGRAMS, function
from helpers.spellings import GENERIC, pieces_of, reprinted, without_names

TESTS = Path(__file__).parent.parent
ONE_OF_EACH = [
    *PROGRAMS.values(),
    *pieces_of(TESTS / "dialects/llvm/ops.mlir"),
    *pieces_of(TESTS / "dialects/spellings.mlir"),
]
KEPT_AS_TEXT = re.compile(r"#llvm\.(alias_scope|di_label)(?=<)")
"""Where it has no alias for one, MLIR leaves out its name. A file has an alias there."""
MASKED = re.compile(r"(vector\.mask %(?:, %)? \{) (?:% = )?(.*?)(?: vector\.yield [^}]*)? \} :")
"""The op inside keeps a line and a name of its own, so that a step can show it."""


def comparable(text):
    return MASKED.sub(r"\1 \2 } :", KEPT_AS_TEXT.sub("", without_names(text)))


def assert_printed_alike(texts):
    for custom, generic in zip(reprinted(texts), reprinted(texts, GENERIC)):
        for spelling in (custom, generic):
            assert comparable(mlirnb.parse(spelling)) == comparable(custom)


def test_every_op(upstream):
    assert all(reprinted(ONE_OF_EACH))
    assert_printed_alike(ONE_OF_EACH)


@pytest.mark.long
def test_generic_form(upstream):
    for generic in reprinted(ONE_OF_EACH, GENERIC):
        assert without_names(generic_text(mlirnb.parse(generic).op)[0]) == without_names(generic)


@pytest.mark.long
def test_the_inputs_of_the_other_tests(upstream):
    files = [*TESTS.glob("passes/filecheck/*.mlir"), *TESTS.glob("debug/check/verdicts/*.mlir")]
    texts = [text for path in sorted(files) for text in pieces_of(path) if "hlo." not in text]
    texts = [text for text in reprinted(texts) if text and "dense_resource" not in text]
    assert len(texts) > 300
    for text in texts:
        assert comparable(mlirnb.parse(text)) == comparable(text)


@pytest.mark.long
def test_any_op_may_have_an_attribute(upstream):
    """Some custom forms have no place for one, or one that MLIR cannot read back."""
    modules = [clone(mlirnb.parse(text).op) for text in ONE_OF_EACH]
    for op in (op for module in modules for op in module.walk() if op.name != "linalg.yield"):
        is_implied = op.parent_op() is not None and op.parent_op().name.startswith("linalg.")
        op.attributes |= {} if is_implied else {"user.note": UnitAttr()}
    wanted = reprinted([generic_text(module)[0] for module in modules], GENERIC)
    assert all(wanted)
    assert reprinted(list(map(print_module, modules)), GENERIC) == wanted


@pytest.mark.parametrize(
    ("op", "words"),
    [
        ('"memref.dma_wait"(%m, %n, %i) : (memref<4xi32>, i32, index) -> ()', "must be an index, not i32"),
        ('"affine.dma_wait"(%m, %i, %i) : (memref<4xi32>, index, index) -> ()', "needs tag_map"),
        ('"cf.assert"(%i) <{msg = ""}> : (index) -> ()', "must be an i1, not index"),
    ],
)
def test_a_generic_op_that_no_custom_form_could_say_is_refused(op, words):
    with pytest.raises(mlirnb.ParseError, match=words):
        function("(%m: memref<4xi32>, %n: i32, %i: index)", f"{op}\nreturn")


def test_a_transfer_as_xdsl_writes_it(upstream):
    types = "memref<4xi32>, index, memref<4xi32>, index, index, memref<4xi32>, index"
    op = '"memref.dma_start"(%m, %i, %m, %i, %i, %m, %i) {operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 1, 1>}'
    module = function("(%m: memref<4xi32>, %i: index)", f"{op} : ({types}) -> ()\nreturn")
    assert "memref.dma_start %arg0[%arg1]" in upstream.opt(upstream.opt(module))


def assert_attributes_printed_alike(attributes):
    text = "\n".join(f'"user.holds"() {{value = {attribute}}} : () -> ()' for attribute in attributes)
    assert str(mlirnb.parse(text)).splitlines() == reprinted([text])[0].splitlines()


FLOATS = {"f64": np.float64, "f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}


@pytest.mark.parametrize("name", FLOATS)
def test_floats(upstream, name, rng):
    dtype = np.dtype(FLOATS[name])
    round_ones = [
        digits * 10.0**power for digits in (1, 2.5, 123456, 9999999, 1234567) for power in range(-12, 13)
    ]
    with np.errstate(over="ignore"):
        chosen = np.array([0, -0.0, np.inf, -np.inf, np.nan, *round_ones]).astype(dtype)
    values = np.concatenate([chosen, np.frombuffer(rng.bytes(200 * dtype.itemsize), dtype)])
    bits = values.view(f"u{dtype.itemsize}")
    assert_attributes_printed_alike(f"dense<0x{each:X}> : tensor<{name}>" for each in bits)
    assert_attributes_printed_alike(f"[0x{each:X} : {name}]" for each in bits[: len(chosen)])


def affine_expression(rng, depth):
    if not depth:
        return rng.choice(["d0", "d1", "d0", "s0", "s1", str(rng.randint(-3, 8))])
    left, sign = affine_expression(rng, depth - 1), rng.choice("+ + + - * * floordiv ceildiv mod".split())
    right = (
        affine_expression(rng, rng.randrange(depth)) if sign in "+-" else rng.choice([1, 2, 2, 4, 6, "s0"])
    )
    return f"({left} {sign} {right})"


def test_affine_expressions(upstream):
    rng = random.Random(0)
    expressions = (affine_expression(rng, rng.randint(1, 4)) for _ in range(500))
    assert_attributes_printed_alike(f"affine_map<(d0, d1)[s0, s1] -> ({each})>" for each in expressions)
