"""Proofs by the solver alone. `prove` tests what it has proved, which would hide a fault in an encoding."""

from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.options import Options
from mlirnb.debug.prove.steps import Proof

PATIENT = Options(seconds=240)
"""A proof ends as soon as it is found, so this only spares a slow machine."""


def findings(solver, trace, options=PATIENT, *, is_pair=False):
    proof = Proof(trace, options, solver, is_pair=is_pair)
    proof.run()
    return proof.findings


def finding(solver, before, after):
    (only,) = findings(solver, BaseTrace.between(before, after), is_pair=True)
    return only


def assert_proved(solver, trace):
    assert trace.error is None
    failures = [
        f"{step}: {x.fault or x.reason}\n{step.diff}"
        for step, x in zip(trace, findings(solver, trace))
        if x.reason
    ]
    assert not failures, "\n".join(failures[:3])
