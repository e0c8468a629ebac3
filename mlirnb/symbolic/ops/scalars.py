"""arith, math and index. Each op works alike on scalars, vectors and tensors."""

import operator
from collections.abc import Callable
from typing import Any

from xdsl.ir import Operation

from mlirnb.dialects import CONSTANT_OPS
from mlirnb.dialects.arith import flags_of, predicate_of, rounding_mode_of
from mlirnb.dialects.index import INDEX_TWINS
from mlirnb.ir.elements import constant_attribute, to_array
from mlirnb.ir.types import bit_width, index, is_scalar, is_static, shape_of
from mlirnb.smt import floats
from mlirnb.smt.bits import bit, low_bits
from mlirnb.smt.floats import Float
from mlirnb.smt.integers import Int, integer
from mlirnb.smt.terms import FALSE, TRUE, Bool, any_of
from mlirnb.symbolic import numbers
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.inputs import SHAPE
from mlirnb.symbolic.numbers import COMBINING, transcendental
from mlirnb.symbolic.ops import integers
from mlirnb.symbolic.refinement import with_open_sign
from mlirnb.symbolic.values import (
    NoEncoding,
    Scalar,
    Tensor,
    as_bits,
    chosen,
    number,
    poison,
    same,
    sort_of,
    splat,
)

Formula = Callable[..., tuple[Any, Bool]]
"""`f(frame, op, *numbers)` gives the result or a list of results, and whether those are poison."""

FORMULAS: dict[str, Formula] = {}
ROUNDING = {
    "to_nearest_even": "RNE",
    "downward": "RTN",
    "upward": "RTP",
    "toward_zero": "RTZ",
    "to_nearest_away": "RNA",
}
TRANSCENDENTAL = (
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fpowi log log10 log1p log2 powf "
    "rsqrt sin sinh tan tanh"
)


def _clamped(x: Float, low: Float, high: Float) -> Float:
    below = numbers.loose_extreme(x, high, greater=False, ignores_nan=False)
    return numbers.loose_extreme(below, low, greater=True, ignores_nan=False)


PLAIN: dict[str, Callable[..., Any]] = {
    **{f"arith.{name}": function for name, function in COMBINING.items() if name not in integers.WRAPPING},
    **{f"math.{name}": lambda x, f=function: f(as_bits(x)) for name, function in integers.COUNTS.items()},
    **{f"math.{name}": lambda *xs, name=name: transcendental(name, *xs) for name in TRANSCENDENTAL.split()},
    "arith.subf": operator.sub,
    "arith.divf": operator.truediv,
    "arith.remf": numbers.float_remainder,
    "arith.negf": operator.neg,
    "math.absf": abs,
    "math.ceil": lambda x: x.rounded("RTP"),
    "math.floor": lambda x: x.rounded("RTN"),
    "math.trunc": lambda x: x.rounded("RTZ"),
    "math.round": lambda x: x.rounded("RNA"),
    "math.roundeven": lambda x: x.rounded("RNE"),
    "math.sqrt": lambda x: x.apply("fp.sqrt RNE"),
    "math.copysign": Float.with_sign_of,
    "math.fma": Float.fused_multiply_add,
    "vector.fma": Float.fused_multiply_add,
    "math.clampf": _clamped,
    "math.isnan": lambda x: bit(x.is_nan()),
    "math.isinf": lambda x: bit(x.is_infinite()),
    "math.isfinite": lambda x: bit(~x.is_nan() & ~x.is_infinite()),
    "math.isnormal": lambda x: bit(x.test("fp.isNormal")),
    "math.sincos": lambda x: [transcendental("sin", x), transcendental("cos", x)],
}
"""The ops that need nothing but their operands, and make no poison unless a flag says so."""


def _name(op: Operation) -> str:
    """Without its dialect, and for an op of index that of its twin."""
    return INDEX_TWINS.get(op.name, op.name).partition(".")[2]


def formula(*names: str) -> Callable[[Formula], Formula]:
    def register(function: Formula) -> Formula:
        FORMULAS.update(dict.fromkeys(names, function))
        return function

    return register


