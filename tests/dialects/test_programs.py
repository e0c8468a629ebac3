"""Every op outside TOSA, StableHLO and the llvm dialect, in programs that upstream reads and runs too."""

import random
import re

import numpy as np
import pytest

import mlirnb
from mlirnb.dialects.linalg import NAMED
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.registry import is_built_in

from helpers.common import EXECUTORS, PROGRAMS, assert_agree, assert_same, each_executor, function, op_counts

RUNNABLE = [name for name in PROGRAMS if not name.endswith("read only")]
TOKEN = re.compile(r'[%^@]?[\w.]+|"[^"]*"|\S')


def without_addresses(output):
    return re.sub(r"0x[0-9a-f]+", "", output).split()


@pytest.mark.parametrize("name", PROGRAMS)
def test_nothing_is_lost_in_any_spelling(upstream, name):
    generic = upstream.generic(text := PROGRAMS[name])
    for spelling in (text, upstream.opt(text), generic):
        assert upstream.generic(mlirnb.parse(spelling)) == generic


@pytest.mark.parametrize("name", RUNNABLE)
def test_programs_print_what_the_runner_does(upstream, name, capsys):
    module, wanted = (
        mlirnb.parse(PROGRAMS[name]),
        without_addresses(upstream.execute(PROGRAMS[name]).decode()),
    )
    lowered = module.apply("lower-to-loops,lower-affine,canonicalize,cse")
    upstream.opt(lowered)
    for execute in (*(executor(module) for executor in EXECUTORS.values()), lowered.run, lowered.compile()):
        execute()
        assert without_addresses(capsys.readouterr().out) == wanted


def test_the_programs_use_every_op_that_no_table_tests():
    used = {name for text in PROGRAMS.values() for name in op_counts(mlirnb.parse(text))}
    tabled = ("tosa.", "arith.", "math.", "index.", "transform.", "stablehlo.", "chlo.", "sdy.", "llvm.")
    assert {name for name in DECLARATIONS if not name.startswith(tabled)} - used - set(NAMED) == set()


def test_we_know_every_op_of_upstreams_dialects(upstream):
    headers = [
        *(upstream.ROOT / "include/mlir/Dialect").glob("*/IR/*.h.inc"),
        upstream.ROOT / "include/mlir/IR/BuiltinOps.h.inc",
    ]
    pattern = re.compile(r'getOperationName\(\) \{\s*return ::llvm::StringLiteral\("([\w.]+)"\)')
    theirs = {name for header in headers for name in pattern.findall(header.read_text())}
    theirs = {name for name in theirs if is_built_in(name.partition(".")[0])}
    assert len(theirs) > 400
    assert theirs - DECLARATIONS.keys() == set()


def mutated(text, rng):
    tokens = list(TOKEN.finditer(text))
    victim, other = rng.choice(tokens), rng.choice(tokens)[0]
    replacement = rng.choice(
        ["", other, f"{victim[0]} {other}", "-1", "0", "?", "99999999999999999999", "[]"]
    )
    return text[: victim.start()] + replacement + text[victim.end() :]


@pytest.mark.parametrize("name", PROGRAMS)
@pytest.mark.long
def test_a_mutated_program_is_a_module_or_a_parse_error(upstream, name):
    rng, refused = random.Random(name), 0
    for spelling in (PROGRAMS[name], upstream.generic(PROGRAMS[name])):
        for _ in range(60):
            try:
                module = mlirnb.parse(mutated(spelling, rng))
            except mlirnb.ParseError as error:
                assert re.match(r"<text>:\d+:\d+: ", str(error))
                refused += 1
            else:
                assert str(mlirnb.parse(str(module))) == str(module)
    assert refused > 60


def operand_shapes(name):
    """Sizes that fit a named op: each loop has its own, and windows have a stride of 2."""
    row = NAMED[name]
    if name == "linalg.contract":
        return [(2, 3), (3, 4), (2, 4)]
    if not row.subscripts:
        return [() if name == "linalg.fill" else (2, 3)] * row.inputs + [(2, 3)]
    sizes = {letter: 2 + position % 2 for position, letter in enumerate(row.loops)}
    stride = 1 if name[-1] == "d" else 2
    return [
        tuple(sizes[s] if len(s) == 1 else (sizes[s[0]] - 1) * stride + sizes[s[2]] for s in operand.split())
        for operand in row.subscripts.split(",")
    ]


