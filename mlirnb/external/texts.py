"""States that are text first: those that mlirnb cannot read still show, and still have a diff."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from xdsl.dialects.builtin import ModuleOp, UnknownLoc
from xdsl.ir import Operation

from mlirnb.ir.reading import read
from mlirnb.ir.records import NEVER, OpRecord
from mlirnb.ir.source import Source
from mlirnb.module import Module
from mlirnb.rewrite.history import Line, Weave
from mlirnb.rewrite.matching import aligned
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Application
from mlirnb.support.errors import ParseError
from mlirnb.support.text import shortened

NUMBERED = re.compile(r"(%|\^bb|%arg|#map|#loc|%[a-z]\w*_)\d+")
LONGEST_LINE = 2000


class TextModule(Module):
    """It is parsed when something needs its ops, and only that raises `ParseError`."""

    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name

    @cached_property
    def _parsed(self) -> ModuleOp | ParseError:
        try:
            return read(Source(self._text, self._name))
        except ParseError as error:
            return error

    @property
    def _op(self) -> ModuleOp:  # pyright: ignore
        if isinstance(self._parsed, ParseError):
            raise self._parsed
        return self._parsed

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Module: {self._name}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from mlirnb.display.listing import module_bundle

        if isinstance(self._parsed, ParseError):
            return module_bundle(_text_weave(self._text, self._text))
        return super()._repr_mimebundle_(**options)


def _text_weave(before: str, after: str) -> Weave:
    """Lines that differ only in how values are numbered count as unchanged."""

    def line(text: str, born: int, died: int) -> Line:
        record = OpRecord(
            "text", Operation, (), (), {}, {}, UnknownLoc(), (), (), None, born, None, died=died
        )
        return Line(shortened(text, LONGEST_LINE), record)

    old, new = (list(enumerate(text.splitlines())) for text in (before, after))
    pairs = aligned(old, new, [lambda numbered: NUMBERED.sub(r"\1", numbered[1])] * 2)
    lines, old_done, new_done = list[Line](), 0, 0
    for (old_at, _), (new_at, text) in [*pairs, ((len(old), ""), (len(new), ""))]:
        lines += (line(gone, 0, 1) for _, gone in old[old_done:old_at])
        lines += (line(made, 1, NEVER) for _, made in new[new_done:new_at])
        lines.append(line(text, 0, NEVER))
        old_done, new_done = old_at + 1, new_at + 1
    return Weave([], lines[:-1])


def difference(before: Module, after: Module, step: Application) -> Recording:
    """A recording of the one step between two states: by their ops if both can be read, and else by their lines."""
    try:
        recording = Recording.between(before._op, after._op, step.pattern)
    except ParseError:
        return Recording(_text_weave(str(before), str(after)), [step], [], None)
    return replace(recording, steps=[replace(step, op=recording.steps[0].op) if recording.steps else step])
