"""`fold-into-weights`: a bias or a batch norm is applied to a layer's constants, once and for all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.indexing_maps import is_permutation, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import rank_of
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.optimize.layers import Layer, constant_along
from mlirnb.passes.optimize.transposes import erase_copy
from mlirnb.passes.structured.generics import (
    elementwise,
    part_of_body,
    size_of,
)
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

AFFINE_STEPS: dict[str, Callable[[Array, Array, Array], tuple[Array, Array]]] = {
    "arith.addf": lambda scale, shift, c: (scale, shift + c),
    "arith.subf": lambda scale, shift, c: (scale, shift - c),
    "arith.mulf": lambda scale, shift, c: (scale * c, shift * c),
    "arith.divf": lambda scale, shift, c: (scale / c, shift / c),
}
"""What becomes of `x * scale + shift` when such an op takes a constant `c` to it."""


@dataclass
class _AffineChain:
    """The ops of an elementwise body that turn one input into `x * scale + shift`."""

    scale: Array
    shift: Array
    ops: list[Operation] = field(default_factory=list)

    @staticmethod
    def of(structured: Structured, value: SSAValue, channels: Sequence[int]) -> "_AffineChain":
        chain = _AffineChain(np.ones([1] * len(channels)), np.zeros([1] * len(channels)))
        while (
            (op := value.get_user_of_unique_use())
            and op.name in AFFINE_STEPS
            and op.parent is structured.body
        ):
            (other,) = (x for x in op.operands if x is not value)
            numbers = constant_along(structured, other, channels)
            if numbers is None or (op.operands[0] is other and op.name in ("arith.subf", "arith.divf")):
                break
            with np.errstate(all="ignore"):
                chain.scale, chain.shift = AFFINE_STEPS[op.name](chain.scale, chain.shift, numbers)
            chain.ops.append(op)
            value = op.results[0]
        return chain


def _is_harmless(chain: _AffineChain, weights: Array) -> bool:
    """Whether the scaled terms stay far from overflow and underflow, and a sum of zeros keeps its sign."""
    scale, shift = chain.scale, chain.shift
    if (scale != 1).any() and not max(weights.max(initial=0), -weights.min(initial=0)) < 2.0**40:
        return False
    is_moderate = ((abs(scale) > 2.0**-20) & (abs(scale) < 2.0**20)).all() and (abs(shift) < 2.0**40).all()
    return bool(is_moderate and ((scale > 0).all() or chain.ops[-1].name == "arith.addf"))


def _layer_before(structured: Structured) -> tuple[Layer, int, _AffineChain]:
    reasons = []
    for position, (value, map_) in enumerate(zip(structured.inputs, structured.maps)):
        if not (
            isinstance(value.owner, linalg.GenericOp)
            and value.owner.parent is structured.op.parent
            and value.has_one_use()
            and is_permutation(map_)
        ):
            continue
        try:
            layer = Layer.of(value.owner)
        except NoMatch as refusal:
            reasons.append(f"of {name_of(value)}: {refusal.reason}")
            continue
        chain = _AffineChain.of(
            structured, structured.body.args[position], [loops_in(map_)[d] for d in layer.channels]
        )
        if not chain.ops or not _is_harmless(chain, layer.weights):
            reasons.append(f"it does not begin by scaling or shifting {name_of(value)} by moderate constants")
        elif (chain.scale != 1).any() and not layer.structured.operands[layer.position].has_one_use():
            reasons.append(f"the weights of {name_of(value)} are needed as they are")
        else:
            return layer, position, chain
    raise NoMatch("; ".join(reasons) or "it is not the only user of a contraction")


@pattern
def fold_into_weights(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """It scales and shifts each channel of a sum of products, as a bias or a batch norm does.

    Scale the weights instead, and start the sum from the shift.
    """
    structured, b = elementwise(op), Builder(rewriter)
    layer, position, chain = _layer_before(structured)
    weights = None
    if (chain.scale != 1).any():
        weights = layer.weights * layer.along_weights(chain.scale).astype(layer.weights.dtype)
    (output,), inputs = layer.structured.outputs, list(structured.inputs)
    sizes = [size_of(b, output, d) for d in range(rank_of(output))]
    inputs[position] = layer.remade(b, weights, layer.start * chain.scale + chain.shift, sizes)
    read = [
        i for i, x in enumerate(structured.body.args[:-1]) if i == position or _is_read_beside(x, chain.ops)
    ]

    def body(*elements: Term) -> list[SSAValue]:
        known: dict[SSAValue, SSAValue] = {
            structured.body.args[i]: element.value for i, element in zip(read, elements)
        }
        known[chain.ops[-1].results[0]] = known[structured.body.args[position]]
        return part_of_body(b, structured, known, lambda inner: inner not in chain.ops)

    maps = [*(structured.maps[i] for i in read), structured.maps[-1]]
    results = b.generic_with_maps(
        [inputs[i] for i in read], structured.outputs, maps, structured.iterators, body
    )
    rewriter.replace_with(op, *results)


def _is_read_beside(argument: SSAValue, ops: Sequence[Operation]) -> bool:
    return not argument.first_use or any(use.operation not in ops for use in argument.uses)


@register
class FoldIntoWeights(GreedyPass):
    """Folds the biases and batch norms after a matmul or a convolution into its weights and the start of its sums."""

    name = "fold-into-weights"

    def patterns(self) -> Sequence[Pattern]:
        return [tidy_up, erase_copy.with_benefit(2), fold_into_weights]
