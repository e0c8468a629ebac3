"""A pattern: one rewrite of one op, which says why when it declines."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, get_args, overload

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Operation
from xdsl.pattern_rewriter import RewritePattern

from mlirnb.ir.amendments import undecorated
from mlirnb.ir.locations import describe
from mlirnb.ir.names import op_name
from mlirnb.ir.registry import is_built_in, op_type, op_types
from mlirnb.ir.tracker import Tracker
from mlirnb.rewrite.rewriter import Rewriter
from mlirnb.support.errors import PassError
from mlirnb.support.sequences import listed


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
    is_by_name: bool = False
    """Whether it is for any op with the name of one of `op_types`, as after their dialect is registered again."""
    takes_adaptor: bool = False
    new_rewriter: Callable[[Operation, Tracker], Rewriter] | None = None
    """For a pattern that needs a rewriter of its own kind."""
    caption: str = ""
    """A comment to show above its source."""

    @property
    def is_ours(self) -> bool:
        """Our own patterns are known to edit through the rewriter alone."""
        return str(self.definition.__module__).startswith("mlirnb.")

    @property
    def is_users(self) -> bool:
        return not str(self.definition.__module__).startswith(("mlirnb.", "xdsl."))

    @property
    def options(self) -> dict[str, Any]:
        """Its keyword-only parameters, with their defaults."""
        parameters = inspect.signature(self.rewrite).parameters.values()
        return {
            p.name: p.default for p in parameters if p.kind == p.KEYWORD_ONLY and p.default is not p.empty
        }

    @property
    def remembers(self) -> bool:
        """Whether it keeps a table from one op to the next."""
        return any(isinstance(option, dict) for option in getattr(self.rewrite, "keywords", {}).values())

    @property
    def source(self) -> str:
        """Empty if Python does not have it."""
        # A class that was defined in a notebook's cell has no source, but its methods do.
        method = getattr(self.definition, "match_and_rewrite", None)
        for definition in (self.definition, undecorated(method)):
            with suppress(OSError, TypeError):
                code = textwrap.dedent(inspect.getsource(definition))  # pyright: ignore
                return f"# {self.caption}\n{code}" if self.caption else code
        return ""

    def using(self, **options: object) -> Pattern:
        """The same pattern, with values for its keyword parameters."""
        return replace(self, rewrite=partial(self.rewrite, **options))

    def bound_to(self, ops: Iterable[Operation]) -> Pattern:
        """Ready for these ops. One that has the name of a wanted op but another class must not be missed in silence."""
        kinds = self._written_for()
        wanted = {kind.name: kind for kind in kinds if isinstance(getattr(kind, "name", None), str)}
        bound = self
        for op in ops:
            if op_name(op) in wanted and not isinstance(op, kinds):
                if not self.is_by_name or isinstance(op, UnregisteredOp):
                    raise PassError(
                        f"{self.name} cannot match {describe(op)}: {_mismatch(wanted[op_name(op)], op)}"
                    )
                bound = replace(bound, op_types=(*bound.op_types, type(op)))
        return bound

    def with_benefit(self, benefit: int) -> Pattern:
        return replace(self, benefit=benefit)

    def _written_for(self) -> tuple[type[Operation], ...]:
        """One of xDSL's patterns is offered every op, and chooses by its annotation."""
        method = undecorated(getattr(self.definition, "match_and_rewrite", None))
        if self.op_types == (Operation,) and inspect.isfunction(method):
            with suppress(NameError, TypeError, IndexError):
                return _annotated_ops(
                    method, list(inspect.signature(method).parameters.values())[1].annotation
                )
        return self.op_types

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


def _mismatch(wanted: type[Operation], op: Operation) -> str:
    dialect, current = wanted.dialect_name(), op_types().get(wanted.name)
    if current is None:
        return f"its dialect is not registered. Give {dialect} to mlirnb.register_dialect, and read the module again"
    if type(op) is not current:
        return f"the module was read before {dialect} was last registered, so read it again"
    if is_built_in(dialect):
        return f'it is written for xDSL\'s class, and this op has mlirnb.dialects.op_type("{wanted.name}")'
    return (
        f"it is written for another definition of {dialect}, so run the cell that defines the pattern again"
    )


def as_patterns(given: Any) -> list[Pattern]:
    """From one or several of ours or xDSL's."""
    patterns = []
    for item in listed(given):
        if not isinstance(item, Pattern | RewritePattern):
            raise TypeError(f"expected a pattern, not {item!r}{advice_on(item)}")
        patterns.append(item if isinstance(item, Pattern) else Pattern.from_xdsl(item))
    return patterns


def advice_on(given: object) -> str:
    """The end of a message about something that was taken for a pattern or a pass."""
    if isinstance(given, type):
        return "; call it to make an instance"
    return "; is @mlirnb.pattern missing?" if callable(given) else ""


@overload
def pattern(function: Callable[..., object], /) -> Pattern: ...
@overload
def pattern(*, benefit: int = 1, on: Sequence[str] = ()) -> Callable[[Callable[..., object]], Pattern]: ...
def pattern(
    function: Callable[..., object] | None = None, /, *, benefit: int = 1, on: Sequence[str] = ()
) -> Any:
    """Makes a pattern of `def name(op: SomeOp, rewriter)`, tried on the ops that the annotation, or `on`, names.

    In a conversion, `def name(op, adaptor, rewriter)` also gets the operands with their new types.
    """
    if function is None:
        return partial(pattern, benefit=benefit, on=on)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.KEYWORD_ONLY]
    if len(parameters) < 2:
        raise TypeError(f"the pattern {function.__name__} must take two parameters, the op and the rewriter")
    if on:
        kinds = tuple(map(op_type, on.split() if isinstance(on, str) else on))
    else:
        kinds = _annotated_ops(function, parameters[0].annotation)
    return Pattern(
        function.__name__,
        inspect.getdoc(function) or "",
        kinds,
        function,
        benefit,
        function,
        is_by_name=bool(on),
        takes_adaptor=_takes_adaptor(function, parameters),
    )


def _takes_adaptor(function: Callable[..., object], parameters: Sequence[inspect.Parameter]) -> bool:
    required = [p.name for p in parameters if p.default is p.empty and p.kind == p.POSITIONAL_OR_KEYWORD]
    if len(required) > 3 or "adaptor" in required[2:]:
        raise TypeError(
            f"the pattern {function.__name__} must take (op, rewriter) or (op, adaptor, rewriter), "
            f"not ({', '.join(required)})"
        )
    return len(required) == 3 and required[1] != "rewriter"


def _annotated_ops(function: Callable[..., object], annotation: Any) -> tuple[type[Operation], ...]:
    if annotation is inspect.Parameter.empty:
        return (Operation,)
    if isinstance(annotation, str):
        annotation = eval(annotation, function.__globals__)
    kinds = get_args(annotation) or (annotation,)
    if not all(isinstance(kind, type) and issubclass(kind, Operation) for kind in kinds):
        raise TypeError(
            f"annotate the first parameter of {function.__name__} with an op class, not {annotation}"
        )
    return kinds
