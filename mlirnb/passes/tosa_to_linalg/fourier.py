"""Two-dimensional Fourier transforms, computed from their definition: every output sums over every input."""

from collections.abc import Callable, Sequence
from math import tau

from xdsl.dialects import math
from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from mlirnb.dialects.linalg import PARALLEL, REDUCTION
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.tosa import ops as tosa
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.elements import computing_type
from mlirnb.passes.tosa_lowering import Lowering
from mlirnb.rewrite import Rewriter, pattern


def _transform(
    b: Lowering, width: Callable[[Size], Size], sign: int, products: Callable[..., tuple[Term, Term]]
) -> Sequence[SSAValue]:
    """Sums `products(cos, sin, *inputs)` over the loops (n, out_y, out_x, in_y, in_x)."""
    inputs, wide = b.op.operands, computing_type(b.op.result)
    batch, *image = b.sizes(inputs[0])
    outputs = [b.filled([batch, image[0], width(image[1])], b.constant(0, wide)) for _ in range(2)]

    def turns(axis: int) -> Term:
        # Whole turns are dropped while the numbers are still exact.
        part = b.position(1 + axis) * b.position(3 + axis) % image[axis]
        return part.to(i64).to(wide) / b.term(image[axis]).to(i64).to(wide)

    def body(*elements: Term) -> list[Term]:
        angle = (turns(0) + turns(1)) * (sign * tau)
        *samples, real_total, imaginary_total = elements
        cos, sin = angle.apply(math.CosOp), angle.apply(math.SinOp)
        real, imaginary = products(cos, sin, *(sample.to(wide) for sample in samples))
        return [real_total + real, imaginary_total + imaginary]

    maps = [projection(5, [0, 3, 4])] * len(inputs) + [projection(5, [0, 1, 2])] * 2
    iterators = [PARALLEL] * 3 + [REDUCTION] * 2
    return [b.narrowed(part) for part in b.generic_with_maps(inputs, outputs, maps, iterators, body)]


@pattern
def rfft2d_to_generic(op: tosa.RFFT2DOp, rewriter: Rewriter) -> None:
    """Real input has a symmetric spectrum, so only `width / 2 + 1` columns are computed."""
    b = Lowering(op, rewriter)
    b.finish(*_transform(b, lambda width: width // 2 + 1, -1, lambda cos, sin, x: (x * cos, x * sin)))


@pattern
def fft2d_to_generic(op: tosa.FFT2DOp, rewriter: Rewriter) -> None:
    """Each complex input is rotated by its angle and summed. The inverse rotates the other way, and does not scale."""
    b = Lowering(op, rewriter)

    def rotated(cos: Term, sin: Term, real: Term, imaginary: Term) -> tuple[Term, Term]:
        return real * cos - imaginary * sin, imaginary * cos + real * sin

    b.finish(*_transform(b, lambda width: width, 1 if op.flag("inverse") else -1, rotated))
