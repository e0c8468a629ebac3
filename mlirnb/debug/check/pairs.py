"""`mlirnb.check`: two modules as a trace of one step."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.options import Options
from mlirnb.debug.verdict import Verdict
from mlirnb.rewrite.recording import Recording
from mlirnb.support.errors import suggestion

if TYPE_CHECKING:
    from mlirnb.execution.kernel import Kernel


def check(before: BaseModule, after: BaseModule | Kernel, *args: Any, **options: Any) -> Verdict:
    """Whether `after` does only what `before` allows. The arguments and options are those of `Trace.check`.

    `after` may be what `compile` gave. Then its native code is compared too.
    """
    from mlirnb.debug.check import checking  # slow to load

    if isinstance(before, BaseModule) and (compiled_from := getattr(after, "compiled_from", None)):
        op, entry, library = compiled_from
        after = before.unchecked(lambda: op)
        options = {"entry": entry, "library": library, "compiled": True} | options
    if not isinstance(before, BaseModule) or not isinstance(after, BaseModule):
        given = type(after if isinstance(before, BaseModule) else before).__name__
        raise TypeError(
            f"check takes two modules, not a {given}; use mlirnb.parse(text) or mlirnb.load(path)"
        )
    known = [field.name for field in fields(Options)[1:]]
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"check has no option {unknown[0]}{suggestion(unknown[0], known)}")
    trace = BaseTrace(Recording.between(shared_op(before), shared_op(after)), (before, after).__getitem__)
    verdict = checking.check(trace, Options(args, **options), "mlirnb.check(before, after, ")
    return replace(verdict, headline="The second module is wrong.") if verdict.step else verdict
