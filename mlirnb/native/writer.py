"""The state of one kernel as it is written: its parameters, its variables and its checks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeGuard, TypeVar

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Block, Operation, SSAValue

from mlirnb.analysis.block_loops import BlockLoop
from mlirnb.dialects import CONSTANT_OPS
from mlirnb.dialects.common.functions import arguments_of, is_function
from mlirnb.ir.elements import Array, constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.registry import is_built_in
from mlirnb.ir.types import (
    DYNAMIC,
    Typed,
    bit_width,
    element_of,
    is_integer,
    is_memref,
    is_scalar,
    shape_of,
    strides_of,
)
from mlirnb.native.bounds import Facts, Linear
from mlirnb.native.buffers import Allocation, Buffer
from mlirnb.native.expectations import Expectations
from mlirnb.native.indices import Index
from mlirnb.native.intrinsics import KERNEL_GLOBALS
from mlirnb.native.limits import (
    MAX_DEPTH,
    MOST_LINES,
    MOST_LINES_WITH_CHECKS,
    MOST_OPS,
    MOST_SCOPES,
    NotNative,
)
from mlirnb.native.options import KernelOptions
from mlirnb.native.parameters import KernelParameter, Role
from mlirnb.native.parts import Parts
from mlirnb.native.scopes import Scoped
from mlirnb.native.source import Code
from mlirnb.native.type_names import TypeNames

POISON_OPS = ("ub.poison", "llvm.mlir.poison", "llvm.mlir.undef")
INVARIANT_OPS = (*CONSTANT_OPS, *POISON_OPS, "memref.get_global", "llvm.mlir.addressof", "llvm.mlir.zero")
"""These depend on nothing, so they are fetched when first used, as if they stood before the nest."""

EmitterFunction = TypeVar("EmitterFunction", bound=Callable[..., None])
EMITTERS: dict[str, Callable[[Writer, Any], None]] = {}
"""By op name, the function that writes the op's lines. A nest with any other op is interpreted."""


def emits(*names: str) -> Callable[[EmitterFunction], EmitterFunction]:
    def register(emitter: EmitterFunction) -> EmitterFunction:
        EMITTERS.update(dict.fromkeys(names, emitter))
        return emitter

    return register


Expression = Callable[["Writer", Operation], str]
REMADE: dict[str, Expression] = {}


def remakes(*names: str) -> Callable[[Expression], Expression]:
    """For ops that make a vector from scalars, in one expression. A kernel makes its own, if one stands before it."""

    def register(expression: Expression) -> Expression:
        REMADE.update(dict.fromkeys(names, expression))
        emits(*names)(lambda w, op: w.define(op.results[0], expression(w, op)))
        return expression

    return register


def is_remade(op: object) -> TypeGuard[Operation]:
    return isinstance(op, Operation) and op.name in REMADE and all(map(is_scalar, op.operands))


def users_of(value: SSAValue) -> Iterator[Operation]:
    """A kernel that remakes a mask uses its sizes."""
    for use in value.uses:
        yield use.operation
        if is_remade(use.operation):
            yield from users_of(use.operation.results[0])


@dataclass(frozen=True)
class RuntimeCheck:
    op: Operation
    complaint: Callable[..., str]
    """Takes the numbers that the kernel reports."""
    calls: tuple[Operation, ...] = ()
    """Those that lead to the op inside its kernel, the innermost first."""
    about: SSAValue | None = None
    """If the complaint needs a value from outside, it takes what that holds first."""


def _is_splat(numbers: Array) -> bool:
    """By their bits, so that the sign of a zero counts."""
    return numbers.tobytes() == numbers.flat[0].tobytes() * numbers.size


