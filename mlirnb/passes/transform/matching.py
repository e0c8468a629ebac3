"""The ops of a script that find ops of the payload."""

from collections.abc import Callable, Iterator
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.dialects import linalg
from mlirnb.dialects.common.control_flow import LOOPS
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.verifier import is_isolated
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.registry import Results, transform, transform_each
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import counted

TILEABLE = ("linalg.pack", "linalg.unpack", "linalg.softmax", "tensor.pad")


def is_tileable(op: Operation) -> bool:
    """In MLIR."""
    return isinstance(op, linalg.StructuredOp) or op.name in TILEABLE


INTERFACES: list[Callable[[Operation], bool]] = [
    lambda op: isinstance(op, linalg.StructuredOp),
    is_tileable,
    lambda op: op.name in LOOPS,
]
"""`LinalgOp`, `TilingInterface` and `LoopLikeInterface`, by the numbers that stand for them."""


def payload_in(call: Call, root: Operation) -> Iterator[Operation]:
    """In MLIR's order: an op comes after those inside it, so an inner loop comes before an outer one."""
    return (op for op in root.walk(region_first=True) if op not in call.session.script)


def _conditions(call: Call) -> Iterator[Callable[[Operation], bool]]:
    if (names := call.option("ops")) is not None:
        yield lambda op: op_name(op) in names
    if (interface := call.option("interface")) is not None:
        yield INTERFACES[interface]
    if wanted := call.option("op_attrs"):
        yield lambda op: all((op.attributes | op.properties).get(k) == v for k, v in wanted.data.items())
    if (result := call.option("filter_result_type")) is not None:
        yield lambda op: list(op.result_types) == [result]
    if types := call.option("filter_operand_types"):
        yield lambda op: list(op.operand_types) == (types * len(op.operands) if len(types) == 1 else types)


@transform("structured.match")
def match(call: Call) -> Results:
    """Finds ops by name, interface, attributes, result type and operand types. Inner ops come first."""
    conditions = list(_conditions(call))
    return [[op for op in payload_in(call, call.single()) if all(holds(op) for holds in conditions)]]


@transform_each("match.operation_name")
def match_name(call: Call, target: Operation) -> None:
    """Fails unless the op has one of these names."""
    if op_name(target) not in (names := call.option("op_names")):
        raise NoMatch(f"it is no {' or '.join(names)}")


@transform("match.operation_empty")
def match_empty(call: Call) -> None:
    """Fails unless the handle is empty."""
    if count := len(call.payload()):
        raise NoMatch(f"{name_of(call.op.operands[0])} holds {counted(count, 'op')}")


@transform("select")
def select(call: Call) -> Results:
    """Keeps the ops that have this name."""
    return [[op for op in call.payload() if op_name(op) == call.option("op_name")]]


@transform("get_parent_op")
def get_parent_op(call: Call) -> Results:
    """The nearest op around each, or the nearest that has a name or is isolated from above."""
    name, is_function = call.option("op_name"), call.option("isolated_from_above")
    nth, parents = call.option("nth_parent", 1), []
    for target in call.payload():
        call.turn_to(target)
        fitting = [op for op in _around(target) if name in (None, op_name(op))]
        fitting = [op for op in fitting if not is_function or is_isolated(op) or isinstance(op, ModuleOp)]
        if nth in range(1, len(fitting) + 1):
            parents.append(fitting[nth - 1])
        elif call.option("allow_empty_results"):
            break
        else:
            kind = name or ("isolated op" if is_function else "op")
            raise NoMatch(f"it is inside {counted(len(fitting), kind)}, but the script asks for parent {nth}")
    return [list(dict.fromkeys(parents)) if call.option("deduplicate") else parents]


def _around(op: Operation) -> Iterator[Operation]:
    while holder := op.parent_op():
        yield (op := holder)


def _pick(values: Any, position: int, noun: str) -> Any:
    if position not in range(len(values)):
        raise NoMatch(f"it has {counted(len(values), noun)}, so there is no {noun} {position}")
    return values[position]


@transform_each("get_defining_op")
def get_defining_op(call: Call, value: SSAValue) -> Results:
    """The op that gives each value."""
    if not isinstance(value, OpResult):
        raise NoMatch(f"{name_of(value)} is the argument of a block, so no op gives it")
    return [value.op]


@transform_each("get_producer_of_operand")
def get_producer_of_operand(call: Call, target: Operation) -> Results:
    """The op that gives one operand of each."""
    return get_defining_op(call, _pick(target.operands, call.option("operand_number"), "operand"))


@transform("get_consumers_of_result")
def get_consumers_of_result(call: Call) -> Results:
    """The ops that use one result of a single op."""
    if not call.payload():
        return [None]
    call.turn_to(target := call.single())
    return [[use.operation for use in _pick(target.results, call.option("result_number"), "result").uses]]


def _chosen(call: Call, values: Any, noun: str) -> list[SSAValue]:
    """By a list such as `[0, -1]`, `[except(1)]` or `[all]`."""
    if call.option("is_all"):
        return list(values)
    positions = [n + len(values) if -len(values) <= n < 0 else n for n in call.option("raw_position_list")]
    listed = [_pick(values, position, noun) for position in positions]
    return [x for n, x in enumerate(values) if n not in positions] if call.option("is_inverted") else listed


@transform_each("get_operand")
def get_operand(call: Call, target: Operation) -> Results:
    """A handle to operands of each op."""
    return [_chosen(call, target.operands, "operand")]


@transform_each("get_result")
def get_result(call: Call, target: Operation) -> Results:
    """A handle to results of each op."""
    return [_chosen(call, target.results, "result")]
