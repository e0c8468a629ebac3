"""A copy of a program that computes in f64, with a random error wherever the program itself has to round.

With a seed of 0 it gives nearly the exact result. With others it shows how far rounding alone can move each element.
"""

from typing import Any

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

from mlirnb.debug.check.roundings import Leeway, leeway_of, of_function, rounds_on_purpose
from mlirnb.dialects.aliasing import function_around
from mlirnb.dialects.arithmetic import flags_of
from mlirnb.dialects.elements import dense, to_array
from mlirnb.dialects.jitter import JitterOp, Noise
from mlirnb.dialects.libm import C_NAMES, FUNCTIONS, declared_function
from mlirnb.dialects.types import dtype_of, is_float, is_memref, with_element
from mlirnb.ir.names import clone, defined_values
from mlirnb.ir.symbols import Symbols

SEED = "mlirnb.seed"
"""The global that holds it."""
BITCASTS = ("arith.bitcast", "tensor.bitcast", "vector.bitcast")
CONVERSIONS = ("arith.truncf", "arith.sitofp", "arith.uitofp", "tosa.cast", *BITCASTS)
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


def _follow(value: SSAValue, op: Operation) -> SSAValue:
    """Puts `op`, which takes `value`, between `value` and its other uses."""
    holder: Any = value.owner
    value.replace_uses_with_if(op.results[0], lambda use: use.operation is not op)
    Rewriter.insert_op(op, InsertPoint.after(holder))
    return op.results[0]


def _precede(user: Operation, position: int, op: Operation) -> None:
    Rewriter.insert_op(op, InsertPoint.before(user))
    user.operands[position] = op.results[0]


class Widened:
    def __init__(self, module: ModuleOp) -> None:
        self.module, self.jitters = clone(module), 0
        self._seeds: dict[Operation, SSAValue] = {}
        originals, symbols = list(module.walk()), Symbols()
        self.declarations = {
            copy: op
            for op, copy in zip(originals, self.module.walk())
            if getattr(op, "is_declaration", False)
        }
        """The narrow one for each."""
        self.seed = memref.GlobalOp.get(StringAttr(SEED), MemRefType(i64, []), UnitAttr())
        pairs = list(zip(originals, self.module.walk()))
        self.module.body.block.add_op(self.seed)
        for op, copy in pairs:
            self._retype(op, copy)
        for op, copy in pairs:
            callee = symbols.look_up(op, op.callee) if isinstance(op, func.CallOp) else None
            if function := declared_function(callee):
                self._call_libm(op, copy, function.name)
            elif function_around(op):
                self._add_noise(copy, leeway_of(op))
                self._round_where_asked(op, copy)

    def _retype(self, op: Operation, copy: Operation) -> None:
        for value in list(defined_values(copy)):
            if (type_ := wide(value.type)) != value.type:
                Rewriter.replace_value_with_new_type(value, type_)
        for name, attribute in op.properties.items():
            if name in HOLDS_NUMBERS:
                copy.properties[name] = _wide_numbers(attribute)
            elif name in ("function_type", "type"):
                copy.properties[name] = wide(attribute)

    def _round_where_asked(self, op: Operation, copy: Operation) -> None:
        if (
            op.name in BITCASTS
            and op.operands[0].type != copy.operands[0].type
            and not is_memref(op.operands[0])
        ):
            _precede(copy, 0, arith.TruncFOp(copy.operands[0], op.operands[0].type))  # pyright: ignore
        if op.name == "arith.extf" or (op.name == "arith.truncf" and "contract" in flags_of(op)):
            Rewriter.replace_op(copy, [], copy.operands)
        elif not op.results or (narrow := op.results[0].type) == (type_ := copy.results[0].type):
            return
        elif op.name in CONVERSIONS:
            result = Rewriter.replace_value_with_new_type(copy.results[0], narrow)
            _follow(result, arith.ExtFOp(result, type_))  # pyright: ignore
        elif rounds_on_purpose(op):
            rounded = _follow(copy.results[0], arith.TruncFOp(copy.results[0], narrow))  # pyright: ignore
            _follow(rounded, arith.ExtFOp(rounded, type_))  # pyright: ignore

    def _call_libm(self, op: Operation, copy: Operation, name: str) -> None:
        double = name if FUNCTIONS[name].element == f64 else name.removesuffix("f")
        declaration = func.FuncOp.external(double, *(x.data for x in FUNCTIONS[double].type.parameters))  # pyright: ignore
        function_around(copy).parent_block().add_op(declaration)  # pyright: ignore
        copy.properties["callee"] = SymbolRefAttr(double)
        twin = next((op_name for op_name, c_name in C_NAMES.items() if c_name == double), "")
        if twin not in (f"math.{name}" for name in ("absf", "ceil", "floor", "round", "roundeven", "trunc")):
            self._add_noise(copy, of_function(op.results[0], twin))

    def _add_noise(self, op: Operation, leeway: Leeway) -> None:
        # Nothing else may stand in the region of a vector.mask, so the noise goes around that.
        parent: Any = op.parent_op()
        outer = parent if parent is not None and parent.name == "vector.mask" else op
        sized_by = None if leeway.sized_by is None else op.operands[leeway.sized_by]
        for position, noise in leeway.operands.items():
            jitter = self._jitter(op, op.operands[position], noise, sized_by)
            Rewriter.insert_op(jitter, InsertPoint.before(outer))
            op.operands[position] = jitter.result
        for result in outer.results if leeway.result else ():
            _follow(result, self._jitter(op, result, leeway.result, sized_by))  # pyright: ignore

    def _jitter(self, op: Operation, value: SSAValue, noise: Noise, sized_by: SSAValue | None) -> JitterOp:
        function: Any = function_around(op)
        if function not in self._seeds:
            cell = memref.GetGlobalOp(SEED, self.seed.type)
            Rewriter.insert_op(
                [cell, load := memref.LoadOp.get(cell, [])], InsertPoint.at_start(function.body.first_block)
            )
            self._seeds[function] = load.res
        self.jitters += 1
        salt = int(np.random.default_rng(self.jitters).integers(2**62)) * 2 + 1
        return JitterOp(value, self._seeds[function], noise, salt, sized_by)
