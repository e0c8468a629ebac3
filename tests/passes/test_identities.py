"""Each identity of `canonicalize`, and each fold, run on every input of a few bits, and proved at full widths."""

from itertools import product

import numpy as np
import pytest
from ml_dtypes import bfloat16

import mlirnb
from mlirnb.passes.canonical.identities import CONSTANTS, IDENTITIES, PREDICATES, WRAPPING, Call
from mlirnb.passes.folding import FLOAT_COMPARISONS, FOLDS

from helpers.common import assert_same, function, op_counts, sampled
from helpers.proofs import assert_proved

SIZED = ["i1", "i2", "i3"]
OPERAND_TYPES = {
    "extsi": lambda result: [
        t for t in [*SIZED, "i8"] if result in [*SIZED, "i8", "i64"] and width(t) < width(result)
    ],
    "trunci": lambda result: [t for t in [*SIZED, "i8"] if result in SIZED and width(t) > width(result)],
    "index_cast": lambda result: ["i3", "i64"] if result == "index" else ["index"],
    "bitcast": lambda result: ["f32", "i32"] if result == "f32" or result == "i32" else [],
    "extf": lambda result: ["f32"] if result == "f64" else [],
    "truncf": lambda result: ["f64"] if result == "f32" else [],
}
OPERAND_TYPES |= {"extui": OPERAND_TYPES["extsi"], "index_castui": OPERAND_TYPES["index_cast"]}
FLOATS = [0.0, -0.0, 1.0, -1.5, 1e-45, np.inf, -np.inf, np.nan]
WIDE = [0, 1, -1, 5, 127, -128, 2**31 - 1, -(2**31)]
DTYPES = {"i1": "?", "i32": "i", "i64": "q", "index": "q", "f32": "f", "f64": "d"}
FLAGS = {
    "overflow": ["none", "nsw", "nuw", "nsw, nuw"],
    "fastmath": ["none", "nsz", "nnan", "nnan, nsz"],
}


def width(type_):
    return 64 if type_ == "index" else int(type_[1:])


def numbers_of(type_):
    """All, if there are at most 8."""
    if type_ in SIZED:
        return range(-(2 ** (width(type_) - 1)), 2 ** (width(type_) - 1))
    return FLOATS if type_[0] == "f" else WIDE[:6] if type_ == "i8" else WIDE


def literal(term, type_):
    if type_[0] == "f":
        return {"INF": "0x7F800000", "-INF": "0xFF800000"}.get(term, term)
    number = eval(term, {"MIN": -(2 ** (width(type_) - 1)), "MAX": 2 ** (width(type_) - 1) - 1})
    return ("true" if number % 2 else "false") if type_ == "i1" else str(number)


def instances(term, type_):
    """The term with each choice of types, constants and flags, as nested tuples."""
    if not isinstance(term, Call):
        return [(str(x), type_) for x in (numbers_of(type_) if term in CONSTANTS else [term])]
    if term.name in OPERAND_TYPES:
        choices = [[operand] for operand in OPERAND_TYPES[term.name](type_)]
    elif term.name in PREDICATES:
        choices = [[operand] * 2 for operand in SIZED if type_ == "i1"]
    else:
        choices = [["i1", type_, type_] if term.name == "select" else [type_] * len(term.operands)]
    operands = (product(*map(instances, term.operands, types)) for types in choices)
    return [(term.name, type_, *chosen) for group in operands for chosen in group]


class Program:
    """Its arguments are vectors, which between them hold every combination of their numbers."""

    def __init__(self, lanes):
        self.lanes = lanes
        self.lines, self.parameters, self.results = [], {}, []

    def vector(self, type_):
        return f"vector<{self.lanes}x{type_}>"

    def value(self, instance, flags):
        name, type_, *operands = instance
        if not operands and name in "xyzc":
            numbers = numbers_of(type_)
            places = np.arange(self.lanes) // 8 ** "xyzc".index(name)
            array = np.array(numbers)[places % len(numbers)].astype(DTYPES.get(type_, "b"))
            self.parameters[f"%{name}_{type_}: {self.vector(type_)}"] = array
            return f"%{name}_{type_}"
        if not operands:
            return self.emit(f"constant dense<{literal(name, type_)}> : {self.vector(type_)}")
        own, *inner = flags
        values = ", ".join(self.value(operand, inner or flags) for operand in operands)
        first, last = self.vector(operands[0][1]), self.vector(type_)
        if name in OPERAND_TYPES:
            return self.emit(f"{name} {values} : {first} to {last}")
        if name in PREDICATES:
            return self.emit(f"cmpi {name}, {values} : {first}")
        if name == "select":
            return self.emit(f"select {values} : {first}, {last}")
        kind = "overflow" if name in WRAPPING else "fastmath" if name.endswith("f") else None
        return self.emit(f"{name} {values} {f'{kind}<{FLAGS[kind][own]}>' if kind else ''} : {last}")

    def emit(self, text):
        self.lines.append(f"%{len(self.lines)} = arith.{text}")
        return f"%{len(self.lines) - 1}"

    def add(self, instance, flags):
        self.results.append((self.value(instance, flags), self.vector(instance[1])))

    def module(self):
        names, types = (", ".join(column) for column in zip(*self.results))
        body = "\n".join([*self.lines, f"return {names} : {types}"])
        return function(f"({', '.join(self.parameters)}) -> ({types})", body)


