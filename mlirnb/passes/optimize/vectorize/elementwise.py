"""Vector loops for ops in which every iteration writes an element of its own."""

from collections.abc import Sequence
from functools import partial
from math import ceil

from xdsl.dialects import tensor, vector
from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.analysis.indexing_maps import is_permutation, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, bit_width, element_of, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.optimize.contraction import count_of, lanes_for
from mlirnb.passes.optimize.vectorize.group import FusionGroup
from mlirnb.passes.optimize.vectorize.lanes import Lanes, across, is_contiguous, panel_width
from mlirnb.passes.optimize.vectorize.legality import FEWEST_LANES, require_vectorizable, strided_operand
from mlirnb.passes.optimize.vectorize.nests import At, NestEmitter
from mlirnb.passes.optimize.vectorize.padding import is_read_unpadded
from mlirnb.passes.structured.generics import copies_one_input, copy_of_constant, only_user, padding_value
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.target.host import registers


def _along_rows(op: linalg.StructuredOp) -> tuple[Structured, int]:
    """The op, and the loop that runs along its output's rows."""
    structured = Structured.of(op)
    if not structured.iterators:
        raise NoMatch("it has no loop")
    if not is_permutation(structured.maps[-1]):
        raise NoMatch("it reduces")
    require_vectorizable(structured)
    lane = loops_in(structured.maps[-1])[-1]
    if not is_contiguous(structured.outputs[0], structured.maps[-1], lane):
        raise NoMatch(f"{name_of(structured.outputs[0])} has no contiguous rows")
    return structured, lane


def _best_width(structured: Structured, lane: int) -> int:
    ops = structured.body.ops
    widest = max(bit_width(value) for inner in ops for value in (*inner.operands, *inner.results))
    if strided_operand(structured, lane):
        vectors = 1
    elif len(ops) > 12 and widest <= 32 and count_of(structured, [lane]) >= 256:
        vectors = (
            4  # Each op of a long body waits for the one before, so it pays to keep more registers going.
        )
    else:
        vectors = 2
    return vectors * registers().bits // min(max(widest, 16), 32)


@pattern
def vectorize_elementwise(op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0) -> None:
    """Run the body on a vector of neighbours along the output's rows. What a row has left gets a shorter vector.

    The result goes into an input that nothing else needs, or straight into the middle of the padding that follows.
    """
    structured, lane = _along_rows(op)
    group, strided = FusionGroup.of(structured), strided_operand(structured, lane)
    if count_of(structured, [lane]) < FEWEST_LANES and not group.pad and not width:
        raise NoMatch(f"its rows have fewer than {FEWEST_LANES} elements")
    is_packed = any(panel_width(map_, lane) for map_ in structured.maps)
    if is_packed or (strided and structured.loop_sizes()[lane] == DYNAMIC):
        raise NoMatch(f"{strided or 'an input'} is not read in one run along the output's rows")
    width = width or _best_width(structured, lane)
    emitter = group.bufferize(rewriter)
    stretches = list(across(emitter, lane, group.sizes[lane], width))

    def step(lanes: Lanes, at: At, iv: AffineExpr) -> None:
        at = {**at, lane: iv * width}
        group.store(lanes, at, lanes.compute(group.main, at))

    def row(at: At) -> None:
        for lanes, start, stop in stretches:
            lanes.load_invariants(group.main, at)
            emitter.loop(start, stop, f"d{lane}", partial(step, lanes, at), independent=not at)

    outer = {loop: size for loop, size in enumerate(group.sizes) if loop != lane}
    emitter.nest(outer, {}, row, independent=True)
    group.replace()


def _shuffle(b: Builder, first: SSAValue, second: SSAValue, mask: list[int]) -> SSAValue:
    """`mask` numbers the lanes of `first`, and then goes on with those of `second`."""
    return b.emit(
        vector.ShuffleOp, first, second, result=first.type, mask=DenseArrayBase.from_list(i64, mask)
    ).value


