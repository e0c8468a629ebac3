"""Z3 against Bitwuzla, on the questions that `prove` asks. Needs `pip install bitwuzla`.

Each is asked once, with IEEE floats, of the same SMT-LIB text. Bitwuzla has no unbounded integers, so it cannot be
asked about positions.
"""

from time import perf_counter

import mlirnb
from mlirnb.core.module import shared_op
from mlirnb.debug.prove.functions import function_pairs
from mlirnb.smt import solver
from mlirnb.smt.smtlib import EXACT, Script
from mlirnb.smt.terms import all_of
from mlirnb.symbolic.runs import Run, Strategy

SECONDS = 10


def scalar(type_: str, *lines: str) -> mlirnb.Module:
    """Each line defines the value after its number, from `%x` and `%y`. The last is the result."""
    body = "\n".join(f"%{n} = {line if ':' in line else f'{line} : {type_}'}" for n, line in enumerate(lines))
    return mlirnb.parse(
        f"func.func @main(%x: {type_}, %y: {type_}) -> {type_} {{\n{body}\nreturn %{len(lines) - 1} : {type_}\n}}"
    )


def by_constant(type_: str, op: str, constant: object) -> mlirnb.Module:
    return scalar(type_, f"arith.constant {constant}", f"arith.{op} %x, %0")


def by_reciprocal(factor: int, shift: int) -> mlirnb.Module:
    wide = f"arith.constant {factor} : i64", f"arith.constant {shift} : i64", "arith.extui %x : i32 to i64"
    return scalar(
        "i32", *wide, "arith.muli %2, %0 : i64", "arith.shrui %3, %1 : i64", "arith.trunci %4 : i64 to i32"
    )


def lowered(text: str) -> tuple[mlirnb.Module, mlirnb.Module]:
    return (module := mlirnb.parse(text)), module.apply("lower-tosa")


def cast(source: str, target: str) -> str:
    a, b = f"tensor<{source}>", f"tensor<{target}>"
    return f"func.func @main(%x: {a}) -> {b} {{\n%0 = tosa.cast %x : ({a}) -> {b}\nreturn %0 : {b}\n}}"


BROADCAST = """func.func @main(%x: tensor<?x?xi32>, %y: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %0 = tosa.add %x, %y : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %0 : tensor<?x?xi32>
}"""
PAIRS = {
    "x / 2 is x * 0.5, f32": (by_constant("f32", "divf", 2.0), by_constant("f32", "mulf", 0.5)),
    "x / 2 is x * 0.5, f64": (by_constant("f64", "divf", 2.0), by_constant("f64", "mulf", 0.5)),
    "x * 2 is x + x, f64": (by_constant("f64", "mulf", 2.0), scalar("f64", "arith.addf %x, %x")),
    "x / 3 is not x * (1/3), f32": (by_constant("f32", "divf", 3.0), by_constant("f32", "mulf", 1 / 3)),
    "tosa.cast from f32 to i32": lowered(cast("f32", "i32")),
    "x / 10 by a reciprocal, i32": (by_constant("i32", "divui", 10), by_reciprocal(3435973837, 35)),
    "x - x / y * y is x % y, i32": (
        scalar("i32", "arith.divui %x, %y", "arith.muli %0, %y", "arith.subi %x, %1"),
        scalar("i32", "arith.remui %x, %y"),
    ),
    "x * 3 * 5 is x * 15 with nsw, i64": (
        scalar(
            "i64",
            "arith.constant 3",
            "arith.constant 5",
            "arith.muli %x, %0 overflow<nsw>",
            "arith.muli %2, %1 overflow<nsw>",
        ),
        scalar("i64", "arith.constant 15", "arith.muli %x, %0 overflow<nsw>"),
    ),
    "tosa.add of dynamic sizes, lowered": lowered(BROADCAST),
}


def script_for(before: mlirnb.Module, after: mlirnb.Module) -> Script:
    (pair,) = function_pairs(shared_op(before), shared_op(after))
    question = pair.question(Run(Strategy()))
    return Script(question.premise & ~all_of(question.claims), EXACT)


def by_z3(script: Script) -> str:
    with solver.Solver() as z3:
        return z3.ask(script, SECONDS).outcome


def by_bitwuzla(script: Script) -> str:
    import bitwuzla

    options = bitwuzla.Options()
    options.set(bitwuzla.Option.TIME_LIMIT_PER, 1000 * SECONDS)
    parser = bitwuzla.Parser(bitwuzla.TermManager(), options)
    try:
        parser.parse(f"(set-logic ALL)\n{script.text}", True, False)
    except bitwuzla.BitwuzlaException:
        return "unreadable"
    return str(parser.bitwuzla().check_sat())


for title, modules in PAIRS.items():
    script, cells = script_for(*modules), []
    for ask in (by_z3, by_bitwuzla):
        start = perf_counter()
        outcome = ask(script)
        cells.append(f"{outcome:>10} {perf_counter() - start:6.2f} s")
    print(f"{title:36}", *cells, flush=True)
