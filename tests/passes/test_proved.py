"""The solver proves our own lowerings and canonicalizations, step by step. test_identities.py has those of arith."""

from pathlib import Path

import numpy as np
import pytest

import mlirnb

from helpers.common import sampled
from helpers.proofs import assert_proved, findings
from helpers.tosa_cases import CASES, elementwise_cases
from helpers.tosa_programs import Program, one_op

PASSES = (
    "canonicalize.arith canonicalize canonicalize.branches canonicalize.shapes cse dce licm fold-constants"
)
PASSES += " convert-math-to-libm convert-elementwise-to-linalg linalg-fuse-elementwise-ops linalg-generalize-named-ops"
PASSES += " convert-linalg-to-affine-loops tosa-to-arith tosa-to-scf tosa-to-tensor tosa-to-linalg-named"
UNPROVED = {
    "canonicalize.branches": {
        "erase_unused_block_arguments",
        "stop_carrying_unchanged",
        "call_directly",
        "erase_unused",
    },
    "canonicalize.shapes": {"inline_single_iteration"},
}
"""Of loops that change their form, and of functions as values."""


@pytest.mark.parametrize("case", sampled(elementwise_cases(), 50), ids=lambda case: case[0])
def test_an_elementwise_op_of_tosa(solver, case):
    """For any sizes, whether they broadcast or not, and for any shifts and zero points."""
    name, operands, result, attributes = case
    for dynamic in (False, True):
        program = Program()
        singles = [
            program.value(x if result.dtype.kind not in "iu" else x[None]) for x in operands if not np.ndim(x)
        ]
        program.dynamic = dynamic
        made = program.op(name, [*(x for x in operands if np.ndim(x)), *singles], result, attributes)
        assert_proved(solver, program.module(made).trace("lower-tosa"))


def mixes_floats(case):
    return case[0] == "resize" and "BILINEAR" in case[3] and case[2].dtype.kind == "f"


OTHERS = [case for cases in CASES.values() for case in cases if not mixes_floats(case)]


@pytest.mark.parametrize("case", sampled(OTHERS, 8), ids=lambda case: case[0])
def test_another_op_of_tosa(solver, case):
    assert_proved(solver, one_op(*case)[0].trace("lower-tosa"))


@pytest.mark.parametrize("name", sampled(PASSES.split(), 6))
def test_the_cases_of_a_pass(solver, name):
    unproved = set()
    for text in (Path(__file__).parent / "filecheck" / f"{name}.mlir").read_text().split("\n// -----\n"):
        trace = mlirnb.parse(text).trace(text.partition("// RUN: ")[2].partition("\n")[0])
        for step, finding in zip(trace, findings(solver, trace)):
            assert finding.fault is None, finding.fault
            unproved |= {step.pattern} if finding.reason else set()
    assert unproved == UNPROVED.get(name, set())
