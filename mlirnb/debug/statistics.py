"""How often each pattern applied and declined, and how long that took."""

from collections import Counter
from typing import NamedTuple

from mlirnb.rewrite.recording import Recording
from mlirnb.support.tables import Table
from mlirnb.support.text import duration


class PatternCounts(NamedTuple):
    pass_name: str
    pattern: str
    applied: int
    declined: int
    """How many ops it left alone."""
    seconds: float


def pattern_table(recording: Recording) -> Table[PatternCounts]:
    applied = Counter((step.pass_name, step.pattern.name) for step in recording.steps)
    declined = Counter((refusal.pass_name, refusal.pattern) for refusal in recording.refusals)
    seconds = dict.fromkeys((*applied, *declined), 0.0) | dict(recording.seconds_declining)
    for step in recording.steps:
        seconds[step.pass_name, step.pattern.name] += step.seconds
    passes = list(dict.fromkeys(name for name, _ in seconds))
    keys = sorted(seconds, key=lambda key: (passes.index(key[0]), -applied[key]))
    rows = [PatternCounts(*key, applied[key], declined[key], seconds[key]) for key in keys]
    return Table(
        rows,
        {"pass": str, "pattern": str, "applied": "{:,}".format, "declined": "{:,}".format, "time": duration},
        f"The pipeline failed, so these counts stop there: {recording.error}" if recording.error else "",
    )
