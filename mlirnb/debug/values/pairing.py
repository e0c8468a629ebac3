"""Which value of a variant stands for which value of its original, and on what evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import ml_dtypes
from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr, SymbolRefAttr
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from mlirnb.debug.values.fitting import FEWEST_TO_FIT, Fit
from mlirnb.debug.values.mapping import UNWRITTEN, KeptValue, Values
from mlirnb.debug.values.measures import Distance
from mlirnb.debug.values.resembling import Lookalikes
from mlirnb.dialects.common.functions import arguments_of
from mlirnb.ir.elements import holds_integers
from mlirnb.ir.labels import label_of, name_of
from mlirnb.ir.locations import show_position
from mlirnb.ir.types import is_memref, shape_of

EVIDENCE = ("position", "provenance", "name", "structure", "cast", "location", "numbers")
"""From the surest down. The last two look at the numbers, and so can only find a value that is nearly right."""

CASTS = {
    *(f"arith.{name}" for name in "extf truncf extsi extui trunci sitofp uitofp fptosi fptoui".split()),
    *"tosa.cast tosa.rescale tosa.identity stablehlo.convert tensor.cast bufferization.to_tensor".split(),
}
RESHAPES = {"tosa.reshape", "stablehlo.reshape", "tensor.collapse_shape", "tensor.expand_shape"}
"""These count as casts where they only add or drop axes of one element."""
SETTINGS = IntegerAttr, DenseArrayBase, ArrayAttr, SymbolRefAttr
"""Axes, strides, maps and callees. A property that holds a float or a type is expected to differ."""
FURTHEST, FEWEST_TO_TELL, MARGIN = 0.25, 16, 2
"""Numbers make a match only within this error, with this many elements, and if the next best is this much worse."""


@dataclass(frozen=True)
class Pair:
    original: KeptValue
    variant: KeptValue
    evidence: str
    axes: tuple[int, ...] | None = None

    @property
    def needs_fit(self) -> bool:
        return holds_integers(self.variant.array) and not holds_integers(self.original.array)

    def measure(self) -> tuple[Distance, Fit | None]:
        wanted, found = self.original.array, self.variant.array
        wanted = (wanted.squeeze().transpose(self.axes) if self.axes else wanted).reshape(found.shape)
        fit = Fit.of(wanted, found) if self.needs_fit else None
        return Distance.between(wanted, fit(found).reshape(found.shape) if fit else found), fit

    @cached_property
    def error(self) -> float:
        return self.measure()[0].relative


def is_compared(value: KeptValue) -> bool:
    """Whether it is computed, once."""
    return not (value.is_constant or value.is_stacked or value.operation.name in UNWRITTEN)


def _numbers_of(run: Values) -> list[KeptValue]:
    return [value for value in run.by_name.values() if not value.is_object]


def _wiring(run: Values) -> list[Hashable]:
    """The program's value names and their uses, whatever its ops and types are."""
    ops = run.function.get_toplevel_object().walk()
    return [(*map(name_of, op.results), "=", *map(name_of, op.operands)) for op in ops]


def _kind(op: Operation) -> Hashable:
    return tuple(inner.name for inner in op.walk() if inner is op or inner.name not in CASTS)


def _settings(op: Operation) -> dict[str, Attribute]:
    return {name: x for name, x in op.properties.items() if isinstance(x, SETTINGS)}


def _extent(value: KeptValue) -> tuple[int, ...]:
    return value.array.squeeze().shape


def _is_cast(op: Operation) -> bool:
    if op.name not in RESHAPES:
        return op.name in CASTS
    old, new = ([size for size in shape_of(x) if size != 1] for x in (op.operands[0], op.results[0]))
    return old == new


def _through_casts(ssa: SSAValue) -> SSAValue:
    while isinstance(ssa, OpResult) and _is_cast(ssa.op):
        ssa = ssa.op.operands[0]
    return ssa


