"""One call, and all that can be seen of what a state does on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mlirnb.dialects.elements import Array

ADDRESS = re.compile(r"base@ = \S+")
NUMBER = re.compile(r"-?\b(?:\d{1,15}(?:\.\d*)?(?:e[-+]?\d+)?|inf|nan)\b")
"""An f64 holds no longer integer exactly, so those stay text."""
PRINTED_TEXT, PRINTED_NUMBERS = "the printed text", "the printed numbers"


class CannotRun(Exception):
    """The state is beyond mlirnb, which is no fault of the state."""


@dataclass(frozen=True)
class Trial:
    function: str
    """As `symbols_of` names it."""
    arguments: Sequence[Any]
    world: int = 0
    """The seed of what functions and globals that are only declared give."""


class Seen(NamedTuple):
    values: Array
    undefined: Array | None = None
    """Which are poison or were never written, if any."""


@dataclass
class Behaviour:
    arrays: dict[str, Seen] = field(default_factory=dict)
    """By what a verdict calls each, such as `result 0`."""
    outline: dict[str, str] = field(default_factory=dict)
    """What must be the same to the letter, such as the order of calls."""
    printed_undefined: bool = False
    functions_run: set[str] = field(default_factory=set)
    untracked: set[str] = field(default_factory=set)
    """The flags in loops that ran as native code, where a broken promise goes unseen."""

    def note_printed(self, text: str) -> None:
        self.outline[PRINTED_TEXT] = repr(NUMBER.sub("#", text := ADDRESS.sub("", text)))
        if numbers := NUMBER.findall(text):
            self.arrays[PRINTED_NUMBERS] = Seen(np.array(numbers, np.float64))

    @property
    def is_all_nan(self) -> bool:
        """Whether all that it gives is NaN, which nearly any fault would give too."""
        results = [seen.values for name, seen in self.arrays.items() if name.startswith("result")]
        arrays = [x for x in results or (seen.values for seen in self.arrays.values()) if x.size]
        return bool(arrays) and all((x != x).all() for x in arrays)
