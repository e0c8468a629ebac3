"""An op that stands for a rounding error. `check` puts it into a private copy of a program, and no state holds it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf, prod, sqrt

from xdsl.ir import SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition, operand_def, opt_operand_def, result_def


@dataclass(frozen=True)
class Noise:
    """How a compiler may give another number for an f64 that stands for a narrower float."""

    spread: float = 0
    """The greatest relative error."""
    least: float = 0
    """Below this size it may underflow."""
    most: float = inf
    """Above this size it may overflow."""
    spare_bits: int = 0
    """If this many of its last bits are 0, the narrow float holds it exactly, and it stays as it is."""
    either_zero: bool = False

    def for_shape(self, shape: Sequence[int] | None) -> Noise:
        return self


@dataclass(frozen=True)
class SumNoise(Noise):
    """For an operand or the result of an op that combines many terms, whose count shows in an operand's shape."""

    dimensions: Sequence[int] = ()
    terms: int = 1
    """For each element along those dimensions."""
    per_term: float = 0
    """The relative error of one step of the sum."""
    factors: int | None = 1
    """In each term. `None` if the terms themselves are multiplied."""
    drifts: bool = False
    """Whether the errors may all lean one way, as they do when the terms are equal."""

    def for_shape(self, shape: Sequence[int] | None) -> Noise:
        count = max(self.terms * prod(shape[d] for d in self.dimensions) if shape else self.terms, 1)
        spread = self.spread + self.per_term * (sqrt(count) + self.drifts * count / 64)
        if self.factors is None:
            return replace(self, spread=spread, least=root(self.least, count), most=root(self.most, count))
        return replace(self, spread=spread, most=(self.most / count) ** (1 / self.factors))


def root(limit: float, count: int) -> float:
    """The size up to which `count` factors stay within `limit` in any order, but not so near 1 that all are past it."""
    return min(limit ** (1 / count), 1 / 64) if limit < 1 else max(limit ** (1 / count), 8)


@irdl_op_definition
class JitterOp(IRDLOperation):
    """Equal numbers get equal errors within a run. A seed of 0 gives none."""

    name = "mlirnb.jitter"
    value = operand_def()
    seed = operand_def()
    sized_by = opt_operand_def()
    result = result_def()

    def __init__(
        self, value: SSAValue, seed: SSAValue, noise: Noise, salt: int, sized_by: SSAValue | None
    ) -> None:
        super().__init__(operands=[value, seed, sized_by], result_types=[value.type])
        self.noise, self.salt = noise, salt
