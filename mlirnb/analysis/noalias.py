"""Alias analysis. Loops may only be reordered if what they write does not overlap what else they touch."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Any, Protocol

from xdsl.dialects import bufferization, cf, func, memref
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.aliasing import ALLOCATIONS, AS_WRITTEN, is_function_argument, is_noalias, underlying
from mlirnb.analysis.effects import effect_of
from mlirnb.analysis.indexing_maps import is_permutation
from mlirnb.dialects.libm import declared_function
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import overlaps_itself
from mlirnb.ir.types import is_memref, shape_of, strides_of

KNOWN_ORIGINS = (*ALLOCATIONS, bufferization.ToBufferOp, memref.GetGlobalOp)
"""The ops whose result is known to be no view of another value."""


class SymbolFinder(Protocol):
    """Finds functions and their callers. A rewriter does."""

    def find_symbol(self, name: str) -> Operation | None: ...
    def symbol_users(self, name: str) -> list[Operation]: ...


@dataclass(frozen=True)
class Independence:
    """Whether accesses may change places, and on what condition."""

    obstacle: str | None = None
    """Why they may not."""
    noalias: Set[SSAValue] = frozenset()
    """With no obstacle, the function's arguments that must be marked `llvm.noalias` first."""

    @staticmethod
    def of_all(answers: Iterable["Independence"]) -> "Independence":
        """The first obstacle, or else all the conditions."""
        noalias: set[SSAValue] = set()
        for answer in answers:
            if answer.obstacle:
                return answer
            noalias |= answer.noalias
        return Independence(noalias=noalias)


def callers_pass_distinct_buffers(function: func.FuncOp, symbols: SymbolFinder) -> bool:
    """Whether each call within the module passes every buffer in an allocation of its own."""
    for user in symbols.symbol_users(function.sym_name.data):
        roots = [underlying(x) for x in user.operands if is_memref(x)]
        are_allocations = all(isinstance(root.owner, ALLOCATIONS) for root in roots)
        if not (isinstance(user, func.CallOp) and are_allocations and len(set(roots)) == len(roots)):
            return False
    return True


def _callers_pass_own_allocation(argument: Any, symbols: SymbolFinder) -> bool:
    """Whether each call within the module passes for this argument an allocation that it passes for no other."""
    for user in symbols.symbol_users(argument.block.parent_op().sym_name.data):
        if not isinstance(user, func.CallOp) or len(user.operands) != len(argument.block.args):
            return False
        roots, own = (
            [underlying(x) for x in user.operands if is_memref(x)],
            underlying(user.operands[argument.index]),
        )
        are_known = all(isinstance(x.owner, (*ALLOCATIONS, memref.GetGlobalOp)) for x in roots)
        if not (are_known and isinstance(own.owner, ALLOCATIONS) and roots.count(own) == 1):
            return False
    return True


def _independence_of_pair(
    written: SSAValue, other: SSAValue, symbols: SymbolFinder, others_may_overlap: bool
) -> Independence:
    root, other_root = underlying(written), underlying(other)
    roots = (root, other_root)
    arguments: list[Any] = [x for x in roots if is_function_argument(x)]
    globals_ = [x.owner.name_ for x in roots if isinstance(x.owner, memref.GetGlobalOp)]
    are_known = all(isinstance(x.owner, KNOWN_ORIGINS) or x in arguments for x in roots)
    are_one_global = len(globals_) == 2 and globals_[0] == globals_[1]
    if root is other_root or are_one_global or not are_known:
        return Independence(
            f"{name_of(written)} may share memory with {name_of(other)}, so the order of the loops matters"
        )
    # A caller can make an argument overlap another argument or a global, but nothing that is allocated here.
    is_up_to_the_caller = len(arguments) == 2 or (len(arguments) == 1 and len(globals_) == 1)
    if not is_up_to_the_caller or any(map(is_noalias, arguments)):
        return Independence()
    function = arguments[0].block.parent_op()
    if others_may_overlap and not globals_:
        callers_comply = _callers_pass_own_allocation(root, symbols)
    else:
        callers_comply = callers_pass_distinct_buffers(function, symbols)
    if AS_WRITTEN in function.attributes or not callers_comply:
        return Independence(
            f"a caller may pass overlapping buffers as {name_of(root)} and {name_of(other_root)}"
        )
    return Independence() if globals_ else Independence(noalias={root})


def independence_of_buffers(
    written: SSAValue, others: Iterable[SSAValue], symbols: SymbolFinder, *, others_may_overlap: bool = False
) -> Independence:
    """What it takes for `written` to overlap none of `others`.

    By default, callers must also keep the others apart, as `keep-plain-copy` asks before it copies a function.
    """
    return Independence.of_all(
        _independence_of_pair(written, other, symbols, others_may_overlap) for other in others
    )


def _must_stay_in_order(op: Operation, symbols: SymbolFinder) -> bool:
    """An assert that fails does so in any order, and a function that only computes may be called in any."""
    if not isinstance(op, func.CallOp):
        return effect_of(op) == "writes" and not isinstance(op, cf.AssertOp)
    callee: Any = symbols.find_symbol(op.callee.root_reference.data)
    if callee is None or callee.is_declaration:
        return not declared_function(callee)
    return any(map(is_memref, op.operands)) or any(effect_of(inner) != "none" for inner in callee.body.walk())


def _independence_of_output(structured: Structured, position: int, symbols: SymbolFinder) -> Independence:
    output, own_map = structured.operands[position], structured.maps[position]
    if overlaps_itself(shape_of(output), strides_of(output) or ()):
        return Independence(f"the strides of {name_of(output)} let its own elements share memory")
    others = [x for inner in structured.body.walk() for x in inner.operands if is_memref(x)]
    accesses = list(zip(structured.operands, structured.maps))
    accesses.remove((output, own_map))
    for operand, map_ in accesses:
        # In place, an iteration reads the very element that it writes, and that no other iteration touches.
        is_in_place = operand is output and map_ == own_map and is_permutation(map_)
        if is_memref(operand) and not is_in_place:
            others.append(operand)
    return independence_of_buffers(output, others, symbols)


def independence_of_iterations(structured: Structured, symbols: SymbolFinder) -> Independence:
    """What it takes to run a structured op's iterations in any order."""
    for op in structured.body.walk():
        if _must_stay_in_order(op, symbols):
            return Independence(f"its body holds a {op.name}, whose effects must stay in order")
    return Independence.of_all(
        _independence_of_output(structured, position, symbols)
        for position, output in enumerate(structured.outputs, len(structured.inputs))
        if is_memref(output)
    )