def result_types(identity, integers):
    name = identity.before.name
    if name in ("index_cast", "index_castui", "bitcast"):
        return ["f32", "i32"] if name == "bitcast" else ["i3", "i64", "index"]
    if name in OPERAND_TYPES and name != "truncf":
        return SIZED
    if name.endswith("divsi"):
        return integers  # An i1 that is 1 is -1, and dividing by that may overflow.
    return ["f32"] if name.endswith("f") else ["i1", *integers]


def program_for(identity, integers, flags, every=1):
    """`flags` number those of the outer op and of the inner ones."""
    program = Program(8**3 * 2 if identity.op_name == "arith.select" else 8**2)
    for type_ in result_types(identity, integers):
        for instance in instances(identity.before, type_)[::every]:
            program.add(instance, flags)
    return program


def assert_refined(identity, integers, flags):
    """Gives whether the identity ever held."""
    program = program_for(identity, integers, flags)
    before = program.module()
    after = before.apply("canonicalize")
    assert mlirnb.check(before, after, *program.parameters.values()).status == "tested", identity.text
    roots = [value.owner for value in before.op.body.block.first_op.body.block.last_op.operands]
    return any(not identity.obstacle(op, match) for op in roots for match in identity.matches(op))


@pytest.mark.parametrize("name", IDENTITIES)
def test_an_identity_refines(name):
    for identity in IDENTITIES[name]:
        assert assert_refined(identity, ["i2"], (3, 3)), f"{identity.text} was never applied"


@pytest.mark.long
@pytest.mark.parametrize("name", IDENTITIES)
def test_an_identity_refines_with_any_flags(name):
    has_flags = name.endswith((*WRAPPING, "f"))
    for identity in IDENTITIES[name]:
        assert_refined(identity, ["i3"], (1, 1))
        for flags in [(0, 0), (2, 2), (3, 0), (0, 3)] if has_flags else []:
            assert_refined(identity, ["i2"], flags)


@pytest.mark.long
@pytest.mark.parametrize("name", IDENTITIES)
def test_an_identity_is_proved(solver, name):
    """With two constants, it takes one in five of their pairs."""
    has_flags = name.endswith((*WRAPPING, "f"))
    for identity in IDENTITIES[name]:
        every = 5 if "B" in identity.text else 1
        for flags in [(0, 0), (1, 1), (2, 2), (3, 3), (3, 0)] if has_flags else [(3, 3)]:
            program = program_for(identity, ["i32", "index"] if flags == (3, 3) else ["i32"], flags, every)
            assert_proved(solver, program.module().trace("canonicalize"))


ON_INTEGERS = [name[6:] for name in FOLDS if name.startswith("arith.") and name.endswith("i")]
BINARY = [name for name in ON_INTEGERS if name not in OPERAND_TYPES]


def assert_folds_as_it_runs(expression, result, *operands):
    """`operands` are pairs of a type and its numbers."""
    lanes = list(product(*(numbers for _, numbers in operands)))
    types = [f"vector<{len(lanes)}x{type_}>" for type_ in (*(type_ for type_, _ in operands), result)]
    lines = [
        f"%{n} = arith.constant dense<[{', '.join(column)}]> : {types[n]}"
        for n, column in enumerate(zip(*lanes))
    ]
    body = "\n".join([*lines, f"%r = {expression.format(*types)}", f"return %r : {types[-1]}"])
    module = function(f"() -> {types[-1]}", body)
    folded = module.apply("canonicalize")
    assert set(op_counts(folded)) == {"builtin.module", "func.func", "arith.constant", "func.return"}
    assert_same(folded.run(), module.run(), 0)
    assert np.array_equal(np.signbit(np.nan_to_num(folded.run())), np.signbit(np.nan_to_num(module.run())))


def literals(type_, numbers=None):
    if type_ == "f32":
        return type_, [f"0x{bits:08X}" for bits in np.float32(numbers or FLOATS).view(np.uint32)]
    return type_, [literal(str(number), type_) for number in numbers or numbers_of(type_)]


@pytest.mark.parametrize("name", BINARY)
def test_a_fold_of_odd_width(name):
    defined = (
        [0, 1, 2] if name.startswith("sh") else [-4, -3, 1, 2, 3] if "div" in name or "rem" in name else None
    )
    assert_folds_as_it_runs(f"arith.{name} %0, %1 : {{0}}", "i3", literals("i3"), literals("i3", defined))


