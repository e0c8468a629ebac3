"""Where an element of a buffer lies, in as few operators as can be: Numba's time goes by them.

All are plain operators. The indices are in bounds, so nothing overflows.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mlirnb.native.bounds import Linear
from mlirnb.native.buffers import Buffer, Shift
from mlirnb.native.indices import Index
from mlirnb.native.writer import Writer

FARTHEST = 2**62


def _sum(shifts: Iterable[Shift]) -> str:
    constant, steps = 0, defaultdict[Index, list[Index]](list)
    for index, stride in shifts:
        if index.known is not None and stride.known is not None:
            constant += index.known * stride.known
        elif 0 not in (index.known, stride.known):
            steps[stride].append(index)
    terms = [_times(indices, stride) for stride, indices in steps.items()]
    if constant or not terms:
        terms.append(str(constant % 2**63 if abs(constant) >= 2**63 else constant))
    return " + ".join(terms)


def _times(indices: Sequence[Index], stride: Index) -> str:
    total = Index(
        " + ".join(index.text for index in indices), sum((index.form for index in indices), Linear())
    )
    if stride.known == 1:
        return total.text
    return stride.factor if total.known == 1 else f"{total.factor} * {stride.factor}"


def offset_text(buffer: Buffer, indices: Sequence[Index]) -> str:
    """From the buffer's pointer."""
    return _sum([*buffer.shifts, *zip(indices, buffer.strides)])


def _by_stride(shifts: Iterable[Shift]) -> dict[Index, Linear]:
    """The same offset, as a number of steps for each stride that is unknown, and for the stride 1."""
    steps: dict[Index, Linear] = {}
    for index, stride in shifts:
        unit, factor = (stride, 1) if stride.known is None else (Index.of(1), stride.known)
        steps[unit] = steps.get(unit, Linear()) + index.form * factor
    return steps


def place(w: Writer, buffer: Buffer, indices: Sequence[Index]) -> str:
    """`pointer, offset`. Accesses that lie a constant number of steps apart share one computation of where."""
    shifts = [*buffer.shifts, *zip(indices, buffer.strides)]
    text, steps = _sum(shifts), _by_stride(shifts)
    moving = frozenset((stride, form - form.constant) for stride, form in steps.items() if form.terms)
    if not moving or (text.count(" ") < 4 and moving not in w.code.in_scope):  # fewer than two operators
        return f"{buffer.pointer}, {text}"
    if moving not in w.code.in_scope:
        w.code.in_scope[moving] = w.temporary("at", text), steps
    name, first = w.code.in_scope[moving]
    distances = {
        stride: (steps.get(stride, Linear()) - first.get(stride, Linear())).constant
        for stride in first | steps
    }
    if not any(distances.values()):
        return f"{buffer.pointer}, {name}"
    if max(map(abs, distances.values())) >= FARTHEST:
        return f"{buffer.pointer}, {text}"
    return f"{buffer.pointer}, {name} + {_sum((Index.of(n), stride) for stride, n in distances.items())}"
