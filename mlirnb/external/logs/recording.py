"""A recording whose states are the dumps in a log."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from mlirnb.dialects.common.functions import FUNCTIONS
from mlirnb.external.logs.excerpts import excerpts
from mlirnb.external.logs.files import Log
from mlirnb.external.logs.likeness import Sameness
from mlirnb.external.logs.pieces import MODULE, Piece
from mlirnb.external.logs.reading import Reading
from mlirnb.external.logs.replay import UNDUMPED, Replay
from mlirnb.external.logs.spelling import with_resources
from mlirnb.external.logs.texts import plain_weave, text_weave
from mlirnb.ir.records import OpRecord
from mlirnb.rewrite import Pattern, diff
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Application, Session
from mlirnb.support.collecting import collecting_rarely
from mlirnb.support.errors import ParseError
from mlirnb.support.text import shortened

MOST_KEPT = 4
MOST_LINES_PARSED, MOST_CHARACTERS_PARSED = 2000, 16 * 10**6
"""Of both sides of a step that is only to be shown. Past either, parsing would take more than a second."""


@dataclass(frozen=True)
class DumpedState:
    text: Callable[[], str]
    outline: str
    """The same, with its large constants left out."""
    ops: Callable[[], ModuleOp]
    name: str


@dataclass(frozen=True)
class DumpRecording(Recording):
    name: str = field(kw_only=True)
    replay: Replay = field(kw_only=True)
    reading: Reading = field(kw_only=True)
    is_same: Sameness = field(kw_only=True)
    _recent: dict[tuple[int, bool], Recording] = field(default_factory=dict)
    """The few steps that were last looked at, the latest last, and whether each was too large to parse."""

    @property
    def tool(self) -> Sequence[str] | None:
        return self.reading.tool

    def state(self, number: int) -> DumpedState:
        state, name = self.replay.state(number), f"state {number} of {self.name}"
        text = (f"// {state.note}\n" if state.note else "") + state.program.text()
        return DumpedState(
            partial(self.reading.full_text, text, state.resources),
            text,
            partial(self.reading.verified, text, name, state.resources),
            name,
        )

    def why_guessed(self, number: int) -> str | None:
        guess = self.replay.guess(number)
        return guess and guess.reason

    def why_skipped(self, number: int) -> str | None:
        kinds = _kinds_of_functions(self.replay.state(number).program)
        if kinds and kinds.isdisjoint(FUNCTIONS):
            return f"mlirnb does not know what {min(kinds)} means"
        return self.why_guessed(number)

    def around(self, index: int, *, needs_ops: bool = False) -> tuple[Recording, int]:
        keys = [(index, False), *([] if needs_ops else [(index, True)])]
        if not (key := next((key for key in reversed(keys) if key in self._recent), None)):
            recording, is_too_large = self._difference(index, needs_ops=needs_ops)
            self._recent[key := (index, is_too_large)] = recording
        self._recent[key] = self._recent.pop(key)
        if len(self._recent) > MOST_KEPT:
            del self._recent[next(iter(self._recent))]
        return self._recent[key], 0

    def index_of(self, op: OpRecord) -> int | None:
        return next((index for (index, _), own in self._recent.items() if op in own.weave.numbers), None)

    @collecting_rarely()
    def _difference(self, index: int, *, needs_ops: bool) -> tuple[Recording, bool]:
        """By ops if both sides can be read and differ in those, and else by lines."""
        step, states = self.steps[index], self.replay.sides(index)
        parts = excerpts(states[0].program, states[1].program, self.is_same)
        texts = [part.text() for part in parts]
        # Their data does not show, and only lets the stepper run the ops for their values.
        resources = states[1].resources
        resources = (
            resources if self.reading.size_of("".join(resources.values())) <= MOST_CHARACTERS_PARSED else {}
        )
        if is_part := parts[1].line_count < states[1].program.line_count:
            step = _with_note(step, "The rest of the program is unchanged, and is left out here.")
        is_too_large = not needs_ops and (
            sum(part.line_count for part in parts) > MOST_LINES_PARSED
            or sum(map(self.reading.size_of, texts)) > MOST_CHARACTERS_PARSED
        )
        note = "It is large, so its lines are compared, and not its ops."
        if not is_too_large:
            names = (f"{'part of ' * is_part}state {number} of {self.name}" for number in (index, index + 1))
            try:
                before, after = self.reading.unverified(dict(zip(names, texts)), resources)
                recording = _by_ops(before, after, step)
                if recording.steps and diff.hunks(recording.weave, 0):
                    return replace(recording, steps=[replace(step, op=recording.steps[0].op)]), False
                note = "Its ops are as they were, so its lines are compared."
            except ParseError as error:
                cause = shortened(str(error).partition("\n")[0].rstrip("."), 300)
                note = f"Its lines are compared, since it cannot be read: {cause}."
                note += "" if self.tool else " Give `tool=` to have its ops."
        weave = text_weave(*(with_resources(text, state.resources) for text, state in zip(texts, states)))
        return Recording(weave, [_with_note(step, note)], [], None), is_too_large


def _kinds_of_functions(module: Piece) -> set[str]:
    """Or of whatever else has a body and a name, in it and in the modules within it."""
    inner = (_kinds_of_functions(member) for member in module.members if member.kind == MODULE)
    own = {x.kind for x in module.members if x.kind != MODULE and x.symbol and x.line_count > 1}
    return own.union(*inner)


def _by_ops(before: ModuleOp, after: ModuleOp, step: Application) -> Recording:
    """Part of a program lacks symbols that it uses, so nothing is verified. A log does not say whether a pass
    edited an op or replaced it, so an op with other attributes counts as replaced."""
    try:
        session = Session(before, record=True)
        session.verifies_steps = False
        session.become(after, step.pattern, 0, may_edit=False)
    except Exception as error:
        # A custom syntax may assume a rule that the dump breaks.
        raise ParseError(f"its ops cannot be printed ({type(error).__name__}: {error})") from error
    return Recording.of(session, None)


def _with_note(step: Application, note: str) -> Application:
    return replace(step, pattern=replace(step.pattern, doc=f"{step.pattern.doc} {note}"))


def _step(replay: Replay, index: int) -> Application:
    change, name = replay.change(index), replay.pass_name(index)
    title = change.dump.piece.title if change.place else "the program"
    if change.is_first:
        doc = f"The log's first dump of {title}, so all of it shows as added."
    elif name == UNDUMPED:
        doc = f"What passes that the log does not show did to {title}."
    else:
        doc = f"How the log's dumps of {title} differ across this pass."
    doc += f" {change.guess.reason}" if change.guess else ""
    return Application(index, name, Pattern(name, doc), None, 0)


@collecting_rarely()
def read_log(path: Path, start: str | None, tool: Sequence[str] | None) -> DumpRecording:
    """`start` is the input, if it is known."""
    log = Log(path)
    reading, given = Reading(log.constants, tool), None if start is None else log.body_of(start)
    ours = {piece for _, piece in given.piece.walk()} if given and given.piece else set()
    is_same = Sameness(ours, reading.have_same_ops)
    if not (log.dumps or given):
        log.dumps += (replace(dump, is_after=False) for dump in log.failed[:1])
    replay = Replay(log.dumps, given, is_same, lru_cache(256)(reading.folded))
    steps = [_step(replay, index) for index in range(len(replay))]
    weave = plain_weave("" if steps else replay.state(0).program.text())
    return DumpRecording(
        weave, steps, [], log.error, name=path.name, replay=replay, reading=reading, is_same=is_same
    )
