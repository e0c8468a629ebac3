"""`mlirnb.check`: two modules as a trace of one step."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mlirnb.debug.check.options import Options
from mlirnb.debug.verdict import Verdict
from mlirnb.module import Module
from mlirnb.rewrite.recording import Recording
from mlirnb.trace import Trace

if TYPE_CHECKING:
    from mlirnb.execution.kernel import Kernel


def check(before: Module, after: Module | Kernel, *args: Any, **options: Any) -> Verdict:
    """Whether `after` does only what `before` allows. The arguments and options are those of `Trace.check`.

    `after` may be what `compile` gave. Then its native code is compared too.
    """
    from mlirnb.debug.check import checking

    if hasattr(after, "_compiled_from"):
        module, entry, library = after._compiled_from  # pyright: ignore
        after, options = (
            Module._lazy(lambda: module),
            {"entry": entry, "library": library, "compiled": True} | options,
        )
    for given in (before, after):
        if not isinstance(given, Module):
            raise TypeError(
                f"check takes two modules, not a {type(given).__name__}; use mlirnb.parse or mlirnb.load"
            )
    assert isinstance(after, Module)
    states, recording = (before, after), Recording.between(before._op, after._op)
    trace = Trace(recording, lambda number: states[number])
    verdict = checking.check(trace, Options(args, **options), "mlirnb.check(before, after, ")
    return replace(verdict, headline="The second module is wrong.") if verdict.step else verdict
