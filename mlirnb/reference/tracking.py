"""An interpreter that follows poison and unwritten memory. Each op takes one of three ways:

- An op on numbers gives poison where an operand is poison, or where one of its own rules says so.
- An op that moves elements runs again, on their shadows. One that combines lanes has a rule for theirs.
- Anything else, a compiled loop included, runs twice with other junk in the undefined elements. Whatever comes out
  differently depended on them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Operation, Region, SSAValue

from mlirnb.dialects.affine.ops import WITH_MAPS, applied_maps
from mlirnb.dialects.arith import flags_of
from mlirnb.dialects.func import library_name_of
from mlirnb.dialects.libm import declared_function
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import is_float, is_memref, rank_of
from mlirnb.reference.allocation import as_bits, require_room
from mlirnb.reference.casts import bridges_llvm, cast
from mlirnb.reference.failures import LeftOpen, blame
from mlirnb.reference.interpreter import Frame, complete
from mlirnb.reference.limited import LimitedFrame, LimitedInterpreter
from mlirnb.reference.objects import is_opaque
from mlirnb.reference.ownership import memory_of
from mlirnb.reference.poison import Rule, overflows, poison_flags, poisoned_lanes, rules_for
from mlirnb.reference.printing import RUNNER
from mlirnb.reference.semantics import NONE, BuiltInSemantics, UserSemantics, built_in, expect
from mlirnb.reference.shadows import Shadows
from mlirnb.reference.user_tracking import has_twin, poison_is_lost, run_on_junk

ON_NUMBERS = ("arith.", "math.", "index.", "ub.", "vector.fma", "tosa.apply_scale", "tosa.cast")
ON_INDICES = {f"affine.{name}" for name in "apply min max delinearize_index linearize_index".split()}
CAST = "builtin.unrealized_conversion_cast"
DIVISIONS = ("div", "rem")


def _moved_operands(op: Operation, entry: BuiltInSemantics) -> list[int]:
    padding = [1 + rank_of(op.operands[0])] if op.name == "vector.transfer_read" else []
    return [position % len(op.operands) for position in entry.moves] + padding


def _differs(first: Array, second: Array) -> Array:
    return first != second if first.dtype == object else as_bits(first) != as_bits(second)


@dataclass
class TrackingInterpreter(LimitedInterpreter):
    shadows: Shadows = field(default_factory=Shadows)
    rules: dict[Operation, list[Rule]] = field(default_factory=dict)
    """Runs of one module can share this."""
    printed_undefined: bool = False
    may_miss_poison: bool = False
    """A user's op took some. Where it gave the same for both kinds of junk, that may have been chance."""

    def new_frame(self) -> Frame:
        return TrackingFrame(self)

    def call_declared(self, function: func.FuncOp, arguments: Sequence[Any]) -> Sequence[Any]:
        if library_name_of(function) in self.stand_ins or not (masks := self.masks(arguments)):
            return super().call_declared(function, arguments)
        call = self.library(function)
        if function.sym_name.data in RUNNER:
            self.note_printed_undefined()
            return call(*arguments)
        if declared_function(function):
            return [self.shadows.marked(x, reduce(np.logical_or, masks)) for x in call(*arguments)]
        return self.twice(call, function.function_type.inputs.data, arguments)

    def note_printed_undefined(self) -> None:
        self.printed_undefined = True

    def masks(self, values: Sequence[Any]) -> list[Array]:
        """Of those that have undefined elements."""
        return [mask for mask in map(self.shadows.undefined, values) if mask is not None]

    def twice(
        self, call: Callable[..., Sequence[Any]], typed: Sequence[Any], values: Sequence[Any]
    ) -> list[Any]:
        if not self.masks(values):
            return list(call(*values))
        return self.with_junk(lambda variant: call(*values), typed, values)

    def with_junk(
        self, run: Callable[[int], Sequence[Any]], typed: Sequence[Any], values: Sequence[Any]
    ) -> list[Any]:
        """Runs once for each variant of the junk in `values`, and marks what comes out differently."""
        buffers = [x for x, type_ in zip(values, typed) if is_memref(type_) and x.flags.writeable]
        require_room([], 8 * sum(buffer.nbytes for buffer in buffers))
        originals, outcomes = list(map(np.copy, buffers)), []
        for variant in range(2):
            for buffer, original in zip(buffers, originals):
                buffer[...] = original
            for value in values:
                self.shadows.scramble(value, variant)
            outcomes.append([np.array(x) for x in (*buffers, *run(variant))])
        differences = list(map(_differs, *outcomes))
        for buffer, differs in zip(buffers, differences):
            self.shadows.mark(buffer, ..., differs)
        return list(map(self.shadows.marked, outcomes[1], differences))[len(buffers) :]


