"""`mlirnb.check` and `mlirnb.prove`: two modules as a trace of one step."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mlirnb.core.module import BaseModule
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.options import Options
from mlirnb.debug.verdict import Verdict

if TYPE_CHECKING:
    from mlirnb.execution.kernel import Kernel

OF_A_PAIR = "mlirnb.check(before, after, "
"""How a call that shows a fault again begins."""


def check(before: BaseModule, after: BaseModule | Kernel, *args: Any, **options: Any) -> Verdict:
    """Whether `after` does only what `before` allows. The arguments and options are those of `Trace.check`.

    `after` may be what `compile` gave. Then its native code is compared too.
    """
    from mlirnb.debug.check import checking  # slow to load

    return _about_a_pair(checking.check(*_as_trace("check", before, after, args, options), OF_A_PAIR))


def prove(before: BaseModule, after: BaseModule | Kernel, *args: Any, **options: Any) -> Verdict:
    """The same for every input, by a solver. Where it finds no proof, `check` decides.

    The arguments and options are those of `Trace.prove`.
    """
    from mlirnb.debug.prove import proving  # slow to load

    return _about_a_pair(proving.prove(*_as_trace("prove", before, after, args, options), is_pair=True))


def _about_a_pair(verdict: Verdict) -> Verdict:
    return replace(verdict, headline="The second module is wrong.") if verdict.step else verdict


def _as_trace(
    caller: str, before: BaseModule, after: Any, args: Sequence[Any], options: dict[str, Any]
) -> tuple[BaseTrace, Options]:
    if isinstance(before, BaseModule) and (compiled_from := getattr(after, "compiled_from", None)):
        op, entry, library = compiled_from
        after = before.unchecked(lambda: op)
        options = {"entry": entry, "library": library, "compiled": True} | options
    if not isinstance(before, BaseModule) or not isinstance(after, BaseModule):
        given = type(after if isinstance(before, BaseModule) else before).__name__
        raise TypeError(
            f"{caller} takes two modules, not a {given}; use mlirnb.parse(text) or mlirnb.load(path)"
        )
    return BaseTrace.between(before, after), Options.given(caller, args, options)
