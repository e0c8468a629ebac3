"""The MLIR files beside this one, `PASS.mlir` or `PASS.TOPIC.mlir`. `cases.py` explains their directives."""

from dataclasses import fields
from pathlib import Path

import pytest
from passes.filecheck.cases import SEPARATOR, load_cases
from passes.filecheck.runner import run_case, traced

from mlirnb.rewrite.passes import PASSES

CASES = {path.stem: load_cases(path) for path in sorted(Path(__file__).parent.glob("*.mlir"))}
BY_PASS = {}
for stem, cases in CASES.items():
    BY_PASS.setdefault(stem.partition(".")[0], []).extend(cases)


@pytest.mark.parametrize("case", [case for cases in CASES.values() for case in cases], ids=str)
def test_a_case(case):
    run_case(case)


@pytest.mark.parametrize("name", CASES)
def test_upstream_accepts_the_results(upstream, name):
    results = [str(traced(case).result) for case in CASES[name] if not case.errors]
    accepted = upstream.opt(f"\n{SEPARATOR}\n".join(results), "", "--split-input-file")
    assert len(accepted.split(SEPARATOR)) == max(len(results), 1)


def test_each_of_our_passes_has_a_file():
    ours = {name for name, pass_type in PASSES.items() if pass_type.__module__.startswith("mlirnb.")}
    assert BY_PASS.keys() == ours


# The patterns of lower-dialects are those of the passes that it runs.
@pytest.mark.parametrize("name", [name for name in BY_PASS if name != "lower-dialects"])
def test_each_pattern_is_applied_in_some_case(name):
    required = [option for option in fields(PASSES[name]) if "example" in option.metadata]
    pass_ = PASSES[name](**{option.name: option.metadata["example"] for option in required})
    applied = {step.pattern for case in BY_PASS[name] for step in traced(case) if step.pass_name == name}
    inherited = [base().patterns() for base in type(pass_).__bases__ if base in PASSES.values()]
    applied |= {pattern.name for patterns in inherited for pattern in patterns}  # They have their own cases.
    assert {pattern.name for pattern in pass_.patterns()} - applied == set()
