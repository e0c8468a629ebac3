"""arith and math. Each op works alike on scalars, vectors and tensors, and rounds or wraps to its type.

Where MLIR gives poison, the result here is some fixed value, the same as in native code.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

import ml_dtypes
import numpy as np
from xdsl.ir import Attribute, Block, Operation

from mlirnb.dialects import CONSTANT_OPS
from mlirnb.dialects.arith import predicate_of, rounding_mode_of
from mlirnb.dialects.common.combining import combining_op
from mlirnb.dialects.index import INDEX_TWINS
from mlirnb.ir.elements import Array, constant_attribute, to_array
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import Typed, bit_width, element_of, is_float, is_memref, is_static, is_tensor, shape_of
from mlirnb.reference.allocation import require_room
from mlirnb.reference.numbers import (
    bit_length,
    ceiling_quotient,
    erf,
    maximum,
    minimum,
    population,
    round_half_away,
    rounded,
    rounded_up_where,
    saturated,
    signed,
    unsigned,
    wrapped,
)
from mlirnb.reference.semantics import SEMANTICS, Unsupported, expect, semantics, storage

Function = Callable[..., Any]
WORKING_BYTES = 24
"""For each element: the result and two 64-bit copies."""


@semantics(*(name for name in CONSTANT_OPS if not name.startswith("llvm.")), per_element=True)
def constant(op: Operation) -> Array:
    attribute = constant_attribute(op)
    if (array := to_array(attribute)) is None:
        storage(op.results[0])
        raise Unsupported(f"the data of {attribute} is not in the file")
    return array


def truncating_quotient(a: Array, b: Array) -> Array:
    is_rounded_away = (a % b != 0) & ((a < 0) != (b < 0))
    return rounded_up_where(is_rounded_away, a // b)


def _truncating_remainder(a: Array, b: Array) -> Array:
    return a - truncating_quotient(a, b) * b


def _integer_power(base: Array, exponent: Array) -> Array:
    expect((base != 0) | (exponent >= 0), "zero is raised to a negative power")
    return np.where(
        (exponent >= 0) | (np.abs(base) == 1), base ** np.where(exponent >= 0, exponent, exponent & 1), 0
    )


def require_same_sizes(operands: tuple[Any, ...], op: Operation) -> None:
    if is_tensor(op.results[0]):
        shapes = {np.shape(x) for x, value in zip(operands, op.operands) if is_tensor(value)}
        expect(len(shapes) == 1, f"its operands have the different shapes {' and '.join(map(str, shapes))}")
        require_room(shapes.pop(), WORKING_BYTES)


def _define(names: dict[str, Function], meaning: Callable[..., Any]) -> None:
    """`meaning(function, op, *operands)` wraps each function of the table."""
    for name, function in names.items():

        def apply(op: Operation, *operands: Any, function: Function = function) -> Any:
            require_same_sizes(operands, op)
            return meaning(function, op, *operands)

        semantics(name, per_element=True)(apply)


def _arith(**functions: Function) -> dict[str, Function]:
    return {f"arith.{name}": function for name, function in functions.items()}


def _math(**functions: Function) -> dict[str, Function]:
    return {f"math.{name}": function for name, function in functions.items()}


def _reading(read: Function) -> Function:
    return lambda function, op, *xs: wrapped(function(*(read(x, op.operands[0]) for x in xs)), op.results[0])


def _division(read: Function) -> Function:
    def meaning(function: Function, op: Operation, x: Any, y: Any) -> Array:
        a, b = read(x, op.operands[0]), read(y, op.operands[0])
        expect(b != 0, "division by zero")
        if read is signed and ".rem" not in op.name:
            expect((b != -1) | (a != -(2 ** (bit_width(op.operands[0]) - 1))), "the quotient overflows")
        return wrapped(function(a, b), op.results[0])

    return meaning


def _shift(read: Function) -> Function:
    def meaning(function: Function, op: Operation, x: Any, amount: Any) -> Array:
        value = read(x, op.results[0])
        bounded = np.minimum(unsigned(amount, op.results[0]), bit_width(op.results[0]) - 1)
        return wrapped(function(value, np.asarray(bounded).astype(value.dtype)), op.results[0])

    return meaning


_define(
    _arith(
        addi=np.add,
        subi=np.subtract,
        muli=np.multiply,
        andi=np.bitwise_and,
        ori=np.bitwise_or,
        xori=np.bitwise_xor,
    )
    | _arith(maxsi=np.maximum, minsi=np.minimum, extsi=np.asarray, trunci=np.asarray, index_cast=np.asarray)
    | _math(absi=np.abs, ipowi=_integer_power),
    _reading(signed),
)
_define(
    _arith(maxui=np.maximum, minui=np.minimum, extui=np.asarray, index_castui=np.asarray)
    | _math(ctpop=population),
    _reading(unsigned),
)
_define(
    _arith(
        divsi=truncating_quotient,
        remsi=_truncating_remainder,
        floordivsi=np.floor_divide,
        ceildivsi=ceiling_quotient,
    ),
    _division(signed),
)
_define(
    _arith(divui=np.floor_divide, remui=np.mod, ceildivui=ceiling_quotient),
    _division(unsigned),
)
_define(_arith(shli=np.left_shift, shrui=np.right_shift), _shift(unsigned))
_define(_arith(shrsi=np.right_shift), _shift(signed))
_define(
    _math(
        ctlz=lambda x, width: width - bit_length(x),
        cttz=lambda x, width: np.minimum(population(~x & (x - 1)), width),
    ),
    lambda function, op, x: wrapped(
        function(unsigned(x, op.results[0]), bit_width(op.results[0])), op.results[0]
    ),
)


@semantics("arith.mulsi_extended", "arith.mului_extended", "arith.addui_extended", per_element=True)
def extended(op: Operation, x: Any, y: Any) -> list[Array]:
    require_same_sizes((x, y), op)
    read, width = signed if "mulsi" in op.name else unsigned, bit_width(op.operands[0])
    a, b = (read(value, op.operands[0]).astype(object) for value in (x, y))
    exact = a + b if "add" in op.name else a * b
    halves = (np.asarray(half, object) for half in (exact, exact >> width))
    return [wrapped(half, result) for half, result in zip(halves, op.results)]


def _in_own_precision(function: Function, op: Operation, *xs: Any) -> Array:
    """For operations that NumPy rounds correctly."""
    return rounded(function(*xs), op.results[0])


def _in_double_precision(function: Function, op: Operation, *xs: Any) -> Array:
    return rounded(function(*(np.asarray(x).astype(np.float64) for x in xs)), op.results[0])


_define(
    _arith(addf=np.add, subf=np.subtract, mulf=np.multiply, divf=np.divide, remf=np.fmod, negf=np.negative)
    | _arith(extf=np.asarray, maxnumf=np.fmax, minnumf=np.fmin)
    | _arith(maximumf=maximum, minimumf=minimum)
    | _math(
        absf=np.abs, ceil=np.ceil, floor=np.floor, trunc=np.trunc, roundeven=np.rint, copysign=np.copysign
    ),
    _in_own_precision,
)


def _power(base: Array, exponent: Array) -> Array:
    """For a single exponent of 0.5 NumPy takes the root, which differs at -0 and -inf."""
    return np.power(np.where((exponent == 0.5) & ((base == 0) | np.isinf(base)), abs(base), base), exponent)


_TRIGONOMETRIC = "sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh atan2"
_define(
    _math(
        **{
            name: getattr(np, name)
            for name in f"{_TRIGONOMETRIC} exp exp2 expm1 log log2 log10 log1p sqrt cbrt".split()
        }
    )
    | _math(rsqrt=lambda x: 1 / np.sqrt(x), round=round_half_away, powf=_power, fpowi=_power)
    | _math(erf=erf, erfc=lambda x: erf(x, complement=True)),
    _in_double_precision,
)


def _exact_multiply_add(a: float, b: float, c: float) -> float:
    try:
        return float(Fraction(a) * Fraction(b) + Fraction(c)) or a * b + c
    except (OverflowError, ValueError):
        return c if np.isfinite([a, b]).all() and np.isinf(c) else a * b + c


@semantics("math.fma", "vector.fma", per_element=True)
def multiply_add(op: Operation, *operands: Any) -> Array:
    require_same_sizes(operands, op)
    a, b, c = (np.asarray(x).astype(np.float64) for x in operands)
    if bit_width(op.results[0]) == 64:
        return np.vectorize(_exact_multiply_add, [np.float64])(a, b, c)
    # The product of two narrower floats is exact. Rounding the sum to odd keeps what the last rounding needs.
    product = a * b
    total = product + c
    error = (product - (total - (total - product))) + (c - (total - product))
    is_even = np.asarray(total).view(np.int64) & 1 == 0
    towards = np.where(is_even & np.isfinite(total) & (error != 0), np.copysign(np.inf, error), total)
    return rounded(np.nextafter(total, towards), op.results[0])


_define(
    _arith(sitofp=signed, uitofp=unsigned),
    lambda read, op, x: rounded(read(x, op.operands[0]), op.results[0]),
)


@semantics("arith.fptosi", "arith.fptoui", per_element=True)
def float_to_integer(op: Operation, x: Any) -> Array:
    return saturated(np.trunc(np.asarray(x).astype(np.float64)), op.results[0], as_unsigned="ui" in op.name)


@semantics("arith.truncf", per_element=True)
def narrow(op: Any, x: Any) -> Array:
    return rounded_in_mode(x, op.result, rounding_mode_of(op))


def rounded_in_mode(x: Any, typed: Typed, mode: str) -> Array:
    nearest, exact = rounded(x, typed), np.asarray(x).astype(np.float64)
    if mode == "to_nearest_even":
        return nearest
    other = np.nextafter(nearest, np.where(nearest < exact, np.inf, -np.inf).astype(nearest.dtype))
    near, far = nearest.astype(np.float64), np.asarray(other).astype(np.float64)
    moves = {
        "downward": near > exact,
        "upward": near < exact,
        "toward_zero": abs(near) > abs(exact),
        "to_nearest_away": (abs(near) < abs(exact)) & (far - exact == exact - near),
    }
    return np.where(moves[mode], other, nearest)


_define(
    _math(
        isnan=np.isnan,
        isinf=np.isinf,
        isfinite=np.isfinite,
        isnormal=lambda x: np.isfinite(x) & (abs(x) >= ml_dtypes.finfo(x.dtype).smallest_normal),
        clampf=lambda x, low, high: np.maximum(np.minimum(x, high), low),
    ),
    lambda function, op, *xs: function(*map(np.asarray, xs)),
)


@semantics("math.sincos", per_element=True)
def sine_and_cosine(op: Operation, x: Any) -> list[Array]:
    return [_in_double_precision(function, op, x) for function in (np.sin, np.cos)]


@semantics("ub.poison", per_element=True)
def poison(op: Operation) -> Array:
    expect(not is_memref(op.results[0]) and is_static(op.results[0]), "a poisoned buffer has no memory")
    return np.broadcast_to(np.zeros((), storage(op.results[0])), shape_of(op.results[0]))


@semantics("arith.bitcast", "tensor.bitcast", per_element=True)
def bitcast(op: Operation, x: Any) -> Array:
    return np.asarray(x, storage(op.operands[0])).view(storage(op.results[0]))


RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _compare(_: Any, op: Any, x: Any, y: Any) -> Array:
    type_, predicate = op.operands[0], predicate_of(op)
    if not is_float(type_):
        read = unsigned if predicate[0] == "u" else signed
        return RELATIONS[predicate[-2:]](read(x, type_), read(y, type_))
    unordered = np.isnan(x) | np.isnan(y)
    holds = RELATIONS[predicate[1:]](x, y) if predicate[1:] in RELATIONS else predicate in ("ord", "true")
    return np.where(unordered, predicate[0] in "ut", holds)


_define(dict.fromkeys(("arith.cmpi", "arith.cmpf", "index.cmp"), _compare), _compare)


@semantics("arith.select", per_element=True)
def select(op: Operation, condition: Any, if_true: Any, if_false: Any) -> Any:
    if np.ndim(condition) == 0:
        return if_true if condition else if_false
    require_same_sizes((condition, if_true, if_false), op)
    return np.where(condition, if_true, if_false)


for _name, _twin in INDEX_TWINS.items():
    semantics(_name, per_element=True)(SEMANTICS[op_type(_twin)].function)
semantics("index.sizeof", per_element=True)(lambda op: np.int64(64))


@cache
def scalar_op(name: str, element: Attribute, arity: int, result: Attribute | None = None) -> Function:
    """What the op `name` would compute from arrays of `element`."""
    op = op_type(name).create(
        operands=Block(arg_types=[element] * arity).args, result_types=[result or element]
    )
    return partial(SEMANTICS[type(op)].function, op)


def combine(kind: str, typed: Typed, total: Any, term: Any) -> Any:
    """One step of a reduction."""
    if kind == "assign":
        return term
    return scalar_op(f"arith.{combining_op(kind, typed)}", element_of(typed), 2)(total, term)


def number_of(number: float, typed: Typed) -> Array:
    return rounded(float(number), typed) if is_float(typed) else wrapped(number, typed)