def _arith(*names: str) -> list[str]:
    return [f"arith.{name}" for name in names]


formula(*PLAIN)(lambda frame, op, *xs: (PLAIN[INDEX_TWINS.get(op.name) or op.name](*xs), FALSE))
formula(*_arith(*integers.WRAPPING))(lambda frame, op, x, y: integers.wrapping(_name(op), flags_of(op), x, y))
formula(*_arith(*integers.SHIFTS))(lambda frame, op, x, y: integers.shift(_name(op), flags_of(op), x, y))
formula(*_arith("addui_extended", "mulsi_extended", "mului_extended"))(
    lambda frame, op, x, y: (integers.extended(_name(op), x, y), FALSE)
)
formula("arith.cmpi", "index.cmp")(
    lambda frame, op, x, y: (bit(integers.compared(predicate_of(op), x, y)), FALSE)
)


@formula(*_arith(*integers.DIVISIONS))
def divide(frame: Frame, op: Operation, x: Any, y: Any) -> tuple[Any, Bool]:
    frame.require(integers.is_divisible(_name(op), x, y))
    return integers.division(_name(op), flags_of(op), x, y)


@formula("math.ipowi")
def power(frame: Frame, op: Operation, base: Any, exponent: Any) -> tuple[Any, Bool]:
    base, exponent = as_bits(base), as_bits(exponent)
    frame.require(~(base.equals(0) & exponent.less(0)))
    return numbers.integer_power(base, exponent), FALSE


@formula(*_arith("extsi", "extui", "trunci", "index_cast", "index_castui"))
def resize(frame: Frame, op: Operation, x: Any) -> tuple[Any, Bool]:
    width = bit_width(op.results[0])
    if isinstance(x, Int) and width <= 64:
        return low_bits(x, width), FALSE
    return integers.resized(_name(op), flags_of(op), x, width)


@formula("arith.extf", "arith.truncf")
def reformat(frame: Frame, op: Operation, x: Float) -> tuple[Any, Bool]:
    return x.converted(sort_of(op.results[0]), ROUNDING[rounding_mode_of(op)]), FALSE


@formula("arith.sitofp", "arith.uitofp")
def to_float(frame: Frame, op: Operation, x: Any) -> tuple[Any, Bool]:
    return floats.from_integer(x, sort_of(op.results[0]), signed=op.name == "arith.sitofp"), FALSE


@formula("arith.fptosi", "arith.fptoui")
def to_integer(frame: Frame, op: Operation, x: Float) -> tuple[Any, Bool]:
    width, signed = bit_width(op.results[0]), op.name == "arith.fptosi"
    return x.truncated(width, signed=signed), ~numbers.fits(x, width, signed=signed)


@formula("arith.bitcast", "tensor.bitcast")
def bitcast(frame: Frame, op: Operation, x: Any) -> tuple[Any, Bool]:
    pattern, sort = x.to_bits() if isinstance(x, Float) else x, sort_of(op.results[0])
    return floats.from_bits(pattern, sort) if sort.kind is Float else pattern, FALSE


def compared_floats(predicate: str, x: Float, y: Float) -> Bool:
    is_equal, is_unordered = x.test("fp.eq", y), x.is_nan() | y.is_nan()
    relations = {"eq": is_equal, "ne": x.less(y) | y.less(x), "lt": x.less(y), "gt": y.less(x)}
    relations |= {"le": x.test("fp.leq", y), "ge": y.test("fp.leq", x), "no": FALSE, "rd": ~is_unordered}
    if predicate in ("true", "false"):
        return TRUE if predicate == "true" else FALSE
    return relations[predicate[1:]] | (is_unordered if predicate[0] == "u" else FALSE)


formula("arith.cmpf")(lambda frame, op, x, y: (bit(compared_floats(predicate_of(op), x, y)), FALSE))
FORMULAS |= {name: FORMULAS[twin] for name, twin in INDEX_TWINS.items()}


