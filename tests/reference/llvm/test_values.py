"""Programs in the llvm dialect print what they print when LLVM compiles them."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

import mlirnb

from helpers import oracle

pytestmark = pytest.mark.usefixtures("upstream")

INTEGERS = "add sub mul and or xor sdiv udiv srem urem shl lshr ashr".split()
INTEGER_INTRINSICS = "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat".split()
REDUCTIONS = "add mul and or xor smax smin umax umin".split()
FLOAT_PREDICATES = "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true".split()
FUNCTIONS = (
    "fabs ceil floor trunc round roundeven rint nearbyint exp exp2 exp10 sin cos tan atan sinh cosh tanh"
)
ON_POSITIVES = "sqrt log log2 log10"


class Lines:
    """A main that prints the result of each op."""

    def __init__(self):
        self.lines = []

    def op(self, name, operands, result, properties=""):
        names, types = (", ".join(x[at] for x in operands) for at in range(2))
        properties = properties and f"<{{{properties}}}>"
        self.lines.append(
            f'%v{len(self.lines)} = "llvm.{name}"({names}) {properties} : ({types}) -> {result}'
        )
        return f"%v{len(self.lines) - 1}", result

    def constant(self, numbers, element):
        type_ = f"vector<{len(numbers)}x{element}>"
        return self.op(
            "mlir.constant", [], type_, f"value = dense<[{', '.join(map(str, numbers))}]> : {type_}"
        )

    def show(self, name, *rest):
        value, type_ = self.op(name, *rest)
        self.lines += [f'vector.print str "{name} {type_} "', f"vector.print {value} : {type_}"]

    def show_members(self, name, operands, *members):
        pair = self.op(name, operands, f"!llvm.struct<({', '.join(members)})>")
        for at, member in enumerate(members):
            self.show("extractvalue", [pair], member, f"position = array<i64: {at}>")

    def __str__(self):
        return "func.func @main() {\n" + "\n".join(self.lines) + "\nreturn\n}"


def require_same_output(text, capsys):
    mlirnb.parse(text).run()
    ours, theirs = (
        x.replace("-nan", "nan")
        for x in (capsys.readouterr().out, oracle.execute(text, flags=["-O1", "-enable-matrix"]).decode())
    )
    assert ours.splitlines() == theirs.splitlines()
    assert ours


@pytest.mark.parametrize(
    "width", [16, pytest.param(7, marks=pytest.mark.long), pytest.param(64, marks=pytest.mark.long)]
)
def test_integers(width, capsys):
    program, element, least = Lines(), f"i{width}", -(2 ** (width - 1))
    pairs = list(product([least, -3, 0, 5, -least - 1], [least, -2, 1, 3, -least - 1]))
    a, b = (program.constant(side, element) for side in zip(*pairs))
    shifts, bools = (
        program.constant([at % width for at in range(len(pairs))], element),
        f"vector<{len(pairs)}xi1>",
    )
    for name in INTEGERS + [f"intr.{name}" for name in INTEGER_INTRINSICS]:
        program.show(name, [a, shifts if "sh" in name else b], a[1])
    for name in ("intr.fshl", "intr.fshr"):
        program.show(name, [a, b, a], a[1])
    for name in ["ctpop", "bitreverse", *["bswap"] * (width % 16 == 0)]:
        program.show(f"intr.{name}", [a], a[1])
    for name, switch in (("ctlz", "zero"), ("cttz", "zero"), ("abs", "int_min")):
        program.show(f"intr.{name}", [a], a[1], f"is_{switch}_poison = false")
    for predicate in range(10):
        program.show("icmp", [a, b], bools, f"predicate = {predicate} : i64")
    for sign in "su":
        program.show(f"intr.{sign}cmp", [a, b], a[1])
        program.show(f"{sign}itofp", [a], a[1].replace(element, "f32"))
        for name in ("add", "sub", "mul"):
            program.show_members(f"intr.{sign}{name}.with.overflow", [a, b], a[1], bools)
    start, length = (program.op("mlir.constant", [], x, f"value = 9 : {x}") for x in (element, "i32"))
    mask = program.op("icmp", [a, b], bools, "predicate = 2 : i64")
    for name in REDUCTIONS:
        program.show(f"intr.vector.reduce.{name}", [b], element)
        program.show(f"intr.vp.reduce.{name}", [start, b, mask, length], element)
    require_same_output(str(program), capsys)


@pytest.mark.parametrize("element", ["f32", pytest.param("f64", marks=pytest.mark.long)])
def test_floats(element, capsys):
    program, dtype = Lines(), np.dtype(element.replace("f", "float"))

    def constant(numbers):
        bits = np.array(numbers, dtype).view(f"i{dtype.itemsize}")
        vector = program.constant(bits.tolist(), element.replace("f", "i"))
        return program.op("bitcast", [vector], vector[1].replace("xi", "xf"))

    edges = [-np.inf, -2.5, -0.0, 0.5, 3.5, np.nan]
    a, b = map(constant, zip(*product(edges, edges)))
    plain, positive = constant([-2.5, -0.5, 0.25, 1.5]), constant([0.25, 1.0, 3.0, 100.0])
    for (
        name
    ) in "fadd fsub fmul fdiv frem intr.copysign intr.maximum intr.minimum intr.maxnum intr.minnum".split():
        program.show(name, [a, b], a[1])
    for predicate in range(len(FLOAT_PREDICATES)):
        program.show("fcmp", [a, b], "vector<36xi1>", f"predicate = {predicate} : i64")
    classes = constant([*edges, 0.0, np.inf, *np.finfo(dtype).smallest_subnormal * np.array([1, -1])])
    for bit in range(10):
        program.show("intr.is.fpclass", [classes], "vector<10xi1>", f"bit = {1 << bit} : i32")
    for name in f"{FUNCTIONS} {ON_POSITIVES}".split():
        program.show(f"intr.{name}", [positive if name in ON_POSITIVES.split() else plain], plain[1])
    for name in ("pow", "atan2"):
        program.show(f"intr.{name}", [positive, plain], plain[1])
    for name in ("fma", "fmuladd"):
        program.show(f"intr.{name}", [plain, positive, plain], plain[1])
    for name in ("fmax", "fmin", "fmaximum", "fminimum"):
        program.show(f"intr.vector.reduce.{name}", [a], element)
    start = program.op("mlir.constant", [], element, f"value = 2.0 : {element}")
    three = program.op("mlir.constant", [], "i32", "value = 3 : i32")
    for name in ("fadd", "fmul"):
        program.show(f"intr.vector.reduce.{name}", [start, plain], element)
    program.show("intr.powi", [plain, three], plain[1])
    program.show("intr.ldexp", [start, three], element)
    program.show("fptosi", [plain], "vector<4xi8>")
    program.show("fptoui", [positive], "vector<4xi8>")
    program.show_members("intr.frexp", [start], element, "i32")
    program.show_members("intr.sincos", [start], element, element)
    for name in ("lround", "lrint"):
        program.show(f"intr.{name}", [program.op("extractelement", [plain, three], element)], "i64")
    require_same_output(str(program), capsys)


def test_lanes(capsys):
    program = Lines()
    a, b = program.constant(range(6), "i16"), program.constant(range(10, 16), "i16")
    pair, two = program.constant([-1, -2], "i16"), program.op("mlir.constant", [], "i32", "value = 2 : i32")
    five = program.op("mlir.constant", [], "i32", "value = 5 : i32")
    program.show("shufflevector", [a, b], "vector<3xi16>", "mask = array<i32: 7, 0, 11>")
    program.show("intr.vector.insert", [a, pair], a[1], "pos = 2 : i64")
    program.show("intr.vector.extract", [a], pair[1], "pos = 4 : i64")
    program.show("intr.vector.interleave2", [a, b], "vector<12xi16>")
    program.show_members("intr.vector.deinterleave2", [a], *["vector<3xi16>"] * 2)
    program.show("intr.matrix.transpose", [a], a[1], "rows = 2 : i32, columns = 3 : i32")
    sizes = "lhs_rows = 3 : i32, lhs_columns = 2 : i32, rhs_columns = 3 : i32"
    program.show("intr.matrix.multiply", [a, b], "vector<9xi16>", sizes)
    program.show("intr.get.active.lane.mask", [two, five], "vector<4xi1>")
    program.show("intr.stepvector", [], "vector<4xi8>")
    program.show("bitcast", [b], "vector<3xi32>")
    program.show("bitcast", [program.constant(["true", "false", "false", "true", "true"], "i1")], "i5")
    program.show("bitcast", [pair], "vector<8xi4>")
    require_same_output(str(program), capsys)


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "programs").glob("*.mlir")), ids=lambda path: path.stem
)
def test_programs(path, capsys):
    require_same_output(path.read_text(), capsys)
    module = mlirnb.load(path)
    assert module.trace("cse").check(every_step=True).ok
