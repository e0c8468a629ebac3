"""Tests a trace briefly, proves what it can of it, tests the rest, and gives the verdict."""

from __future__ import annotations

from dataclasses import replace

from mlirnb.core.trace import BaseTrace, Step
from mlirnb.debug.check import doubts
from mlirnb.debug.check.checking import check
from mlirnb.debug.check.options import Options, as_series, series
from mlirnb.debug.check.pairs import OF_A_PAIR
from mlirnb.debug.prove import reporting
from mlirnb.debug.prove.attempts import Finding
from mlirnb.debug.prove.steps import Proof, blames
from mlirnb.debug.verdict import StepProof, Verdict
from mlirnb.smt.solver import Solver


def _about(step: Step, finding: Finding, verdict: Verdict) -> StepProof:
    if blames(verdict, step.index) or finding.fault is not None:
        return StepProof(step, "wrong", fault=verdict if finding.fault is None else finding.fault)
    if not finding.reason:
        return StepProof(step, "proved", caveats=reporting.sentences(finding.caveats))
    is_tested = verdict.status == "tested" and step not in verdict.skip_reasons
    return StepProof(step, "tested" if is_tested else "unknown", finding.reason)


def _with_proofs(verdict: Verdict, trace: BaseTrace, findings: list[Finding], options: Options) -> Verdict:
    proofs = [_about(step, finding, verdict) for step, finding in zip(trace, findings)]
    is_complete = all(proof.status == "proved" for proof in proofs) if proofs else verdict.status == "tested"
    if not is_complete or verdict.status == "wrong" or options.compiled:
        return replace(verdict, proofs=proofs)
    if options.expected is None:  # What a test could not do no longer matters.
        verdict = replace(verdict, doubts=list(doubts.about_trace(trace, 0)), remarks=[], skip_reasons={})
    return replace(verdict, proofs=proofs, is_proved=True)


def prove(trace: BaseTrace, options: Options, *, is_pair: bool = False) -> Verdict:
    """The brief test finds a plain fault at once. It would also show an encoding that is grossly wrong."""
    outer = series.get()

    def test(*, is_brief: bool) -> Verdict:
        with as_series(is_brief=is_brief):
            return check(trace, replace(options, seconds=None), OF_A_PAIR if is_pair else "trace.check(")

    tested = test(is_brief=True)
    with Solver() as solver:
        proof = Proof(trace, options, solver, is_pair=is_pair)
        if tested.step:
            proof.findings[tested.step.index] = Finding("a test shows a fault", fault=tested)
        proof.run()
    found = next((finding.fault for finding in proof.findings if finding.fault is not None), None)
    is_settled = found is not None or tested.status == "wrong" or all(x.is_final for x in proof.findings)
    if not is_settled and not (outer and outer.is_brief):
        tested = test(is_brief=False)
    verdict = _with_proofs(tested if found is None else found, trace, proof.findings, options)
    if outer:
        outer.statuses.add(verdict.status)
    return reporting.described(
        verdict, options, is_pair=is_pair, by_solver=found is not None and found is not tested
    )
