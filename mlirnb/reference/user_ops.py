"""Running an op whose semantics a user gave. What goes wrong in them is never the program's fault."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf
from types import FrameType
from typing import Any

from xdsl.ir import Operation, Region, SSAValue

from mlirnb.ir.locations import describe
from mlirnb.ir.types import array_shape, is_memref, is_unranked
from mlirnb.reference.budget import OutOfTime, budget, keep_to_time
from mlirnb.reference.failures import SemanticsError
from mlirnb.reference.objects import Misfit, from_python, is_opaque, shown, to_keep, to_python
from mlirnb.reference.semantics import Undefined, UserSemantics
from mlirnb.reference.signatures import has_variadic_results
from mlirnb.support.errors import counted

RunRegion = Callable[[Region, Sequence[Any]], Sequence[tuple[Any, SSAValue]]]
"""Runs a region on arguments. It gives each operand of the terminator, after its value."""


class _PassingThrough(BaseException):
    """Carries an exception of the run through the user's function, and past its `except Exception`."""

    def __init__(self, error: Exception) -> None:
        self.error = error


@contextmanager
def _kept_to_time(function: Callable[..., Any]) -> Iterator[None]:
    """A check tries huge numbers, on which a loop of the user's may never end. So each of its lines reads the clock."""
    if budget.get().deadline == inf or sys.gettrace() is not None:  # A debugger has the first claim.
        yield
        return
    home = getattr(function, "__module__", None)

    def on_each_line(frame: FrameType, *_: Any) -> Any:
        if frame.f_globals.get("__name__") != home:
            return None
        try:
            keep_to_time()
        except OutOfTime as late:
            raise _PassingThrough(late) from None
        return on_each_line

    sys.settrace(on_each_line)
    try:
        yield
    finally:
        sys.settrace(None)


def run_user_op(entry: UserSemantics, op: Operation, operands: Sequence[Any], run: RunRegion) -> list[Any]:
    may_keep = any(map(is_opaque, (*op.operands, *op.results)))
    given = list(map(to_keep if may_keep else to_python, operands, op.operands))
    buffers = [x for x, value in zip(operands, op.operands) if is_memref(value)]
    keywords = {}
    if entry.takes_regions:
        keywords["regions"] = [partial(_call_region, op, region, buffers, run) for region in op.regions]
    try:
        with _kept_to_time(entry.function):
            returned = entry.function(op, *given, **keywords)
    except _PassingThrough as passing:
        raise passing.error from passing.error.__cause__
    except (Undefined, MemoryError):
        raise
    except Exception as error:
        on = f" on ({', '.join(map(shown, given))})" if given else ""
        raise _blame(op, f"raised {type(error).__name__}{on}: {error}") from error
    return _fitted(op, _as_results(op, returned), op.results, buffers, "result")


def _blame(op: Operation, deed: str) -> SemanticsError:
    return SemanticsError(f"{describe(op)}: its semantics {deed}")


def _as_results(op: Operation, returned: Any) -> Sequence[Any]:
    count = len(op.results)
    wanted = f"but it has {counted(count, 'result')}"
    if isinstance(returned, list | tuple):
        if count == 1 and not _lists_the_result(op, returned):
            return [returned]
        if len(returned) != count:
            raise _blame(op, f"gave {counted(len(returned), 'value')}, {wanted}")
        return returned
    if returned is None and count == 0:
        return []
    if returned is None and not (count == 1 and is_opaque(op.results[0])):
        raise _blame(op, f"gave None, {wanted}; is a `return` missing?")
    if count != 1:
        raise _blame(op, f"gave the one value {shown(returned)}, {wanted}")
    return [returned]


def _lists_the_result(op: Operation, returned: Sequence[Any]) -> bool:
    """Whether this is a list of the op's one result, as a region gives it, and not the result itself."""
    if len(returned) != 1:
        return False
    if is_opaque(op.results[0]) or is_unranked(op.results[0]):
        return has_variadic_results(type(op))
    return _depth(returned[0]) == len(array_shape(op.results[0]))


def _depth(nested: Any) -> int:
    if isinstance(nested, list | tuple | range):
        return 1 + _depth(nested[0]) if nested else 1
    return getattr(nested, "ndim", 0)


def _fitted(
    op: Operation, given: Sequence[Any], values: Sequence[SSAValue], buffers: Sequence[Any], role: str
) -> list[Any]:
    fitted = []
    for position, (x, value) in enumerate(zip(given, values)):
        try:
            fitted.append(from_python(x, value, buffers))
        except Misfit as what:
            raise _blame(op, f"gave {what}, but {role} {position} has the type {value.type}") from None
    return fitted


def _call_region(
    op: Operation, region: Region, buffers: Sequence[Any], run: RunRegion, *given: Any
) -> list[Any]:
    parameters = region.first_block.args if region.first_block else ()
    if len(given) != len(parameters):
        raise TypeError(f"the region takes {counted(len(parameters), 'argument')}, not {len(given)}")
    try:
        arguments = _fitted(op, given, parameters, buffers, "its region's argument")
        return [to_keep(x, value) for x, value in run(region, arguments)]
    except RecursionError:
        raise  # Each call from within a region takes some of Python's stack.
    except Exception as error:
        raise _PassingThrough(error) from None
