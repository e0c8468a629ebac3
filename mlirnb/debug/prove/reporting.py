"""What a verdict says of a proof: how far it goes, and why it goes no further."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import replace

from mlirnb.debug.check.options import Options
from mlirnb.debug.prove.attempts import NEVER_DEFINED, TIME_RAN_OUT
from mlirnb.debug.verdict import Verdict
from mlirnb.support.errors import counted

CAVEATS = {
    "order": "The proof lets a sum or a product of floats take its terms in any order, and so round differently.",
    "overlap": "The proof takes it that a buffer which one op fills overlaps neither itself nor what that op reads.",
    NEVER_DEFINED: "A function has undefined behaviour on every input, so anything would refine it.",
}
MOST_REASONS, MOST_STEPS = 4, 10
BY_SOLVER = "The solver found the fault, and the interpreter confirmed it on these arguments."


def sentences(caveats: Set[str]) -> list[str]:
    return [text for caveat, text in CAVEATS.items() if caveat in caveats]


def _reasons(verdict: Verdict, *, is_pair: bool) -> Iterator[str]:
    if later := [str(proof.step.index) for proof in verdict.proofs if proof.status == "wrong"][1:]:
        more = f" and {len(later) - MOST_STEPS:,} more" if later[MOST_STEPS:] else ""
        yield f"Also wrong: step{'s' if later[1:] else ''} {', '.join(later[:MOST_STEPS])}{more}."
    steps = defaultdict[str, list[int]](list)
    for proof in verdict.proofs:
        if proof.reason:
            steps[proof.reason].append(proof.step.index)
    ranked = sorted(steps.items(), key=lambda entry: -len(entry[1]))
    for reason, (first, *others) in ranked[:MOST_REASONS]:
        which = "" if is_pair else f" of step {first}" + (f" and {len(others):,} more" if others else "")
        advice = " Allow more with seconds=." if reason == TIME_RAN_OUT else ""
        yield f"No proof{which}: {reason}.{advice}"
    if ranked[MOST_REASONS:]:
        yield "verdict.proofs has the reason for each of the other steps."


def described(verdict: Verdict, options: Options, *, is_pair: bool, by_solver: bool) -> Verdict:
    share = f"{len(verdict.proved):,} of {counted(len(verdict.proofs), 'step')}"
    remarks = list(dict.fromkeys(caveat for proof in verdict.proofs for caveat in proof.caveats))
    remarks += [*_reasons(verdict, is_pair=is_pair), *verdict.remarks]
    if verdict.status == "proved":
        where = f" of @{options.entry}" if options.entry else ""
        subject = (
            "the second module refines the first" if is_pair else "each step refines the state before it"
        )
        compared = f"Proved {share}." if verdict.proofs[1:] else ""
        return replace(
            verdict, headline=f"Proved: {subject}, on every input{where}.", compared=compared, remarks=remarks
        )
    compared = BY_SOLVER if by_solver else verdict.compared
    headline = verdict.headline.replace("Tested:", "Tested, not proved:")
    return replace(
        verdict,
        headline=headline,
        compared=f"Proved {share}. {compared}" if verdict.proofs[1:] else compared,
        remarks=remarks,
    )
