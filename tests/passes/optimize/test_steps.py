"""`optimize` reaches its speed through small steps, and chooses by its target alone."""

import re

import numpy as np
import pytest

import mlirnb
from mlirnb.target import targets

from helpers.common import assert_same, function, op_counts

SCREEN = 50
"""In lines."""


def scheduling_steps(trace):
    return trace.find(lambda step: step.pass_name in ("pack-operands", "linalg-vectorize"))


def test_a_matmul_is_made_fast_by_steps_that_each_fit_a_screen(rng):
    trace = mlirnb.examples.matmul(256).trace("optimize{target=avx512}")
    steps = scheduling_steps(trace)
    wanted = [
        "pack_into_panels",
        "tile_into_register_tiles",
        "fuse_into_destination",
        "tile_into_terms",
        "read_from_panel",
        "vectorize",
        "hoist_accumulator",
        "contract_to_fmas",
    ]
    names = iter(step.pattern for step in steps)
    assert all(name in names for name in wanted)
    for step in steps:
        changed = [line for line in step.diff.splitlines() if line.startswith(("+", "-"))]
        assert len(changed) <= SCREEN, step.diff
        assert len(step.source.splitlines()) <= SCREEN
        assert "memref" not in str(step.after) and " mod " not in str(step.after)
    a, b = rng.standard_normal((2, 256, 256), "f")
    assert_same(trace.result.compile()(a, b), a @ b, 1e-3)


@pytest.mark.parametrize(
    "formula, shapes, dynamic",
    [
        ("ik,kj->ij", [(203, 1024), (1024, 77)], False),
        ("ik,kj->ij", [(301, 40), (40, 37)], True),
        ("hik,kj->hij", [(9, 13, 1024), (1024, 32)], False),
    ],
    ids=["ragged", "dynamic", "rest within a block"],
)
def test_blocks_for_the_cache_keep_the_values(rng, formula, shapes, dynamic):
    a, b = (rng.integers(-3, 4, shape).astype("f") for shape in shapes)
    trace = mlirnb.from_einsum(formula, a, b, dynamic=dynamic).trace("optimize{target=avx2}")
    assert trace.find("tile_for_the_cache") and trace.find("split")
    np.testing.assert_array_equal(trace.result.compile()(a, b), a @ b)


def test_a_residual_that_the_matmul_reads_too_is_not_copied(rng):
    t = "tensor<24x24xf32>"
    module = function(
        f"(%a: {t}) -> {t}",
        f"""%room = tensor.empty() : {t}
        %x = linalg.abs ins(%a : {t}) outs(%room : {t}) -> {t}
        %product = linalg.matmul ins(%x, %a : {t}, {t}) outs(%a : {t}) -> {t}
        %r = linalg.add ins(%product, %x : {t}, {t}) outs(%room : {t}) -> {t}
        return %r : {t}""",
    )
    optimized, a = module.apply("optimize{target=avx2}"), rng.standard_normal((24, 24), "f")
    assert "memref.copy" not in op_counts(optimized)
    assert_same(optimized.compile()(a), abs(a) @ a + a + abs(a), 1e-4)


@pytest.mark.parametrize("target", targets.TARGETS)
def test_a_target_gives_the_same_ir_on_any_machine(monkeypatch, target):
    texts = set()
    for host in ("avx512", "baseline"):
        monkeypatch.setattr(targets, "host_name", lambda host=host: host)
        texts.add(str(mlirnb.examples.mlp().apply(f"optimize{{target={target}}}")))
    assert len(texts) == 1
    assert ("fma" in texts.pop()) == mlirnb.Target.named(target).has_fma


@pytest.mark.parametrize("target", ["avx512", "avx2", "neon"])
@pytest.mark.parametrize("size", [7, 24, 56, 80, 103])
def test_vectors_fill_whole_registers(target, size):
    """LLVM would move the lanes of any other one at a time."""
    a = np.zeros((size, size), "f")
    text = str(mlirnb.from_einsum("ik,kj->ij", a, a).apply(f"optimize{{target={target}}}"))
    shapes = set(re.findall(r"vector<([0-9x]+)x[fi]", text))
    lanes = mlirnb.Target.named(target).lanes(32)
    assert shapes and all(int(shape) % lanes == 0 or int(shape).bit_count() == 1 for shape in shapes)


@pytest.mark.parametrize("target", targets.TARGETS)
@pytest.mark.parametrize("rows", [2, 7, 13])
def test_a_loaded_vector_serves_several_rows(target, rows):
    """A tile of one row would wait for the cache."""
    a, b = np.zeros((rows, 512), "f"), np.zeros((512, 512), "f")
    text = str(mlirnb.from_einsum("ik,kj->ij", a, b).apply(f"optimize{{target={target}}}"))
    assert re.search(r"iter_args\(%\w+ = %\w+, ", text)


@pytest.mark.parametrize(
    "pipeline, words",
    [
        ("optimize{target=avx521}", "no target named avx521; did you mean avx512"),
        ("linalg-vectorize{target=abacus}", "there are host, avx512, avx2, neon, baseline"),
        ("optimize{width=4}", "optimize has no option width; it has target"),
        ("lower-tosa{target=avx2}", "lower-tosa takes no options"),
    ],
)
def test_a_wrong_target(pipeline, words):
    with pytest.raises(mlirnb.PassError, match=words):
        mlirnb.examples.matmul(4).apply(pipeline)


def test_the_explorer_follows_a_schedule_to_its_end(rng):
    matmul = mlirnb.examples.matmul(16)
    explorer = matmul.explore("linalg-vectorize{target=avx2}")
    explorer.apply([step.pattern for step in explorer.choices].index("tile_into_register_tiles"))
    while explorer.choices:
        explorer.apply(0)
    assert "vector.fma" in str(explorer.module)
    a, b = rng.standard_normal((2, 16, 16), "f")
    assert_same(explorer.module.run(a, b), a @ b, 1e-4)
