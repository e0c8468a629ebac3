"""Recognizing a matmul from its indexing maps and its body, whatever it is called."""

from __future__ import annotations

from dataclasses import dataclass

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.dialects import linalg
from mlirnb.dialects.labels import name_of
from mlirnb.dialects.types import DYNAMIC, bit_width, is_memref, is_tensor, shape_of, strides_of
from mlirnb.passes.bufferize.ownership import underlying
from mlirnb.rewrite import NoMatch


@dataclass(frozen=True)
class Contraction:
    """`out[…, m, n] += left[…, m, k] * right[…, k, n]`, with each operand's subscripts in any order."""

    view: linalg.Structured
    sizes: list[int]
    left: int
    right: int
    """Operand positions. The right one is the input that varies along `n`."""
    m: int | None
    n: int
    k: int
    """Loop numbers. `n` runs along the output's last dimension. A product with a vector has no `m`."""

    @staticmethod
    def of(op: Operation) -> Contraction:
        """Raises `NoMatch` for any other op."""
        view = linalg.Structured.of(op)
        if len(view.inputs) != 2 or len(view.outputs) != 1 or linalg.REDUCTION not in view.iterators:
            raise NoMatch("it is no contraction: it does not reduce two inputs into one output")
        _require_multiply_add(view)
        for operand, map_ in zip(view.operands, view.maps):
            if not is_memref(operand):
                raise NoMatch(
                    f"{name_of(operand)} is not a buffer{': run bufferize first' * is_tensor(operand)}"
                )
            if not map_.is_projected_permutation() or strides_of(operand) is None:
                raise NoMatch(f"{name_of(operand)} is not read by plain loop counters, but by {map_}")
        sizes, (out, out_map) = view.loop_sizes(), (view.outputs[0], view.maps[2])
        if any(DYNAMIC in shape_of(operand) for operand in view.operands) or 0 in sizes:
            raise NoMatch("a size is dynamic or zero")
        if underlying(out) in map(underlying, view.inputs):
            raise NoMatch(f"{name_of(out)} shares memory with an input, so the order of the loops matters")
        if not out_map.results or (strides_of(out) or [])[-1] != 1:
            raise NoMatch(f"{name_of(out)} has no contiguous rows to fill with vectors")
        kept = [subscript.position for subscript in out_map.results if isinstance(subscript, AffineDimExpr)]
        used, n = [map_.used_dims() for map_ in view.maps[:2]], kept[-1]
        summed = [loop for loop in range(len(sizes)) if loop not in kept and loop in used[0] & used[1]]
        if (n in used[0]) == (n in used[1]) or not summed:
            raise NoMatch(
                f"exactly one input must vary along the output's rows, d{n}, and both along a summed loop"
            )
        right = int(n in used[1])
        m = next((loop for loop in reversed(kept) if loop not in used[right]), None)
        return Contraction(view, sizes, 1 - right, right, m, n, summed[-1])

    @property
    def out(self) -> SSAValue:
        return self.view.outputs[0]

    @property
    def rows(self) -> int:
        return 1 if self.m is None else self.sizes[self.m]

    @property
    def element_bits(self) -> int:
        return bit_width(self.out)

    @property
    def outer_loops(self) -> list[int]:
        """Batches, and any other loop but the three."""
        return [loop for loop in range(len(self.sizes)) if loop not in (self.m, self.n, self.k)]

    def right_stride(self, loop: int) -> int | None:
        dimension = self.view.maps[self.right].results.index(AffineDimExpr(loop))
        return (strides_of(self.view.operands[self.right]) or [])[dimension]


def _require_multiply_add(view: linalg.Structured) -> None:
    a, b, out = view.body.args
    match list(view.body.ops):
        case [arith.MulfOp() | arith.MuliOp() as product, arith.AddfOp() | arith.AddiOp() as total, _] if (
            set(product.operands) == {a, b}
            and set(total.operands) == {product.result, out}
            and view.yielded[0] is total.result
            and (
                bit_width(out) in (32, 64) or (isinstance(total, arith.AddiOp) and bit_width(out) in (8, 16))
            )
        ):
            return
    raise NoMatch("its body is not `out + a * b` in one type that vector registers hold")