def _transposed(b: Builder, rows: Sequence[SSAValue]) -> list[SSAValue]:
    """Swaps the two off-diagonal quarters of the square, then those of each quarter, and so on."""
    rows, size = list(rows), len(rows)
    half = size // 2
    while half:
        first_halves = [i for i in range(size) if i % (2 * half) < half]
        # The upper row keeps its first halves, and gets the lower row's in place of its second ones.
        upper_mask = [lane if lane in first_halves else size + lane - half for lane in range(size)]
        lower_mask = [lane + half for lane in upper_mask]
        for top in first_halves:
            upper, lower = rows[top], rows[top + half]
            rows[top] = _shuffle(b, upper, lower, upper_mask)
            rows[top + half] = _shuffle(b, upper, lower, lower_mask)
        half //= 2
    return rows


def _transpose_square(emitter: NestEmitter, group: FusionGroup, side: int, square: At) -> None:
    """`square` counts whole squares in the loops along the rows of the input and of the output."""
    main, sizes = group.main, group.main.structured.loop_sizes()
    input_lane, output_lane = loops_in(main.maps[0])[-1], loops_in(main.maps[-1])[-1]
    at = dict(square)
    for loop in (output_lane, input_lane):
        at[loop] *= side
        # A last square that would stick out moves back, and writes some elements again.
        if sizes[loop] % side:
            at[loop] = emitter.expression(emitter.size(at[loop], emitter.expression(sizes[loop] - side)))
    reading, writing = Lanes(emitter, input_lane, side), Lanes(emitter, output_lane, side)
    rows = [
        reading.load(main.operands[0], main.maps[0], {**at, output_lane: at[output_lane] + i})
        for i in range(side)
    ]
    for i, column in enumerate(_transposed(emitter.b, rows)):
        group.store(writing, {**at, input_lane: at[input_lane] + i}, column)


@pattern
def vectorize_transpose(op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0) -> None:
    """Load a square by its rows, turn it over in registers, and store it by its rows."""
    structured, lane = _along_rows(op)
    if not copies_one_input(structured) or not is_permutation(structured.maps[0]):
        raise NoMatch("it does more than rearrange one input")
    other, sizes = loops_in(structured.maps[0])[-1], structured.loop_sizes()
    largest = min(width or max(lanes_for(structured.outputs[0]), 4), sizes[lane], sizes[other])
    side = next((n for n in (16, 8, 4) if n <= largest), None)
    if other == lane or side is None or not is_contiguous(structured.inputs[0], structured.maps[0], other):
        raise NoMatch("it does not turn rows into columns, or those are short or dynamic")
    group = FusionGroup.of(structured)
    emitter = group.bufferize(rewriter)
    # Squares that are near each other go together in a block, so that few pages of memory are in use at a time.
    squares = {d: ceil(sizes[d] / side) for d in (lane, other)}
    block = {d: next(n for n in (8, 4, 2, 1) if count % n == 0) for d, count in squares.items()}
    outer = {
        d: squares[d] // block[d] if d in block else group.sizes[d] for d in loops_in(structured.maps[-1])
    }

    def one_square(corner: At, within: At) -> None:
        square = {d: corner[d] * block[d] + within[d] for d in block}
        _transpose_square(emitter, group, side, {**corner, **square})

    def one_block(corner: At) -> None:
        emitter.nest(block, {}, partial(one_square, corner))

    emitter.nest(outer, {}, one_block, independent=sizes[lane] % side == 0 and sizes[other] % side == 0)
    group.replace()


@pattern
def copy_before_padding(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """A vector loop can write its result straight into the middle of the padding. Here there is none, so add a copy."""
    value = padding_value(op)
    if not value or not shape_of(op.source) or bit_width(op.source) % 8 != 0:
        raise NoMatch("it does not pad static sizes with a constant")
    if is_read_unpadded(op):
        raise NoMatch("its user can read past the end of the rows instead")
    if isinstance(op.source.owner, linalg.StructuredOp) and only_user(op.source) is op:
        raise NoMatch(f"the op that makes {name_of(op.source)} can take it along")
    b = Builder(rewriter)
    copy = b.map([op.source], shape_of(op.source), element_of(op.source), lambda x: x)
    low, high = integers(op, "static_low"), integers(op, "static_high")
    rewriter.replace_with(op, b.pad(copy, low, high, lambda: copy_of_constant(b, value)))
