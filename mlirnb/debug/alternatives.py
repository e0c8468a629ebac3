"""What if: the rewrites that could be made now, and where two traces part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from xdsl.ir import Operation

from mlirnb.core.module import ModuleT, shared_op
from mlirnb.core.trace import BaseTrace, Step
from mlirnb.ir.labels import name_of
from mlirnb.passes.optimize.scheduling import SchedulePass
from mlirnb.passes.transform import TransformInterpreter
from mlirnb.rewrite import Pass, Pattern
from mlirnb.rewrite.passes import ConversionPass
from mlirnb.rewrite.pipeline import Pipeline, resolve
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Session
from mlirnb.support import views
from mlirnb.support.errors import PassError
from mlirnb.support.progress import Progress
from mlirnb.support.text import Text


def _is_at(op: Operation, at: str | None) -> bool:
    return at is None or at in (op.name, *map(name_of, op.results))


def _attempts(session: Session, pass_: Pass, at: str | None) -> list[tuple[Pattern, Operation]]:
    session.begin_pass(pass_.name)
    patterns = sorted(pass_.patterns_for(session.module), key=lambda pattern: -pattern.benefit)
    ops = [op for op in list(session.module.walk())[1:] if pass_.offers(op)]
    chosen = [op for op in ops if _is_at(op, at)]
    pairs = ((pattern, op) for op in chosen for pattern in patterns if isinstance(op, pattern.op_types))
    return [(pattern, op) for pattern, op in pairs if pattern.is_worth_trying(op)]


def _rewrites_of(module: ModuleT, pass_: Pass, at: str | None, progress: Progress) -> Iterator[Step[ModuleT]]:
    """A rewrite spoils its copy of the module, so the search goes on in a fresh one."""
    applied: list[int] = []
    while True:
        session = Session(shared_op(module), record=True)
        attempts = _attempts(session, pass_, at)
        for position, (pattern, op) in enumerate(attempts):
            is_new = not applied or position > applied[-1]
            # What a pattern such as cse's has declined, it remembers.
            if (is_new or (pattern.remembers and position not in applied)) and session.attempt(pattern, op):
                applied.append(position)
                progress.update(f"trying {pass_.name}", position / len(attempts))
                yield BaseTrace.of(module, Recording.of(session, None))[0]
                break
        else:
            return


def _first_step(module: ModuleT, pass_: Pass) -> list[Step[ModuleT]]:
    trace = BaseTrace.record(module, pass_)
    if trace.error and not trace:
        raise trace.error
    return trace[:1]


def _following(step: Step[ModuleT]) -> list[Step[ModuleT]]:
    number = step.recorded[1] + 1
    return step.trace[number : number + 1]


def _next_of_script(applied: Sequence[Step[ModuleT]]) -> list[Step[ModuleT]]:
    """A script goes on where it was, unless another rewrite came between, of which its handles know nothing."""
    return _following(applied[-1]) if applied[-1].transform else []


def _next_of_schedule(
    module: ModuleT, pass_: SchedulePass, at: str | None, applied: Sequence[Step[ModuleT]]
) -> list[Step[ModuleT]]:
    """A schedule that has begun goes on. Otherwise each op offers the first step of its own."""
    if applied and applied[-1].pass_name == pass_.name and (following := _following(applied[-1])):
        return following
    if pass_.op:
        return _first_step(module, pass_)
    ops = enumerate(filter(pass_.is_for, shared_op(module).walk()))
    chosen = (replace(pass_, op=str(number)) for number, op in ops if _is_at(op, at))
    return [step for aimed in chosen for step in _first_step(module, aimed)]


def rewrites(
    module: ModuleT, pipeline: Pipeline, at: str | None, applied: Sequence[Step[ModuleT]] = ()
) -> list[Step[ModuleT]]:
    """`applied` are the steps that led to `module`."""
    found: dict[tuple[str, str], Step[ModuleT]] = {}
    with Progress() as progress:
        for pass_ in resolve(pipeline):
            if isinstance(pass_, SchedulePass):
                steps = _next_of_schedule(module, pass_, at, applied)
            elif pass_.patterns():
                steps = _rewrites_of(module, pass_, at, progress)
            elif isinstance(pass_, TransformInterpreter) and any(step.transform for step in applied):
                steps = _next_of_script(applied)
            elif isinstance(pass_, ConversionPass):
                continue  # It only insists that the passes before it have finished.
            else:
                steps = _first_step(module, pass_)  # Someone else's pass offers only what it does first.
            for step in steps:
                found.setdefault((step.pattern, step.diff), step)
    return list(found.values())


@dataclass(frozen=True, repr=False)
class Divergence:
    """The first step at which two traces differ, or at which one failed. A trace that has ended has `None`."""

    index: int
    ours: Step | None
    theirs: Step | None
    our_error: PassError | None = None
    """Why that trace failed, here or later."""
    their_error: PassError | None = None

    @property
    def title(self) -> str:
        if self.our_error and self.their_error and not (self.ours or self.theirs):
            return f"Both traces failed at step {self.index}"
        return f"The traces part at step {self.index}"

    @property
    def sides(self) -> list[tuple[Step | None, str]]:
        """Each trace's step, and what to say of its failure, if it failed."""
        sides = [("first", self.ours, self.our_error), ("second", self.theirs, self.their_error)]
        return [
            (step, f"The {which} trace failed {'later' if step else 'here'}: {error}" if error else "")
            for which, step, error in sides
        ]

    def __repr__(self) -> str:
        lines = [f"{self.title}."]
        for step, failure in self.sides:
            if step:
                lines.append(f"{step!r}\n{step.diff}")
            if failure or not step:
                lines.append(f"{failure or '(the trace has ended)'}\n")
        return Text("\n".join(lines))

    def _repr_html_(self) -> str:
        return views.html(self)


def divergence(ours: BaseTrace, theirs: BaseTrace) -> Divergence | None:
    def effect(step: Step | None) -> object:
        """A diff elides large constants, so those are compared as well."""
        return step and (step.diff, [op.properties for op in step.added])

    errors = ours.error, theirs.error
    same_start = str(ours.state(0)) == str(theirs.state(0))
    for index, (one, other) in enumerate(zip_longest(ours, theirs)):
        if not same_start or effect(one) != effect(other):
            return Divergence(index, one, other, *errors)
    # What a failed pipeline would have gone on to do is unknown, so it is alike to no other.
    return None if same_start and not any(errors) else Divergence(len(ours), None, None, *errors)
