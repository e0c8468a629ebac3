"""Which ops may stay after a conversion, and which must go."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect, Operation

from mlirnb.ir.names import op_name
from mlirnb.ir.registry import dialect_names, op_types
from mlirnb.support.errors import Error, suggestion
from mlirnb.support.sequences import listed


class ConversionTarget:
    """Each entry is a dialect or an op, by name or as an object, or a function that says whether an op is meant.

    An op's own entry wins over a function, and a function over the op's dialect.
    """

    def __init__(self, *, illegal: Sequence[Any] = (), legal: Sequence[Any] = ()) -> None:
        self._by_name: dict[str, bool] = {"builtin.module": True}
        self._functions: list[tuple[Callable[[Operation], object], bool]] = []
        for entries, is_legal in ((illegal, False), (legal, True)):
            for entry in listed(entries):
                self._add(entry, is_legal)

    def _add(self, entry: Any, is_legal: bool) -> None:
        if isinstance(entry, Dialect) or (isinstance(entry, type) and issubclass(entry, Operation)):
            name = entry.name
        elif isinstance(entry, str):
            name = _known(entry)
        elif callable(entry) and not isinstance(entry, type):
            self._functions.append((entry, is_legal))
            return
        else:
            raise TypeError(f"a ConversionTarget lists dialects, ops and functions of an op, not {entry!r}")
        if self._by_name.setdefault(name, is_legal) != is_legal:
            raise Error(f"{name} cannot be both legal and illegal")

    def legality(self, op: Operation, *, by_dialect: bool = True) -> bool | None:
        """`None` if nothing is said of `op`."""
        name = op_name(op)
        if name in self._by_name:
            return self._by_name[name]
        for is_meant, is_legal in self._functions:
            if is_meant(op):
                return is_legal
        return self._by_name.get(name.partition(".")[0]) if by_dialect else None


def _known(name: str) -> str:
    """A misspelt name would make a conversion succeed without converting anything."""
    dialect = name.partition(".")[0]
    known = [*dialect_names(), *op_types()]
    is_xdsls = dialect not in dialect_names() and dialect in get_all_dialects()
    if name not in known and not is_xdsls:
        raise Error(f"there is no dialect or op named {name}{suggestion(name, known)}")
    return name