class TrackingFrame(LimitedFrame):
    judges = True

    def __init__(self, interpreter: TrackingInterpreter) -> None:
        super().__init__(interpreter)
        self._shadows = interpreter.shadows

    def take(self, array: Array, place: Any) -> Any:
        shadow = self._shadows.find(array)
        return self._shadows.marked(array[place], None if shadow is None else shadow[place])

    def put(self, array: Array, place: Any, elements: Any) -> None:
        array[place] = elements
        if (undefined := self._shadows.undefined(elements)) is not None:
            self._shadows.mark(array, place, undefined)
        elif (shadow := self._shadows.find(array)) is not None:
            shadow[place] = 0

    def duplicate(self, array: Any) -> Array:
        return self._shadows.marked(super().duplicate(array), self._shadows.undefined(array))

    def undefined(self, value: Any) -> Array | None:
        return self._shadows.undefined(value)

    def marked(self, value: Any, undefined: Any) -> Any:
        return self._shadows.marked(value, undefined)

    def leave_unwritten(self, array: Array) -> None:
        self._shadows.mark(array, ..., True)

    def depends_on(self, array: Array, elements: Any) -> None:
        if (undefined := self._shadows.undefined(elements)) is not None:
            self._shadows.mark(array, np.broadcast_to(undefined, array.shape), True)

    def branches_on(self, condition: Any) -> None:
        expect(self._shadows.undefined(condition) is None, "its condition is poison, or was never written")

    def watches(self, op: Operation) -> bool:
        return bool(poison_flags(op))

    def _evaluate(self, op: Operation, **options: Any) -> Any:
        try:
            outcome = self._tracked(op, options)
        except Exception as error:
            blame(op, error)
        if (lanes := poisoned_lanes(op)) is None:
            return outcome
        (result,) = outcome if type(outcome) is list else [outcome]
        return self._shadows.marked(result, reduce(np.logical_or, self.interpreter.masks([result]), lanes))

    def _tracked(self, op: Operation, options: dict[str, Any]) -> Any:
        if (entry := built_in(op)) is None:
            return super()._evaluate(op)
        if op.name == CAST and bridges_llvm(op, [self[x] for x in op.operands]):
            return super()._evaluate(op)
        if op.name == CAST and any(map(is_opaque, (*op.operands, *op.results))):
            operands = [self[x] for x in op.operands]
            return self._through_python(op, operands, lambda given: [self._cast(op, given)])
        if op.name in WITH_MAPS:
            self._require_no_overflow(op)
        if op.name.startswith(ON_NUMBERS) or op.name in ON_INDICES:
            return self._on_numbers(op)
        if entry.gives_unwritten:
            return self._unwritten(op)
        if entry.in_batches:
            return self._in_batches(op)
        if (entry.in_context and op.name != CAST) or entry.decides is not None:
            return self._in_context(op, entry)
        if all(self._shadows.find(self[x]) is None for x in op.operands):
            return super()._evaluate(op, **options)
        if entry.spreads:
            undefined = entry.spreads(op, *(self._shadow_to_move(x) != 0 for x in op.operands), **options)
            return self._shadows.marked(super()._evaluate(op, **options), undefined)
        return self._moving(op, entry, options) if entry.moves else self._otherwise(op, entry, options)

    def _cast(self, op: Operation, operands: Sequence[Any]) -> Any:
        """To or from a user's type."""
        return cast(self, op, *operands)

    def _run_user_op(self, entry: UserSemantics, op: Operation, operands: Sequence[Any]) -> list[Any]:
        return self._through_python(op, operands, partial(super()._run_user_op, entry, op))

    def _run_user_region(self, region: Region, arguments: Sequence[Any]) -> list[tuple[Any, SSAValue]]:
        yielded = super()._run_user_region(region, arguments)
        if region.parent and self._any_undefined([x for x, value in yielded if not is_memref(value)]):
            raise poison_is_lost(region.parent)
        return yielded

    def _any_undefined(self, values: Sequence[Any]) -> bool:
        return bool(self.interpreter.masks(values)) or any(map(has_twin, values))

    def _through_python(
        self, op: Operation, operands: Sequence[Any], run: Callable[[Sequence[Any]], list[Any]]
    ) -> list[Any]:
        return (
            run_on_junk(self.interpreter, op, operands, run)
            if self._any_undefined(operands)
            else run(operands)
        )

    def _require_defined(self, values: Sequence[SSAValue]) -> None:
        for value in (value for value in values if not is_memref(value)):
            is_defined = self._shadows.undefined(self[value]) is None
            expect(is_defined, f"it depends on {name_of(value)}, which is poison or was never written")

    def _require_no_overflow(self, op: Operation) -> None:
        for map_, values in applied_maps(op):
            if overflows(map_, [self[x] for x in values]):
                # MLIR does not say what becomes of a number past 64 bits.
                raise LeftOpen(f"the map of {describe(op)} overflows")

    def _on_numbers(self, op: Operation) -> Any:
        operands, known = [self[x] for x in op.operands], self.interpreter.rules
        masks = self.interpreter.masks(operands)
        if masks and not is_float(op.operands[0]) and any(word in op.name for word in DIVISIONS):
            self._require_defined(op.operands[1:])
        outcome = super()._evaluate(op)
        if op.name == "arith.select":
            masks = self._selected(op, *operands)
        if op not in known:
            known[op] = rules_for(op)
        masks += [rule(op, operands, outcome[0] if len(op.results) > 1 else outcome) for rule in known[op]]
        if "fastmath" in op.properties and "nsz" in flags_of(op) and type(outcome) is not list:
            # Either sign is allowed, so a program that needs the usual one is wrong.
            outcome = np.where(outcome == 0, -outcome, outcome) if is_float(op.results[0]) else outcome
        if not masks:
            return outcome
        mark = partial(self._shadows.marked, undefined=reduce(np.logical_or, masks))
        return list(map(mark, outcome)) if type(outcome) is list else mark(outcome)

    def _selected(self, op: Operation, condition: Any, *choices: Any) -> list[Any]:
        """The operand that is not chosen may be poison."""
        if is_opaque(op.results[0]) and self._any_undefined([condition]):
            raise poison_is_lost(op)
        if is_memref(op.results[0]):
            self._require_defined(op.operands[:1])
            return []
        masks, shadows = self.interpreter.masks([condition]), list(map(self._shadows.undefined, choices))
        if all(shadow is None for shadow in shadows):
            return masks
        return [*masks, np.where(condition, *(False if x is None else x for x in shadows))]

    def _unwritten(self, op: Operation) -> Array:
        fresh = super()._evaluate(op)
        if not any(fresh is self[x] for x in op.operands):  # alloc_tensor may take a tensor to copy.
            self._require_defined(op.operands)
            self.leave_unwritten(fresh)
        return fresh

    def _in_batches(self, op: Operation) -> Any:
        used = {x for inner in op.walk() for x in inner.operands if not op.is_ancestor(x.owner)}
        evaluate = partial(super()._evaluate, op)
        if not self.interpreter.masks(values := [self[x] for x in used]):
            return evaluate()
        return self.interpreter.twice(lambda *_: complete(evaluate()), list(used), values)

    def _in_context(self, op: Operation, entry: BuiltInSemantics) -> Any:
        self._require_defined(op.operands[NONE if entry.decides is None else entry.decides])
        if entry.is_loop:
            self._require_defined(op.operands[: len(op.operands) - len(op.results)])
        outcome = super()._evaluate(op)
        if op.name == "memref.realloc":
            self.leave_unwritten(outcome)
            old = self[op.operands[0]]
            kept = slice(min(len(outcome), len(old)))
            self.put(outcome, kept, old[kept])
        return outcome

    def _moving(self, op: Operation, entry: BuiltInSemantics, options: dict[str, Any]) -> Any:
        moved, shadows = _moved_operands(op, entry), []
        for position, value in enumerate(op.operands):
            if position in moved:
                shadows.append(self._shadow_to_move(value))
            else:
                self._require_defined([value])
                shadows.append(self[value])
        outcome = super()._evaluate(op, **options)
        undefined = entry.function(op, *shadows, **options)
        if not op.results or self._is_view(op, outcome):
            return outcome
        if not is_memref(op.results[0]):
            return self._shadows.marked(outcome, undefined)
        self._shadows.mark(outcome, ..., undefined)  # In place, since its layout matters.
        return outcome

    def _shadow_to_move(self, value: SSAValue) -> Array:
        if is_memref(value) and self[value].flags.writeable:
            return self._shadows.of(self[value])
        shadow = self._shadows.find(self[value])
        return np.zeros(np.shape(self[value]), np.uint8) if shadow is None else shadow

    def _is_view(self, op: Operation, outcome: Any) -> bool:
        """Then it shares the shadow too."""
        arrays = (self[x] for x in op.operands if type(self[x]) is np.ndarray)
        return type(outcome) is np.ndarray and any(memory_of(outcome) is memory_of(x) for x in arrays)

    def _otherwise(self, op: Operation, entry: BuiltInSemantics, options: dict[str, Any]) -> Any:
        operands = [self[x] for x in op.operands]
        if op.name == "vector.print":
            self.interpreter.printed_undefined |= bool(self.interpreter.masks(operands))
            return super()._evaluate(op)
        if entry.reads_no_element or (any(map(is_memref, op.operands)) and not entry.reads_buffer):
            self._require_defined(op.operands[1:])
            return super()._evaluate(op)
        evaluate = partial(super()._evaluate, op, **options)
        if not entry.reads_buffer and self._is_view(op, outcome := evaluate()):
            self._require_defined(op.operands[1:])
            return outcome

        def results(*_: Any) -> Sequence[Any]:
            outcome = evaluate()
            return outcome if type(outcome) is list else [outcome] * len(op.results)

        return self.interpreter.twice(results, op.operands, operands)
