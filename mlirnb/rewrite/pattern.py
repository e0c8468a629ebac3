"""A pattern: one rewrite of one op, which says why when it declines."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, get_args, overload

from xdsl.ir import Operation
from xdsl.pattern_rewriter import RewritePattern

from mlirnb.ir.registry import op_type


class NoMatch(Exception):
    """Raised by a pattern to leave an op as it is. Say why, in words about this op."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = str(reason)


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    name: str
    doc: str
    op_types: tuple[type[Operation], ...] = ()
    """Empty for one that only names a step made elsewhere, such as by an external tool."""
    rewrite: Callable[..., object] = lambda op, rewriter: None
    benefit: int = 1
    """Among the patterns for one op, higher benefits are tried first."""
    definition: Any = field(default=None)
    """The function or class that someone wrote."""
    is_worth_trying: Callable[[Operation], bool] = lambda op: True
    """For a pattern that is offered every op, and whose refusals would only be noise."""

    @property
    def is_ours(self) -> bool:
        """Our own patterns are known to edit through the rewriter alone."""
        return str(self.definition.__module__).startswith("mlirnb.")

    @property
    def remembers(self) -> bool:
        """Whether it keeps a table from one op to the next."""
        return any(isinstance(option, dict) for option in getattr(self.rewrite, "keywords", {}).values())

    @property
    def source(self) -> str:
        """Empty if Python does not have it."""
        # A class that was defined in a notebook's cell has no source, but its methods do.
        method = getattr(self.definition, "match_and_rewrite", None)
        wrapped = inspect.isfunction(method) and inspect.getclosurevars(method).nonlocals.get("func")
        for definition in (self.definition, wrapped or method):
            with suppress(OSError, TypeError):
                return textwrap.dedent(inspect.getsource(definition))  # pyright: ignore
        return ""

    def using(self, **options: object) -> Pattern:
        """The same pattern, with values for its keyword parameters."""
        return replace(self, rewrite=partial(self.rewrite, **options))

    def with_benefit(self, benefit: int) -> Pattern:
        return replace(self, benefit=benefit)

    def __repr__(self) -> str:
        return f"<pattern {self.name}>"

    @staticmethod
    def from_xdsl(theirs: RewritePattern, *op_types: type[Operation]) -> Pattern:
        kind = type(theirs)
        doc = inspect.cleandoc(kind.__dict__.get("__doc__") or "")
        is_signature = doc.startswith(f"{kind.__name__}(")  # what a dataclass has in place of a docstring
        return Pattern(
            kind.__name__,
            "" if is_signature else doc,
            op_types or (Operation,),
            theirs.match_and_rewrite,
            1,
            kind,
        )


@overload
def pattern(function: Callable[..., None], /) -> Pattern: ...
@overload
def pattern(*, benefit: int = 1, on: Sequence[str] = ()) -> Callable[[Callable[..., None]], Pattern]: ...
def pattern(
    function: Callable[..., None] | None = None, /, *, benefit: int = 1, on: Sequence[str] = ()
) -> Any:
    """Makes a pattern of `def name(op: SomeOp, rewriter)`, tried on the ops that the annotation, or `on`, names."""
    if function is None:
        return partial(pattern, benefit=benefit, on=on)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.KEYWORD_ONLY]
    if len(parameters) < 2:
        raise TypeError(f"the pattern {function.__name__} must take two parameters, the op and the rewriter")
    if on:
        named = tuple(map(op_type, on.split() if isinstance(on, str) else on))
        return Pattern(function.__name__, inspect.getdoc(function) or "", named, function, benefit, function)
    annotation = parameters[0].annotation
    if isinstance(annotation, str):
        annotation = eval(annotation, function.__globals__)
    op_types = (
        (Operation,) if annotation is inspect.Parameter.empty else get_args(annotation) or (annotation,)
    )
    if not all(isinstance(kind, type) and issubclass(kind, Operation) for kind in op_types):
        raise TypeError(
            f"annotate the first parameter of {function.__name__} with an op class, not {annotation}"
        )
    return Pattern(function.__name__, inspect.getdoc(function) or "", op_types, function, benefit, function)
