"""The rules for sequences, and for the ops that call them."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from xdsl.dialects.builtin import FunctionType, ModuleOp
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.common.control_flow import show_types
from mlirnb.dialects.transform.attributes import OPS, PARAMS, VALUES
from mlirnb.dialects.transform.consuming import CONSUMED, READONLY, consumers, marks_of, named_sequence
from mlirnb.ir.declaring import refers, verifies
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.rules import require

HOLDS_SEQUENCES = "transform.with_named_sequence"
EITHER_MARK = f"{{{READONLY}}} or {{{CONSUMED}}}"


@verifies("transform.named_sequence")
def _named_sequence(op: Any) -> None:
    module = op.parent_op()
    require(
        module and HOLDS_SEQUENCES in module.attributes,
        f"it must stand directly inside a module that starts: module attributes {{{HOLDS_SEQUENCES}}}",
    )
    require(isinstance(op.function_type, FunctionType), "its function_type must be a function type")
    marks = marks_of(op)
    require(len(marks) == len(op.function_type.inputs), "its arg_attrs needs an entry for each argument")
    require(
        not any({CONSUMED, READONLY} <= mark for mark in marks), f"an argument is {EITHER_MARK}, not both"
    )
    if not op.body.blocks:
        _require_marks(op)
        return
    for argument, mark in zip(op.body.block.args, marks):
        if READONLY in mark and (consumer := next(consumers(argument), None)):
            rule = (
                f"{consumer.name} consumes {name_of(argument)}, so mark it {{{CONSUMED}}}, not {{{READONLY}}}"
            )
            require(False, rule)


def _require_marks(sequence: Any) -> None:
    """A caller must know which of its handles it may go on using."""
    require(
        all(mark & {CONSUMED, READONLY} for mark in marks_of(sequence)),
        f"each argument of @{sequence.sym_name.data} must be marked {EITHER_MARK}",
    )


@verifies("builtin.module")
def _no_recursion(module: ModuleOp) -> None:
    if HOLDS_SEQUENCES not in module.attributes:
        return
    includes: Any = {
        op.properties.get("sym_name"): [
            inner.properties["target"].root_reference  # pyright: ignore
            for inner in op.walk()
            if inner.name == "transform.include"
        ]
        for op in module.ops
        if op.name == "transform.named_sequence"
    }
    try:
        TopologicalSorter(includes).prepare()
    except CycleError as error:
        cycle = " includes ".join(f"@{name.data}" for name in reversed(error.args[1]))
        require(False, f"a named sequence must not be recursive, but {cycle}")


@verifies("transform.sequence")
def _sequence(op: Any) -> None:
    arguments = op.body.block.args
    if op.operands:
        given, taken = show_types(op.operand_types), show_types(argument.type for argument in arguments)
        require(given == taken, f"it is given {given}, but its body takes {taken}")
    else:
        around = op.parent_op()
        require(
            around is None or op_name(around) not in ("transform.sequence", "transform.with_pdl_patterns"),
            "inside another sequence, it needs a handle as its operand",
        )
    for handle in (*arguments, *(result for inner in op.body.block.ops for result in inner.results)):
        if len(found := list(consumers(handle))) > 1:
            require(False, f"{name_of(handle)} is consumed twice, by {found[0].name} and by {found[1].name}")


def _kinds(types: Sequence[Attribute]) -> list[Any]:
    """Whether each holds ops, values or parameters. The handles of other dialects hold ops."""
    return [next((kind for kind in (VALUES, PARAMS) if isinstance(type_, kind)), OPS) for type_ in types]


def _require_alike(ours: Sequence[Attribute], theirs: Sequence[Attribute], what: str) -> None:
    require(_kinds(ours) == _kinds(theirs), f"{what} {show_types(theirs)}, not {show_types(ours)}")


@refers("transform.include", by="target", to="transform.named_sequence")
def _include(op: Operation, callee: Any) -> None:
    name, given = callee.sym_name.data, show_types(op.operand_types)
    taken = show_types(callee.function_type.inputs)
    require(given == taken, f"@{name} takes {taken}, not {given}")
    _require_alike(op.result_types, callee.function_type.outputs.data, f"@{name} yields")
    _require_marks(callee)


def _matcher(op: Operation, symbol: Any, given: Sequence[Attribute]) -> Sequence[Attribute]:
    """Checks a sequence that only looks at its payload, and gives the types that it yields."""
    matcher = _called(op, symbol, given)
    require(
        all(READONLY in mark for mark in marks_of(matcher)),
        f"{symbol} is a matcher, so each of its arguments must be marked {{{READONLY}}}",
    )
    return matcher.function_type.outputs.data


def _called(op: Operation, symbol: Any, given: Sequence[Attribute]) -> Any:
    callee = named_sequence(op, symbol)
    require(callee is not None, f"there is no transform.named_sequence {symbol}")
    _require_alike(given, callee.function_type.inputs.data, f"{symbol} takes")
    _require_marks(callee)
    return callee


@verifies("transform.collect_matching")
def _collect_matching(op: Any) -> None:
    _require_alike(op.result_types, _matcher(op, op.matcher, op.operand_types), f"{op.matcher} yields")


@verifies("transform.foreach_match")
def _foreach_match(op: Any) -> None:
    require(0 < len(op.matchers) == len(op.actions), "it needs an action for each matcher")
    for matcher, action in zip(op.matchers, op.actions):
        yielded = _called(op, action, _matcher(op, matcher, op.operand_types)).function_type.outputs.data
        _require_alike(op.result_types[1:], yielded, f"{action} yields")
