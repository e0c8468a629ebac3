"""Each op of arith, math and index means to the solver what it means to the reference, on edge and random values."""

from itertools import product

import ml_dtypes
import numpy as np
import pytest
from xdsl.dialects import arith

from mlirnb.dialects.arith import ROUNDING_MODES
from mlirnb.dialects.index import BINARY_TWINS
from mlirnb.symbolic.ops.scalars import FORMULAS, TRANSCENDENTAL
from mlirnb.symbolic.runs import Strategy

from helpers.common import function
from helpers.encodings import assert_encoded_alike

FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}
FLOATS["f8E5M2"] = ml_dtypes.float8_e5m2
EDGES = [
    0.0,
    -0.0,
    np.nan,
    np.inf,
    -np.inf,
    1,
    -1,
    0.5,
    -0.5,
    2.5,
    -1.5,
    127.5,
    128,
    -128.5,
    -129,
    255.5,
    256,
    2.0**31,
]


def numbers_of(type_, rng):
    if type_ in FLOATS:
        info = ml_dtypes.finfo(FLOATS[type_])
        others = [info.max, info.smallest_subnormal, info.smallest_normal, *rng.standard_normal(5) * 9]
        with np.errstate(over="ignore"):
            return [np.array(x).astype(FLOATS[type_]) for x in (*EDGES, *others)]
    if type_ == "i1":
        return [np.array(False), np.array(True)]
    width = 64 if type_ == "index" else int(type_[1:])
    half = 2 ** (width - 1)
    edges = [0, -1, -half, 1, half - 1, 2, -2, 3, width - 1, width, *rng.integers(-half, half, 4)]
    return [
        np.array(x, np.int64 if width > 32 else np.int32 if width > 8 else np.int8)
        for x in edges
        if -half <= x < half
    ]


def trials_for(types, count):
    """All pairs of the hardest edges first."""
    rng = np.random.default_rng(0)
    columns = [numbers_of(type_, rng) for type_ in types]
    if len(types) == 1:
        return [[x] for x in columns[0]]
    hardest = list(product(*(column[:3] for column in columns)))
    return [*hardest, *([column[rng.integers(len(column))] for column in columns] for _ in range(count))]


def binary(names, types, flags=""):
    return [(f"{name} %0, %1 {flags} : {t}", [t, t], [t]) for name in names.split() for t in types.split()]


def unary(names, types):
    return [(f"{name} %0 : {t}", [t], [t]) for name in names.split() for t in types.split()]


def casts(name, pairs, flags=""):
    return [
        (f"{name} %0 {flags} : {a} to {b}", [a], [b]) for a, b in (pair.split(">") for pair in pairs.split())
    ]


def of(dialect, names):
    return " ".join(f"{dialect}.{name}" for name in names.split())


