"""Small helpers for writing LLVM IR that works on scalars and vectors alike."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

i1, i32, i64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)
pointer = ir.IntType(8).as_pointer()
f32, f64 = ir.FloatType(), ir.DoubleType()


def lanes_of(value: Any) -> int:
    return value.type.count if isinstance(value.type, ir.VectorType) else 0


def scalar_of(value: Any) -> Any:
    return value.type.element if lanes_of(value) else value.type


def shaped_like(value: Any, scalar: Any) -> Any:
    """The type with the lanes of `value` and the elements of `scalar`."""
    return ir.VectorType(scalar, lanes_of(value)) if lanes_of(value) else scalar


def like(value: Any, number: float) -> Any:
    """A constant of the type of `value`."""
    return ir.Constant(value.type, [number] * lanes_of(value) if lanes_of(value) else number)


def suffix(type_: Any) -> str:
    """How LLVM spells a type in the name of an intrinsic."""
    if isinstance(type_, ir.VectorType):
        return f"v{type_.count}{suffix(type_.element)}"
    return {"float": "f32", "double": "f64"}.get(str(type_), str(type_))


def declared(module: Any, name: str) -> Any:
    """The function or variable of this name, or `None`."""
    try:
        return module.get_global(name)
    except KeyError:
        return None


def call(builder: Any, name: str, result: Any, arguments: Sequence[Any], *, pure: bool = False) -> Any:
    function = declared(builder.module, name)
    if function is None:
        type_ = ir.FunctionType(result, [argument.type for argument in arguments])
        function = ir.Function(builder.module, type_, name)
    if pure:
        function.attributes.add("readnone")
        function.attributes.add("nounwind")
    return builder.call(function, arguments)


def stack_slot(builder: Any, start: Any) -> Any:
    """It is made and set to the constant `start` once for a call of the function, even if `builder` is in a loop."""
    with builder.goto_entry_block():
        slot = builder.alloca(start.type)
        builder.store(start, slot)
    return slot


def intrinsic(name: str, *flags: Any) -> Callable[..., Any]:
    """`llvm.name`, whose result has the type of its first operand."""
    return lambda builder, *xs: call(builder, f"llvm.{name}.{suffix(xs[0].type)}", xs[0].type, [*xs, *flags])


def per_lane(builder: Any, compute: Callable[..., Any], operands: Sequence[Any]) -> Any:
    """`compute` takes scalars, and gives one of the first operand's type."""
    result = operands[0]
    if not lanes_of(result):
        return compute(*operands)
    for lane in map(i32, range(lanes_of(result))):
        element = compute(*(builder.extract_element(operand, lane) for operand in operands))
        result = builder.insert_element(result, element, lane)
    return result


def splat(builder: Any, scalar: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(scalar.type, lanes), None), scalar, i32(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(i32, lanes), None))
