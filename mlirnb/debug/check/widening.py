"""A copy of a program that computes in f64, with a random error wherever the program itself has to round.

With a seed of 0 it gives nearly the exact result. With others it shows how far rounding alone can move each element.
The llvm dialect counts bytes, so a program that uses it keeps its types, and only gets the errors.
"""

from itertools import product
from typing import Any, cast

import numpy as np
from xdsl.dialects import arith, func, memref
from xdsl.dialects.builtin import (
    FloatAttr,
    FunctionType,
    MemRefType,
    ModuleOp,
    StringAttr,
    SymbolRefAttr,
    TensorType,
    UnitAttr,
    UnrankedMemRefType,
    f64,
    i64,
)
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from mlirnb.debug.check.roundings import (
    FUSED,
    Leeway,
    leeway_of,
    of_libm,
    rounds_on_purpose,
    spread_of_user_op,
)
from mlirnb.dialects.arith import flags_of
from mlirnb.dialects.common.functions import callee_of, function_holding
from mlirnb.dialects.jitter import JitterOp, Noise
from mlirnb.dialects.libm import Function, declared_function, in_double
from mlirnb.ir.elements import dense, to_array
from mlirnb.ir.names import clone, defined_values
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import bit_width, dtype_of, is_float, is_memref, with_element
from mlirnb.reference.semantics import has_user_semantics
from mlirnb.reference.stablehlo.custom_calls import calls_library

SEED, SEED_TYPE = "mlirnb.seed", MemRefType(i64, [])
ON_BITS = {
    *(f"{dialect}.bitcast" for dialect in ("arith", "tensor", "vector")),
    *(f"stablehlo.{name}" for name in ("bitcast_convert", "reduce_precision", "rng", "rng_bit_generator")),
    "chlo.next_after",
}
CONVERSIONS = {
    *("arith.truncf", "arith.sitofp", "arith.uitofp", "tosa.cast"),
    *("stablehlo.convert", "stablehlo.iota", "stablehlo.dynamic_iota"),
}
"""These ask for a number of the narrow type, so their rounding is part of what the program means."""
HOLDS_NUMBERS = ("value", "values", "initial_value")


def wide(type_: Any) -> Attribute:
    if isinstance(type_, FunctionType):
        return FunctionType.from_lists(list(map(wide, type_.inputs)), list(map(wide, type_.outputs)))
    if isinstance(type_, MemRefType):
        return MemRefType(wide(type_.element_type), type_.shape, type_.layout, type_.memory_space)
    if isinstance(type_, UnrankedMemRefType):
        return UnrankedMemRefType.from_type(wide(type_.element_type), type_.memory_space)
    return with_element(type_, f64) if is_float(type_) and dtype_of(type_) is not None else type_


def _wide_numbers(attribute: Any) -> Attribute:
    if (array := to_array(attribute)) is None or not is_float(attribute.type):
        return attribute
    if isinstance(attribute, FloatAttr):
        return FloatAttr(float(array), f64)
    is_splat = array.size and not any(array.strides)
    return dense(TensorType(f64, array.shape), array.flat[0] if is_splat else array)


def _follow(value: SSAValue, *ops: Operation) -> SSAValue:
    """Puts `ops`, which take `value`, between `value` and its other uses."""
    holder: Any = value.owner
    value.replace_uses_with_if(ops[-1].results[0], lambda use: use.operation not in ops)
    Rewriter.insert_op(ops, InsertPoint.after(holder))
    return ops[-1].results[0]


def _retype(op: Operation, copy: Operation) -> None:
    for value in list(defined_values(copy)):
        if (type_ := wide(value.type)) != value.type:
            Rewriter.replace_value_with_new_type(value, type_)
    if has_user_semantics(op):
        return  # Only its semantics know what its properties stand for.
    for name, attribute in op.properties.items():
        if name in HOLDS_NUMBERS:
            copy.properties[name] = _wide_numbers(attribute)
        elif name in ("function_type", "type"):
            copy.properties[name] = wide(attribute)


def _stays_narrow(op: Operation) -> bool:
    """Whether it works on the bits of its floats, or hands them to a function that knows only their own types."""
    return op.name in ON_BITS or calls_library(op)


def _round_where_asked(op: Any, copy: Any) -> None:
    for position, value in enumerate(op.operands if _stays_narrow(op) else ()):
        if value.type != copy.operands[position].type and not is_memref(value):
            narrowed = arith.TruncFOp(copy.operands[position], value.type)
            Rewriter.insert_op(narrowed, InsertPoint.before(copy))
            copy.operands[position] = narrowed.result
    if op.name == "arith.extf" or (op.name == "arith.truncf" and "contract" in flags_of(op)):
        Rewriter.replace_op(copy, [], copy.operands)
        return
    for narrow, result in zip(op.result_types, copy.results):
        if narrow == (type_ := result.type) or is_memref(narrow):
            continue
        if op.name in CONVERSIONS or _stays_narrow(op):
            result = Rewriter.replace_value_with_new_type(result, narrow)
            _follow(result, arith.ExtFOp(result, type_))
        elif rounds_on_purpose(op):
            result = _follow(result, arith.TruncFOp(result, narrow))
            _follow(result, arith.ExtFOp(result, type_))