def _first_input(value: KeptValue, values: Mapping[SSAValue, KeptValue]) -> SSAValue | None:
    """The first that is no constant. Looking ops up by it spares trying each against all."""
    inputs = map(_through_casts, value.operation.operands)
    return next((x for x in inputs if x in values and is_compared(values[x])), None)


def _rounding(value: KeptValue) -> float:
    if holds_integers(value.array):
        return 2.0 ** (1 - 8 * value.array.itemsize)
    return float(ml_dtypes.finfo(value.array.dtype).eps)


class _Pairing:
    def __init__(self, original: Values, variant: Values) -> None:
        self.original, self.variant = original, variant
        self.ours = {value.ssa: value for value in _numbers_of(variant)}
        self.theirs = {value.ssa: value for value in _numbers_of(original)}
        compared = [value for value in _numbers_of(original) if is_compared(value)]
        self.by_label = {label_of(value.ssa): value for value in compared}
        self.by_name = {value.name: value for value in compared}
        if _wiring(original) != _wiring(variant):
            self.by_name = {}
        self.by_kind: dict[Hashable, list[KeptValue]] = defaultdict(list)
        for value in compared:
            if not value.is_argument and not is_memref(value.ssa):
                self.by_kind[_kind(value.operation), _extent(value), _first_input(value, self.theirs)].append(
                    value
                )
        self.lookalikes = Lookalikes(compared)
        self.stands_for: dict[SSAValue, list[SSAValue]] = defaultdict(list)
        """Casts are looked through, on both sides."""

    def pairs(self) -> Iterator[Pair]:
        """In the order of the variant's run, so that an op's operands are paired before it is."""
        theirs, ours = (arguments_of(run.function) for run in (self.original, self.variant))
        arguments = zip(theirs, ours) if len(theirs) == len(ours) else ()  # In llvm, a memref is several.
        ends = [(self.theirs[x], self.ours[y]) for x, y in arguments if x in self.theirs and y in self.ours]
        results = zip(self.original.returned, self.variant.returned)
        ends += ((x, y) for x, y in results if not x.is_object and not y.is_object)
        sure = [Pair(x, y, "position") for x, y in ends if _extent(x) == _extent(y)]
        # Two values that are further apart than the ends of the run, or than rounding, are likely not the same.
        self.noise = max((pair.error for pair in sure if _can_be_measured(pair)), default=FURTHEST)
        self.noise = FURTHEST if self.variant.error else self.noise
        yield from map(self._noted, sure)
        for value in filter(is_compared, _numbers_of(self.variant)):
            if value.ssa not in arguments_of(self.variant.function):
                yield from map(self._noted, self._by_the_ir(value) or self._by_numbers(value))
        for value in self.variant.writes:
            yield from self._by_numbers(value)

    def _noted(self, pair: Pair) -> Pair:
        if pair.axes is None and _extent(pair.original) == _extent(pair.variant):
            our, their = (_through_casts(value.ssa) for value in (pair.variant, pair.original))
            if their not in self.stands_for[our]:
                self.stands_for[our].append(their)
        return pair

    def _by_the_ir(self, value: KeptValue) -> list[Pair]:
        # A value that a pass replaces hands its label on, so the two modules share that object.
        known = {"provenance": self.by_label.get(label_of(value.ssa)), "name": self.by_name.get(value.name)}
        for evidence, other in known.items():
            if other and other.array.shape == value.array.shape:
                return [Pair(other, value, evidence)]
        if value.is_argument or is_memref(value.ssa):
            return []
        first = _first_input(value, self.ours)
        inputs = [None] if first is None else self.stands_for[first]
        alike = [x for their in inputs for x in self.by_kind[_kind(value.operation), _extent(value), their]]
        if pairs := [Pair(other, value, "structure") for other in alike if self._same_inputs(value, other)]:
            return [min(pairs, key=lambda pair: pair.error) if len(pairs) > 1 else pairs[0]]
        sources = self.stands_for[_through_casts(value.ssa)] if _is_cast(value.operation) else ()
        others = (self.theirs[ssa] for ssa in sources if ssa in self.theirs)
        # An integer that is cast to a float is still to be scaled.
        is_scaled = holds_integers(value.array) or not holds_integers(
            self.ours.get(_through_casts(value.ssa), value).array
        )
        return [Pair(x, value, "cast") for x in others if is_scaled and _extent(x) == _extent(value)]

    def _same_inputs(self, value: KeptValue, other: KeptValue) -> bool:
        ours, theirs = value.operation, other.operation
        our_settings, their_settings = _settings(ours), _settings(theirs)
        return (
            len(ours.operands) == len(theirs.operands)
            and getattr(value.ssa, "index", 0) == getattr(other.ssa, "index", 0)
            and all(map(self._same_input, ours.operands, theirs.operands))
            and all(their_settings.get(name, x) == x for name, x in our_settings.items())
            and (
                value.array.shape == other.array.shape or not our_settings
            )  # An axis counts every dimension.
        )

    def _same_input(self, our: SSAValue, their: SSAValue) -> bool:
        our, their = _through_casts(our), _through_casts(their)
        if their in self.stands_for[our]:
            return True
        value, other = self.ours.get(our), self.theirs.get(their)
        if value is None or other is None:
            return value is other  # such as two shapes, which the results' shapes have vouched for
        if is_compared(value) or is_compared(other) or _extent(value) != _extent(other):
            return False
        pair = Pair(other, value, "structure")
        # A zero point is a constant that only one of the two has a use for.
        return not _can_be_measured(pair) or pair.error < FURTHEST

    def _by_numbers(self, value: KeptValue) -> list[Pair]:
        best, rival = (*self.lookalikes.nearest(value.array), [], [])[:2]
        limit = min(max(10 * self.noise, 100 * _rounding(value)), FURTHEST)
        if not best or (error := best[0].error) > limit:
            return []
        places = {show_position(op.location) for op in value.operation.walk()} - {None}
        # Two texts may have one name, so a place counts only between modules that share an ancestor.
        is_placed = self._are_related and any(
            show_position(x.value.operation.location) in places for x in best
        )
        is_clear = value.array.size >= FEWEST_TO_TELL and not (rival and rival[0].error <= MARGIN * error)
        if not (is_placed or is_clear):
            return []
        # So far only samples were compared, and values may differ in just a few elements.
        pairs = [Pair(x.value, value, "location" if is_placed else "numbers", x.axes) for x in best]
        least = min(limit, *(pair.error * 1.001 for pair in pairs))
        return [pair for pair in pairs if pair.error <= least]

    @cached_property
    def _are_related(self) -> bool:
        return self.variant.function.location is self.original.function.location


def _can_be_measured(pair: Pair) -> bool:
    return not pair.needs_fit or pair.variant.array.size >= FEWEST_TO_FIT


def paired(original: Values, variant: Values) -> dict[KeptValue, Pair | str]:
    """For each value that the original computes, its surest counterpart, or why it has none."""
    found: dict[KeptValue, list[Pair]] = defaultdict(list)
    for pair in _Pairing(original, variant).pairs():
        found[pair.original].append(pair)
    outcome: dict[KeptValue, Pair | str] = {}
    for value in filter(is_compared, original.by_name.values()):
        if value.is_object:
            outcome[value] = "only numbers are compared"
        elif usable := list(filter(_can_be_measured, found[value])):
            surest = min(EVIDENCE.index(pair.evidence) for pair in usable)
            usable = [pair for pair in usable if pair.evidence == EVIDENCE[surest]]
            outcome[value] = min(usable, key=lambda pair: pair.error) if len(usable) > 1 else usable[0]
        else:
            outcome[value] = "too few elements to fit a scale" if found[value] else "no counterpart was found"
    return outcome
