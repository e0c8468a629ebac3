"""All that the stepper's front end asks for, as plain data. The widget and a saved page both answer from here."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any

from mlirnb.debug.debugger import Debugger
from mlirnb.debug.provenance import OpProvenance, Provenance
from mlirnb.debug.statistics import pattern_table
from mlirnb.debug.values.changes import StepValues
from mlirnb.display import diffs, inspection, steps, values
from mlirnb.display.proofs import MEANINGS, band_html, legend_html
from mlirnb.display.tables import table_html
from mlirnb.display.verdicts import step_proof_html, verdict_html
from mlirnb.rewrite.history import Weave

MARGIN = 25
"""Lines sent before and after a change, to scroll through."""
SCRIPT_MARGIN = 100


class Scenes:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger, self._recording = debugger, debugger.trace.recording
        self._provenance = lru_cache(maxsize=1)(lambda scope: Provenance(self._recording.around(scope)[0]))

    def outline(self) -> dict[str, Any]:
        recording = self._recording
        return {
            "count": len(recording.steps),
            "passes": [{"start": span.steps.start, "count": len(span.steps)} for span in recording.passes()],
            "timeline": steps.timeline_html(recording, 0),
            "notice": steps.error_html(recording) + steps.nothing_happened_html(recording),
        }

    def frame(self, index: int, *, with_graph: bool = True) -> dict[str, Any]:
        """`scope` is the index at which the frame's numbering of ops begins to hold."""
        if not self._recording.steps:
            return {
                "index": 0,
                "scope": 0,
                "heading": "",
                "diff": diffs.state_html(self._recording.weave),
                "graph": "",
                "script": "",
                "proof": "",
            }
        recording, own = self._recording.around(index)
        return {
            "index": index,
            "scope": index - own,
            "heading": steps.heading_html(recording, own),
            "diff": diffs.diff_html(recording.weave, own, MARGIN),
            "graph": steps.graph_html(recording, own) if with_graph else "",
            "script": steps.script_beside(recording, own, SCRIPT_MARGIN, SCRIPT_MARGIN),
            "proof": self.proof(index),
        }

    def proof(self, index: int) -> str:
        proofs = self._debugger.proofs
        return step_proof_html(proofs[index], self._debugger.options.entry) if proofs else ""

    def still(self, frame: dict[str, Any], verdict: dict[str, Any]) -> str:
        return steps.static_trace(self._recording, frame, verdict.get("html", ""), self._debugger.proofs)

    def weave(self, index: int) -> Weave:
        return (self._recording.around(index)[0] if self._recording.steps else self._recording).weave

    def lines(self, index: int, gap: list[list[int]]) -> str:
        """Those that a gap in this step's frame left out."""
        step = self._recording.around(index)[1] if self._recording.steps else None
        return diffs.fill_gap(self.weave(index), step, gap)

    def labels(self) -> list[str]:
        """What a search looks in, for each step."""
        return self._debugger.search_labels

    def story(self, scope: int, op: int) -> str:
        provenance = self._provenance(scope)
        return inspection.story_html(OpProvenance(provenance, provenance.recording.weave.ops[op]), scope)

    @cached_property
    def _step_values(self) -> StepValues:
        return StepValues(self._debugger)

    def values(self, index: int, op: int, is_patient: bool = False) -> str:
        """The op's value before and after a step. This runs both states, so a saved page lacks it."""
        return values.changes_html(self._step_values.changes(index, op, is_patient=is_patient))

    def source(self, index: int) -> str:
        return inspection.source_html(self._recording.steps[index].pattern)

    def statistics(self) -> str:
        return table_html(pattern_table(self._recording))

    def verdict(self) -> dict[str, Any]:
        """Of the last check or proof. `panel` says which it was."""
        if (verdict := self._debugger.verdict) is None:
            return {}
        proofs = verdict.proofs
        return {
            "panel": "prove" if self._debugger.was_proof else "check",
            "step": verdict.step and verdict.step.index,
            "status": verdict.status,
            "html": verdict_html(verdict),
            "bands": [band_html(proofs, span.steps) for span in self._recording.passes()] if proofs else [],
            "legend": legend_html(proofs, "button"),
            "steps": {status: [x.step.index for x in proofs if x.status == status] for status in MEANINGS},
        }
