"""Seeded programs give the same in every way of executing them. tools/compare_programs.py tries many more."""

import random
import re
from functools import partial

import pytest

import mlirnb
from mlirnb.analysis.dependences import Dependences

from helpers.generated import FAMILIES, affine_nests, on_memrefs, on_tensors, program
from helpers.generated.comparing import Outcome, compare
from helpers.generated.widths import WIDTHS


def assert_agrees(seed):
    compare(program(seed), [WIDTHS[seed // len(FAMILIES) % len(WIDTHS)]])


def some_long(seeds):
    return [
        pytest.param(seed, marks=[pytest.mark.long] * (at >= len(seeds) / 2)) for at, seed in enumerate(seeds)
    ]


# In two classes, so that two processes share them.
class TestFirstHalf:
    @pytest.mark.parametrize("seed", some_long(range(60)))
    def test_a_program(self, seed):
        assert_agrees(seed)


class TestSecondHalf:
    @pytest.mark.parametrize("seed", some_long(range(60, 120)))
    def test_a_program(self, seed):
        assert_agrees(seed)


@pytest.mark.parametrize("seed", range(20))
def test_operands_may_have_room_to_spare(seed):
    family = on_tensors if seed % 4 else on_memrefs
    compare(family(random.Random(seed), spare=1 + seed % 2), WIDTHS[:1])


def suits_upstream(found):
    """The harness copies each argument. Upstream misjudges empty loops, cuts the indices of a transfer to 32 bits,
    and takes no snapshot in `to_tensor`."""
    is_extreme = any(0 in x[2] if isinstance(x, tuple) else x >= 2**31 for x in found.arguments)
    return not (found.overlaps or is_extreme or re.search(r"[<x]0x|to_tensor", found.text))


@pytest.mark.parametrize("seed", [seed for seed in range(50) if suits_upstream(program(seed))])
def test_the_interpreter_agrees_with_upstream(upstream, seed):
    found = program(seed)
    if (expected := Outcome.of(mlirnb.parse(found.text).run, found)).error:
        pytest.skip("the program is undefined")
    Outcome.of(partial(upstream.run, found.text), found).assert_matches(expected, "upstream")


def test_a_planted_fault_is_found(monkeypatch):
    monkeypatch.setattr(Dependences, "first_broken", lambda *_: None)
    with pytest.raises(AssertionError, match="affine-loop"):
        for seed in range(FAMILIES.index(affine_nests), 240, len(FAMILIES)):
            assert_agrees(seed)
