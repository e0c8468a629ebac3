"""Passes and conversions that users make of their own patterns, under a name for pipelines."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, field, make_dataclass, replace
from typing import Any, ClassVar

from xdsl.ir import Operation

from mlirnb.passes import structural_conversion
from mlirnb.rewrite import ConversionPass, GreedyPass, Pass, Pattern, SweepPass, register
from mlirnb.rewrite.conversion_rewriter import converting
from mlirnb.rewrite.conversion_target import ConversionTarget
from mlirnb.rewrite.options import OPTION_READERS
from mlirnb.rewrite.passes import PASSES, PIPELINES
from mlirnb.rewrite.pattern import as_patterns
from mlirnb.rewrite.type_converter import TypeConverter, is_round_trip
from mlirnb.support.errors import Error


class UsersPass(Pass):
    """The keyword parameters of its patterns are its options."""

    given: ClassVar[Sequence[Pattern]]

    def patterns(self) -> Sequence[Pattern]:
        options = asdict(self)
        return [
            pattern.using(**{name: options[name] for name in pattern.options if name in options})
            for pattern in self.given
        ]


class UsersConversion(UsersPass, ConversionPass):
    target: ClassVar[ConversionTarget]
    types: ClassVar[TypeConverter]

    def patterns(self) -> Sequence[Pattern]:
        # Rewriting a cast would only call for another.
        own = (replace(pattern, is_worth_trying=self._is_no_cast) for pattern in super().patterns())
        return [converting(pattern, self.types) for pattern in (*own, *structural_conversion.PATTERNS)]

    def legality(self, op: Operation) -> bool | None:
        if is_round_trip(op):
            return False
        if op.name in structural_conversion.STRUCTURAL and not self.types.is_legal(op):
            return bool(self.target.legality(op, by_dialect=False))
        return self.target.legality(op)

    def _is_no_cast(self, op: Operation) -> bool:
        return not self.types.has_materialized(op)


def register_pass(name: str, patterns: Sequence[Any], *, greedy: bool = True) -> None:
    """From now on, `name` in a pipeline applies these patterns until none applies, or offers them each op once."""
    _define(name, (UsersPass, GreedyPass if greedy else SweepPass), patterns)


def register_conversion(
    name: str,
    patterns: Sequence[Any],
    target: ConversionTarget,
    types: TypeConverter | None = None,
    *,
    full: bool = False,
) -> None:
    """From now on, `name` in a pipeline rewrites the ops that `target` does not call legal.

    It fails if an illegal op is left, or with `full`, any that is not legal. Functions, loops and branches get the
    new `types` by themselves.
    """
    if not isinstance(target, ConversionTarget):
        raise TypeError(f'target must be a mlirnb.ConversionTarget(illegal=["dialect"]), not {target!r}')
    if not isinstance(types, TypeConverter | None):
        raise TypeError(f"types must be a mlirnb.TypeConverter({{old: new}}), not {types!r}")
    _define(name, (UsersConversion,), patterns, target=target, types=types or TypeConverter({}), full=full)


def _define(name: str, bases: tuple[type[Pass], ...], patterns: Sequence[Any], **settings: object) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[\w.-]+", name):
        raise Error(f"the name of a pass is made of letters, digits and dashes, unlike {name!r}")
    if name in PIPELINES or (name in PASSES and not issubclass(PASSES[name], UsersPass)):
        raise Error(f"{name} is one of mlirnb's own passes, so give yours another name")
    given = as_patterns(patterns)
    settings |= {"name": name, "given": given}
    options = [
        (option, _option_type(default), field(default=default))
        for option, default in _defaults(given).items()
        if _option_type(default) in OPTION_READERS
    ]
    for option, *_ in options:
        if option in settings or hasattr(bases[0], option):
            raise Error(f"a pass cannot have an option named {option}, so rename that parameter")
    register(make_dataclass(name, options, bases=bases, namespace=settings, frozen=True))


def _option_type(default: object) -> Any:
    is_numbers = isinstance(default, tuple) and all(isinstance(entry, int) for entry in default)
    return tuple[int, ...] if is_numbers else type(default)


def _defaults(patterns: Sequence[Pattern]) -> Mapping[str, object]:
    """Of the options that the patterns agree on. One with several defaults is left to each pattern."""
    defaults: dict[str, object] = {}
    disputed = set()
    for pattern in patterns:
        for option, default in pattern.options.items():
            if repr(defaults.setdefault(option, default)) != repr(default):
                disputed.add(option)
    return {option: default for option, default in defaults.items() if option not in disputed}
