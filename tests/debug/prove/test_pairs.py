"""What the solver alone finds of two modules. The labels in pairs.mlir are model-labelled."""

import random
from pathlib import Path
from time import perf_counter

import numpy as np
import pytest

import mlirnb
from mlirnb.core.module import shared_op
from mlirnb.debug.check.options import Options
from mlirnb.debug.prove.attempts import Attempt
from mlirnb.debug.prove.edits import Index
from mlirnb.rewrite.recording import Recording

from helpers.common import sampled
from helpers.generated.mutants import mutant
from helpers.proofs import finding

TESTS = Path(__file__).parents[2]


def pieces(path):
    return (TESTS / path).read_text().split("\n// -----\n")


def labelled(label):
    texts = [text for text in pieces("debug/prove/pairs.mlir") if text.startswith(f"// {label}: ")]
    return pytest.mark.parametrize("text", texts, ids=lambda text: text.partition("\n")[0].partition(": ")[2])


def both(text):
    return [mlirnb.parse(half) for half in text.split("\n// becomes\n")]


def is_proved_in_any_way(solver, before, after, seconds):
    """As wholes, or on the ops that differ."""
    modules = shared_op(before), shared_op(after)

    def attempt():
        return Attempt(solver, perf_counter() + seconds, Options(), lambda *_: None)

    return not (
        attempt().on_modules(*modules).reason
        and attempt().on_step(Index(Recording.between(*modules).weave), 0).reason
    )


@labelled("proved")
def test_a_right_pair_is_proved(solver, text):
    assert finding(solver, *both(text)).reason == ""


@labelled("wrong")
def test_a_wrong_pair_has_a_counterexample_that_shows_it_again(solver, text):
    before, after = both(text)
    verdict = finding(solver, before, after).fault
    names = {"np": np, "mlirnb": mlirnb, "before": before, "after": after, "verdict": verdict}
    assert list(map(str, eval(verdict.call, names).differences)) == list(map(str, verdict.differences)) != []
    assert not is_proved_in_any_way(solver, before, after, 10)


@labelled("unproved")
def test_what_does_not_hold_or_cannot_be_known_is_not_proved(solver, text):
    assert not is_proved_in_any_way(solver, *both(text), 10)


WRONG = [text for text in pieces("debug/check/verdicts/pairs.mlir") if "// verdict: wrong" in text]


@pytest.mark.parametrize(
    "text", sampled(WRONG, 25), ids=lambda text: text.partition("// case: ")[2].split()[0]
)
def test_what_check_finds_wrong_is_not_proved(solver, text):
    assert not is_proved_in_any_way(solver, *both(text), 1)


PROGRAMS = pieces("symbolic/programs.mlir")


@pytest.mark.usefixtures("brief_checks")
@pytest.mark.parametrize("seed", sampled(range(4 * len(PROGRAMS)), 50))
def test_no_test_refutes_a_mutant_that_is_proved(solver, seed):
    original = mlirnb.parse(PROGRAMS[seed % len(PROGRAMS)])
    if changed := mutant(original, random.Random(seed)):
        for pair in ((original, changed), (changed, original)):
            assert not is_proved_in_any_way(solver, *pair, 0.3) or mlirnb.check(*pair).status != "wrong"
