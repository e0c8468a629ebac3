"""A table whose entries last only as long as the region that made them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from xdsl.ir import SSAValue

Entry = TypeVar("Entry")


class Scoped(Generic[Entry]):
    """One value stands for another number in each call and each iteration, so an entry must not outlive these."""

    def __init__(self) -> None:
        self._entries: dict[SSAValue, Entry] = {}
        self._scopes: list[list[SSAValue]] = [[]]

    def __contains__(self, value: SSAValue) -> bool:
        return value in self._entries

    def __getitem__(self, value: SSAValue) -> Entry:
        return self._entries[value]

    def add(self, value: SSAValue, entry: Entry, *, is_invariant: bool = False) -> None:
        """An invariant value is the same throughout the kernel, so its entry stays."""
        assert value not in self._entries, "a value is defined once in its scope"
        self._entries[value] = entry
        self._scopes[0 if is_invariant else -1].append(value)

    @contextmanager
    def scope(self) -> Iterator[None]:
        self._scopes.append([])
        yield
        for value in self._scopes.pop():
            del self._entries[value]
