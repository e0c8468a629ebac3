"""`symbol-dce`: removing the functions and globals that nothing needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from xdsl.ir import Operation

from mlirnb.analysis.symbol_uses import SymbolUses, is_discardable, symbol_name
from mlirnb.ir.locations import describe
from mlirnb.rewrite import NoMatch, Pass, Pattern, Rewriter, pattern, register
from mlirnb.rewrite.session import Session


@pattern
def erase_dead_symbol(op: Operation, rewriter: Rewriter, *, uses: SymbolUses) -> None:
    """It is private, and nothing that is public leads to it. Symbols that only refer to each other go together."""
    if op not in uses.needs or not is_discardable(op):
        raise NoMatch("it is not a private symbol, so it may be used from outside")
    cycle = uses.cycles[op]
    for user, member in (entry for symbol in cycle for entry in uses.users[symbol].items()):
        if member in uses.live or (member.parent and member not in cycle):
            raise NoMatch(f"{describe(user)} needs it")
    for symbol in cycle:
        rewriter.erase(symbol)


def erase_dead_symbols(session: Session, is_wanted: Callable[[Operation], object] = symbol_name) -> None:
    """Users go first, so that no state refers to a symbol that is gone."""
    uses = SymbolUses(session.module)
    erase = erase_dead_symbol.using(uses=uses)
    for op in uses.cycles:
        if op in session.tracker.nodes and op is not session.scope and is_wanted(op):
            session.attempt(erase, op)


@register
class SymbolDeadCodeElimination(Pass):
    """Erases the private functions, globals and modules that no public symbol needs, in nested modules too. A
    reference counts in any attribute of any op."""

    name = "symbol-dce"

    def patterns(self) -> Sequence[Pattern]:
        return [replace(erase_dead_symbol, is_worth_trying=lambda op: symbol_name(op) is not None)]

    def patterns_for(self, module: Operation) -> Sequence[Pattern]:
        return [pattern.using(uses=SymbolUses(module)) for pattern in self.patterns()]

    def run(self, session: Session) -> None:
        erase_dead_symbols(session)
