"""`choose-layouts`: which dimension of each tensor comes last in memory, and so runs along vectors.

One choice is made at a convolution. The transpose back then sinks, and each op after it follows its input's layout.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.analysis.indexing_maps import in_terms_of, is_projection, loops_in, reduced_loops
from mlirnb.analysis.reductions import commutes
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.linalg.structured import projection
from mlirnb.ir.elements import constant_of
from mlirnb.ir.types import bit_width, element_of
from mlirnb.passes.building import Builder
from mlirnb.passes.optimize import tuning
from mlirnb.passes.optimize.constants import LARGEST
from mlirnb.passes.optimize.contraction import Contraction, count_of
from mlirnb.passes.optimize.fusion import fuse_first
from mlirnb.passes.optimize.scheduling import TargetedPass
from mlirnb.passes.optimize.transposes import SinkTransposes, transpose_back, transpose_to, transposed_from
from mlirnb.passes.optimize.vectorize.layouts import is_contiguous
from mlirnb.passes.structured.generics import on_tensors, rebuilt
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.target.targets import HOST, Target


def _image_of(structured: Structured) -> int:
    """The position of the input that a window slides over, or else of one that is no constant."""
    read = [i for i, x in enumerate(structured.body.args[: len(structured.inputs)]) if x.first_use]
    windowed = [i for i in read if not is_projection(structured.maps[i])]
    images = windowed or [i for i in read if constant_of(structured.inputs[i]) is None]
    if len({structured.maps[i] for i in images}) != 1:
        raise NoMatch("no one input stands out, by a window or by being no constant")
    return images[0]


def _loops_as_stored(structured: Structured) -> list[int]:
    """Those that move over the image, from its outermost dimension in."""
    return [loop for e in structured.maps[_image_of(structured)].results for loop in sorted(e.used_dims())]


def _share_of_lanes(structured: Structured, loop: int, target: Target) -> float:
    """How full its vectors would be, if they ran along this loop."""
    size, lanes = count_of(structured, [loop]), target.lanes(bit_width(structured.outputs[0]))
    return size / max(ceil(size / lanes) * lanes, 1)


def _better_order(structured: Structured, target: Target) -> list[int]:
    """The output's loops in the order that they have in the image. Those that it lacks, the filters, come last."""
    position, kept = _image_of(structured), loops_in(structured.maps[-1])
    image, map_ = structured.inputs[position], structured.maps[position]
    seen = [loop for loop in _loops_as_stored(structured) if loop in kept]
    order = list(dict.fromkeys([*seen, *kept]))
    if order[-1] == kept[-1] or not is_contiguous(image, map_, order[-1]):
        raise NoMatch("its rows run as its input's do, or along its filters")
    if count_of(structured, order[-1:]) < min(tuning.FEWEST_LANES, count_of(structured, kept[-1:])):
        raise NoMatch(f"its rows would have fewer than {tuning.FEWEST_LANES} elements")
    if is_contiguous(image, map_, kept[-1]):
        if is_projection(map_):
            raise NoMatch("it has no window, and reads whole rows of its input as it is")
        shares = [_share_of_lanes(structured, loops[-1], target) for loops in (kept, order)]
        if shares[1] < tuning.WORTH_OF_CHANNELS_FIRST * shares[0]:
            raise NoMatch("it has too few filters to fill vectors")
    return order


@pattern
def put_channels_last(op: linalg.GenericOp, rewriter: Rewriter, *, target: str = HOST) -> None:
    """With the channels last, a vector holds those of one pixel, and a window or a stride only picks whole vectors.

    So compute the result in that order, and transpose it back for its users.
    """
    structured, b = on_tensors(op), Builder(rewriter)
    kept = loops_in(structured.maps[-1])
    if (
        len(op.results) != 1
        or not is_projection(structured.maps[-1])
        or len(kept) < 2
        or not reduced_loops(structured)
    ):
        raise NoMatch("it does not reduce into one tensor of several dimensions")
    loops = _better_order(structured, Target.named(target))
    order = list(map(kept.index, loops))
    start = transpose_to(b, structured.outputs[0], order)
    # The terms of a sum follow each other as they lie in the image.
    summed = [loop for loop in _loops_as_stored(structured) if loop not in kept]
    nest = [*loops, *(summed if commutes(structured, 0) else []), *reduced_loops(structured)]
    nest = list(dict.fromkeys(nest))
    renamed = [AffineDimExpr(nest.index(loop)) for loop in range(len(nest))]
    maps = [
        *(in_terms_of(map_, renamed, len(nest)) for map_ in structured.maps[:-1]),
        projection(len(nest), range(len(loops))),
    ]
    iterators = [structured.iterators[loop] for loop in nest]
    (result,) = rebuilt(b, structured, [*structured.inputs, start], maps, iterators, renamed)
    rewriter.replace_with(op, transpose_back(b, result, order))


def _require_window_on_transpose(
    consumer: Structured, producer: Structured, maps: Sequence[AffineMap]
) -> None:
    transposed_from(producer.op.results[0])
    if all(map(is_projection, maps)):
        raise NoMatch("no window slides over its transposed input")


@pattern
def slide_over_stored_layout(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """A window slides over a transpose. Let it slide over the tensor as that is stored, and the copy can go."""
    fuse_first(op, rewriter, _require_window_on_transpose)


@pattern
def store_constant_along_rows(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """A constant is read across its rows, as a depthwise convolution's filters are. Store it the other way round."""
    structured, b = on_tensors(op), Builder(rewriter)
    lane = loops_in(structured.maps[-1])[-1:]
    if not lane or Contraction.find(structured):
        raise NoMatch("it has no rows, or is a contraction, whose constant will be packed")
    for position, (value, map_) in enumerate(zip(structured.inputs, structured.maps)):
        numbers, loops = constant_of(value), loops_in(map_)
        if (
            numbers is not None
            and is_projection(map_)
            and not is_contiguous(value, map_, lane[0])
            and numbers.size <= LARGEST
        ):
            order = sorted(loops, key=lambda loop: loop == lane[0])
            operands, maps = list(structured.operands), list(structured.maps)
            operands[position] = b.dense(numbers.transpose(list(map(loops.index, order))), element_of(value))
            maps[position] = projection(map_.num_dims, order)
            return rewriter.replace_with(op, *rebuilt(b, structured, operands, maps))
    raise NoMatch("it reads no constant across its rows")


@register
@dataclass(frozen=True)
class ChooseLayouts(SinkTransposes, TargetedPass):
    """Puts the channels last from a network's first convolution on, and carries that through every op after it."""

    name = "choose-layouts"

    def patterns(self) -> Sequence[Pattern]:
        choices = [put_channels_last.using(target=self.target), store_constant_along_rows]
        return [*super().patterns(), slide_over_stored_layout, *choices]
