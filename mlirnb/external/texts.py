"""States that are text first: those that mlirnb cannot read still show, and still have a diff."""

import re
from dataclasses import replace

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Operation

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.ir.records import NEVER, OpRecord
from mlirnb.rewrite.history import Line, Weave
from mlirnb.rewrite.matching import aligned
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Application
from mlirnb.support.errors import ParseError
from mlirnb.support.text import shortened

NUMBERED = re.compile(r"(%|\^bb|%arg|#map|#loc|%[a-z]\w*_)\d+")
LONGEST_LINE = 2000


def text_weave(before: str, after: str) -> Weave:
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


def difference(before: BaseModule, after: BaseModule, step: Application) -> Recording:
    """A recording of the one step between two states: by their ops if both can be read, and else by their lines."""
    try:
        recording = Recording.between(shared_op(before), shared_op(after), step.pattern)
    except ParseError:
        return Recording(text_weave(str(before), str(after)), [step], [], None)
    return replace(recording, steps=[replace(step, op=recording.steps[0].op) if recording.steps else step])