def _on_numbers(frame: Frame, op: Operation, operands: list[Scalar]) -> list[Scalar]:
    if "roundingmode" in op.properties | op.attributes and op.name != "arith.truncf":
        raise NoEncoding(f"{op.name} with a rounding mode has no encoding")
    if _name(op) in integers.DIVISIONS:
        frame.defined(operands[1])
    xs, flags = [x.value for x in operands], flags_of(op)
    outcome, is_poison = FORMULAS[op.name](frame, op, *xs)
    results = outcome if isinstance(outcome, list) else [outcome]
    met = [x for x in (*xs, results[0]) if isinstance(x, Float)]
    breaches = [
        *(x.is_nan() for x in met if "nnan" in flags),
        *(x.is_infinite() for x in met if "ninf" in flags),
        *([as_bits(xs[0]).less(0)] if "nneg" in flags else []),
    ]
    is_poison = any_of([is_poison, *breaches, *(x.poison for x in operands)])
    if "nsz" in flags:
        results = [with_open_sign(x, op.name, *xs) if isinstance(x, Float) else x for x in results]
    return [Scalar(x, is_poison) for x in results]


def per_element(
    frame: Frame,
    op: Operation,
    operands: tuple[Value, ...],
    compute: Callable[[Frame, list[Scalar]], list[Scalar]],
) -> list[Value]:
    if is_scalar(op.results[0]):
        return compute(frame, list(operands))
    sizes = operands[0].sizes
    for other in operands[1:]:
        frame.require(same(sizes, other.sizes))
    at = frame.everywhere(sizes, lambda inner, position: compute(inner, [x[position] for x in operands]))

    def result(number: int) -> Tensor:
        is_index = sort_of(op.results[number]).kind is Int
        return Tensor(
            sizes, lambda position: at(position)[number].as_int() if is_index else at(position)[number]
        )

    return list(map(result, range(len(op.results))))


@encoding(*FORMULAS)
def elementwise(frame: Frame, op: Operation, *operands: Value) -> list[Value]:
    return per_element(frame, op, operands, lambda inner, elements: _on_numbers(inner, op, elements))


def selected(condition: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
    """The operand that is not chosen may be poison."""
    return chosen(condition.value.is_true(), then, otherwise).poisoned_by(condition.poison)


@encoding("arith.select")
def select(frame: Frame, op: Operation, *operands: Value) -> Value:
    condition, then, otherwise = operands
    if is_scalar(op.operands[0]) and not is_scalar(op.results[0]):
        if not isinstance(either := chosen(condition.value.is_true(), then, otherwise), Tensor):
            frame.defined(condition)
            return either
        return Tensor(either.sizes, lambda position: either[position].poisoned_by(condition.poison))
    return per_element(frame, op, operands, lambda _, elements: [selected(*elements)])


@encoding(*(name for name in CONSTANT_OPS if not name.startswith("llvm.")))
def constant(frame: Frame, op: Operation) -> Value:
    (result,) = op.results
    if (array := to_array(constant_attribute(op))) is None:
        raise NoEncoding(f"the data of a {op.name} is not in the file")
    if result.type.name == SHAPE:
        return frame.constant(array, index)
    return Scalar(number(array, result)) if is_scalar(result) else frame.constant(array, result)


@encoding("ub.poison")
def poisoned(frame: Frame, op: Operation) -> Value:
    (result,) = op.results
    if result.type.name == "memref" or not is_static(result):
        raise NoEncoding(f"a poisoned {result.type} has no encoding")
    return poison(sort_of(result)) if is_scalar(result) else splat(shape_of(result), poison(sort_of(result)))


encoding("index.sizeof")(lambda frame, op: Scalar(integer(64)))


@encoding("builtin.unrealized_conversion_cast")
def change_of_sign(frame: Frame, op: Operation, *values: Value) -> Value:
    forms = {(x.type.name, shape_of(x), sort_of(x)) for x in (*op.operands, *op.results)}
    if len(values) != 1 or len(op.results) != 1 or len(forms) != 1 or op.results[0].type.name == "memref":
        raise NoEncoding(f"a cast to {op.results[0].type if op.results else 'nothing'} has no encoding")
    return values[0]
