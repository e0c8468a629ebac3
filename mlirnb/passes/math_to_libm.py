"""`convert-math-to-libm`: math ops become calls of the C library, which knows only scalars in f32 and f64."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np
from xdsl.dialects import arith, func, vector
from xdsl.dialects.builtin import VectorType, bf16, f16, f32, f64
from xdsl.ir import Operation

from mlirnb.dialects.libm import C_NAMES, FUNCTIONS
from mlirnb.ir.elements import dense
from mlirnb.ir.registry import op_types
from mlirnb.ir.types import element_of, is_scalar, is_tensor, shape_of, with_element
from mlirnb.passes.building import Builder
from mlirnb.passes.declarations import declare_once
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

MATH_OPS = [name for name in op_types() if name.startswith("math.")]
MOST_UNROLLED = 2**12


def _require_libm_function(op: Operation) -> None:
    type_ = op.results[0].type
    if op.name not in C_NAMES:
        raise NoMatch(f"libm has no function for {op.name}")
    if is_tensor(type_):
        raise NoMatch("it works on a whole tensor: run lower-to-loops first")
    if element_of(type_) not in (f16, bf16, f32, f64):
        raise NoMatch(f"libm has no functions for {element_of(type_)}")


@pattern(on=MATH_OPS)
def unroll(op: Operation, rewriter: Rewriter) -> None:
    """libm takes one number at a time, so extract each element, compute it, and insert it into the result."""
    _require_libm_function(op)
    type_ = op.results[0].type
    if not isinstance(type_, VectorType):
        raise NoMatch(f"{type_} is not a vector")
    if type_.get_num_scalable_dims() or prod(shape_of(type_)) > MOST_UNROLLED:
        raise NoMatch(f"the length of {type_} is not known, or is over {MOST_UNROLLED:,}")
    b = Builder(rewriter)
    result = b.insert(arith.ConstantOp(dense(type_, 0)), "zeros").result
    for position in np.ndindex(shape_of(type_)):
        elements = [b.insert(vector.ExtractOp(x, position, type_.element_type)).result for x in op.operands]
        element = b.emit(type(op), *elements, result=type_.element_type, **op.properties)
        result = b.insert(vector.InsertOp(element.value, result, position)).result
    rewriter.replace_with(op, result)


@pattern(on=MATH_OPS)
def promote_to_f32(op: Operation, rewriter: Rewriter) -> None:
    """libm has no half-precision functions, so compute in f32 and round back."""
    _require_libm_function(op)
    narrow = op.results[0].type
    if element_of(narrow) not in (f16, bf16):
        raise NoMatch(f"{element_of(narrow)} is not a half-precision type")
    b, wide = Builder(rewriter), with_element(narrow, f32)
    operands = [b.emit(arith.ExtFOp, x, result=wide) for x in op.operands]
    result = b.emit(type(op), *operands, result=wide, **op.properties)
    rewriter.replace_with(op, b.emit(arith.TruncFOp, result, result=narrow).value)


@pattern(on=MATH_OPS)
def call_libm(op: Operation, rewriter: Rewriter) -> None:
    """Call the C function: `tanhf` for f32, `tanh` for f64. `llvm.readnone` says that it touches no memory."""
    _require_libm_function(op)
    type_ = op.results[0].type
    if type_ not in (f32, f64):
        remedy = "promoted" if is_scalar(type_) else "unrolled"
        raise NoMatch(f"libm takes f32 and f64, so {type_} must first be {remedy}")
    suffix = "f" if type_ == f32 else ""
    function = FUNCTIONS[C_NAMES[op.name] + suffix]
    own = rewriter.find_symbol(function.name)
    if isinstance(own, func.FuncOp) and not own.is_declaration:
        raise NoMatch(f"the program defines its own @{function.name}, which is not libm's")
    declare_once(op, rewriter, function.name, function.type, "llvm.readnone")
    rewriter.replace(op, func.CallOp(function.name, op.operands, [type_]))


@register
@dataclass(frozen=True)
class ConvertMathToLibm(GreedyPass):
    """Turns math ops into calls of libm. An op that libm has no function for stays."""

    name = "convert-math-to-libm"
    unroll_benefit: int = field(default=1, metadata={"doc": "Higher benefits are tried first."})
    promote_benefit: int = field(
        default=1, metadata={"doc": "Above `unroll-benefit`, vectors are promoted whole."}
    )
    call_benefit: int = field(default=1, metadata={"doc": "Likewise."})

    def patterns(self) -> Sequence[Pattern]:
        benefits = {
            unroll: self.unroll_benefit,
            promote_to_f32: self.promote_benefit,
            call_libm: self.call_benefit,
        }
        return [rewrite.with_benefit(benefit) for rewrite, benefit in benefits.items()]
