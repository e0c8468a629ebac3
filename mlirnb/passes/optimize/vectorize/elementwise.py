"""Vector loops for ops in which every iteration writes an element of its own."""

from collections.abc import Sequence
from functools import partial

from xdsl.dialects import tensor, vector
from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.dialects import linalg
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, bit_width, element_of, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.optimize.contraction import count_of
from mlirnb.passes.optimize.generics import (
    View,
    border_constant,
    is_permutation,
    loops_in,
    only_user,
    padding_value,
)
from mlirnb.passes.optimize.vectorize.group import (
    Group,
    is_read_unpadded,
    require_vectorizable,
    strided_operand,
)
from mlirnb.passes.optimize.vectorize.lanes import At, Lanes, across, is_contiguous, panel_width
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.target.host import registers

FEWEST_LANES = 4


def _along_rows(op: linalg.StructuredOp) -> tuple[View, int]:
    view = View.of(op)
    if not view.iterators or not is_permutation(view.maps[-1]):
        raise NoMatch("it reduces" if view.iterators else "it has no loop")
    require_vectorizable(view)
    if not is_contiguous(view.outputs[0], view.maps[-1], lane := loops_in(view.maps[-1])[-1]):
        raise NoMatch(f"{name_of(view.outputs[0])} has no contiguous rows")
    return view, lane


@pattern
def vectorize_elementwise(op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0) -> None:
    """Run the body on a vector of neighbours along the output's rows. What a row has left gets a shorter vector.

    The result goes into an input that nothing else needs, or straight into the middle of the padding that follows.
    """
    view, lane = _along_rows(op)
    group, strided = Group.of(view), strided_operand(view, lane)
    if count_of(view, [lane]) < FEWEST_LANES and not group.pad and not width:
        raise NoMatch(f"its rows have fewer than {FEWEST_LANES} elements")
    if (strided and view.loop_sizes()[lane] == DYNAMIC) or any(panel_width(map_, lane) for map_ in view.maps):
        raise NoMatch(f"{strided or 'an input'} is not read in one run along the output's rows")
    widest = max(bit_width(value) for inner in view.body.ops for value in (*inner.operands, *inner.results))
    # Each op of a long body waits for the one before, so it pays to keep more registers going.
    vectors = (
        1
        if strided
        else 4
        if len(view.body.ops) > 12 and widest <= 32 and count_of(view, [lane]) >= 256
        else 2
    )
    width = width or vectors * registers().bits // min(max(widest, 16), 32)
    e = group.bufferize(rewriter)
    groups = list(across(e, lane, group.sizes[lane], width))

    def step(lanes: Lanes, at: At, counter: AffineExpr) -> None:
        at = {**at, lane: counter * width}
        group.store(lanes, at, lanes.compute(group.main, at))

    def row(at: At) -> None:
        for lanes, start, stop in groups:
            lanes.load_invariants(group.main, at)
            e.loop(start, stop, f"d{lane}", partial(step, lanes, at), independent=not at)

    e.nest({loop: size for loop, size in enumerate(group.sizes) if loop != lane}, {}, row, independent=True)
    group.replace()


def _transposed(b: Builder, rows: Sequence[SSAValue]) -> list[SSAValue]:
    """Swaps the two off-diagonal quarters of the square, then those of each quarter, and so on."""
    rows, size = list(rows), len(rows)
    for half in (size >> level for level in range(1, size.bit_length())):
        masks = [
            [lane + (size - half) * bool(lane & half) + shift for lane in range(size)] for shift in (0, half)
        ]
        for top in (row for row in range(size) if not row & half):
            pair = rows[top], rows[top + half]
            rows[top], rows[top + half] = (
                b.emit(
                    vector.ShuffleOp, *pair, result=pair[0].type, mask=DenseArrayBase.from_list(i64, mask)
                ).value
                for mask in masks
            )
    return rows


@pattern
def vectorize_transpose(op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0) -> None:
    """Load a square by its rows, turn it over in registers, and store it by its rows."""
    view, lane = _along_rows(op)
    if len(view.inputs) != 1 or view.yielded[0] is not view.body.args[0] or not is_permutation(view.maps[0]):
        raise NoMatch("it does more than rearrange one input")
    other, sizes = loops_in(view.maps[0])[-1], view.loop_sizes()
    largest = width or max(registers().bits // bit_width(view.outputs[0]), 4)
    side = next((n for n in (16, 8, 4) if n <= min(largest, sizes[lane], sizes[other])), None)
    if other == lane or side is None or not is_contiguous(view.inputs[0], view.maps[0], other):
        raise NoMatch("it does not turn rows into columns, or those are short or dynamic")
    e = (group := Group.of(view)).bufferize(rewriter)

    def square(at: At) -> None:
        # A last square that would stick out moves back, and writes some elements again.
        at = {
            **at,
            **{
                d: e.expression(e.size(at[d] * side, e.expression(sizes[d] - side)))
                if sizes[d] % side
                else at[d] * side
                for d in (lane, other)
            },
        }
        rows = [
            Lanes(e, other, side).load(group.main.operands[0], view.maps[0], {**at, lane: at[lane] + i})
            for i in range(side)
        ]
        for i, column in enumerate(_transposed(e.b, rows)):
            group.store(Lanes(e, lane, side), {**at, other: at[other] + i}, column)

    counts = {
        d: -(-sizes[d] // side) if d in (lane, other) else group.sizes[d] for d in loops_in(view.maps[-1])
    }
    overlaps = sizes[lane] % side or sizes[other] % side
    # Squares that are near each other go together, so that few pages of memory are in use at a time.
    spans = {d: next(n for n in (8, 4, 2, 1) if counts[d] % n == 0) for d in (lane, other)}

    def neighbours(corner: At) -> None:
        e.nest(spans, {}, lambda at: square({**corner, **{d: corner[d] * spans[d] + at[d] for d in spans}}))

    e.nest(
        {d: count // spans.get(d, 1) if d in spans else count for d, count in counts.items()},
        {},
        neighbours,
        independent=not overlaps,
    )
    group.replace()


@pattern
def copy_before_padding(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """A vector loop can write its result straight into the middle of the padding. Here there is none, so add a copy."""
    if not (value := padding_value(op)) or not shape_of(op.source) or bit_width(op.source) % 8:
        raise NoMatch("it does not pad static sizes with a constant")
    if is_read_unpadded(op):
        raise NoMatch("its user can read past the end of the rows instead")
    if isinstance(op.source.owner, linalg.StructuredOp) and only_user(op.source) is op:
        raise NoMatch(f"the op that makes {name_of(op.source)} can take it along")
    b = Builder(rewriter)
    copy = b.map([op.source], shape_of(op.source), element_of(op.source), lambda x: x)
    low, high = integers(op, "static_low"), integers(op, "static_high")
    rewriter.replace_with(op, b.pad(copy, low, high, lambda: border_constant(b, value)))
