"""Every arith, math and index op, on the values where implementations differ."""

import re
from itertools import product

import ml_dtypes
import numpy as np
import pytest

import mlirnb
from mlirnb.ir.registry import op_types

from helpers.common import assert_same, each_executor, function

BITS = "addi subi muli andi ori xori maxsi minsi maxui minui".split()
SHIFTS, DIVISIONS = (
    "shli shrsi shrui".split(),
    "divsi divui remsi remui floordivsi ceildivsi ceildivui".split(),
)
EXACT = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf".split()
ROUNDINGS = "absf ceil floor round roundeven trunc sqrt".split()
APPROXIMATE = "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 rsqrt sin sinh tan tanh".split()
FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}


def integer_lines(t, width):
    """Each is (text, result type). %s is a valid shift, and %d a valid divisor."""
    yield from ((f"arith.{op} %a, %b : {t}", t) for op in BITS)
    yield from ((f"arith.{op} %a, %s : {t}", t) for op in SHIFTS)
    yield from ((f"arith.{op} %a, %d : {t}", t) for op in DIVISIONS)
    yield from (
        (f"arith.cmpi {p}, %a, %b : {t}", "i1") for p in "eq ne slt sle sgt sge ult ule ugt uge".split()
    )
    if t == "index":
        yield from ((f"index.{op} %a, %b", t) for op in "add sub mul and or xor maxs mins maxu minu".split())
        yield from ((f"index.{op} %a, %s", t) for op in "shl shrs shru".split())
        yield from (
            (f"index.{op} %a, %d", t) for op in "divs divu rems remu floordivs ceildivs ceildivu".split()
        )
        yield "arith.index_cast %a : index to i8", "i8"
        return
    yield from ((f"math.{op} %a : {t}", t) for op in "absi ctlz cttz ctpop".split())
    yield f"math.ipowi %a, %s : {t}", t
    yield from ((f"arith.{op} %a : {t} to {f}", f) for op in ("sitofp", "uitofp") for f in ("f32", "f64"))
    yield from ((f"arith.{op} %a : {t} to index", "index") for op in ("index_cast", "index_castui"))
    yield from ((f"arith.{op} %a : {t} to i64", "i64") for op in ("extsi", "extui") if width < 64)
    yield f"arith.trunci %a : {t} to i1", "i1"
    yield f"arith.addui_extended %a, %b : {t}, i1", (t, "i1")
    yield from ((f"arith.{op}_extended %a, %b : {t}", (t, t)) for op in ("mulsi", "mului"))


def float_lines(t):
    predicates = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true".split()
    yield from ((f"arith.{op} %a, %b : {t}", t) for op in EXACT)
    yield from ((f"arith.cmpf {p}, %a, %b : {t}", "i1") for p in predicates)
    yield from ((f"math.{op} %a : {t}", t) for op in ROUNDINGS)
    yield from ((f"math.{op} %a : {t}", "i1") for op in ("isnan", "isfinite"))
    yield f"arith.negf %a : {t}", t
    yield f"math.copysign %a, %s : {t}", t
    yield f"math.fma %a, %b, %s : {t}", t
    yield from ((f"arith.{op} %d : {t} to i16", "i16") for op in ("fptosi", "fptoui"))
    yield (f"arith.extf %a : {t} to f64", "f64") if t != "f64" else ("arith.truncf %a : f64 to f32", "f32")
    yield f"arith.bitcast %d : {t} to i{t[-2:]}", f"i{t[-2:]}"


def approximate_lines(t):
    yield from ((f"math.{op} %a : {t}", t) for op in APPROXIMATE)
    yield from ((f"math.{op} %a, %b : {t}", t) for op in ("atan2", "powf"))
    yield f"math.fpowi %a, %three : {t}, i32", t
    yield f"math.sincos %a : {t}", (t, t)


def mapped(t, count, lines):
    """One loop that computes every line for each element of %a, %b, %s and %d."""
    body, results = ["%three = arith.constant 3 : i32"], {}
    for number, (text, types) in enumerate(lines):
        own = {
            f"%r{number}_{i}": type_ for i, type_ in enumerate([types] if isinstance(types, str) else types)
        }
        body.append(f"{', '.join(own)} = {text}")
        results |= own
    given, made = [f"tensor<{count}x{t}>"] * 4, ", ".join(f"tensor<{count}x{r}>" for r in results.values())
    maps = ", ".join(["affine_map<(i) -> (i)>"] * (4 + len(results)))
    empties = "\n".join(f"{name}_e = tensor.empty() : tensor<{count}x{r}>" for name, r in results.items())
    return function(
        f"({', '.join(f'%in{i}: {type_}' for i, type_ in enumerate(given))}) -> ({made})",
        f"""{empties}
        %all:{len(results)} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
          ins(%in0, %in1, %in2, %in3 : {", ".join(given)}) outs({", ".join(f"{n}_e" for n in results)} : {made}) {{
        ^bb0(%a: {t}, %b: {t}, %s: {t}, %d: {t}, {", ".join(f"{n}_o: {r}" for n, r in results.items())}):
          {chr(10).join(body)}
          linalg.yield {", ".join(results)} : {", ".join(results.values())}
        }} -> ({made})
        return {", ".join(f"%all#{i}" for i in range(len(results)))} : {made}""",
    )


def assert_all_agree(upstream, t, lines, arguments, tolerance):
    module = mapped(t, len(arguments[0]), lines)
    wanted, texts = (
        upstream.run(module, *arguments),
        [text for text, types in lines for _ in np.atleast_1d(types)],
    )
    for execute in (module.run, module.compile()):
        for text, got, want in zip(texts, execute(*arguments), wanted, strict=True):
            if want.dtype.kind in "biu":
                np.testing.assert_array_equal(got, want, text)
            else:
                np.testing.assert_allclose(
                    got.astype(float), want.astype(float), tolerance, tolerance, err_msg=text
                )


