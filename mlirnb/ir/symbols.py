"""Finding the op that a symbol names, in a module that no longer changes."""

from typing import Any

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.ir import Block, Operation


class Symbols:
    """Reads each module's body once. xDSL's own look-up reads it again for every question."""

    def __init__(self) -> None:
        self._tables: dict[Block, dict[Any, Operation]] = {}

    def look_up(self, user: Operation, symbol: Any) -> Any:
        """In the nearest module around `user`, or in an op of another dialect that is like one."""
        assert isinstance(symbol, SymbolRefAttr)
        block = user.parent
        while block is not None:
            if isinstance(block.parent_op(), ModuleOp) or symbol.root_reference in self._table(block):
                return self._table(block).get(symbol.root_reference)
            block = block.parent_block()
        return None

    def _table(self, block: Block) -> dict[Any, Operation]:
        if block not in self._tables:
            names = ((op.properties.get("sym_name"), op) for op in block.ops)
            self._tables[block] = {name: op for name, op in names if isinstance(name, StringAttr)}
        return self._tables[block]
