"""`Module.reduce`: delta debugging on ops, with every candidate kept valid."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from time import perf_counter
from typing import Any, Generic

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, ModuleOp, UnitAttr
from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter
from xdsl.traits import IsTerminator

from mlirnb.core.module import BaseModule, ModuleT, shared_op
from mlirnb.debug.check.options import as_series
from mlirnb.ir.labels import label_of, set_label
from mlirnb.ir.reading import adopt
from mlirnb.ir.types import dtype_of, is_float, is_integer, is_scalar
from mlirnb.ir.verifier import referenced_symbol
from mlirnb.support.errors import Error, counted
from mlirnb.support.progress import Progress, quietly


class Impossible(Exception):
    """This edit cannot leave valid IR."""


class _OutOfTime(Exception):
    pass


OPEN = "mlirnb.open"
"""While a candidate is being made, this is on each function that nothing calls."""


def _open_function(op: Operation) -> func.FuncOp | None:
    """The function around `op`, if nothing calls it, so that its signature is free to change."""
    holder: Any = op
    while holder is not None and not isinstance(holder, func.FuncOp):
        holder = holder.parent_op()
    return holder if holder is not None and OPEN in holder.attributes else None


def _stand_in(value: SSAValue, op: Operation) -> SSAValue:
    """A new argument of the function with the same name, or else a constant."""
    type_: Any = value.type
    if (function := _open_function(op)) and dtype_of(type_) is not None:
        argument = function.body.blocks[0].insert_arg(type_, len(function.args))
        set_label(argument, label_of(value))
        return argument
    if not is_scalar(type_) or not (is_float(type_) or is_integer(type_)):
        raise Impossible
    one = arith.ConstantOp(
        FloatAttr(1, type_) if is_float(type_) else IntegerAttr(1, type_, truncate_bits=True)
    )
    Rewriter.insert_op(one, InsertPoint.before(op))
    return one.result


def _remove(op: Operation) -> None:
    """If the function returned its results, it returns its operands instead."""
    function = _open_function(op)
    ending = function.body.blocks[0].last_op if function and len(function.body.blocks) == 1 else None
    if isinstance(ending, func.ReturnOp) and set(ending.operands) & set(op.results):
        inputs = (x for x in op.operands if isinstance(x, OpResult) and dtype_of(x) is not None)
        ending.operands = list(dict.fromkeys([*(x for x in ending.operands if x not in op.results), *inputs]))
    Rewriter.replace_op(
        op, [], [_stand_in(result, op) if result.first_use else None for result in op.results]
    )


def _bypass(op: Operation) -> None:
    like_operands = [next((x for x in op.operands if x.type == result.type), None) for result in op.results]
    if None in like_operands or not op.results:
        raise Impossible
    Rewriter.replace_op(op, [], like_operands)


def _unwrap(op: Operation) -> None:
    """Runs the body of a loop or a condition once, in its place."""
    if not op.regions or len(op.regions[0].blocks) != 1 or op.parent_op() is op.get_toplevel_object():
        raise Impossible
    block = op.regions[0].block
    if block.last_op is None or list(block.last_op.operand_types) != list(op.result_types):
        raise Impossible
    for argument in block.args:
        argument.replace_all_uses_with(
            next((x for x in op.operands if x.type == argument.type), None) or _stand_in(argument, op)
        )
    yielded = list(block.last_op.operands)
    Rewriter.erase_op(block.last_op)
    Rewriter.inline_block(block, InsertPoint.before(op))
    Rewriter.replace_op(op, [], yielded)


def _drop_result(op: Operation) -> None:
    function = _open_function(op)
    if not function or not isinstance(ending := function.body.blocks[0].last_op, func.ReturnOp):
        raise Impossible
    if len(kept := [x for x in ending.operands if x not in op.results]) == len(ending.operands):
        raise Impossible
    ending.operands = kept


def _candidates(module: ModuleOp) -> list[Operation]:
    return [
        op
        for op in module.walk()
        if op is not module and not op.has_trait(IsTerminator, value_if_unregistered=False)
    ]


def _edited(
    module: ModuleT, edit: Callable[[Operation], None], positions: Sequence[int], prune: bool
) -> ModuleT:
    copy = module.op
    called = {referenced_symbol(op.name, op.properties) for op in copy.walk()}
    functions = [
        op
        for op in copy.ops
        if isinstance(op, func.FuncOp) and op.sym_name.data not in called and op.body.blocks
    ]
    for function in functions:
        function.attributes[OPEN] = UnitAttr()
    ops = _candidates(copy)
    for op in (ops[position] for position in reversed(positions)):
        edit(op)
    for function in (function for function in functions if function.parent):
        del function.attributes[OPEN]
        block = function.body.blocks[0]
        for argument in reversed([x for x in block.args if prune and not x.first_use]):
            block.erase_arg(argument)
        endings = [op for op in function.walk() if isinstance(op, func.ReturnOp)]
        signature = function.function_type.from_lists(
            block.arg_types, list(endings[0].operand_types) if endings else []
        )
        if signature != function.function_type:
            function.function_type, function.arg_attrs, function.res_attrs = signature, None, None
    adopted = adopt(copy)
    return module.unchecked(lambda: adopted)


class _Reducer(Generic[ModuleT]):
    def __init__(self, module: ModuleT, predicate: Callable[[ModuleT], object], progress: Progress) -> None:
        self.module, self._predicate, self._progress, self._tries = module, predicate, progress, 0
        self._first_size = self._size(module)[0]

    @staticmethod
    def _size(module: BaseModule) -> tuple[int, int, int]:
        """Smaller with each accepted edit, so the search ends."""
        ops = list(shared_op(module).walk())
        links = sum(
            len(op.operands) + len(getattr(op, "args", ()) if op.regions and op.regions[0].blocks else ())
            for op in ops
        )
        computing = [op for op in ops if not isinstance(op, arith.ConstantOp)]
        return len(computing), len(ops), links

    def attempt(
        self, edit: Callable[[Operation], None], positions: Sequence[int], prune: bool = False
    ) -> bool:
        # Invalid IR, and a candidate that the predicate's own passes or runs refuse, are just not interesting.
        with suppress(Impossible, Error), quietly():
            candidate = _edited(self.module, edit, positions, prune)
            self._tries += 1
            if self._size(candidate) < self._size(self.module) and self._predicate(candidate):
                self.module = candidate
                return True
        return False

    def round(self) -> None:
        chunk = max(len(_candidates(shared_op(self.module))) // 2, 1)
        while chunk:
            edits = [_remove] if chunk > 1 else [_remove, _bypass, _unwrap, _drop_result]
            for edit in edits:
                stop = len(_candidates(shared_op(self.module)))
                while stop > 0:
                    size = self._size(self.module)
                    text = f"{counted(size[1], 'op')} left after {counted(self._tries, 'candidate')}"
                    self._progress.update(text, 1 - size[0] / self._first_size)
                    self.attempt(edit, range(max(stop - chunk, 0), stop))
                    stop = min(stop - chunk, len(_candidates(shared_op(self.module))))
            chunk //= 2
        self.attempt(_remove, [], prune=True)


def reduce(module: ModuleT, predicate: Callable[[ModuleT], object], deadline: float = inf) -> ModuleT:
    """Once `perf_counter` has passed `deadline`, it gives the smallest so far."""
    with as_series(is_brief=False) as first:
        if not predicate(module):
            raise Error(
                "the predicate does not hold for the module itself, so there is nothing to keep while reducing"
            )

    def holds(candidate: ModuleT) -> bool:
        """A fault must not turn into a program that merely cannot be checked."""
        if perf_counter() > deadline:
            raise _OutOfTime
        with as_series(is_brief=True) as checks:
            return bool(predicate(candidate)) and "inconclusive" not in checks.statuses - first.statuses

    with Progress() as progress:
        reducer, earlier = _Reducer(module, holds, progress), None
        try:
            while reducer.module is not earlier:
                earlier = reducer.module
                reducer.round()
        except _OutOfTime:
            pass
        except KeyboardInterrupt:
            print("Interrupted. This is the smallest module so far.")
    return reducer.module
