"""Which ops refer to which symbols, by any attribute at any depth, and which symbols are therefore needed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import (
    ArrayAttr,
    DictionaryAttr,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
)
from xdsl.ir import Attribute, Operation, ParametrizedAttribute
from xdsl.traits import SymbolOpInterface

from mlirnb.analysis.aliasing import function_around
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.verbatim import Verbatim, VerbatimType
from mlirnb.support.graphs import components, postorder

Path = tuple[str, ...]
"""The names in `@inner::@f`."""
NAME_IN_TEXT = re.compile(r'@(?:"([^"]*)"|([\w$.]+))')


def _text_of(op: Operation, name: str) -> str | None:
    attribute = op.get_attr_or_prop(name)
    return attribute.data if isinstance(attribute, StringAttr) else None


def symbol_name(op: Operation) -> str | None:
    return _text_of(op, "sym_name")


def is_discardable(op: Operation) -> bool:
    """Whether it is a symbol that nothing outside the module can refer to. An unknown op may be more than a symbol."""
    is_symbol = op.name in DECLARATIONS or op.has_trait(SymbolOpInterface, value_if_unregistered=False)
    is_hidden = _text_of(op, "sym_visibility") in ("private", "nested")
    return is_hidden and is_symbol and symbol_name(op) is not None


def _paths_in(attribute: Any) -> Iterator[Path]:
    if isinstance(attribute, SymbolRefAttr):
        yield tuple(name.data for name in (attribute.root_reference, *attribute.nested_references))
    elif isinstance(attribute, Verbatim | VerbatimType):
        if names := [quoted or bare for quoted, bare in NAME_IN_TEXT.findall(attribute.data)]:
            yield from (tuple(names[start:]) for start in range(len(names)))
    elif isinstance(attribute, ArrayAttr | DictionaryAttr | ParametrizedAttribute):
        parts: Any = attribute.parameters if isinstance(attribute, ParametrizedAttribute) else attribute.data
        for part in parts.values() if isinstance(attribute, DictionaryAttr) else parts:
            yield from _paths_in(part)


def paths_of(op: Operation) -> list[Path]:
    """The symbols that its own attributes name."""
    attributes: list[Attribute] = [*op.properties.values(), *op.attributes.values()]
    return [path for attribute in attributes for path in _paths_in(attribute)]


class SymbolUses:
    """Of one state of a module. A member is an op that stands directly in a module, at any depth."""

    def __init__(self, inside: Operation) -> None:
        """For the outermost module at or around an op."""
        module: Any = inside.get_toplevel_object()
        self._module = module
        self._tables: dict[tuple[Operation | None, str | None], Operation] = {}
        self.needs: dict[Operation, dict[Operation, None]] = {module: {}}
        """For each member, those that it refers to. A module also needs what it cannot discard."""
        self.users: defaultdict[Operation, dict[Operation, Operation]] = defaultdict(dict)
        """For each symbol, the ops that refer to it or to one inside it, each with the member around it."""
        for op in module.walk():
            if isinstance(holder := op.parent_op(), ModuleOp):
                self.needs[op] = {}
                self._tables[holder, symbol_name(op)] = op
                if not is_discardable(op):
                    self.needs[holder][op] = None
        for op in module.walk():
            for symbol in (symbol for path in paths_of(op) for symbol in self._along(op, path)):
                self.users[symbol][op] = member = self.member_around(op)
                self.needs[member][symbol] = None

    def member_around(self, op: Any) -> Operation:
        while op not in self.needs:
            op = op.parent_op()
        return op

    def _along(self, user: Operation, path: Path) -> Iterator[Operation]:
        """The modules that a path leads through, and the symbol at its end."""
        around = self.member_around(user).parent_op()
        for table in (around, user) if isinstance(user, ModuleOp) else (around,):
            for name in path:
                if (table := self._tables.get((table, name))) is None:
                    break
                yield table

    def callee_of(self, call: func.CallOp) -> func.FuncOp | None:
        """`None` inside an unknown op that holds functions, where a name may mean one of those."""
        (path,) = _paths_in(call.callee)
        found = list(self._along(call, path))
        is_plain = function_around(call) in (None, self.member_around(call)) and len(found) == len(path)
        return found[-1] if is_plain and isinstance(found[-1], func.FuncOp) else None

    def is_only_called(self, function: Operation) -> bool:
        """Whether it can be entered in no other way than by a `func.call` in this module."""
        calls = (isinstance(user, func.CallOp) and self.callee_of(user) for user in self.users[function])
        return is_discardable(function) and all(callee is function for callee in calls)

    @cached_property
    def live(self) -> set[Operation]:
        """The members that the whole module needs, directly or through others."""
        return set(postorder([self._module], self.needs.__getitem__))

    @cached_property
    def cycles(self) -> dict[Operation, list[Operation]]:
        """For each member, those that it needs and that need it, with itself. Users come before what they use."""
        return {member: group for group in components(self.needs) for member in group}
