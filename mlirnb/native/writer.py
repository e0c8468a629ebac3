"""The state of one kernel as it is written: its variables, what is known about them, and its checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, TypeVar

from xdsl.dialects.builtin import BFloat16Type, Float16Type, Float32Type, Float64Type, MemRefType, VectorType
from xdsl.ir import Block, Operation, OpResult, SSAValue

from mlirnb.dialects.elements import constant_of
from mlirnb.dialects.labels import name_of
from mlirnb.dialects.types import (
    DYNAMIC,
    Typed,
    bit_width,
    element_of,
    integer_range,
    is_integer,
    is_memref,
    is_scalar,
    is_tensor,
    is_unsigned,
    shape_of,
    strides_of,
    type_of,
)
from mlirnb.native.bounds import INDEX_RANGE, Linear, Unknown, conditions_for_nonnegative
from mlirnb.native.indices import Index
from mlirnb.native.intrinsics import WORDS
from mlirnb.native.source import Code

MODEST = (-(2**40), 2**40)
"""The fast kernel assumes that integer arguments lie here, so that sums of them cannot overflow."""

MAX_DEPTH = 18
"""Python refuses more than 20 nested blocks."""

MOST_LANES = 4096
MOST_LINES = 5000

NATIVE_FLOATS = (Float16Type, BFloat16Type, Float32Type, Float64Type)


class NotNative(Exception):
    """The nest holds something that no kernel can. Its outer loop is interpreted instead."""


Emitter = TypeVar("Emitter", bound=Callable[..., None])
EMITTERS: dict[str, Callable[[Writer, Any], None]] = {}


def emits(*names: str) -> Callable[[Emitter], Emitter]:
    def register(emitter: Emitter) -> Emitter:
        EMITTERS.update(dict.fromkeys(names, emitter))
        return emitter

    return register


@dataclass(frozen=True)
class Buffer:
    pointer: str
    sizes: Sequence[Index]
    strides: Sequence[Index]
    origin: Parameter | Operation
    """The argument that it is a view of, or the op that allocated it inside the kernel."""

    def note_write(self, op: Operation) -> None:
        if isinstance(self.origin, Parameter):
            self.origin.written_by = op


@dataclass
class Parameter:
    """An argument of the kernel, and how to get it from a value of the surrounding program."""

    name: str
    annotation: str
    value: SSAValue
    kind: str
    """`buffer`, `size`, `stride`, `integer`, `scratch`, `team`, or `boxed` or `result` for a value passed in memory."""
    dimension: int = 0
    written_by: Operation | None = None


@dataclass(frozen=True)
class Check:
    op: Operation
    complaint: Callable[..., str]
    """Takes the numbers that the kernel reports."""


@dataclass(frozen=True)
class Target:
    supplied: frozenset[str]
    """The names of the functions that the user supplies."""
    threads: int = 1


@dataclass
class Writer:
    ops: Sequence[Operation]
    outputs: Sequence[SSAValue]
    target: Target
    trusting: bool
    """Whether it may leave checks to `assumptions`, which are tested once before the kernel runs."""
    code: Code = field(default_factory=lambda: Code(WORDS))
    prologue: list[str] = field(default_factory=list)
    type_definitions: dict[str, str] = field(default_factory=dict)
    parameters: list[Parameter] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    assumptions: list[list[Linear]] = field(default_factory=list)
    """Of each list, one form must not be negative."""
    texts: dict[SSAValue, str] = field(default_factory=dict)
    forms: dict[SSAValue, Linear] = field(default_factory=dict)
    buffers: dict[SSAValue, Buffer] = field(default_factory=dict)
    prefixes: dict[SSAValue, Index] = field(default_factory=dict)
    """For a mask of the first lanes, how many."""
    subscript_texts: dict[SSAValue, Index] = field(default_factory=dict)
    """Those that have no variable."""
    carried: set[SSAValue] = field(default_factory=set)
    """The arguments that `for` loops pass from one iteration to the next."""
    freed: set[Operation] = field(default_factory=set)
    callers: list[Operation] = field(default_factory=list)
    """The functions that are being written in place of a call."""
    subscripts: set[Unknown] = field(default_factory=set)
    """The unknowns that index a buffer, which limits how many values they can take."""
    team: str | None = None
    """The parameter through which threads share out the nest's outer loop, if they do."""
    has_vectors: bool = False
    loops: int = 0
    work: int = 0
    """How many ops the current block runs, not counting those in loops that poll by themselves."""

    def type_name(self, typed: Typed) -> str:
        element, type_ = element_of(typed), type_of(typed)
        width = bit_width(element)
        is_odd_unsigned = is_unsigned(element) and width not in (8, 16, 32, 64)
        if (
            is_tensor(typed)
            or is_odd_unsigned
            or not (isinstance(element, NATIVE_FLOATS) or is_integer(element))
        ):
            raise NotNative(f"{type_} has no native form")
        name = scalar = f"i{width}" if is_integer(element) else str(element)
        lanes = prod(shape_of(typed)) if isinstance(type_, VectorType) else 0
        if not 0 < width <= 64 or lanes > MOST_LANES:
            raise NotNative(f"{type_} has no native form")
        self.has_vectors |= lanes > 1
        if (name := f"{name}x{lanes}" if lanes else name) not in WORDS:
            if name in self.code.names:
                raise NotNative(f"a value is named like the type {name}")
            self.type_definitions[name] = f'{name} = value_type("{scalar}"{f", {lanes}" if lanes else ""})'
        return name

    def _add_parameter(
        self, hint: str, annotation: str, value: SSAValue, kind: str, dimension: int = 0
    ) -> Parameter:
        self.parameters.append(
            parameter := Parameter(self.code.name(hint), annotation, value, kind, dimension)
        )
        return parameter

    def _integer_parameter(self, hint: str, value: SSAValue, kind: str, dimension: int = 0) -> Index:
        low, high = MODEST if self.trusting else INDEX_RANGE
        form = Linear(0, {Unknown(0 if kind == "size" else low, high, parameter=len(self.parameters)): 1})
        if self.trusting:
            self.assumptions += [[form - low], [form * -1 + high]]
        return Index(self._add_parameter(hint, "index", value, kind, dimension).name, form)

    def through_memory(self, value: SSAValue, kind: str) -> str:
        """A parameter that points to `value`, since Python has no exact type for it."""
        if is_memref(value):
            raise NotNative("a loop gives a buffer as its result")
        self.type_name(value)
        annotation = f"pointer({self.type_name(element_of(value))})"
        return self._add_parameter(
            f"{name_of(value)}_{'out' if kind == 'result' else 'in'}", annotation, value, kind
        ).name

    def text(self, value: SSAValue) -> str:
        """The expression for a scalar or a vector. One from outside the nest is copied in, or becomes a parameter."""
        if value in self.texts:
            return self.texts[value]
        if is_memref(value):
            raise NotNative("a buffer is chosen or carried inside a loop")
        type_name, numbers = self.type_name(value), constant_of(value)
        if numbers is not None and numbers.tobytes() == numbers.flat[0].tobytes() * numbers.size:
            self._bind_constant(value, numbers.flat[0], type_name)
        elif type_name == "i64":
            index = self._integer_parameter(name_of(value), value, "integer")
            self.texts[value], self.forms[value] = index.text, index.form
        else:
            pointer, self.texts[value] = self.through_memory(value, "boxed"), self.code.name(name_of(value))
            self.prologue.append(f"{self.texts[value]} = load({pointer}, 0, {type_name})")
        return self.texts[value]

    def _bind_constant(self, value: SSAValue, number: Any, type_name: str) -> None:
        literal = int(number) if is_integer(value) else float(number)
        if is_integer(value) and is_scalar(value):
            self.forms[value] = Linear(-int(literal) if bit_width(value) == 1 else int(literal))
        if type_name == "i64":
            self.texts[value] = repr(literal)
        else:
            self.texts[value] = self.code.name(name_of(value))
            self.prologue.append(f"{self.texts[value]} = constant({literal!r}, {type_name})")

    def form(self, value: SSAValue) -> Linear:
        """What is known of a scalar integer, read as signed."""
        self.text(value)
        if value not in self.forms:
            self.forms[value] = Linear.between((), (), integer_range(bit_width(value)))
        return self.forms[value]

    def index(self, value: SSAValue | int) -> Index:
        if isinstance(value, int):
            return Index.of(value)
        if value in self.subscript_texts:
            return self.subscript_texts[value]
        text = self.text(value)
        return Index(text if bit_width(value) == 64 else f"extsi({text}, i64)", self.form(value))

    def buffer(self, value: SSAValue) -> Buffer:
        if value not in self.buffers:
            if not isinstance(value.type, MemRefType) or not is_scalar(element_of(value)):
                raise NotNative(f"{value.type} has no native form")
            if self.is_inside(value) and not (
                isinstance(value, OpResult) and value.op.name == "memref.get_global"
            ):
                raise NotNative("a buffer is chosen or carried inside a loop")
            hint = name_of(value)
            parameter = self._add_parameter(hint, f"pointer({self.type_name(value)})", value, "buffer")

            def entries(kind: str, static: Sequence[int | None]) -> list[Index]:
                return [
                    self._integer_parameter(f"{hint}_{kind}{d}", value, kind, d)
                    if n is None or n == DYNAMIC
                    else Index.of(n)
                    for d, n in enumerate(static)
                ]

            strides = strides_of(value) or [None] * len(shape_of(value))
            self.buffers[value] = Buffer(
                parameter.name, entries("size", shape_of(value)), entries("stride", strides), parameter
            )
        if isinstance(origin := self.buffers[value].origin, Operation) and origin in self.freed:
            raise NotNative(f"{name_of(value)} may be used after it is freed")
        return self.buffers[value]

    def scratch(self, value: SSAValue) -> str:
        """A parameter that points to memory for the kernel's own use."""
        return self._add_parameter(name_of(value), f"pointer({self.type_name(value)})", value, "scratch").name

    def form_team(self, counter: SSAValue) -> str:
        self.team = self._add_parameter("team", "pointer(i64)", counter, "team").name
        return self.team

    def poll(self, work: object) -> None:
        self.code.add(f"poll({work}{f', {self.team}' if self.team else ''})")

    def is_inside(self, value: SSAValue) -> bool:
        return any(op.is_ancestor(value.owner) and value not in getattr(op, "args", ()) for op in self.ops)

    def variable(self, value: SSAValue) -> str:
        """A new name for `value`, not yet assigned."""
        if is_memref(value):
            raise NotNative("a buffer is chosen or carried inside a loop")
        self.type_name(value)
        self.forms.pop(value, None)  # from an earlier call of its function
        self.texts[value] = self.code.name(name_of(value))
        return self.texts[value]

    def define(self, value: SSAValue, expression: str, form: Linear | None = None) -> None:
        self.code.add(f"{self.variable(value)} = {expression}")
        if form is not None:
            self.forms[value] = form

    def temporary(self, hint: str, expression: str) -> str:
        self.code.add(f"{(name := self.code.name(hint))} = {expression}")
        return name

    def assign(self, names: Sequence[str], values: Sequence[SSAValue]) -> None:
        """All at once, as a branch passes its arguments."""
        pairs = [(name, text) for name, value in zip(names, values) if name != (text := self.text(value))]
        if {text for _, text in pairs} & {name for name, _ in pairs}:
            copies = [(self.code.name(f"next_{name}"), text) for name, text in pairs]
            pairs = [*copies, *((name, copy) for (name, _), (copy, _) in zip(pairs, copies))]
        for name, text in pairs:
            self.code.add(f"{name} = {text}")

    def check(self, op: Operation, condition: str, complaint: str) -> None:
        self.code.add(f"check({condition}, {len(self.checks)})")
        self.checks.append(Check(op, lambda *_: complaint))

    def proves(self, *forms: Linear) -> bool:
        """Whether none of `forms` can be negative, whatever the arguments are."""
        return all(conditions_for_nonnegative(form) is None for form in forms)

    def establishes(self, *forms: Linear) -> bool:
        """Whether none of `forms` can be negative, perhaps by assuming so of the arguments."""
        needed = [
            conditions for form in forms if (conditions := conditions_for_nonnegative(form)) is not None
        ]
        if needed and not (self.trusting and all(needed)):
            return False
        self.assumptions += needed
        return True

    def check_index(
        self, op: Operation, position: Index, size: Index, complaint: Callable[[int, int], str]
    ) -> None:
        if self.establishes(position.form, size.form - position.form - 1):
            self.subscripts.update(position.form.terms)
        else:
            self.code.add(f"check_index({position.text}, {size.text}, {len(self.checks)})")
            self.checks.append(Check(op, complaint))

    def write(self, op: Operation) -> None:
        if op.name not in EMITTERS:
            raise NotNative(f"{op.name} has no native form")
        if self.code.depth > MAX_DEPTH:
            raise NotNative("Python cannot nest loops this deep")
        if len(self.code.lines) > MOST_LINES:
            raise NotNative("the kernel would be too long to compile")
        self.work += 1
        EMITTERS[op.name](self, op)

    def write_block(self, block: Block) -> Sequence[SSAValue]:
        """Gives the operands of its terminator."""
        *ops, terminator = block.ops
        for op in ops:
            self.write(op)
        return terminator.operands
