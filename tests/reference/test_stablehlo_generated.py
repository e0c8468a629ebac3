"""Generated StableHLO programs: the reference against XLA, and each way to execute them against the reference."""

import pytest

import mlirnb

from helpers.extras import needs_jax
from helpers.generated.stablehlo import FAMILIES, assert_same, program

WAYS = {
    "lowered": lambda module: module.apply("lower-stablehlo").run,
    "compiled": lambda module: module.compile(),
    "optimized": lambda module: module.apply("optimize").compile(),
}


def seeds(first, stop):
    """Each round has a program of every family."""
    return range(first * len(FAMILIES), stop * len(FAMILIES))


def compare(seed, way):
    static, dynamic = program(seed), program(seed, dynamic=True)
    wanted = mlirnb.parse(static.text).run(*static.arguments)
    assert_same(dynamic, mlirnb.parse(dynamic.text).run(*dynamic.arguments), wanted)
    chosen = dynamic if seed // len(FAMILIES) % 2 else static
    assert_same(chosen, WAYS[way](mlirnb.parse(chosen.text))(*chosen.arguments), wanted)


@pytest.mark.parametrize("seed", seeds(0, 4))
def test_the_lowering_agrees(seed):
    compare(seed, "lowered")


@pytest.mark.long
@pytest.mark.parametrize("seed", seeds(4, 14))
def test_the_lowering_agrees_on_more(seed):
    compare(seed, "lowered")


@pytest.mark.parametrize("seed", [6, 35, 64])
def test_native_code_agrees(seed):
    compare(seed, "optimized")


@pytest.mark.long
@pytest.mark.parametrize("way", ["compiled", "optimized"])
@pytest.mark.parametrize("seed", seeds(14, 16)[::3])
def test_native_code_agrees_on_more(seed, way):
    compare(seed, way)


@needs_jax
@pytest.mark.parametrize("seed", [seed for seed in seeds(0, 16) if not program(seed).unlike_xla])
def test_xla_agrees(seed):
    from helpers import xla

    case = program(seed)
    wanted = xla.run(case.text, case.arguments)
    assert_same(case, mlirnb.parse(case.text).run(*case.arguments), wanted, zeros_have_signs=False)
