"""Two modules as wholes: each function that a change could affect, on any arguments, with its calls inlined."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation

from mlirnb.analysis.aliasing import fallback_of, is_noalias
from mlirnb.analysis.structure import structure_of
from mlirnb.debug.check.symbols import ChangedSymbols, reachable, symbols_of
from mlirnb.dialects.common.functions import is_definition
from mlirnb.execution.entries import is_public
from mlirnb.ir.names import defined_values
from mlirnb.ir.symbols import Symbols
from mlirnb.symbolic.frame import Value
from mlirnb.symbolic.inputs import any_value
from mlirnb.symbolic.questions import Output, Question, frames, question_about
from mlirnb.symbolic.runs import Run
from mlirnb.symbolic.values import NoEncoding


@dataclass
class FunctionPair:
    name: str
    first: func.FuncOp
    later: func.FuncOp
    ops: list[Operation]
    """Of both, and of all that they use."""
    arguments: list[Value] = field(default_factory=list)
    """The unknowns of the last question."""

    @property
    def types(self) -> set[Attribute]:
        return {value.type for op in self.ops for value in defined_values(op)}

    def question(self, run: Run) -> Question:
        first, later = frames(run, Symbols().look_up, Symbols().look_up)
        self.arguments = [
            any_value(
                x.type,
                may_be_poison=False,
                origin="noalias" if is_noalias(x) else "argument",
                as_bits=run.strategy.index_as_bits,
            )
            for x in self.first.args
        ]
        results = first.enter(self.first.body, self.arguments), later.enter(self.later.body, self.arguments)
        return question_about(first, later, list(map(Output, *results)))


def _require_alike_from_outside(name: str, first: Any, later: Any) -> None:
    if not isinstance(first, func.FuncOp) or not isinstance(later, func.FuncOp) or not is_definition(later):
        raise NoEncoding(f"@{name} is not a func.func with a body in both")
    if first.function_type != later.function_type:
        raise NoEncoding(f"the type of @{name} changes")
    marks = [{x.index for x in function.args if is_noalias(x)} for function in (first, later)]
    if marks[1] - marks[0]:
        raise NoEncoding(f"@{name} takes it from now on that its arguments do not overlap")
    if fallback_of(first) and (marks[0] != marks[1] or fallback_of(first) != fallback_of(later)):
        raise NoEncoding(f"@{name} does something else if its arguments overlap")


def _loose_ops(module: ModuleOp, symbols: dict[str, Operation]) -> list[Any]:
    """Those that are in no symbol."""
    named = set(symbols.values())
    modules = (op for op in module.walk() if isinstance(op, ModuleOp))
    return [
        structure_of(op) for x in modules for op in x.ops if op not in named and not isinstance(op, ModuleOp)
    ]


def function_pairs(
    before: ModuleOp, after: ModuleOp, entry: Operation | None = None
) -> Iterator[FunctionPair]:
    """A private function that others call is judged through those."""
    first, later = symbols_of(before), symbols_of(after)
    changes = ChangedSymbols.between(first, later)
    if _loose_ops(before, first) != _loose_ops(after, later):
        raise NoEncoding("ops outside any function change")
    for name, op in first.items():
        if is_definition(op):
            continue
        is_variable = op.name == "memref.global" and "constant" not in op.properties
        is_seen = not op.name.startswith("transform.") if is_public(op) else is_variable and name in later
        if is_seen and (name not in later or structure_of(op) != structure_of(later[name])):
            raise NoEncoding(f"@{name} changes")
    for name, op in first.items():
        is_entry = op is entry if entry else name not in changes.called
        if is_entry and name in changes.affected:
            _require_alike_from_outside(name, op, later.get(name))
            used = [*reachable(first, name), *reachable(later, name)]
            yield FunctionPair(name, op, later[name], [x for symbol in used for x in symbol.walk()])  # pyright: ignore
