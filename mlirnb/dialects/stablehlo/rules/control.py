"""The rules of control flow, calls and tuples."""

from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import TensorType, TupleType, i1, i32

from mlirnb.dialects.stablehlo.rules.checker import Checker, rules_of, yielded
from mlirnb.ir.declaring import refers
from mlirnb.ir.types import element_of

API_VERSIONS = range(5)


def _check_branches(op: Any, check: Checker, arguments: str, alike: str, results: str) -> None:
    first = yielded(op.regions[0])
    for branch in op.regions:
        check(
            arguments, not branch.block.args, "a branch takes no arguments, but one has {}", branch.block.args
        )
        check.same_types(alike, "what each branch returns", yielded(branch), first)
    for branch in op.regions:
        check.same_types(results, "its results", op.results, yielded(branch))


@rules_of("if")
def _if(op: Any, check: Checker) -> None:
    _check_branches(op, check, "C1", "C2", "C3")


@rules_of("case")
def _case(op: Any, check: Checker) -> None:
    check("I1", element_of(op.index) == i32, "its index must be a tensor<i32>, not {}", op.index)
    check("C1", op.regions, "it needs at least one branch")
    _check_branches(op, check, "C2", "C3", "C4")


@rules_of("while")
def _while(op: Any, check: Checker) -> None:
    check.function("C1", "cond", op.operands, [TensorType(i1, ())])
    check.function("C2", "body", op.operands, op.operands)
    check.same_types("C3", "its results", op.results, op.operands)


@rules_of("return")
def _return(op: Any, check: Checker) -> None:
    if isinstance(function := op.parent_op(), func.FuncOp):
        wanted = function.function_type.outputs.data
        check("", op.operand_types == wanted, "its function returns {}, not {}", wanted, op.operands)


@rules_of("optimization_barrier")
def _optimization_barrier(op: Any, check: Checker) -> None:
    fits = op.result_types == op.operand_types
    check("C1", fits, "its results must have the types {}, not {}", op.operands, op.results)


@rules_of("composite")
def _composite(op: Any, check: Checker) -> None:
    name = op.setting("name")
    check("C1", "." in name.strip("."), 'its name must be like an op\'s, as "my.op" is, unlike "{}"', name)


@refers("stablehlo.composite", by="decomposition", to="func.func")
def _fits_its_decomposition(op: Any, function: func.FuncOp) -> None:
    check, type_, name = Checker(op), function.function_type, function.sym_name.data
    check(
        "C3",
        op.operand_types == type_.inputs.data,
        "@{} takes {}, not {}",
        name,
        type_.inputs.data,
        op.operands,
    )
    check(
        "C4",
        op.result_types == type_.outputs.data,
        "@{} gives {}, not {}",
        name,
        type_.outputs.data,
        op.results,
    )


@rules_of("custom_call")
def _custom_call(op: Any, check: Checker) -> None:
    version = op.setting("api_version", 1)
    check(
        "", version in API_VERSIONS, "its api_version must be from 0 to {}, not {}", API_VERSIONS[-1], version
    )
    for alias in op.setting("output_operand_aliases", ()):
        position = alias.operand_index
        check("", 0 <= position < len(op.operands), "it has no operand {}, which an alias names", position)


@rules_of("tuple")
def _tuple(op: Any, check: Checker) -> None:
    check.same_types("C1", "its results", op.results, [TupleType(op.operand_types)])


@rules_of("get_tuple_element")
def _get_tuple_element(op: Any, check: Checker) -> None:
    check("I1", isinstance(op.operand.type, TupleType), "its operand must be a tuple, not {}", op.operand)
    members, position = op.operand.type.types.data, op.setting("index")
    check("C1", 0 <= position < len(members), "{} has no element {}", op.operand, position)
    check.same_types("C2", "its results", op.results, [members[position]])
