"""Why the passes of a pipeline neither rewrote an op nor gave a reason."""

from __future__ import annotations

from collections.abc import Sequence

from xdsl.ir import Operation

from mlirnb.ir.records import NEVER, OpRecord
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.runs import PassRun

Passes = dict[tuple[str, bool], dict[str, None]]
"""Their names, by their reason and by whether they are known to have a pattern for the op."""

NO_PATTERN = "No pattern of this pipeline is for this op."


def omissions(recording: Recording, versions: Sequence[OpRecord], applied: Sequence[int]) -> list[str]:
    """A sentence for each reason. `versions` are those of one op, and `applied` the steps that matched it."""
    if recording.runs is None:
        return ["What else was tried is not recorded."]
    telling: Passes = {}
    routine: Passes = {}
    is_tried = False
    for run in recording.runs:
        is_rewritten = any(run.first_state <= step < run.last_state for step in applied)
        if is_rewritten or any(op in run.declined or op in run.failures for op in versions):
            is_tried = True
            continue
        patterns = [p for p in run.patterns or () if issubclass(versions[0].op_type, p.op_types)]
        if patterns or run.patterns is None:
            # Our patterns for every op, such as the one that erases what is unused, are seldom the question.
            is_routine = patterns and all(p.is_ours and p.op_types == (Operation,) for p in patterns)
            passes = routine if is_routine else telling
            names = passes.setdefault((_reason(run, versions), bool(patterns)), {})
            names[run.name] = None
    reasons = telling if telling or is_tried else routine
    sentences = [_sentence(list(names), *reason) for reason, names in reasons.items()]
    return sentences if sentences or is_tried else [NO_PATTERN]


def _sentence(names: Sequence[str], reason: str, has_pattern: bool) -> str:
    if has_pattern:
        reason = f"{'have patterns' if len(names) > 1 else 'has a pattern'} for it, but {reason}"
    return f"{', '.join(names)} {reason}."


def _reason(run: PassRun, versions: Sequence[OpRecord]) -> str:
    born, died = versions[0].born, versions[-1].died
    if reason := next((run.passed_over[op] for op in reversed(versions) if op in run.passed_over), None):
        return reason
    if died != NEVER and died <= run.first_state:
        return "came after it was removed"
    if run.first_state == NEVER:
        return "never ran, as the pipeline failed first"
    if born > run.last_state:
        return "ran before it existed"
    if run.name == "transform-interpreter":
        return "left it alone, as no line of the script rewrote it"
    if run.patterns is None:
        return "may have tried it: mlirnb cannot see what someone else's pass leaves alone"
    if died <= run.last_state:
        return "removed it along with another op, before its turn"
    if run.has_failed:
        return "failed before its turn"
    if born > run.first_state:
        return "made it and did not go back to it"
    return "tried no pattern on it"
