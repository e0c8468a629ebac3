"""One call, and all that can be seen of what a state does on it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.reference.budget import Abandoned

ADDRESS = re.compile(r"base@ = \S+")
NUMBER = re.compile(r"-?\b(?:\d{1,15}(?:\.\d*)?(?:e[-+]?\d+)?|inf|nan)\b")
"""An f64 holds no longer integer exactly, so those stay text."""
PRINTED_TEXT, PRINTED_NUMBERS = "the printed text", "the printed numbers"


class CannotRun(Abandoned):
    """The state is beyond mlirnb, which is no fault of the state."""


@dataclass(frozen=True)
class Trial:
    function: str
    """As `symbols_of` names it."""
    arguments: Sequence[Any]
    world: int = 0
    """The seed of what functions and globals that are only declared give."""
    is_unusual: bool = False
    """Whether the search made it up to go to extremes."""

    @cached_property
    def arrays(self) -> list[Array]:
        """The arguments that are numbers. Only a user gives any others."""
        return [np.asarray(x) for x in self.arguments if isinstance(x, np.ndarray | np.generic | int | float)]

    @cached_property
    def has_huge_index(self) -> bool:
        """Then an affine map may overflow, which only the interpreter sees."""
        scalars = (x for x in self.arrays if x.dtype == np.int64 and not x.ndim)
        return any(abs(int(x)) >= 2**31 for x in scalars)


class Seen(NamedTuple):
    values: Array
    undefined: Array | None = None
    """Which are poison or were never written, if any."""

    @property
    def defined(self) -> Array:
        """The others may hold any junk."""
        if self.undefined is None:
            return self.values
        return self.values[~np.broadcast_to(self.undefined, self.values.shape).astype(bool)]


@dataclass
class Behaviour:
    arrays: dict[str, Seen] = field(default_factory=dict)
    """By what a verdict calls each, such as `result 0`."""
    results: int = 0
    buffers: int = 0
    calls: list[str] = field(default_factory=list)
    """Of functions whose behaviour is made up."""
    printed: str = ""
    """With `#` for each number."""
    printed_undefined: bool = False
    functions_run: set[str] = field(default_factory=set)
    untracked: set[str] = field(default_factory=set)
    """The flags and ops that could give poison in loops that ran as native code."""
    may_miss_poison: bool = False
    """Whether some that a user's op gave may have passed for a number."""
    met_extremes: bool = False
    """Whether a user's op met floats so large, or not finite, that the order of a sum decides what comes out."""
    silent_calls: dict[str, list[Any]] = field(default_factory=dict)
    """Of the user's ops that have no result and write to nothing, by name."""

    def note_call(self, results: Sequence[Seen], buffers: Mapping[int, Seen]) -> None:
        self.results, self.buffers = len(results), len(buffers)
        self.arrays |= {f"result {position}": seen for position, seen in enumerate(results)}
        self.arrays |= {f"argument {position}": seen for position, seen in buffers.items()}

    def note_printed(self, text: str) -> None:
        text = ADDRESS.sub("", text)
        self.printed = NUMBER.sub("#", text)
        if numbers := NUMBER.findall(text):
            self.arrays[PRINTED_NUMBERS] = Seen(np.array(numbers, np.float64))

    @property
    def outline(self) -> dict[str, str]:
        """What must be the same to the letter."""
        return {
            "the number of results": str(self.results),
            "the order of calls": ", ".join(self.calls) or "empty",
            PRINTED_TEXT: repr(self.printed),
        }

    @property
    def is_all_nan(self) -> bool:
        """Whether all that it gives is NaN, which nearly any fault would give too."""
        names = [f"result {position}" for position in range(self.results)] or self.arrays
        arrays = [x for x in (self.arrays[name].defined for name in names) if x.size]
        return bool(arrays) and all(x.dtype.kind != "O" and (x != x).all() for x in arrays)
