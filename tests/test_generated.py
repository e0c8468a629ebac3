"""Seeded programs give the same in every way of executing them. tools/compare_programs.py tries many more."""

import pytest
from generated import FAMILIES, affine_nests, program
from generated.comparing import compare
from generated.widths import WIDTHS

from mlirnb.passes.affine.dependences import Dependences


def assert_agrees(seed):
    compare(program(seed), [WIDTHS[seed // len(FAMILIES) % len(WIDTHS)]])


# In two classes, so that two processes share them.
class TestFirstHalf:
    @pytest.mark.parametrize("seed", range(120))
    def test_a_program(self, seed):
        assert_agrees(seed)


class TestSecondHalf:
    @pytest.mark.parametrize("seed", range(120, 240))
    def test_a_program(self, seed):
        assert_agrees(seed)


def test_upstream_takes_the_programs_for_valid(upstream):
    upstream.opt("\n// -----\n".join(program(seed).text for seed in range(240)), "", "--split-input-file")


def test_a_planted_fault_is_found(monkeypatch):
    monkeypatch.setattr(Dependences, "forbid", lambda *_: None)
    with pytest.raises(AssertionError, match="affine-loop"):
        for seed in range(FAMILIES.index(affine_nests), 240, len(FAMILIES)):
            assert_agrees(seed)