def _unfuse(op: Operation, copy: Operation) -> None:
    """An exact f64 fma is slow to interpret, and narrower floats have no need of it."""
    if op.name in FUSED and bit_width(op.results[0]) < 64:
        multiplied = arith.MulfOp(copy.operands[0], copy.operands[1])
        Rewriter.replace_op(copy, [multiplied, arith.AddfOp(multiplied, copy.operands[2])])


def _call_in_double(call: Any, function: Function) -> None:
    double, around = in_double(function), cast(Any, function_holding(call))
    around.parent.add_op(func.FuncOp.external(double.name, double.type.inputs.data, [f64]))
    call.properties["callee"] = SymbolRefAttr(double.name)


def odd_number(seed: int) -> int:
    """Of 63 random bits. Multiplying by it mixes an integer's bits, and loses none."""
    return int(np.random.default_rng(seed).integers(2**62)) * 2 + 1


class Widened:
    def __init__(self, module: ModuleOp) -> None:
        self.module, self.jitters = clone(module), 0
        pairs, symbols = list(zip(module.walk(), self.module.walk())), Symbols()
        self.narrow = {copy: op for op, copy in pairs if isinstance(op, func.FuncOp)}
        """The original of each function."""
        self.seeds: list[Operation] = []
        """The global, in the module and in each that is nested in it."""
        for scope in (copy for _, copy in pairs if isinstance(copy, ModuleOp)):
            self.seeds.append(memref.GlobalOp.get(StringAttr(SEED), SEED_TYPE, UnitAttr()))
            scope.body.block.add_op(self.seeds[-1])
        self.user_spreads = {copy: spread_of_user_op(op) for op, copy in pairs if has_user_semantics(op)}
        """The errors of a user's op are made by the interpreter, since they may lie inside objects."""
        self.rounds = bool(self.user_spreads)
        """Whether any error does more than change the sign of a zero."""
        self._loaded: dict[Operation, SSAValue] = {}
        self._keeps_types = any(op.name.startswith("llvm.") and function_holding(op) for op, _ in pairs)
        for op, copy in () if self._keeps_types else pairs:
            _retype(op, copy)
        for op, copy in pairs:
            if function := declared_function(callee_of(op, symbols)):
                self._add_noise(copy, of_libm(function))
                if not self._keeps_types:
                    _call_in_double(copy, function)
            elif function_holding(op) and not has_user_semantics(op):
                self._add_noise(copy, leeway_of(op))
                if not self._keeps_types:
                    _round_where_asked(op, copy)
                    _unfuse(op, copy)

    def _add_noise(self, op: Operation, leeway: Leeway) -> None:
        # Nothing else may stand in the region of a vector.mask, so the noise goes around that.
        parent = op.parent_op()
        outer = parent if parent is not None and parent.name == "vector.mask" else op
        sizers = [op.operands[position] for position in leeway.sized_by] or [None]
        for position, noise in leeway.operands.items():
            jitter = self._jitter(op, op.operands[position], sizers[0], noise)
            Rewriter.insert_op(jitter, InsertPoint.before(outer))
            op.operands[position] = jitter[-1].results[0]
        if leeway.result:
            for result, sized_by in product(outer.results, sizers):
                _follow(result, *self._jitter(op, result, sized_by, leeway.result))

    def _jitter(
        self, op: Operation, value: SSAValue, sized_by: SSAValue | None, noise: Noise
    ) -> list[Operation]:
        """The last gives the number with its error."""
        self.jitters += 1
        self.rounds |= noise.spread > 0
        seed, salt = self._seed_in(function_holding(op)), odd_number(self.jitters)
        if value.type == wide(value.type):
            return [JitterOp(value, seed, sized_by, noise, salt)]
        widened = arith.ExtFOp(value, wide(value.type))  # pyright: ignore
        jitter = JitterOp(widened.result, seed, sized_by, noise, salt)
        return [widened, jitter, arith.TruncFOp(jitter.result, value.type)]  # pyright: ignore

    def _seed_in(self, function: Any) -> SSAValue:
        if function not in self._loaded:
            cell = memref.GetGlobalOp(SEED, SEED_TYPE)
            load = memref.LoadOp.get(cell, [])
            Rewriter.insert_op([cell, load], InsertPoint.at_start(function.regions[0].first_block))
            self._loaded[function] = load.res
        return self._loaded[function]