INTEGERS = "i1 i5 index"
ON_TWO = "atan2 powf"
CASES = [
    *binary(of("arith", "addi subi muli andi ori xori maxsi maxui minsi minui shli shrsi shrui"), INTEGERS),
    *binary(of("arith", "divsi divui remsi remui floordivsi ceildivsi ceildivui"), INTEGERS),
    *(
        x
        for flag in ("nsw", "nuw")
        for x in binary(of("arith", "addi subi muli shli"), "i5 index", f"overflow<{flag}>")
    ),
    *binary(of("arith", "divsi divui shrsi shrui"), "i5 index", "exact"),
    *((f"{name} %0, %1", ["index"] * 2, ["index"]) for name in BINARY_TWINS),
    *(
        (text.format(predicate), [t, t], ["i1"])
        for predicate in arith.CMPI_COMPARISON_OPERATIONS
        for text, t in (("arith.cmpi {}, %0, %1 : i5", "i5"), ("index.cmp {}(%0, %1)", "index"))
    ),
    *((f"arith.cmpf {x}, %0, %1 : f16", ["f16"] * 2, ["i1"]) for x in arith.CMPF_COMPARISON_OPERATIONS),
    ("arith.cmpf olt, %0, %1 fastmath<nnan> : f32", ["f32"] * 2, ["i1"]),
    ("arith.addui_extended %0, %1 : i5, i1", ["i5"] * 2, ["i5", "i1"]),
    *((f"arith.mul{x}i_extended %0, %1 : {t}", [t] * 2, [t] * 2) for x in "su" for t in ("i5", "index")),
    ("arith.select %0, %1, %2 : f32", ["i1", "f32", "f32"], ["f32"]),
    *unary(of("math", "absi ctlz cttz ctpop"), "i1 i5 i32 index"),
    *binary("math.ipowi", "i5"),
    *binary(of("arith", "addf subf mulf divf maximumf minimumf maxnumf minnumf"), "f16 bf16 f32 f64 f8E5M2"),
    *binary("arith.remf math.copysign", "f16 f32"),
    *(x for flag in ("nnan", "ninf", "nsz") for x in binary("arith.addf", "f32", f"fastmath<{flag}>")),
    *unary("arith.negf " + of("math", "absf ceil floor trunc round roundeven sqrt"), "bf16 f32 f64"),
    *unary(of("math", " ".join(sorted(set(TRANSCENDENTAL.split()) - {"fpowi", *ON_TWO.split()}))), "f32"),
    *binary(of("math", ON_TWO), "f64"),
    ("math.fpowi %0, %1 : f32, i8", ["f32", "i8"], ["f32"]),
    ("math.sincos %0 : f32", ["f32"], ["f32"] * 2),
    *((f"math.fma %0, %1, %2 : {t}", [t] * 3, [t]) for t in ("f16", "f32", "f64")),
    ("math.clampf %0 to [%1, %2] : f32", ["f32"] * 3, ["f32"]),
    *((f"math.is{x} %0 : f16", ["f16"], ["i1"]) for x in ("nan", "inf", "finite", "normal")),
    *(x for name in ("extsi", "extui") for x in casts(f"arith.{name}", "i1>i8 i5>i64")),
    *(
        x
        for flag in ("none", "nsw", "nuw")
        for x in casts("arith.trunci", "i32>i5 i5>i1", f"overflow<{flag}>")
    ),
    *(
        x
        for name in ("arith.index_cast", "arith.index_castui", "index.casts", "index.castu")
        for x in casts(name, "i5>index index>i5 index>i64")
    ),
    *(x for name in ("sitofp", "uitofp") for x in casts(f"arith.{name}", "i1>f32 i64>f32 i32>f16 i32>bf16")),
    *(x for name in ("fptosi", "fptoui") for x in casts(f"arith.{name}", "f32>i8 f16>i32 f64>i32 f32>i1")),
    *casts("arith.extf", "f16>f32 bf16>f64"),
    *(x for mode in ROUNDING_MODES for x in casts("arith.truncf", "f32>f16 f64>bf16", mode)),
    *casts("arith.bitcast", "f32>i32 i32>f32 f16>bf16"),
]


def assert_alike(solver, text, operands, results, count):
    names = ", ".join(f"%r{i}" for i in range(len(results)))
    parameters = ", ".join(f"%{i}: {type_}" for i, type_ in enumerate(operands))
    module = function(
        f"({parameters}) -> ({', '.join(results)})",
        f"{names} = {text}\nreturn {names} : {', '.join(results)}",
    )
    for as_bits in (False, True) if "index" in operands else (False,):
        assert_encoded_alike(solver, module, trials_for(operands, count), Strategy(index_as_bits=as_bits))


@pytest.mark.parametrize("case", CASES[::9], ids=lambda case: case[0])
def test_a_sample_of_the_ops(solver, case):
    assert_alike(solver, *case, count=8)


@pytest.mark.long
@pytest.mark.parametrize("case", CASES, ids=lambda case: case[0])
def test_an_op(solver, case):
    assert_alike(solver, *case, count=24)


def test_each_formula_has_a_case():
    on_containers = {"tensor.bitcast", "vector.fma"}
    assert FORMULAS.keys() - {text.split()[0] for text, *_ in CASES} == on_containers
