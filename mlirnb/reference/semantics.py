"""The table of what each op means, and how an op reports undefined behaviour."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from xdsl.ir import Operation

from mlirnb.ir.declaring.declaration import SEGMENTS
from mlirnb.ir.elements import integers
from mlirnb.ir.types import Typed, dtype_of, element_of, is_integer
from mlirnb.reference.signatures import op_class, require_fitting, takes_regions
from mlirnb.support.errors import Error

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

Running = Generator[Any, Any, Result]
"""A region that is being run, by `yield from`. It yields the body of each function that it calls."""


@dataclass(frozen=True)
class BuiltInSemantics:
    function: Callable[..., Any]
    """`f(op, *operands)` gives the result, a list of results, or `None`."""
    in_context: bool = False
    """The op runs regions or looks up symbols. So it is `f(frame, op, *operands)`, and may be `Running`."""
    per_element: bool = False
    """Given arrays in place of its scalar operands, it works on each element."""
    maskable: bool = False
    """It takes the mask of a `vector.mask` around it, as the keyword `mask`."""

    # The rest tells a check how poison and unwritten memory pass through the op. See `tracking.py`.

    moves: Sequence[int] = ()
    """The operands whose elements it moves. The others say where to, and must be defined."""
    spreads: Callable[..., Any] | None = None
    """For an op that combines elements. Called like `function`, with which elements are undefined in place of each
    operand, it gives which of the result's are."""
    decides: slice | None = None
    """The operands on which it depends what runs next."""
    is_loop: bool = False
    """It ends with an initial value for each result, and all operands before those decide what runs."""
    in_batches: bool = False
    """It runs its regions on many elements at once, behind the frame's back."""
    gives_unwritten: bool = False
    reads_no_element: bool = False
    reads_buffer: bool = False
    """Otherwise, an op that takes a buffer and moves nothing gives a view of it, or tells where it lies."""


READS, WRITES = (0,), (0, 1)
"""What most ops move: elements of the source, or of the source and the destination."""
NONE, FIRST, ALL_BUT_FIRST, ALL = slice(0), slice(1), slice(1, None), slice(None)


@dataclass(frozen=True)
class UserSemantics:
    """Nothing is taken on trust: `user_ops.py` checks all that it gives."""

    function: Callable[..., Any]
    takes_regions: bool


SEMANTICS: dict[type[Operation], BuiltInSemantics | UserSemantics] = {}
"""By class, so that a module keeps its meanings when its dialect is defined again."""

_is_sealed = False


class Undefined(Exception):
    """Raise this in an op's semantics, with the reason, where its behaviour is undefined."""


class Unsupported(Undefined):
    """The op cannot run here, which is no fault of the program."""


def semantics(*ops: type[Operation] | str, **facts: Any) -> Callable[[Function], Function]:
    """A decorator for `f(op, *operands)`, which says what `ops` compute. Each is a class or a name.

    `f` gives the result, or a tuple of several. Numbers and tensors are NumPy's, and a value of your own type is any
    Python object. If `f` has the keyword-only parameter `regions`, it gets a function for each region.

    Only mlirnb's own ops have `facts`, which are the fields of `BuiltInSemantics`.
    """
    if not ops:
        raise Error("semantics needs the op that it is for, as in @semantics(MyOp)")
    if facts and _is_sealed:
        raise Error(f"semantics takes no option {next(iter(facts))}=")
    classes = [op_class(op) for op in ops]
    for kind in classes:
        if isinstance(SEMANTICS.get(kind), BuiltInSemantics):
            raise Error(
                f"{kind.name} is built in, and its semantics cannot be replaced: passes and native code rely on "
                "them. Define an op of your own instead"
            )

    def register(function: Function) -> Function:
        if _is_sealed:
            for kind in classes:
                require_fitting(function, kind)
            entry = UserSemantics(function, takes_regions(function))
        else:
            entry = BuiltInSemantics(function, **facts)
        SEMANTICS.update(dict.fromkeys(classes, entry))
        return function

    return register


def seal() -> None:
    """The semantics so far are built in, and any that follow are a user's."""
    global _is_sealed
    _is_sealed = True


def built_in(op: Operation) -> BuiltInSemantics | None:
    entry = SEMANTICS.get(type(op))
    return entry if type(entry) is BuiltInSemantics else None


def has_user_semantics(op: Operation) -> bool:
    """Whether a user said what it means."""
    return type(SEMANTICS.get(type(op))) is UserSemantics


def expect(condition: Any, complaint: str) -> None:
    if not (condition is True or np.all(condition)):
        raise Undefined(complaint)


def storage(typed: Typed) -> np.dtype[Any]:
    """Integers of more than 64 bits are kept as Python's."""
    if (dtype := dtype_of(typed)) is None and not is_integer(typed):
        raise Unsupported(f"mlirnb cannot compute with elements of type {element_of(typed)}")
    return np.dtype(object) if dtype is None else dtype


def grouped(op: Operation, operands: Sequence[Any]) -> list[Sequence[Any]]:
    """The values of an op's operands, in a group for each of its slots."""
    supply = iter(operands)
    return [list(islice(supply, size)) for size in integers(op, SEGMENTS)]