@pytest.mark.parametrize("name", [name for name in NAMED if name != "linalg.fill_rng_2d"])
def test_named_ops_mean_what_upstreams_do(upstream, name, rng):
    shapes, windows = operand_shapes(name), NAMED[name].subscripts.count("+")
    element = "i32" if "_q" in name or "quantized" in name or "unsigned" in name else "f32"
    elements = ["i1" if name == "linalg.select" and not i else element for i in range(len(shapes))]
    types = [
        f"tensor<{''.join(f'{n}x' for n in shape)}{e}>" if shape or i == len(shapes) - 1 else e
        for i, (shape, e) in enumerate(zip(shapes, elements))
    ]
    traits = {
        "linalg.elementwise": "kind=#linalg.elementwise_kind<sub>",
        "linalg.contract": "indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]",
    }.get(name, f"{{strides = dense<2> : tensor<{windows}xi64>}}" if windows and name[-1] != "d" else "")
    *inputs, out = names = [f"%a{i}" for i in range(len(types))]
    module = function(
        f"({', '.join(map(': '.join, zip(names, types)))}) -> {types[-1]}",
        f"""%r = {name} {traits} ins({", ".join(inputs)} : {", ".join(types[:-1])}) outs({out} : {types[-1]}) -> {types[-1]}
        return %r : {types[-1]}""",
    )
    generalized = mlirnb.parse(
        upstream.opt(module, "linalg-generalize-named-ops,linalg-morph-ops{category-to-generic}")
    )
    assert op_counts(generalized)["linalg.generic"] == 1
    low, dtypes = 0.1 if element == "f32" else -5, {"f32": "f", "i32": "i", "i1": bool}
    arguments = [
        np.asarray(rng.uniform(low, 5, shape)).astype(dtypes[e]) for shape, e in zip(shapes, elements)
    ]
    arguments = [x | 1 if element == "i32" else x for x in arguments]  # No divisor is zero.
    assert_agree(generalized.run, module.run, *arguments)
    assert_agree(generalized.run, module.apply("lower-to-loops").run, *arguments)


@each_executor
def test_ops_that_upstream_cannot_run(execute, rng):
    t, tiles = "tensor<4x5xf32>", "tensor<2x2x2x3xf32>"
    module = function(
        f"(%x: {t}, %at: tensor<2x1xindex>, %room: {tiles}, %pad: f32) -> ({t}, {t}, {tiles}, {t})",
        f"""%soft = linalg.softmax dimension(1) ins(%x : {t}) outs(%x : {t}) -> {t}
        %rows = tensor.gather %x[%at] gather_dims([0]) : ({t}, tensor<2x1xindex>) -> tensor<2x5xf32>
        %mixed = tensor.scatter %rows into %soft[%at] scatter_dims([0]) unique : (tensor<2x5xf32>, {t}, tensor<2x1xindex>) -> {t}
        %packed = linalg.pack %x padding_value(%pad : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %room : {t} -> {tiles}
        %plain = linalg.unpack %packed inner_dims_pos = [0, 1] inner_tiles = [2, 3] into %soft : {tiles} -> {t}
        return %soft, %mixed, %packed, %plain : {t}, {t}, {tiles}, {t}""",
    )
    x = rng.standard_normal((4, 5), "f")
    soft = np.exp(x) / np.exp(x).sum(1, keepdims=True)
    packed = np.pad(x, [(0, 0), (0, 1)], constant_values=7).reshape(2, 2, 2, 3).transpose(0, 2, 1, 3)
    wanted = soft, np.array([soft[0], x[1], soft[2], x[3]]), packed, x
    assert_same(execute(module)(x, np.array([[3], [1]]), np.zeros_like(packed), 7), wanted)
