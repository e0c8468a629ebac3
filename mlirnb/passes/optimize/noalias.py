"""Loops may only be reordered if what they write does not overlap what else they touch."""

from collections.abc import Iterable, Sequence
from typing import Any

from xdsl.dialects import affine, bufferization, cf, func, memref
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, StringAttr, SymbolRefAttr, UnitAttr
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import AS_WRITTEN, FALLBACK, NO_ALIAS, function_around, is_noalias
from mlirnb.analysis.effects import effect_of
from mlirnb.dialects import linalg
from mlirnb.dialects.libm import declared_function
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import overlaps_itself
from mlirnb.ir.names import clone
from mlirnb.ir.types import is_memref, shape_of, strides_of
from mlirnb.passes.bufferize.ownership import ALLOCATIONS, is_parameter, underlying
from mlirnb.passes.optimize.generics import View, is_permutation
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register

FRESH = (*ALLOCATIONS, bufferization.ToBufferOp, memref.GetGlobalOp)


def _callers_keep_apart(function: func.FuncOp, rewriter: Rewriter) -> bool:
    """Whether each call within the module passes every buffer in an allocation of its own."""
    for user in rewriter.symbol_users(function.sym_name.data):
        roots = [underlying(x) for x in user.operands if is_memref(x)]
        is_fresh = all(isinstance(root.owner, ALLOCATIONS) for root in roots)
        if not (isinstance(user, func.CallOp) and is_fresh and len(set(roots)) == len(roots)):
            return False
    return True


def promises_needed(written: SSAValue, others: Iterable[SSAValue], rewriter: Rewriter) -> set[SSAValue]:
    """The arguments that must be marked for `written` to be apart from `others`. Raises `NoMatch` if none would do."""
    root, needed = underlying(written), set()
    function: Any = function_around(rewriter.root)
    for other, other_root in ((other, underlying(other)) for other in others):
        makers = [x.owner for x in (root, other_root)]
        parameters: list[Any] = [x for x in (root, other_root) if is_parameter(x)]
        globals_ = [maker.name_ for maker in makers if isinstance(maker, memref.GetGlobalOp)]
        is_known = all(isinstance(x.owner, FRESH) or x in parameters for x in (root, other_root))
        if root is other_root or not is_known or (len(globals_) == 2 and globals_[0] == globals_[1]):
            raise NoMatch(
                f"{name_of(written)} may share memory with {name_of(other)}, so the order of the loops matters"
            )
        if len(parameters) + len(globals_) == 2 and parameters and not any(map(is_noalias, parameters)):  # pyright: ignore
            if AS_WRITTEN in function.attributes or not _callers_keep_apart(function, rewriter):
                raise NoMatch(
                    f"a caller may pass overlapping buffers as {name_of(root)} and {name_of(other_root)}"
                )
            needed |= {root} if not globals_ else set()
    return needed


def promise(arguments: set[SSAValue], rewriter: Rewriter) -> None:
    """Marks them `llvm.noalias`, which `run` and `compile` then hold every call to."""
    if arguments and (function := function_around(rewriter.root)):
        given = (
            [entry.data for entry in function.arg_attrs] if function.arg_attrs else [{}] * len(function.args)
        )
        marks = ({NO_ALIAS: UnitAttr()} if argument in arguments else {} for argument in function.args)
        function.arg_attrs = ArrayAttr(DictionaryAttr({**entry, **mark}) for entry, mark in zip(given, marks))
        rewriter.notify_op_modified(function)


def _must_stay_in_order(op: Operation, rewriter: Rewriter) -> bool:
    """An assert that fails does so in any order, and a function that only computes may be called in any."""
    if isinstance(op, func.CallOp):
        callee: Any = rewriter.find_symbol(op.callee.root_reference.data)
        if callee is None or callee.is_declaration:
            return not declared_function(callee)
        return any(map(is_memref, op.operands)) or any(
            effect_of(inner) != "none" for inner in callee.body.walk()
        )
    return effect_of(op) == "writes" and not isinstance(op, cf.AssertOp)


def promises_for(view: View, rewriter: Rewriter) -> set[SSAValue]:
    """What it takes to run a structured op's iterations in any order."""
    if effect := next((op for op in view.body.walk() if _must_stay_in_order(op, rewriter)), None):
        raise NoMatch(f"its body holds a {effect.name}, whose effects must stay in order")
    reads: list[Any] = [(x, None) for inner in view.body.walk() for x in inner.operands if is_memref(x)]
    reads += [read for read in zip(view.operands, view.maps) if is_memref(read[0])]
    needed: set[SSAValue] = set()
    for position, out in enumerate(view.outputs, len(view.inputs)):
        if is_memref(out):
            if overlaps_itself(shape_of(out), strides_of(out) or ()):
                raise NoMatch(f"the strides of {name_of(out)} let its own elements share memory")
            (others := list(reads)).remove(own := (out, view.maps[position]))
            in_place = is_permutation(view.maps[position])
            needed |= promises_needed(
                out, (read[0] for read in others if not (in_place and read == own)), rewriter
            )
    return needed


@pattern
def copy_function(op: func.FuncOp, rewriter: Rewriter) -> None:
    """Fast loops need their buffers apart. Keep the function as it is written, for a call whose arguments overlap."""
    if op.attributes.keys() & {FALLBACK, AS_WRITTEN} or op.is_declaration:
        raise NoMatch("it has a copy, is one, or has no body")
    if not _callers_keep_apart(op, rewriter):
        raise NoMatch(
            "a call within the module may pass it overlapping buffers, so its loops stay as they are"
        )
    if not any(map(_writes_beside_an_argument, op.walk())):
        raise NoMatch("no linalg op or affine loop in it writes to one of its arguments and touches another")
    copy = clone(op)
    copy.sym_name, copy.sym_visibility = (
        StringAttr(rewriter.fresh_symbol(f"{op.sym_name.data}_as_written")),
        StringAttr("private"),
    )
    copy.attributes[AS_WRITTEN], op.attributes[FALLBACK] = UnitAttr(), SymbolRefAttr(copy.sym_name)
    rewriter.insert(copy, InsertPoint.after(op))
    rewriter.notify_op_modified(op)


def _writes_beside_an_argument(op: Operation) -> bool:
    if not isinstance(op, linalg.StructuredOp | affine.ForOp):
        return False
    touched = {underlying(x) for inner in op.walk() for x in inner.operands if is_memref(x)}
    stores = (inner.operands[1] for inner in op.walk() if isinstance(inner, affine.StoreOp | memref.StoreOp))
    written = map(
        underlying, stores if isinstance(op, affine.ForOp) else filter(is_memref, View.of(op).outputs)
    )
    return any(map(is_parameter, written)) and sum(map(is_parameter, touched)) > 1


@register
class KeepPlainCopy(SweepPass):
    """Copies each function whose memref arguments later passes will take to be apart.

    `run` and `compile` call the copy when the arguments overlap. Without one, that is a `RunError`.
    """

    name = "keep-plain-copy"

    def patterns(self) -> Sequence[Pattern]:
        return [copy_function]
