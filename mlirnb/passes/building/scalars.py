"""Emits scalar ops through a rewriter: constants, sizes, checks and loops."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import isfinite, isnan
from typing import Any, TypeVar

import numpy as np
from xdsl.dialects import arith, cf, memref, scf, tensor
from xdsl.dialects.builtin import (
    FloatAttr,
    IntegerAttr,
    UnitAttr,
    i1,
)
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.pattern_rewriter import PatternRewriter

from mlirnb.ir.elements import dense
from mlirnb.ir.names import copy_names
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    index,
    is_float,
    is_integer,
    is_scalar,
    is_static,
    is_tensor,
    is_vector,
    rank_of,
    shape_of,
)
from mlirnb.passes.building.term import Term
from mlirnb.rewrite import Rewriter
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter
from mlirnb.rewrite.type_converter import TypeConverter
from mlirnb.support.errors import counted

Op = TypeVar("Op", bound=Operation)
Operand = SSAValue | Term

Size = Any
"""An `int` or an index `Term`. The same arithmetic works on both."""


INDEPENDENT = "independent"
"""On an `scf.for`: its iterations may run in any order. `parallelize` looks for this."""


def ssa(value: Operand | Operation) -> SSAValue:
    """An op stands for its one result, as in xDSL."""
    if isinstance(value, Operation):
        return SSAValue.get(value)
    return value.value if isinstance(value, Term) else value


def is_known(size: Size) -> bool:
    return isinstance(size, int | np.integer)


def static_shape(sizes: Sequence[Size]) -> list[int]:
    return [int(size) if is_known(size) else DYNAMIC for size in sizes]


def dynamic_sizes(sizes: Sequence[Size]) -> list[SSAValue]:
    return [ssa(size) for size in sizes if not is_known(size)]


def _is_value_of(type_: Attribute, number: float) -> bool:
    """A signless integer can be written as signed or as unsigned."""
    width = bit_width(type_)
    return isfinite(number) and number == int(number) and -(2 ** (width - 1)) <= number < 2**width


def _constant_name(number: float, type_: Attribute) -> str:
    if not is_scalar(type_):
        return "splat"
    if is_float(type_):
        if isnan(number):
            return "nan"
        return "cst" if isfinite(number) else "inf"
    if bit_width(type_) == 1:
        return "true" if number else "false"
    return f"c{int(number)}" if type_ == index else f"c{int(number)}_i{bit_width(type_)}"


class ScalarBuilder:
    def __init__(self, rewriter: Rewriter) -> None:
        if not isinstance(rewriter, PatternRewriter):
            raise TypeError(f"a Builder takes the rewriter of a pattern, not {type(rewriter).__name__}")
        self.rewriter = rewriter
        self._block: Block | None = None
        self._constants: dict[object, SSAValue] = {}

    def insert(self, op: Op, name: str | None = None) -> Op:
        """`name` is a hint for the results."""
        if name:
            for result in op.results:
                result.name_hint = name
        if self._block is None:
            return self.rewriter.insert(op)
        self._block.add_op(op)
        return op

    def replace_op(self, op: Operation, *values: Operand | Operation) -> None:
        """Those who used the results of `op` get these values, and `op` is erased."""
        self.rewriter.replace_with(op, *map(ssa, values))

    def emit(
        self, op_type: type[Operation], *operands: Operand, result: Attribute, **properties: Attribute
    ) -> Term:
        op = op_type.create(operands=[ssa(x) for x in operands], result_types=[result], properties=properties)
        return Term(self, self.insert(op).results[0])

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        """Emits into a new block, whose op is to be inserted afterwards."""
        outer, self._block = self._block, block
        yield
        self._block = outer

    def constant(self, number: float, type_: Any = index) -> Term:
        """Made at most once, outside any block under construction."""
        if (key := (repr(number), type_)) not in self._constants:
            self._constants[key] = self._new_constant(number, type_)
        return Term(self, self._constants[key])

    def _new_constant(self, number: float, type_: Any) -> SSAValue:
        if is_integer(type_) and not _is_value_of(type_, number):
            raise TypeError(f"{number} is no value of {type_}. To compute in another type, use x.to(type)")
        if is_tensor(type_) and not is_static(type_):
            raise TypeError(
                f"a constant cannot have the type {type_}. Use the builder's elementwise or filled"
            )
        if is_vector(type_) or is_tensor(type_):
            attribute = dense(type_, number)
        elif is_float(type_):
            attribute = FloatAttr(float(number), type_)
        else:
            attribute = IntegerAttr(int(number), type_, truncate_bits=True)
        if attribute not in self._constants:
            self._constants[attribute] = self._place_constant(attribute, _constant_name(number, type_))
        return self._constants[attribute]

    def _place_constant(self, attribute: Any, name: str) -> SSAValue:
        if (value := self.rewriter.find_constant(attribute)) is None:
            value = self.rewriter.insert(arith.ConstantOp(attribute)).result
            value.name_hint = name
        return value

    def term(self, value: Size) -> Term:
        """A Python integer becomes an index constant."""
        return self.constant(int(value)) if is_known(value) else Term(self, ssa(value))

    def indices(self, values: Sequence[Size]) -> list[SSAValue]:
        return [self.term(value).value for value in values]

    def size(self, shaped: Operand, dimension: int) -> Size:
        shaped = ssa(shaped)
        if (size := shape_of(shaped)[dimension]) != DYNAMIC:
            return size
        op_type = tensor.DimOp if is_tensor(shaped) else memref.DimOp
        return Term(self, self.insert(op_type(shaped, self.constant(dimension).value), "dim").result)

    def sizes(self, shaped: Operand) -> list[Size]:
        return [self.size(shaped, dimension) for dimension in range(rank_of(ssa(shaped)))]

    def require(self, condition: Term | bool, message: str) -> None:
        """A check at run time, unless `condition` is known to hold."""
        if condition is not True:
            held = self.constant(0, i1) if condition is False else condition
            self.insert(cf.AssertOp(held.value, message))

    def require_equal(self, first: Size, second: Size, message: str) -> Size:
        """Checks that two sizes agree, and gives the static one if there is one."""
        if isinstance(first, int) and isinstance(second, int):
            self.require(first == second, message)
        else:
            self.require(self.term(first) == second, message)
        return second if isinstance(second, int) else first

    def loop(
        self, start: Size, stop: Size, step: Size, body: Callable[..., Any], carried: Sequence[Operand] = ()
    ) -> Sequence[SSAValue]:
        """An `scf.for`. `body` takes terms for the induction variable and the carried values, and returns the next."""
        return self.for_loop(start, stop, step, lambda i, *values: body(i, *map(self.term, values)), carried)

    def for_loop(
        self,
        start: Size,
        stop: Size,
        step: Size,
        body: Callable[..., Sequence[Operand] | None],
        carried: Sequence[Operand] = (),
        name: str = "i",
        *,
        independent: bool = False,
    ) -> Sequence[SSAValue]:
        """The same, for a `body` that takes the carried values as they are."""
        bounds, initial = self.indices([start, stop, step]), [ssa(value) for value in carried]
        block = Block(arg_types=[index, *(value.type for value in initial)])
        for argument in block.args:
            argument.name_hint = "acc" if argument.index else name
        with self.inside(block):
            following = body(Term(self, block.args[0]), *block.args[1:])
            self.insert(
                scf.YieldOp.create(operands=self.yielded(following, [value.type for value in initial]))
            )
        loop = scf.ForOp(bounds[0], bounds[1], bounds[2], initial, block)
        if independent:
            loop.attributes[INDEPENDENT] = UnitAttr()
        return self.insert(loop).results

    def yielded(self, returned: Any, types: Sequence[Attribute]) -> list[SSAValue]:
        """What the function for a body returned: nothing, one value or several. A number becomes a constant."""
        if returned is None:
            returned = []
        values = returned if isinstance(returned, Sequence) else [returned]
        if len(values) != len(types):
            raise TypeError(f"the body must return {counted(len(types), 'value')}, not {len(values)}")
        return [
            ssa(value if isinstance(value, Operand | Operation) else self.constant(value, type_))
            for value, type_ in zip(values, types)
        ]

    def inline(self, region: Region, *arguments: Operand) -> list[SSAValue]:
        """Copies the ops of a region's one block for these arguments, and gives what it yields.

        In a conversion, the arguments and what is given back have the new types.
        """
        types = self.rewriter.types if isinstance(self.rewriter, ConversionRewriter) else TypeConverter({})

        def cast(value: SSAValue, type_: Attribute) -> SSAValue:
            return value if value.type == type_ else self.insert(types.cast(value, type_)).results[0]

        block = region.block
        if len(arguments) != len(block.args):
            raise TypeError(f"the region takes {counted(len(block.args), 'argument')}, not {len(arguments)}")
        given = []
        for argument, value in zip(block.args, map(ssa, arguments)):
            if value.type not in (argument.type, types.convert(argument.type)):
                raise TypeError(
                    f"argument {argument.index} of the region is a {argument.type}, not a {value.type}"
                )
            given.append(cast(value, argument.type))
        return [cast(value, types.convert(value.type)) for value in self.copy_body(block, given)]

    def copy_body(self, block: Block, arguments: Sequence[SSAValue]) -> list[SSAValue]:
        """Emits the block's ops for these arguments, and gives what it yields."""
        copies: dict[SSAValue, SSAValue] = dict(zip(block.args, arguments))
        *ops, terminator = block.ops
        for op in ops:
            copy_names(op, self.insert(op.clone(copies)))
        return [copies.get(value, value) for value in terminator.operands]

    def when(self, condition: Term | bool, body: Callable[[], None]) -> None:
        """An `scf.if` with no result, unless `condition` is known."""
        if condition is True:
            body()
        elif isinstance(condition, Term):
            block = Block()
            with self.inside(block):
                body()
                self.insert(scf.YieldOp())
            self.insert(scf.IfOp(condition.value, [], Region(block)))

    def choose(
        self, condition: Term, if_true: Callable[[], SSAValue], if_false: Callable[[], SSAValue]
    ) -> SSAValue:
        """An `scf.if` with one result."""
        return self.branch(condition, lambda: [if_true()], lambda: [if_false()])[0]

    def branch(
        self,
        condition: Term,
        if_true: Callable[[], Sequence[Operand]],
        if_false: Callable[[], Sequence[Operand]],
    ) -> Sequence[SSAValue]:
        """An `scf.if` with any number of results."""
        blocks = [Block(), Block()]
        for block, compute in zip(blocks, (if_true, if_false)):
            with self.inside(block):
                types = self.insert(scf.YieldOp(*map(ssa, compute()))).operand_types
        return self.insert(scf.IfOp(condition.value, types, Region(blocks[0]), Region(blocks[1]))).results  # pyright: ignore

    def loop_nest(
        self, sizes: Sequence[Size], body: Callable[..., Sequence[Operand]], carried: Sequence[Operand]
    ) -> Sequence[SSAValue]:
        """Loops over every position in `sizes`. `body` takes the position and the carried values, as in `for_loop`."""

        def from_depth(at: list[Term], values: Sequence[SSAValue]) -> Sequence[SSAValue]:
            if len(at) == len(sizes):
                return list(map(ssa, body(at, *values)))
            if is_known(sizes[len(at)]) and sizes[len(at)] == 1:
                return from_depth([*at, self.constant(0)], values)
            return self.for_loop(0, sizes[len(at)], 1, lambda i, *inner: from_depth([*at, i], inner), values)

        return from_depth([], list(map(ssa, carried)))
