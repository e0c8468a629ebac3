"""How far a proof came with each step, as a band and its legend. Each status has a shape as well as a colour."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import groupby
from math import ceil

from mlirnb.debug.verdict import StepProof, StepStatus

MEANINGS: dict[StepStatus, str] = {
    "proved": "Right for every input.",
    "tested": "No proof, but a later state agreed on the inputs that were tried.",
    "unknown": "Neither proved nor tested.",
    "wrong": "An input shows a fault.",
}
"""From the strongest to the weakest."""
MOST_CELLS = 240
"""Across all the steps. Narrower ones could not be seen."""


def _weakest(statuses: Set[str]) -> str:
    return next(status for status in reversed(MEANINGS) if status in statuses)


def band_html(proofs: Sequence[StepProof], steps: range) -> str:
    """Of these steps. Where several share a cell, it shows the weakest."""
    size = ceil(len(proofs) / MOST_CELLS)
    cells = (steps[start : start + size] for start in range(0, len(steps), size))
    runs = []
    for status, run in groupby(cells, lambda cell: _weakest({proofs[i].status for i in cell})):
        runs.append(f'<span class="m-run m-run-{status}" style="flex-grow:{sum(map(len, run))}"></span>')
    return f'<span class="m-band">{"".join(runs)}</span>'


def swatch_html(status: StepStatus) -> str:
    return f'<span class="m-swatch m-run-{status}"></span>'


def legend_html(proofs: Sequence[StepProof], tag: str = "span") -> str:
    counts = Counter(proof.status for proof in proofs)
    entries = (
        f'<{tag} class="m-tally{"" if counts[status] else " m-faint"}" data-key="{status}" title="{meaning}">'
        f"{swatch_html(status)}{counts[status]:,} {status}</{tag}>"
        for status, meaning in MEANINGS.items()
    )
    return f'<div class="m-tallies">{" ".join(entries)}</div>' if proofs else ""