@dataclass
class Writer:
    ops: Sequence[Operation]
    outputs: Sequence[SSAValue]
    options: KernelOptions
    facts: Facts
    parts: Parts
    code: Code = field(default_factory=lambda: Code(KERNEL_GLOBALS))
    prologue: list[str] = field(default_factory=list)
    types: TypeNames = field(default_factory=TypeNames)
    parameters: list[KernelParameter] = field(default_factory=list)
    checks: list[RuntimeCheck] = field(default_factory=list)
    assumed_noalias: list[tuple[SSAValue, SSAValue]] = field(default_factory=list)
    """Buffers from outside that must not overlap. Like the other assumptions, this is tested before the call."""
    callers: list[Operation] = field(default_factory=list)
    """The functions that are being written in place of a call."""
    passed_through: list[SSAValue | None] = field(default_factory=list)
    """For each result that refers to memory, the value from outside that gave it, or `None` for the null pointer."""
    team: str | None = None
    """The parameter through which threads share out the nest's outer loop, if they do."""
    loops: int = 0
    """How many have been begun, which numbers them."""
    current_loop: int = 0
    on_stack: int = 0
    """How many elements its buffers take there."""
    cost: int = 0
    """How many ops the current block runs, not counting those in loops that poll by themselves."""
    rearranged: Scoped[tuple[SSAValue | str, Array]] = field(default_factory=Scoped)
    """For a vector whose lanes are those of another: that one or its text, and which of its lanes they are."""
    composites: Scoped[Any] = field(default_factory=Scoped)
    """Pointers, structs and arrays, as `held.py` has them."""
    memories: dict[SSAValue, Any] = field(default_factory=dict)
    """The allocations of the pointers from outside, as `pointers.py` has them."""
    may_wrap: set[Operation] = field(default_factory=set)
    """The ops on integers for which the bounds do not rule out an overflow, signed or unsigned."""
    allocations: list[Allocation] = field(default_factory=list)
    _texts: Scoped[str] = field(default_factory=Scoped)
    _buffers: Scoped[Buffer] = field(default_factory=Scoped)
    _expected: Expectations = field(default_factory=Expectations)
    _variables: dict[str, SSAValue] = field(default_factory=dict)
    _written: int = 0
    _open_scopes: int = 0

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Around a call, a loop's body or a branch: the values that are bound inside are gone afterwards."""
        if self._open_scopes == MOST_SCOPES:
            raise NotNative(f"calls and regions are nested more than {MOST_SCOPES} deep")
        self._open_scopes += 1
        with ExitStack() as scopes:
            for table in (self._texts, self._buffers, self.composites, self.rearranged, self.facts):
                scopes.enter_context(table.scope())
            yield
        self._open_scopes -= 1

    @contextmanager
    def loop(self, header: str) -> Iterator[None]:
        if self.code.depth > MAX_DEPTH:
            raise NotNative("Python cannot nest loops this deep")
        self.loops += 1
        outer, self.current_loop = self.current_loop, self.loops
        with self.code.block(header):
            yield
        self.current_loop = outer

    def type_name(self, typed: Typed) -> str:
        return self.types.of(typed)

    def _add_parameter(
        self, hint: str, annotation: str, value: SSAValue, role: Role, dimension: int = 0
    ) -> KernelParameter:
        parameter = KernelParameter(self.code.name(hint), annotation, value, role, dimension)
        self.parameters.append(parameter)
        return parameter

    def _integer_parameter(self, hint: str, value: SSAValue, role: Role, dimension: int = 0) -> Index:
        expected = None
        if role != "stride":
            expected = (
                self._expected.of_size(value, dimension) if role == "size" else self._expected.of(value)
            )
        form = self.facts.argument(len(self.parameters), is_size=role == "size", expected=expected)
        return Index(self._add_parameter(hint, "index", value, role, dimension).name, form)

    def any_integer(self, value: SSAValue) -> Index:
        """An `i64` from outside, of which nothing is assumed."""
        if value not in self._texts:
            self._texts.add(
                value, self._add_parameter(name_of(value), "index", value, "integer").name, is_invariant=True
            )
        return Index(self._texts[value], Linear.anything())

    def bytes_parameter(self, value: SSAValue) -> tuple[KernelParameter, Index]:
        """A pointer to the bytes of a contiguous array from outside, and how many they are."""
        parameter = self._add_parameter(name_of(value), "pointer(i8)", value, "buffer")
        size = self.facts.argument(len(self.parameters), is_size=True)
        return parameter, Index(
            self._add_parameter(f"{name_of(value)}_size", "index", value, "bytes").name, size
        )

    def through_memory(self, value: SSAValue, role: Role) -> str:
        """A parameter that points to `value`, since Python has no exact type for it."""
        if is_memref(value):
            raise NotNative("a loop gives a buffer as its result")
        self.type_name(value)
        annotation = f"pointer({self.type_name(element_of(value))})"
        return self._add_parameter(
            f"{name_of(value)}_{'out' if role == 'result' else 'in'}", annotation, value, role
        ).name

    def has_text(self, value: SSAValue) -> bool:
        return value in self._texts

    def text(self, value: SSAValue) -> str:
        """The expression for a scalar or a vector."""
        if value not in self._texts:
            text, form = self._from_outside(value)
            self._texts.add(value, text, is_invariant=True)
            self.facts.learn(value, form, is_invariant=True)
        return self._texts[value]

    def require_invariant(self, value: SSAValue) -> None:
        """Only a value from before the nest may be unbound. Any other has left its scope."""
        owner = value.owner
        if isinstance(owner, Block) or owner.name not in INVARIANT_OPS:
            assert not self.makes(value), f"{name_of(value)} is used outside its scope"

    @cached_property
    def _own_ops(self) -> frozenset[Operation]:
        first = self.ops[0]
        return frozenset(first.walk() if isinstance(first, BlockLoop) else self.ops)

    def makes(self, value: SSAValue) -> bool:
        if isinstance(loop := self.ops[0], BlockLoop) and loop.defines(value):
            return True
        holder = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
        if is_function(self.ops[0]) and value in arguments_of(self.ops[0]):
            return False  # The nest is a whole function.
        while holder is not None and holder not in self._own_ops and holder not in self.callers:
            holder = holder.parent_op()
        return holder is not None

    def _from_outside(self, value: SSAValue) -> tuple[str, Linear | None]:
        """A constant is copied in. Anything else becomes a parameter."""
        if is_memref(value):
            raise NotNative("a buffer is chosen or carried inside a loop")
        type_name, numbers = self.type_name(value), constant_of(value)
        self.require_invariant(value)
        if numbers is not None and _is_splat(numbers):
            return self.constant(value, numbers.flat[0], type_name)
        maker: Any = value.owner
        # A check gives poison other junk in each of two runs, so there it comes from outside.
        name = getattr(maker, "name", "")
        if name == "llvm.mlir.zero" or (name in POISON_OPS and not self.options.fills_buffers):
            return self.constant(value, 0, type_name)
        if is_remade(maker):
            expression, name = REMADE[maker.name](self, maker), self.code.name(name_of(value))
            self.prologue.append(f"{name} = {expression}")
            return name, None
        if type_name == "i64":
            index = self._integer_parameter(name_of(value), value, "integer")
            return index.text, index.form
        pointer, name = self.through_memory(value, "boxed"), self.code.name(name_of(value))
        self.prologue.append(f"{name} = load({pointer}, 0, {type_name})")
        return name, None

    def constant(self, value: SSAValue, number: Any, type_name: str) -> tuple[str, Linear | None]:
        literal = int(number) if is_integer(value) else float(number)
        form = None
        if isinstance(literal, int):
            form = Linear(-literal if bit_width(value) == 1 else literal)
        if type_name == "i64":
            return repr(literal), form
        name = self.code.name(name_of(value))
        self.prologue.append(f"{name} = constant({literal!r}, {type_name})")
        return name, form

    def form(self, value: SSAValue) -> Linear:
        """What is known of a scalar integer, read as signed."""
        self.text(value)
        form = self.facts.of(value)
        assert form is not None
        return form

    def index(self, value: SSAValue | int) -> Index:
        if isinstance(value, int):
            return Index.of(value)
        text = self.text(value)
        if (number := self.form(value).known) is not None:
            return Index.of(number)
        return Index(text if bit_width(value) == 64 else f"extsi({text}, i64)", self.form(value))

    def buffer(self, value: SSAValue) -> Buffer:
        if value not in self._buffers:
            self._buffers.add(value, self._buffer_from_outside(value), is_invariant=True)
        origin = self._buffers[value].origin
        if isinstance(origin, Allocation) and origin.is_freed:
            raise NotNative(f"{name_of(value)} may be used after it is freed")
        return self._buffers[value]

    def _buffer_from_outside(self, value: SSAValue) -> Buffer:
        if not isinstance(value.type, MemRefType) or not is_scalar(element_of(value)):
            raise NotNative(f"{value.type} has no native form")
        self.require_invariant(value)
        hint = name_of(value)
        parameter = self._add_parameter(hint, f"pointer({self.type_name(value)})", value, "buffer")

        def entries(role: Role, static: Sequence[int | None]) -> list[Index]:
            return [
                self._integer_parameter(f"{hint}_{role}{d}", value, role, d)
                if n is None or n == DYNAMIC
                else Index.of(n)
                for d, n in enumerate(static)
            ]

        strides = strides_of(value) or [None] * len(shape_of(value))
        return Buffer(parameter.name, entries("size", shape_of(value)), entries("stride", strides), parameter)

    def bind_buffer(self, value: SSAValue, buffer: Buffer) -> None:
        self._buffers.add(value, buffer)

    def scratch(self, value: SSAValue, capacity: Sequence[Linear] | None, op: Operation) -> str:
        """A parameter that points to memory for the kernel's own use, as large as the buffer `value`.

        For one that the kernel allocates, `capacity` has an invariant bound of each size.
        """
        parameter = self._add_parameter(name_of(value), f"pointer({self.type_name(value)})", value, "scratch")
        parameter.capacity, parameter.needed_by = capacity, op
        return parameter.name

    def form_team(self, induction_variable: SSAValue) -> str:
        self.team = self._add_parameter("team", "pointer(i64)", induction_variable, "team").name
        return self.team

    def poll(self, cost: int | str) -> None:
        self.code.add(f"poll({cost}, {self.team})" if self.team else f"poll({cost})")

    def new_name(self, value: SSAValue) -> str:
        """Of a variable that can hold `value`."""
        if is_memref(value):
            raise NotNative("a buffer is chosen or carried inside a loop")
        self.type_name(value)
        return self.code.name(name_of(value))

    def bind(self, value: SSAValue, text: str, form: Linear | None = None) -> None:
        """Until the end of the current scope."""
        self._texts.add(value, text)
        self.facts.learn(value, form)

    def variable(self, value: SSAValue, form: Linear | None = None) -> str:
        """Binds `value` to a new name, not yet assigned."""
        name = self.new_name(value)
        self.bind(value, name, form)
        self._variables[name] = value
        return name

    def has_variable(self, value: SSAValue) -> bool:
        """Whether its text is a variable that was made for it."""
        return value in self._texts and self._variables.get(self._texts[value]) is value

    def define(self, value: SSAValue, expression: str, form: Linear | None = None) -> None:
        self.code.add(f"{self.variable(value, form)} = {expression}")

    def temporary(self, hint: str, expression: str) -> str:
        name = self.code.name(hint)
        self.code.add(f"{name} = {expression}")
        return name

    def assign(self, names: Sequence[str], values: Sequence[SSAValue]) -> None:
        self.assign_texts(list(zip(names, map(self.text, values))))

    def assign_texts(self, pairs: Sequence[tuple[str, str]]) -> None:
        """All at once, as a branch passes its arguments. Each text is a name or a number."""
        pairs = [(name, text) for name, text in pairs if name != text]
        if {text for _, text in pairs} & {name for name, _ in pairs}:
            copies = [(self.code.name(f"next_{name}"), text) for name, text in pairs]
            pairs = [*copies, *((name, copy) for (name, _), (copy, _) in zip(pairs, copies))]
        for name, text in pairs:
            self.code.add(f"{name} = {text}")

    def check(self, op: Operation, condition: str, complaint: str) -> None:
        self.code.add(f"check({condition}, {len(self.checks)})")
        self.checks.append(RuntimeCheck(op, lambda *_: complaint))

    def check_index(
        self, op: Operation, position: Index, size: Index, complaint: Callable[[int, int], str]
    ) -> None:
        if self.facts.establishes(position.form, size.form - position.form - 1):
            self.facts.note_subscript(position.form, size.form)
        else:
            self.code.add(f"check_index({position.text}, {size.text}, {len(self.checks)})")
            self.checks.append(RuntimeCheck(op, complaint))

    def write(self, op: Operation) -> None:
        if op.name not in EMITTERS:
            raise NotNative(f"{op_name(op)} has no native form")
        if self.code.depth > MAX_DEPTH:
            raise NotNative("Python cannot nest loops this deep")
        most_lines = MOST_LINES if self.facts.may_assume else MOST_LINES_WITH_CHECKS
        if self._written > MOST_OPS or len(self.code.lines) > most_lines:
            raise NotNative("the kernel would be too long to compile")
        self.cost += 1
        self._written += 1
        EMITTERS[op.name](self, op)

    def write_block(self, block: Block) -> Sequence[SSAValue]:
        """Gives the operands of its terminator."""
        *ops, terminator = block.ops
        dialect, _, _ = op_name(terminator).partition(".")
        if not is_built_in(dialect):  # Nothing has verified that its operands fit where they go.
            raise NotNative(f"{op_name(terminator)} has no native form")
        for op in ops:
            self.write(op)
        return terminator.operands