@pytest.mark.parametrize("type_", ["i1", "i3"])
def test_folds_of_comparisons_and_casts(type_):
    for predicate in PREDICATES:
        assert_folds_as_it_runs(f"arith.cmpi {predicate}, %0, %1 : {{0}}", "i1", *[literals(type_)] * 2)
    casts = {"extsi": "i5", "extui": "i5", "index_cast": "index", "index_castui": "index"}
    for name, result in (casts | {"sitofp": "f32", "uitofp": "f32"}).items():
        assert_folds_as_it_runs(f"arith.{name} %0 : {{0}} to {{1}}", result, literals(type_))
    assert_folds_as_it_runs("arith.trunci %0 : {0} to {1}", type_, literals("i8"))


def test_folds_of_floats():
    for predicate in "oeq one olt ole ogt oge ueq une ult ule ugt uge ord uno".split():
        assert_folds_as_it_runs(f"arith.cmpf {predicate}, %0, %1 : {{0}}", "i1", *[literals("f32")] * 2)
    for name in ("maximumf", "minimumf"):
        assert_folds_as_it_runs(f"arith.{name} %0, %1 : {{0}}", "f32", *[literals("f32")] * 2)
    assert_folds_as_it_runs("arith.fptosi %0 : {0} to {1}", "i3", literals("f32", [-4.9, -0.5, 3.9]))
    assert_folds_as_it_runs("arith.fptoui %0 : {0} to {1}", "i8", literals("f32", [-0.5, 1.5, 255.9]))


EDGES = {"i8": WIDE[:6], "i64": [0, 1, -1, 63, 2**63 - 1, -(2**63), 2**53 + 2**29 + 1, 2**62 + 2**54 + 1]}
FLOAT_EDGES = [*FLOATS, 3.4e38, 0.1, 65520.0, 1 + 2**-8 + 2**-23, 2.0**31, -(2.0**63)]
TRANSCENDENTAL = ("math.sin", "math.cos", "math.rsqrt", "math.powf")
FORMATS = {"f16": np.float16, "bf16": bfloat16, "f32": np.float32, "f64": np.float64}
CASTS = {
    "extsi extui": ["i1 i8", "i8 i64"],
    "trunci": ["i64 i8", "i8 i1"],
    "index_cast index_castui": ["i8 index", "index i8"],
    "sitofp uitofp": ["i64 f32", "i64 bf16", "i64 f16", "i64 f64", "i1 f32"],
    "fptosi fptoui": ["f32 i8", "f64 i64", "f16 i64"],
    "extf": ["f16 f32", "bf16 f64"],
    "truncf": ["f64 f32"],
}


def edge_literals(type_):
    if type_ in FORMATS:
        with np.errstate(over="ignore"):
            numbers = np.array([*FLOAT_EDGES, 1 + 2**-8 + 2**-40, 1 + 2**-11 + 2**-40]).astype(FORMATS[type_])
        return [f"0x{bits:X}" for bits in numbers.view(f"u{numbers.itemsize}")]
    return ["false", "true"] if type_ == "i1" else list(map(str, EDGES.get(type_, EDGES["i64"])))


def folds():
    """Each is the text of an op, the types of its operands, and that of its result."""
    casts = {f"arith.{name}": pairs for names, pairs in CASTS.items() for name in names.split()}
    for name, pairs in casts.items():
        yield from ((f"{name} {{}} : {a} to {b}", [a], b) for a, b in map(str.split, pairs))
    for name in sorted(FOLDS.keys() - casts.keys() - {"arith.select", *TRANSCENDENTAL}):
        arity = 1 if name.startswith("math.") or name == "arith.negf" else 2
        for type_ in ["i8", "i64"] if name.endswith("i") else ["bf16", "f32"]:
            yield f"{name} {{}} : {type_}", [type_] * arity, type_
    yield "arith.select {} : i8", ["i1", "i8", "i8"], "i8"
    yield from ((f"arith.cmpi {x}, {{}} : i64", ["i64"] * 2, "i1") for x in PREDICATES)
    yield from ((f"arith.cmpf {x}, {{}} : f16", ["f16"] * 2, "i1") for x in FLOAT_COMPARISONS)


@pytest.mark.parametrize("fold", sampled(folds(), 30), ids=lambda fold: fold[0])
def test_a_fold_is_proved_on_edges(solver, fold):
    """Nothing can be proved of a transcendental function's value."""
    text, operands, result = fold
    columns = [
        list(dict.fromkeys(edge_literals(type_)))[: 16 if len(operands) == 1 else 6] for type_ in operands
    ]
    lines = [
        f"%c{i}_{j} = arith.constant {x}{'' if type_ == 'i1' else f' : {type_}'}"
        for i, (column, type_) in enumerate(zip(columns, operands))
        for j, x in enumerate(column)
    ]
    choices = list(product(*(range(len(column)) for column in columns)))
    for number, choice in enumerate(choices):
        lines.append(f"%r{number} = " + text.format(", ".join(f"%c{i}_{j}" for i, j in enumerate(choice))))
    types, names = ", ".join([result] * len(choices)), ", ".join(f"%r{n}" for n in range(len(choices)))
    trace = function(f"() -> ({types})", "\n".join([*lines, f"return {names} : {types}"])).trace(
        "canonicalize"
    )
    assert any(step.op.name == text.split()[0] for step in trace)
    assert_proved(solver, trace)
