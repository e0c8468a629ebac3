"""`external`: passes of the user's MLIR tool, as an item of a pipeline."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

from xdsl.dialects.builtin import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    LocationAttr,
    ModuleOp,
    NoneAttr,
    UnknownLoc,
)
from xdsl.ir import Attribute

from mlirnb.external.tool import Invocation, Tool, command_of
from mlirnb.ir.location_parts import parts_of, walk
from mlirnb.ir.locations import MOST_FUSED, given
from mlirnb.ir.printer import generic_text
from mlirnb.ir.reading import read
from mlirnb.ir.sites import sites_of
from mlirnb.ir.source import Source
from mlirnb.rewrite import Pass, Pattern
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import ParseError, PassError

TOKEN = re.compile(r""""[^"]*"|'[^']*'|[(){},]|[^(){},"']+""")
BRACES = {"{": 1, "}": -1}
MOST_CHARACTERS, MOST_LINES, MOST_ATTEMPTS = 2 * 10**6, 1000, 1500
"""Past these, a pass is refined only when asked, since that runs the tool many times for each rewrite."""
DEEPEST_LOCATION = 4
FOLDING = Pattern("fold_and_clean_up", "What the pass does without any of its patterns.")
PRELOAD = "transform-preload-library"
_PRELOADS = WeakKeyDictionary[Session, list[str]]()
"""A library of scripts lives only as long as the tool's process, so each later pass of the pipeline loads it again."""


def _nested(text: str, anchors: list[str]) -> str:
    """The tool is always given an outermost `builtin.module(…)`, so that one is left out."""
    inner = anchors[1:] if anchors[:1] == ["builtin.module"] else anchors
    for anchor in reversed(inner):
        text = f"{anchor}({text})"
    return text


def _single_passes(pipeline: str) -> Iterator[tuple[str, str]]:
    """Each pass's name, and the pass alone with the anchors around it."""
    anchors: list[str] = []
    item, braces, closed_too_often = "", 0, False
    for token in [*TOKEN.findall(pipeline), ","]:
        braces += BRACES.get(token, 0)
        if braces or token not in ("(", ")", ","):
            item += token
            continue
        text, item = item.strip(), ""
        if token == "(":
            anchors.append(text)
        elif text:
            yield text.partition("{")[0].strip(), _nested(text, anchors)
        if token == ")":
            closed_too_often = closed_too_often or not anchors
            anchors = anchors[:-1]
    if anchors or braces or closed_too_often:
        raise PassError(f"the brackets in this pipeline do not match: {pipeline}")


@dataclass(frozen=True)
class Exchange:
    """One run of a pass, and where in the source each line of its input came from."""

    invocation: Invocation
    locations: Sequence[LocationAttr]

    def module(self, output: str) -> ModuleOp:
        try:
            module = read(Source(output, "its output"))
        except ParseError as error:
            raise PassError(f"mlirnb cannot read what {self.invocation.pipeline} made: {error}") from None
        for op in module.walk():
            op.location = self._ours(next(iter(given(op.location)), UnknownLoc()))
            for argument in (x for region in op.regions for block in region.blocks for x in block.args):
                argument.location = UnknownLoc()  # It is only a place in the tool's input.
        return module

    def _ours(self, theirs: Attribute, depth: int = DEEPEST_LOCATION) -> LocationAttr:
        """The tool's locations are lines of its input. If ours have names, they are put together as it did those."""
        lines = (place.line.data for place in walk([theirs]) if isinstance(place, FileLineColLoc))
        line = next(lines, 0)
        first = self.locations[line - 1] if 0 < line <= len(self.locations) else UnknownLoc()
        parts: Any = [self._ours(part, depth - 1) for part in parts_of(theirs)[:MOST_FUSED]] if depth else []
        if not any(map(sites_of, parts)):
            return first
        if isinstance(theirs, CallSiteLoc):
            return CallSiteLoc(*parts)
        parts[1:] = filter(sites_of, parts[1:])
        return FusedLoc(tuple(parts), NoneAttr()) if len(parts) > 1 else parts[0]

    def pattern_at(self, attempts: int) -> Pattern:
        if not attempts:
            return FOLDING
        doc = f"A C++ pattern, at attempt {attempts} of {len(self.invocation.attempts)}, with the folds that follow it."
        return Pattern(self.invocation.attempts[attempts - 1], doc)


@dataclass(frozen=True)
class ExternalPass(Pass):
    pass_name: str
    pipeline: str
    command: Sequence[str]
    refine: bool | None

    @property
    def name(self) -> str:  # pyright: ignore
        return self.pass_name

    def run(self, session: Session) -> None:
        start = perf_counter()
        text, ops = generic_text(session.module)
        preloads = _PRELOADS.setdefault(session, [])
        invocation = self._invocation(text, tuple(preloads))
        if self.name == PRELOAD:
            preloads.append(self.pipeline)
        exchange = Exchange(invocation, [op.location for op in ops])
        changes = list(invocation.changes()) if session.history and self._refines(invocation) else []
        doc = f"All that {Path(self.command[0]).name} did in `{self.pipeline}`."
        steps = [(exchange.pattern_at(attempts), output) for attempts, output in changes]
        steps = steps or [(Pattern(self.name, doc, definition=exchange), invocation.result)]
        seconds = (perf_counter() - start) / len(steps)
        for pattern, output in steps:
            session.become(exchange.module(output), pattern, seconds, keeps_locations=True)

    @property
    def nested_pipeline(self) -> str:
        """As the tool is given it."""
        try:
            return self._invocation("", ()).pipeline
        except PassError:
            return self.pipeline

    def _invocation(self, text: str, preloads: Sequence[str]) -> Invocation:
        invocation = Invocation(self.command, self.pipeline, text, preloads, Path.cwd() if preloads else None)
        try:
            invocation.result  # noqa: B018 (run now, to see whether it can)
        except PassError as error:
            # As mlir-opt's own flags do, take a pass that is for functions to mean each function.
            is_misplaced = re.search("unable to schedule pass|did you intend to nest", str(error))
            if not is_misplaced or self.pipeline.startswith("func.func("):
                raise
            return replace(invocation, pipeline=f"func.func({self.pipeline})")
        return invocation

    def _refines(self, invocation: Invocation) -> bool:
        if self.refine is not None:
            return self.refine and bool(invocation.attempts)
        is_small = len(invocation.text) <= MOST_CHARACTERS and invocation.text.count("\n") <= MOST_LINES
        return is_small and 0 < len(invocation.attempts) <= MOST_ATTEMPTS


def external(
    pipeline: str | Sequence[str],
    tool: Tool = "mlir-opt",
    refine: bool | None = None,
) -> list[Pass]:
    """A pipeline item that `tool` runs: a program like `mlir-opt`, or a list of that and its flags.

    Each pass that changes the IR is a step. With `refine`, each rewrite of a greedy pass is one, which by
    default is done where it is quick.
    """
    command = command_of(tool)
    pipeline = pipeline if isinstance(pipeline, str) else ",".join(pipeline)
    return [ExternalPass(name, text, command, refine) for name, text in _single_passes(pipeline)]
