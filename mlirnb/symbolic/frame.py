"""Running ops on terms. Both sides of a branch are run, each under the condition that leads to it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from xdsl.dialects.builtin import SymbolRefAttr
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.traits import IsTerminator

from mlirnb.analysis.effects import effect_of, is_pure
from mlirnb.analysis.structure import captured_by, structure_of
from mlirnb.dialects.libm import declared_function
from mlirnb.ir.elements import Array
from mlirnb.ir.names import op_name
from mlirnb.ir.traits import has_trait
from mlirnb.ir.types import DYNAMIC, Typed, index, is_memref, is_scalar, is_unranked, shape_of
from mlirnb.reference.semantics import built_in
from mlirnb.smt.integers import integer
from mlirnb.smt.terms import FALSE, TRUE, Bool, all_of, require_time
from mlirnb.symbolic.inputs import LARGEST_SIZE, any_value, require_encodable
from mlirnb.symbolic.memory import Buffer, Fill, Memory, Root, Store
from mlirnb.symbolic.runs import Definedness, Everywhere, Loops, Run, Side
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    as_bits,
    as_int,
    chosen,
    constant_tensor,
    within,
)
from mlirnb.symbolic.views import View

Value = Any
"""A `Scalar`, a `Tensor` or a `Buffer`."""
Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

ENCODINGS: dict[str, Callable[..., Any]] = {}
"""`f(frame, op, *operands)` gives the result, a list of results, or `None`."""
FEW_ELEMENTS, MOST_SPELT_OUT = 16, 1024
"""The solver gets each element of a constant of up to the first, or when unrolling the second."""
MOST_VISITS = 64
"""Of one block, on one path."""


def encoding(*names: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        ENCODINGS.update(dict.fromkeys(names, function))
        return function

    return register


class Jump(NamedTuple):
    """A branch gives a list of these. Just one of their conditions holds."""

    condition: Bool
    block: Block
    arguments: Sequence[Value]


@dataclass(eq=False)
class Frame:
    side: Side
    loops: Loops
    definedness: Definedness = field(default_factory=Definedness)
    memory: Memory = field(default_factory=Memory)
    guard: Bool = TRUE
    """Under which this code runs."""
    values: ChainMap[SSAValue, Value] = field(default_factory=ChainMap[SSAValue, Value])
    point: Position | None = None
    """Of the linalg op around it."""
    calls: int = 0
    """How many are under way."""
    is_outermost: bool = True
    """Whether it runs once, and not for some element or some trip of a loop."""

    @property
    def run(self) -> Run:
        return self.side.run

    def __getitem__(self, value: SSAValue) -> Value:
        if value not in self.values:
            raise NoEncoding("a value that is used before it is defined has no encoding")
        return self.values[value]

    def nested(self, condition: Bool = TRUE, **changes: Any) -> Frame:
        return replace(self, **{"guard": self.guard & condition, "values": self.values.new_child()} | changes)

    def apart(self, guard: Bool, memory: Memory) -> Frame:
        """For one element, or one trip of a loop. What it requires is kept by itself."""
        return self.nested(guard=guard, memory=memory, definedness=Definedness(), is_outermost=False)

    def require(self, condition: Bool) -> None:
        """Otherwise the behaviour is undefined."""
        if (guarded := self.guard.implies(condition)) is not TRUE:
            self.definedness.conditions.append(guarded)

    def defined(self, scalar: Scalar) -> Any:
        """Its value, which must not be poison."""
        self.require(~scalar.poison)
        return scalar.value

    def indices(self, scalars: Iterable[Scalar | int]) -> Position:
        return tuple(integer(x) if isinstance(x, int) else as_int(self.defined(x)) for x in scalars)

    def everywhere(
        self, sizes: Sizes, compute: Callable[[Frame, Position], Result]
    ) -> Callable[[Position], Result]:
        """For code that runs for each position, and has no effects."""
        memory = self.memory.copy(frozen=True)

        def instance(position: Position) -> tuple[Result, Definedness]:
            inner = self.apart(self.guard & within(position, sizes), memory.copy(frozen=True))
            return compute(inner, position), inner.definedness

        self.definedness.everywhere.append(code := Everywhere(sizes, instance))
        return lambda position: code.at(position)[0]

    def tensor(self, sizes: Sizes, element: Callable[[Frame, Position], Scalar]) -> Tensor:
        return Tensor(sizes, self.everywhere(sizes, element))

    def constant(self, array: Array, typed: Typed) -> Tensor:
        if FEW_ELEMENTS < array.size <= MOST_SPELT_OUT:
            self.run.features.add("small tensor")
        most = MOST_SPELT_OUT if self.run.strategy.unrolls else FEW_ELEMENTS
        return constant_tensor(array, typed, spelt_out=array.size <= most)

    def has_effects(self, op: Operation) -> bool:
        """In its regions, which then cannot be run `everywhere`."""
        writing = (x for region in op.regions for x in region.walk() if effect_of(x) == "writes")
        return not all(x.name == "cf.assert" or self.c_function(x) for x in writing)

    def c_function(self, op: Any) -> str | None:
        """The function of libm that it calls."""
        function = declared_function(self.side.find_symbol(op, op.callee)) if op.name == "func.call" else None
        return function.name if function and function.name not in self.run.supplied else None

    # Memory

    def contents(self, value: Tensor | Buffer) -> Tensor:
        return self.memory.contents(value) if isinstance(value, Buffer) else value

    def load(self, value: Tensor | Buffer, position: Position) -> Scalar:
        self.require(within(position, value.sizes))
        return self.memory.read(value, position) if isinstance(value, Buffer) else value[position]

    def store(self, element: Scalar, buffer: Buffer, position: Position) -> None:
        self.require(within(position, buffer.sizes) & buffer.root.writable)
        self.memory.write(Store(self.guard, buffer.root, buffer.view.to_whole(position), element))

    def fill(self, buffer: Buffer, elements: Tensor) -> None:
        self.require(buffer.root.writable)
        self.require(self.lie_apart(buffer.root, buffer.root))
        self.memory.write(Fill(self.guard, buffer, elements))

    def lie_apart(self, first: Root, second: Root) -> Bool:
        """For an op that leaves the order of its accesses open. Only of a caller's buffers may that be assumed."""
        if first.may_overlap(second):
            if "unknown" in (first.origin, second.origin):
                raise NoEncoding("filling a buffer that may overlap another has no encoding")
            self.run.caveats.add("overlap")
        return first.is_apart_from(second)

    # Running

    def define(self, names: Sequence[SSAValue], values: Iterable[Value]) -> None:
        for name, value in zip(names, values, strict=True):
            self.values[name] = self._fitted(value, name)

    def _fitted(self, value: Value, name: SSAValue) -> Value:
        if isinstance(value, Scalar):
            convert = as_bits if self.run.strategy.index_as_bits else as_int
            return Scalar(convert(value.value), value.poison) if name.type == index else value
        if is_scalar(name) or is_unranked(name):  # A shape of TOSA is a list of sizes.
            return value
        sizes = tuple(
            own if size == DYNAMIC else integer(size)
            for own, size in zip(value.sizes, shape_of(name), strict=True)
        )
        for own, size in zip(value.sizes, sizes):
            self.require(own.equals(size) & (size >= 0))
            if self.side.is_first and size.known is None:
                self.require(size <= LARGEST_SIZE)
        if sizes == value.sizes:
            return value
        if isinstance(value, Buffer):
            return Buffer(value.root, View(sizes, *value.view[1:]))
        return Tensor(sizes, value.__getitem__)

    def execute(self, op: Operation, **options: Any) -> None:
        require_time()
        key = self._key(op) if not options else None
        if key in self.run.results:
            self.values.update(zip(op.results, self.run.results[key]))
            return
        try:
            self.define(op.results, self._results(op, options))
        except NoEncoding as reason:
            if not (key and self.side.is_first):
                raise
            # It can still be shown that the op may go, or stays as it is.
            self.run.left_unknown.append(str(reason))
            self.define(op.results, [any_value(result.type, may_be_poison=True) for result in op.results])
        if key and self.side.is_first:
            self.run.results[key] = [self[result] for result in op.results]

    def _key(self, op: Operation) -> Hashable:
        """For an op whose results depend on nothing else."""
        if not self.is_outermost or self.point is not None or not op.results:
            return None
        inputs = [*op.operands, *captured_by(op)]
        has_buffers = any(map(is_memref, (*inputs, *op.results)))
        if has_buffers or not is_pure(op) or not all(map(_stands_alone, op.walk())):
            return None
        return self.guard, structure_of(op, inputs), *map(self.__getitem__, inputs)

    def _results(self, op: Operation, options: dict[str, Any]) -> list[Value]:
        if op.name not in ENCODINGS or not built_in(op):
            raise NoEncoding(f"{op_name(op)} has no encoding")
        for value in (*op.operands, *op.results):
            require_encodable(value.type)
        operands = [self[operand] for operand in op.operands]
        for buffer in (x for x in operands if isinstance(x, Buffer)):
            self.require(self.memory.is_alive(buffer.root))
        if self.side.is_first and op.dialect_name() == "tosa":  # It has no empty tensors.
            sizes = (size for x in operands if isinstance(x, Tensor) for size in x.sizes)
            self.require(all_of(size > 0 for size in sizes if size.known is None))
        outcome = ENCODINGS[op.name](self, op, *operands, **options)
        return outcome if type(outcome) is list else [outcome] * len(op.results)

    def enter(self, region: Region, arguments: Sequence[Value] = ()) -> list[Value]:
        """Runs it, and gives what it yields."""
        return self.nested().follow(region.blocks[0], arguments, ()) if region.blocks else []

    def follow(self, block: Block, arguments: Sequence[Value], path: Sequence[Block]) -> list[Value]:
        """Runs from `block` to the end of its region, in this very frame."""
        self.define(block.args, arguments)
        *ops, last = block.ops
        for op in ops:
            self.execute(op)
        if not last.successors:
            return [self[operand] for operand in last.operands]
        if last.name not in ENCODINGS:
            raise NoEncoding(f"{op_name(last)} has no encoding")
        jumps = ENCODINGS[last.name](self, last, *map(self.__getitem__, last.operands))
        return self._jump([jump for jump in jumps if jump.condition is not FALSE], (*path, block))

    def _jump(self, jumps: Sequence[Jump], path: Sequence[Block]) -> list[Value]:
        if path.count(path[-1]) > (1 if len(jumps) > 1 else MOST_VISITS):
            raise NoEncoding("a loop made of branches has no encoding, unless it is short")
        return self.branch(
            [(x.condition, lambda frame, x=x: frame.follow(x.block, x.arguments, path)) for x in jumps]
        )

    def branch(self, cases: Sequence[tuple[Bool, Callable[[Frame], list[Value]]]]) -> list[Value]:
        """Just one of the conditions holds."""
        outcomes = [
            (condition, case(self.nested(condition))) for condition, case in cases if condition is not FALSE
        ]
        *others, (_, results) = outcomes
        for condition, values in reversed(others):
            results = [chosen(condition, *pair) for pair in zip(values, results)]
        return results


def _stands_alone(op: Operation) -> bool:
    """Whether it is one of ours, and uses no symbol."""
    is_ours = built_in(op) is not None or has_trait(op, IsTerminator)
    return is_ours and not any(isinstance(x, SymbolRefAttr) for x in op.properties.values())