@pytest.mark.parametrize("t", ["i8", "i16", "i32", "i64", "index"])
def test_integers(upstream, t):
    width = 64 if t == "index" else int(t[1:])
    least = -(
        2 ** (width - 1 - (t == "index"))
    )  # Upstream's rounding index divisions overflow at the very end.
    a, b = np.array(
        list(product([least, least + 1, -7, -2, -1, 0, 1, 3, 7, -least - 1], repeat=2)), f"i{width // 8}"
    ).T
    divisors = np.where((b == 0) | ((b == -1) & (a == least)), 5, b)
    assert_all_agree(upstream, t, list(integer_lines(t, width)), [a, b, b & (width - 1), divisors], 0)


def float_arguments(t):
    info = ml_dtypes.finfo(FLOATS[t])
    edges = [
        np.nan,
        np.inf,
        -np.inf,
        0,
        -0.0,
        0.5,
        -1.5,
        2.5,
        1 / 3,
        1 + float(info.eps),
        77.7,
        info.max,
        info.smallest_normal,
    ]
    a, b = np.array(list(product(edges, repeat=2)), float).astype(FLOATS[t]).T
    return [a, b, np.resize([-0.1, 3], a.size).astype(a.dtype), np.linspace(0, 300, a.size).astype(a.dtype)]


@pytest.mark.parametrize("t", FLOATS)
def test_floats_round_as_upstreams_do(upstream, t):
    # Upstream rounds a half's fma twice.
    lines = [line for line in float_lines(t) if not re.search("fma.*f16", line[0])]
    assert_all_agree(upstream, t, lines, float_arguments(t), 0)


@pytest.mark.parametrize("t", ["f32", "f64"])
def test_libm_functions(upstream, t):
    assert_all_agree(upstream, t, list(approximate_lines(t)), float_arguments(t), 4 * np.finfo(FLOATS[t]).eps)


def test_every_op_is_among_these():
    lines = [*integer_lines("i8", 8), *integer_lines("index", 64), *float_lines("f32"), *float_lines("f64")]
    tested = {text.split()[0] for text, _ in (*lines, *approximate_lines("f32"))}
    elsewhere = re.compile(r"constant|select|scaling|sizeof|index\.c[am]|clampf|isinf|isnormal")
    scalar_ops = {name for name in op_types() if name.startswith(("arith.", "math.", "index."))}
    assert {name for name in scalar_ops - tested if not elsewhere.search(name)} == set()


@pytest.mark.parametrize("width", [1, 3, 13, 48])
def test_odd_widths_wrap_around(width):
    t = f"i{width}"
    module = function(
        "(%a: i64) -> i64",
        f"""%x = arith.trunci %a : i64 to {t}
        %square = arith.muli %x, %x : {t}
        %sum = arith.addi %square, %x : {t}
        %most = arith.maxui %sum, %x : {t}
        %r = arith.extsi %most : {t} to i64
        return %r : i64""",
    )
    for a in (1, -3, 0x5DEECE66D123):
        bits = max((a * a + a) % 2**width, a % 2**width)
        assert module.run(a) == module.compile()(a) == bits - (bits >> (width - 1) << width)


@pytest.mark.parametrize(
    "t, op, a, b",
    [
        ("f32", "addf", "16777216.0", "1.0"),
        ("f16", "mulf", "300.0", "300.0"),
        ("bf16", "divf", "1.0", "3.0"),
        ("f32", "divf", "-1.0", "0.0"),
        ("f32", "divf", "1.0", "-0.0"),
        ("f32", "mulf", "3.0e38", "3.0"),
        ("i8", "muli", "100", "3"),
        ("i8", "divui", "-2", "3"),
        ("i8", "shrui", "-2", "1"),
        ("i32", "floordivsi", "-7", "2"),
        ("i1", "xori", "1", "1"),
    ],
)
def test_folding_gives_what_running_does(t, op, a, b):
    module = function(
        f"() -> {t}",
        f"%a = arith.constant {a} : {t}\n%b = arith.constant {b} : {t}\n%r = arith.{op} %a, %b : {t}\nreturn %r : {t}",
    )
    folded = module.apply("canonicalize")
    assert f"arith.{op}" not in str(folded)
    assert_same(mlirnb.parse(str(folded)).run(), module.run(), 0)


@each_executor
def test_classes_of_floats(execute):
    lines = [
        ("math.isinf %a : f32", "i1"),
        ("math.isnormal %a : f32", "i1"),
        ("math.clampf %a to [%s, %d] : f32", "f32"),
    ]
    x, one = np.array([-np.inf, 0, 1e-40, 0.5, 3], "f"), np.ones(5, "f")
    wanted = np.isinf(x), np.array([0, 0, 0, 1, 1], bool), x.clip(-1, 1)
    assert_same(execute(mapped("f32", 5, lines))(x, x, -one, one), wanted, 0)


@pytest.mark.parametrize(("base", "power"), [(-np.inf, np.inf), (-0.0, 0.0), (4.0, 2.0)])
def test_a_power_of_one_half_is_no_square_root(base, power):
    text = "func.func @main(%x: f64, %y: f64) -> f64 {\n %z = math.powf %x, %y : f64\n return %z : f64\n}"
    assert mlirnb.parse(text).run(base, 0.5).tobytes() == np.float64(power).tobytes()
