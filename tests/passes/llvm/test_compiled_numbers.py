"""Each op of arith and math, really compiled, at the edges of each type."""

from itertools import product

import ml_dtypes
import numpy as np
import pytest

import mlirnb
from mlirnb.dialects.libm import UNARY
from mlirnb.ir.types import integer_range

from helpers.linking import FOR_C, linked

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("upstream")]

FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}


def on_each_element(expressions, elements, count, lanes):
    """Each expression is of `%x`, `%y` and `%z`, with `<T>` for a number or a vector of T. Its last type is its own."""

    def spelt(text):
        for element in {*elements, *(x[x.rindex("<") + 1 : -1] for x in expressions)}:
            text = text.replace(f"<{element}>", f"vector<{lanes}x{element}>" if lanes else element)
        return text

    def access(verb, buffer, element):
        dialect, moved = ("vector", f", <{element}>") if lanes else ("memref", "")
        return f"{dialect}.{verb} {buffer}[%i] : memref<{count}x{element}>{spelt(moved)}"

    results = [x[x.rindex("<") + 1 : -1] for x in expressions]
    types = [f"memref<{count}x{element}>" for element in results]
    lines = [f"%out{n} = memref.alloc() : {type_}" for n, type_ in enumerate(types)]
    lines.append(f"affine.for %i = 0 to {count} step {lanes or 1} {{")
    lines += [f"%{x} = {access('load', f'%{x}s', element)}" for x, element in zip("xyz", elements)]
    for n, (expression, element) in enumerate(zip(expressions, results)):
        code = spelt(expression.partition(" // ")[0])
        lines += [f"%r{n} = {code}", access(f"store %r{n},", f"%out{n}", element)]
    inputs = ", ".join(f"%{x}s: memref<{count}x{element}>" for x, element in zip("xyz", elements))
    body, returned = "\n".join(lines), ", ".join(f"%out{n}" for n in range(len(types)))
    return mlirnb.parse(
        f"func.func @main({inputs}) -> ({', '.join(types)}) {{ {body} }} return {returned} : {', '.join(types)} }}"
    )


def outcomes(expressions, elements, arrays, lanes):
    module = on_each_element(expressions, elements, len(arrays[0]), lanes)
    return zip(expressions, linked(module.apply(FOR_C))(*arrays), module.run(*arrays), strict=True)


@pytest.mark.parametrize("width, lanes", [(1, 0), (1, 8), (4, 4), (8, 0), (24, 0), (48, 4), (64, 0), (64, 4)])
def test_integers(width, lanes):
    (least, most), t = integer_range(width), f"i{width}"
    edges = np.clip([least, least + 1, -3, -1, 0, 1, 2, most], least, most).tolist()
    x, y = map(list, zip(*product(edges, edges)))
    divisors = [-1 if width == 1 else 3 if b == 0 or (a, b) == (least, -1) else b for a, b in zip(x, y)]
    by_any = "addi subi muli andi ori xori maxsi minsi maxui minui"
    by_divisors = "divui remui ceildivui remsi" + " divsi ceildivsi floordivsi" * (width > 1)
    expressions = [
        *(f"arith.{name} %x, %y : <{t}>" for name in by_any.split()),
        *(f"arith.{name} %x, %z : <{t}>" for name in by_divisors.split()),
        *(f"math.{name} %x : <{t}>" for name in "absi ctlz cttz ctpop".split()),
        f"math.ipowi %z, %x : <{t}>",
        *(f"arith.cmpi {word}, %x, %y : <{t}> // <i1>" for word in "eq slt sge ult uge".split()),
        *(f"arith.{name} %x : <{t}> to <index>" for name in ("index_cast", "index_castui")),
        *(f"arith.{name} %x : <{t}> to <f32>" for name in ("sitofp", "uitofp")),
    ]
    dtype = bool if width == 1 else next(f"i{size}" for size in (1, 2, 4, 8) if width <= 8 * size)
    arrays = [np.array(numbers).astype(dtype) for numbers in (x, y, divisors)]
    for expression, got, wanted in outcomes(expressions, [t] * 3, arrays, lanes):
        np.testing.assert_array_equal(got, wanted, expression)


@pytest.mark.parametrize("t, lanes", [("f16", 0), ("bf16", 0), ("bf16", 2), ("f32", 4), ("f64", 0)])
def test_floats(t, lanes):
    limits = ml_dtypes.finfo(FLOATS[t])
    edges = [
        0.0,
        -0.0,
        limits.smallest_normal,
        -limits.eps / 4,
        0.5,
        -1,
        2.5,
        9,
        limits.max,
        np.inf,
        -np.inf,
        np.nan,
    ]
    x, y = np.array([*zip(*product(map(float, edges), repeat=2))]).astype(FLOATS[t])
    exact = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"
    predicates = "false oeq one olt ord ueq uge uno true"
    expressions = [
        *(f"arith.{name} %x, %y : <{t}>" for name in exact.split()),
        *(f"arith.cmpf {word}, %x, %y : <{t}> // <i1>" for word in predicates.split()),
        *(f"math.is{word} %x : <{t}> // <i1>" for word in "nan inf finite normal".split()),
        *(f"math.{name} %x : <{t}>" for name in [*UNARY.split(), "absf"]),
        *(f"math.{name} %x, %y : <{t}>" for name in ("atan2", "powf", "copysign")),
        f"math.fma %x, %y, %x : <{t}>",
        f"math.fpowi %x, %z : <{t}>, <i32> // <{t}>",
    ]
    if t in ("f32", "f64"):
        modes = "downward upward toward_zero to_nearest_away".split()
        expressions += [f"arith.truncf %x {mode} : <{t}> to <f16>" for mode in modes]
    exponents = np.resize(np.int32([0, 1, -3, 2**24 + 1, 2]), len(x))
    for expression, got, wanted in outcomes(expressions, [t, t, "i32"], [x, y, exponents], lanes):
        got, wanted = got.astype(float), wanted.astype(float)
        tolerance = 2 * float(limits.eps) if expression.startswith("math.") else 0
        np.testing.assert_allclose(got, wanted, tolerance, 0, err_msg=expression)
        if "numf" not in expression:  # They may give either zero.
            np.testing.assert_array_equal(np.signbit(got[got == 0]), np.signbit(wanted[got == 0]), expression)
