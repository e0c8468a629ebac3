"""Ops that slide a window over a tensor: pooling, and cumulative sums."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.dialects.stablehlo.classes import Window
from mlirnb.ir.types import DYNAMIC, element_of, shape_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.building.scalars import is_known, static_shape
from mlirnb.passes.stablehlo.bits import reinterpreted
from mlirnb.passes.stablehlo.lowering import Lowering, bits_of, greater, known_scalar, lesser, plus, times
from mlirnb.passes.stablehlo.reductions import Reducer
from mlirnb.passes.stablehlo.slices import padded
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor

DYNAMIC_REDUCE_WINDOW = "stablehlo.dynamic_reduce_window"
"""The custom call that JAX emits for a window of dynamic size."""


def window_count(size: Size, taps: Size, stride: int, dilation: int) -> Size:
    """How many times a window fits. None fits into nothing, not even an empty one."""
    reach = greater(plus(times(taps - 1, dilation), 1), 0)
    room = greater(size - reach + stride, 0)
    if not (is_known(taps) and taps > 0):
        room = lesser(room, size * (stride + 1))
    return room if stride == 1 else room // stride


def _slide(
    reducer: Reducer, inputs: Sequence[SSAValue], taps: Sequence[Size], window: Window
) -> Sequence[SSAValue]:
    b, starts = reducer.b, reducer.b.op.operands[len(inputs) :]
    low, high = ([pair[side] for pair in window.padding] for side in (0, 1))
    gaps = [dilation - 1 for dilation in window.base_dilations]
    inputs = [padded(b, x, b.scalar(start), low, high, gaps) for x, start in zip(inputs, starts)]
    sizes = list(map(window_count, b.sizes(inputs[0]), taps, window.strides, window.window_dilations))
    wide = [d for d, size in enumerate(static_shape(taps)) if size != 1]
    positions = [f"x{d}" for d in range(len(sizes))]
    sliding = [f"x{d} * {stride}" for d, stride in enumerate(window.strides)]
    for d in wide:
        sliding[d] += f" + w{d} * {window.window_dilations[d]}"
    # No element of this tensor is read. It is there to give the loops of the window their sizes.
    shape = b.empty([taps[d] for d in wide], element_of(inputs[0]))
    subscripts = [sliding] * len(inputs) + [[f"w{d}" for d in wide], positions]
    return reducer.reduce([*inputs, shape], sizes, subscripts)


@pattern
def reduce_window_to_generic(op: stablehlo.ReduceWindowOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """Pad with the initial value, and reduce `input[x * stride + w * dilation]` over the loops `w` of the window."""
    taps = op.setting("window_dimensions")
    reducer = Reducer(Lowering(op, rewriter), op.body.block, taps)
    reducer.finish(_slide(reducer, adaptor.inputs, taps, op.window))


def _takes_start_once(reducer: Reducer) -> bool:
    """Whether it makes no difference how many times the initial value is taken in."""
    name = reducer.op and reducer.op.name.removeprefix("stablehlo.")
    if name in ("maximum", "minimum", "and", "or"):
        return True
    start = known_scalar(reducer.b.op.operands[1])
    return start is not None and start == {"add": 0, "xor": 0, "multiply": 1}.get(name)


def _long_dimension(taps: Sequence[Size], window: Window) -> int | None:
    """The one dimension that the window reaches along, if it takes every element and moves by one."""
    long = [d for d, size in enumerate(static_shape(taps)) if size != 1]
    steps = {*window.strides, *window.base_dilations, *window.window_dilations}
    others = [static_shape(pair) for d, pair in enumerate(window.padding) if d not in long]
    return long[0] if len(long) == 1 and steps == {1} and not any(map(any, others)) else None


def _scan(reducer: Reducer, source: SSAValue, d: int, *, backwards: bool | Term) -> SSAValue:
    b, (start,) = reducer.b, reducer.starts()
    sizes = b.sizes(source)
    last = sizes[d] - 1

    def along_row(outer: list[Term], totals: SSAValue) -> Sequence[SSAValue]:
        def step(i: Term, total: SSAValue, totals: SSAValue) -> list[Any]:
            if isinstance(backwards, Term):
                i = backwards.select(last - i, i)
            elif backwards:
                i = last - i
            at = [*outer[:d], i, *outer[d:]]
            (following,) = reducer.combine([b.term(total)], [b.extract(source, *at)])
            return [following, b.with_element(totals, following, *at)]

        return b.for_loop(0, sizes[d], 1, step, [start, totals])[1:]

    return b.loop_nest(sizes[:d] + sizes[d + 1 :], along_row, [b.empty(sizes, start.type)])[0]


def _scan_if(
    is_cumulative: Term, reducer: Reducer, source: SSAValue, taps: Sequence[Size], window: Window
) -> SSAValue:
    """For a window that turns out only when the program runs to be one that a running total can stand for."""
    b, d = reducer.b, _long_dimension(taps, window)
    assert d is not None
    type_ = TensorType(signless(reducer.types[0]), shape_of(b.op.result))
    return b.choose(
        is_cumulative,
        lambda: b.cast(_scan(reducer, source, d, backwards=window.padding[d][0] == 0), type_),
        lambda: b.cast(_slide(reducer, [source], taps, window)[0], type_),
    )


@pattern
def cumulative_window_to_loop(op: stablehlo.ReduceWindowOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """This is how JAX spells `cumsum`: a window as long as the row, padded on one side. That is n² steps.

    Each window is the one before it and one more element, so a running total takes n. The padding must make no
    difference. For a body that is not a known op, the program tests that on the initial value.
    """
    b, taps, (source, *others) = Lowering(op, rewriter), op.setting("window_dimensions"), adaptor.inputs
    reducer, d = Reducer(b, op.body.block, taps), _long_dimension(taps, op.window)
    size = DYNAMIC if d is None else shape_of(source)[d]
    if d is None or others or taps[d] != size or op.window.padding[d] not in ((size - 1, 0), (0, size - 1)):
        raise NoMatch("its windows do not each run from one end of a row of one tensor to a place in it")
    backwards = op.window.padding[d][0] == 0
    if _takes_start_once(reducer):
        return reducer.finish([_scan(reducer, source, d, backwards=backwards)])
    if backwards or reducer.types != [element_of(op.inputs[0])]:
        raise NoMatch("a running total would combine the elements in another order, or without the padding")
    (start,) = reducer.starts()
    (twice,) = reducer.combine([start], [start])
    is_idle = reinterpreted(twice, bits_of(source)) == reinterpreted(start, bits_of(source))
    return reducer.finish([_scan_if(is_idle, reducer, source, taps, op.window)])


def is_dynamic_window(op: Any) -> bool:
    return isinstance(op, stablehlo.CustomCallOp) and op.setting("call_target_name") == DYNAMIC_REDUCE_WINDOW


def ops_of_dynamic_windows(module: Operation) -> set[Operation]:
    """Those in the functions that are their bodies."""
    calls: list[Any] = list(filter(is_dynamic_window, module.walk()))
    names = {name for op in calls for name in op.setting("called_computations", ())}
    functions = (op for op in module.walk() if isinstance(op, func.FuncOp) and op.sym_name.data in names)
    return {op for function in functions for op in function.walk()}


@pattern
def dynamic_window_to_generic(op: stablehlo.CustomCallOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """A `reduce_window` whose window and padding are operands, and whose body is a function.

    Whether it is a cumulative sum can only be told when the program runs.
    """
    b, count = Lowering(op, rewriter), len(op.results)
    function: Any = rewriter.find_symbol(*op.setting("called_computations", ("",))[:1])
    if function is None or len(op.operands) != 2 * count + 5 or len(function.body.blocks) != 1:
        raise NoMatch(
            "it needs inputs, initial values, five operands for its window, and a function of one block"
        )
    taps, strides, base_dilations, dilations, borders = map(b.integers, op.operands[2 * count :])
    if DYNAMIC in static_shape([*strides, *dilations]):
        raise NoMatch(
            "an indexing map cannot have strides or dilations that are not known until the program runs"
        )
    window = Window(
        tuple(strides), tuple(zip(borders[::2], borders[1::2])), tuple(base_dilations), tuple(dilations), ()
    )
    reducer, inputs = Reducer(b, function.body.block, static_shape(taps)), adaptor.inputs[:count]
    d = _long_dimension(taps, window) if all(map(is_known, base_dilations)) else None
    if d is None or is_known(taps[d]) or not _takes_start_once(reducer):
        return reducer.finish(_slide(reducer, inputs, taps, window))
    size, (low, high) = b.term(b.size(inputs[0], d)), map(b.term, window.padding[d])
    is_cumulative = (size == taps[d]) & (low + high == size - 1) & ((low == 0) | (high == 0))
    return reducer.finish([_scan_if(is_cumulative, reducer, inputs[0], taps, window)])


PATTERNS = [
    cumulative_window_to_loop,
    reduce_window_to_generic,
    replace(dynamic_window_to_generic, is_worth_trying=is_dynamic_window),
]
