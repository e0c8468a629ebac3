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
    floor: float = 0
    """The greatest error beside that, whatever the number's size."""
    least: float = 0
    """Below this size it may underflow."""
    most: float = inf
    """Above this size it may overflow."""
    spare_bits: int = 0
    """If this many of its last bits are 0, the narrow float holds it exactly, and it stays as it is."""
    either_zero: bool = False
    is_term: bool = False
    """Equal numbers get equal errors, unless they are terms of a sum, in which those would cancel."""

    def for_shape(self, shape: Sequence[int]) -> Noise:
        return self


@dataclass(frozen=True)
class SumNoise(Noise):
    """For an operand or the result of an op that combines many terms. The shape of `sized_by` says how many."""

    dimensions: Sequence[int] = ()
    terms: int = 1
    """For each element along those dimensions."""
    per_term: float = 0
    """The relative error of one step of the sum."""
    factors: int | None = 1
    """In each term. `None` if the terms themselves are multiplied."""
    needs_finite: bool = False
    """Whether anything goes if `sized_by` is not finite, since it may be multiplied by zeros or not."""
    is_normwise: bool = False
    """Whether each element's error goes by the size of all of `sized_by`."""
    feeds_itself: bool = False
    """Whether elements of the result are factors of later ones. Then one that is huge or tiny may spoil them all."""

    def for_shape(self, shape: Sequence[int]) -> Noise:
        count = max(self.terms * prod(shape[d] for d in self.dimensions), 1)
        # Errors mostly cancel. But equal terms make them all lean one way, which shows in the result.
        spread = self.spread + self.per_term * (sqrt(count) + (0 if self.is_term else count / 64))
        if self.factors is None:
            return replace(self, spread=spread, least=root(self.least, count), most=root(self.most, count))
        most = (self.most / count) ** (1 / self.factors)
        return replace(self, spread=spread, floor=self.floor * count, most=most)


def root(limit: float, count: int) -> float:
    """The size up to which `count` factors stay within `limit` in any order, but not so near 1 that all are past it."""
    return min(limit ** (1 / count), 1 / 64) if limit < 1 else max(limit ** (1 / count), 8)


@irdl_op_definition
class JitterOp(IRDLOperation):
    """The error is a hash of the number and the seed, so that native code can compute it. A seed of 0 gives none."""

    name = "mlirnb.jitter"
    value = operand_def()
    seed = operand_def()
    sized_by = opt_operand_def()
    result = result_def()

    def __init__(
        self, value: SSAValue, seed: SSAValue, sized_by: SSAValue | None, noise: Noise, salt: int
    ) -> None:
        """`salt` is an odd number that tells this op from others."""
        super().__init__(operands=[value, seed, sized_by], result_types=[value.type])
        self.noise, self.salt = noise, salt
        self.key = salt if noise.is_term else 1
        """What a number's bits are mixed with before they are hashed, so that a zero gets an error too."""
