"""A pass is a list of patterns and a driver. Its options are the fields of its dataclass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import Template
from typing import ClassVar, TypeVar

from xdsl.ir import Operation

from mlirnb.rewrite import drivers
from mlirnb.rewrite.pattern import Pattern
from mlirnb.rewrite.session import Session


def bound_to(module: Operation, patterns: Sequence[Pattern]) -> Sequence[Pattern]:
    """A user's pattern may be older or newer than the module's ops."""
    if not any(pattern.is_users for pattern in patterns):
        return patterns
    one_of_each = {type(op): op for op in module.walk(reverse=True)}.values()
    return [pattern.bound_to(one_of_each) if pattern.is_users else pattern for pattern in patterns]


@dataclass(frozen=True)
class Pass:
    name: ClassVar[str]

    def patterns(self) -> Sequence[Pattern]:
        return ()

    def patterns_for(self, module: Operation) -> Sequence[Pattern]:
        return bound_to(module, self.patterns())

    def offers(self, op: Operation) -> bool:
        """Whether its patterns are tried on `op`."""
        return True

    def run(self, session: Session) -> None:
        raise NotImplementedError


class GreedyPass(Pass):
    """Applies its patterns until none applies."""

    def run(self, session: Session) -> None:
        drivers.greedily(session, self.patterns_for(session.scope))


class SweepPass(Pass):
    """Offers each op to its patterns once."""

    inside_out: ClassVar[bool] = False

    def run(self, session: Session) -> None:
        drivers.sweep(session, self.patterns_for(session.scope), inside_out=self.inside_out)


class ConversionPass(Pass):
    """Rewrites the ops that its target does not call legal."""

    full: ClassVar[bool] = False

    def legality(self, op: Operation) -> bool | None:
        """`True` if `op` may stay, `False` if it must go, `None` to leave that to the kind of conversion."""
        raise NotImplementedError

    def offers(self, op: Operation) -> bool:
        return not self.legality(op)

    def run(self, session: Session) -> None:
        drivers.convert(session, self.patterns_for(session.module), self.legality, full=self.full)


@dataclass(frozen=True)
class NamedPipeline:
    summary: str
    template: str
    """Its passes. `$name` stands for one of its own options."""
    options: Mapping[str, str]
    """With their defaults."""
    is_verified_once: bool = False
    """Whether `apply` verifies the result of our own patterns, and not each step, which takes a fifth of the time."""

    def text(self, **given: str) -> str:
        return Template(self.template).substitute({**self.options, **given})


PASSES: dict[str, type[Pass]] = {}
PIPELINES: dict[str, NamedPipeline] = {}

P = TypeVar("P", bound=Pass)


def register(pass_type: type[P]) -> type[P]:
    """Makes a pass available by its name in pipeline strings."""
    PASSES[pass_type.name] = pass_type
    return pass_type


def register_pipeline(
    name: str, summary: str, *passes: str, verified_once: bool = False, **options: str
) -> None:
    PIPELINES[name] = NamedPipeline(summary, ",".join(passes), options, verified_once)
