"""A module's functions and globals: which of them a pipeline changed, and through which to run those."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.ir import Operation

from mlirnb.analysis.structure import structure_of
from mlirnb.execution.entries import is_public
from mlirnb.ir.verifier import referenced_symbol


def _named(module: Operation, scope: str) -> Iterator[tuple[str, Operation]]:
    unnamed = 0
    for op in module.regions[0].ops:
        name = op.properties.get("sym_name", op.attributes.get("sym_name"))
        if isinstance(op, ModuleOp):
            unnamed += name is None
            yield from _named(op, f"{scope}{getattr(name, 'data', unnamed)}::")
        elif isinstance(name, StringAttr):
            yield scope + name.data, op


def symbols_of(module: ModuleOp) -> dict[str, Operation]:
    """By name. In a nested module that is `outer::name`."""
    return dict(_named(module, ""))


def _used_by(name: str, op: Operation) -> set[str]:
    scope = name.removesuffix(name.rpartition("::")[2])
    return {scope + used for inner in op.walk() if (used := referenced_symbol(inner.name, inner.properties))}


def reachable(symbols: Mapping[str, Operation], name: str) -> list[Operation]:
    """The symbol and all that it uses. Everything, if there is no such symbol."""
    names = [name] if name in symbols else list(symbols)
    for user in names:
        names += sorted((_used_by(user, symbols[user]) & symbols.keys()).difference(names))
    return [symbols[name] for name in names]


@dataclass(frozen=True)
class ChangedSymbols:
    changed: list[str]
    """The functions whose own text differs, or that are gone though others could call them."""
    affected: list[str]
    """Those, and the functions that use anything that differs."""
    called: set[str]
    """The private functions that others call. A pass may fit such a function to its callers."""

    @staticmethod
    def between(first: Mapping[str, Operation], last: Mapping[str, Operation]) -> "ChangedSymbols":
        uses = {name: _used_by(name, op) - {name} for name, op in first.items()}
        differing = {
            n for n, op in first.items() if n not in last or structure_of(op) != structure_of(last[n])
        }
        reached, news = set(differing), differing
        while news := {name for name, used in uses.items() if used & news} - reached:
            reached |= news
        private = {name for name, op in first.items() if not is_public(op)}
        with_code = [
            name
            for name, op in first.items()
            if any(region.blocks for region in op.regions)
            and op.name != "llvm.mlir.global"
            and (name in last or not (name in private or op.name.startswith("transform.")))
        ]
        return ChangedSymbols(
            [name for name in with_code if name in differing],
            [name for name in with_code if name in reached],
            private & set().union(*uses.values()),
        )
