"""Vectors of any shape give in a kernel what they give in the interpreter, and stay in whole registers."""

import random
import re

import numpy as np
import pytest

import mlirnb
from mlirnb.native.emitters import blocks

from helpers.common import function

SIZES = (1, 2, 3, 4, 6, 7, 8)
KINDS = {
    "f32": ("add", "mul", "maximumf", "minnumf"),
    "f16": ("add",),
    "i32": ("add", "xor", "maxsi", "minui"),
}


def typed(shape, element):
    return f"vector<{''.join(f'{n}x' for n in shape)}{element}>" if shape else element


def map_of(count, used):
    return f"affine_map<({', '.join(f'd{d}' for d in range(count))}) -> ({', '.join(used)})>"


def dims(numbers):
    return [f"d{d}" for d in numbers]


class Program:
    """It reads vectors from %m, and writes to %out. %n0 to %n2 size its masks, and %at is where it starts."""

    def __init__(self, rng):
        self.rng, self.lines, self.element = rng, [], rng.choice(["f32", "f32", "f32", "i32", "i32", "f16"])
        self.buffer = f"memref<?x{rng.choice(['?', 9])}x{rng.choice(['?', 9])}x{self.element}>"

    def add(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def shape(self, least=1):
        return self.rng.choices(SIZES, k=self.rng.randint(least, 3))

    def mask(self, shape):
        type_, kind = typed(shape, "i1"), self.rng.randrange(4)
        if kind == 0:
            sizes = [self.rng.choice([n, self.rng.randint(1, n)]) for n in shape]
            return self.add(f"vector.constant_mask {sizes} : {type_}")
        if kind == 1:
            lanes = np.array(self.rng.choices(["true", "false"], k=np.prod(shape))).reshape(shape).tolist()
            return self.add(f"arith.constant dense<{str(lanes).replace(chr(39), '')}> : {type_}")
        return self.add(f"vector.create_mask {', '.join(f'%n{d}' for d in range(len(shape)))} : {type_}")

    def maybe_masked(self, text, shape, result):
        if not shape or self.rng.random() < 0.5:
            return text
        return f"vector.mask {self.mask(shape)} {{ {text} }} : {typed(shape, 'i1')}" + (
            result and f" -> {result}"
        )

    def transfer(self, shape, may_broadcast):
        along = self.rng.sample(range(3), len(shape))
        moved = [not (may_broadcast and axis and self.rng.random() < 0.2) for axis in range(len(shape))]
        subscripts = [f"d{d}" if moves else "0" for d, moves in zip(along, moved)]
        in_bounds = [not moves or self.rng.random() < 0.7 for moves in moved]
        attributes = f"{{in_bounds = {str(in_bounds).lower()}, permutation_map = {map_of(3, subscripts)}}}"
        starts = ", ".join(self.rng.choices(["%c0", "%i", "%at"], k=3))
        return starts, attributes, [n for _, n, moves in sorted(zip(along, shape, moved)) if moves]

    def read(self, shape):
        if not shape:
            return self.add(f"memref.load %m[%c0, %i, %c0] : {self.buffer}")
        (starts, attributes, mask_shape), type_ = self.transfer(shape, True), typed(shape, self.element)
        text = f"vector.transfer_read %m[{starts}], %padding {attributes} : {self.buffer}, {type_}"
        return self.add(self.maybe_masked(text, mask_shape, type_))

    def write(self, value, shape):
        if not shape:
            return self.lines.append(f"memref.store {value}, %out[%c0, %i, %c0] : {self.buffer}")
        (starts, attributes, mask_shape), type_ = self.transfer(shape, False), typed(shape, self.element)
        text = f"vector.transfer_write {value}, %out[{starts}] {attributes} : {type_}, {self.buffer}"
        return self.lines.append(self.maybe_masked(text, mask_shape, ""))

    def types(self, *shapes):
        return [typed(shape, self.element) for shape in shapes]

    def kind(self):
        return self.rng.choice(KINDS[self.element])

    def contract(self):
        sizes = self.shape()
        roles = ["lr", *self.rng.choices(["lr", "la", "ra", "lra"], k=len(sizes) - 1)]
        self.rng.shuffle(roles)
        loops = [[d for d, role in enumerate(roles) if own in role] for own in "lra"]
        for own in loops:
            self.rng.shuffle(own)
        shapes = [[sizes[d] for d in own] for own in loops]
        iterators = ", ".join('"parallel"' if "a" in role else '"reduction"' for role in roles)
        maps = ", ".join(map_of(len(sizes), dims(own)) for own in loops)
        left, right, total = self.types(*shapes)
        traits = f"{{indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{self.kind()}>}}"
        text = f"vector.contract {traits} {', '.join(map(self.read, shapes))} : {left}, {right} into {total}"
        return self.add(self.maybe_masked(text, sizes, total)), shapes[2]

    def multi_reduction(self):
        shape = self.shape()
        axes = sorted(self.rng.sample(range(len(shape)), self.rng.randint(1, len(shape))))
        kept = [n for d, n in enumerate(shape) if d not in axes]
        whole, total = self.types(shape, kept)
        product = self.add(f"arith.mul{self.element[0]} {self.read(shape)}, {self.read(shape)} : {whole}")
        text = f"vector.multi_reduction <{self.kind()}>, {product}, {self.read(kept)} {axes} : {whole} to {total}"
        return self.add(self.maybe_masked(text, shape, total)), kept

    def reduction(self):
        shape = [self.rng.choice(SIZES)]
        operands = ", ".join(map(self.read, [shape, []][: self.rng.randint(1, 2)]))
        text = (
            f"vector.reduction <{self.kind()}>, {operands} : {typed(shape, self.element)} into {self.element}"
        )
        return self.add(self.maybe_masked(text, shape, self.element)), []

    def outerproduct(self):
        shape = self.rng.choices(SIZES, k=2)
        left, right, total = self.types(shape[:1], shape[1:], shape)
        operands = ", ".join(map(self.read, [shape[:1], shape[1:], shape]))
        text = f"vector.outerproduct {operands} {{kind = #vector.kind<{self.kind()}>}} : {left}, {right}"
        return self.add(self.maybe_masked(text, shape, total)), shape

    def rearrangements(self):
        shape = self.shape(2)
        order = self.rng.sample(range(len(shape)), len(shape))
        turned = [shape[d] for d in order]
        before, after, part, flipped = self.types(shape, turned, turned[1:], turned[::-1])
        value = self.add(f"vector.transpose {self.read(shape)}, {order} : {before} to {after}")
        source, target = (self.rng.choice(["%at", self.rng.randrange(turned[0])]) for _ in range(2))
        row = self.add(f"vector.extract {value}[{source}] : {part} from {after}")
        value = self.add(f"vector.insert {row}, {value}[{target}] : {part} into {after}")
        return self.add(f"vector.shape_cast {value} : {after} to {flipped}"), turned[::-1]

    def module(self, op):
        self.write(*getattr(self, op)())
        return function(
            f"(%m: {self.buffer}, %out: {self.buffer}, %padding: {self.element}, %at: index, "
            "%n0: index, %n1: index, %n2: index)",
            "%c0 = arith.constant 0 : index\naffine.for %i = 0 to 2 {\n"
            + "\n".join(self.lines)
            + "}\nreturn",
        )


def outcome(execute, m, *others):
    out = np.zeros_like(m)
    try:
        execute(m, out, *others)
    except mlirnb.RunError:
        return None
    return out


def compare(op, seed):
    rng = random.Random(seed)
    program = Program(rng)
    module = program.module(op)
    kernel, dtype = module.compile(), {"f32": "f", "f16": "e", "i32": "i"}[program.element]
    assert "not native" not in kernel.source
    for rows, at in [(9, 0), (9, 1), (rng.randint(0, 9), rng.randint(-1, 9))]:
        m = np.random.default_rng(seed).uniform(-3, 3, (rows, 9, 9)).astype(dtype)
        arguments = m, m.dtype.type(2), at, *rng.choices(range(-1, 9), [1, 1, *[4] * 8], k=3)
        expected, actual = outcome(module.run, *arguments), outcome(kernel, *arguments)
        assert (expected is None) == (actual is None), (module, arguments[1:])
        np.testing.assert_array_equal(actual, expected, str(module))


OPS = ["contract", "multi_reduction", "reduction", "outerproduct", "rearrangements"]


@pytest.mark.parametrize("op", OPS)
def test_a_kernel_agrees_with_the_interpreter(op):
    for seed in range(2):
        compare(op, seed)


UPDATES = {
    "contract": """%a = vector.transfer_read %A[%c0, %k], %poison {in_bounds = [true, true]} : TA, vector<Mx1xf32>
      %b = vector.transfer_read %B[%k, %c0], %poison {in_bounds = [true, true]} : TB, vector<1xNxf32>
      %new = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
        affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
        %a, %b, %old : vector<Mx1xf32>, vector<1xNxf32> into vector<MxNxf32>""",
    "outerproduct": """%a = vector.transfer_read %A[%c0, %k], %poison
        {in_bounds = [true], permutation_map = affine_map<(i, k) -> (i)>} : TA, vector<Mxf32>
      %b = vector.transfer_read %B[%k, %c0], %poison {in_bounds = [true]} : TB, vector<Nxf32>
      %new = vector.outerproduct %a, %b, %old : vector<Mxf32>, vector<Nxf32>""",
    "multi_reduction": """%a = vector.transfer_read %A[%c0, %k], %poison
        {in_bounds = [true, true, true], permutation_map = affine_map<(i, k) -> (i, 0, k)>} : TA, vector<MxNx1xf32>
      %b = vector.transfer_read %B[%k, %c0], %poison
        {in_bounds = [true, true, true], permutation_map = affine_map<(k, j) -> (0, j, k)>} : TB, vector<MxNx1xf32>
      %product = arith.mulf %a, %b : vector<MxNx1xf32>
      %new = vector.multi_reduction <add>, %product, %old [2] : vector<MxNx1xf32> to vector<MxNxf32>""",
}
READ = "vector.transfer_read %C[%c0, %c0], %poison {in_bounds = [true, true]} : TC, vector<MxNxf32>"
WRITE = "vector.transfer_write %new, %C[%c0, %c0] {in_bounds = [true, true]} : vector<MxNxf32>, TC"
LOOPS = {
    "hoisted": f"""%start = {READ}
      %new = affine.for %k = 0 to 50 iter_args(%old = %start) -> vector<MxNxf32> {{
        UPDATE
        affine.yield %next : vector<MxNxf32>
      }}
      {WRITE}""",
    "in memory": f"affine.for %k = 0 to 50 {{ %old = {READ}\nUPDATE\n{WRITE.replace('%new', '%next')} }}",
}
LANE_MOVES = re.compile(
    r"\b(v?(insertps|extractps|pinsr|pextr|unpck|gather|permt|permi2)\w*|ins|zip\d|tbl)\s"
)


def tile_of_a_matmul(update, loop, rows, columns):
    text = LOOPS[loop].replace("UPDATE", UPDATES[update].replace("%new", "%next"))
    text = f"""func.func @main(%A: TA, %B: TB, %C: TC) {{
      %c0 = arith.constant 0 : index
      %poison = ub.poison : f32
      {text}
      return }}"""
    words = {
        "TA": "memref<Mx50xf32>",
        "TB": "memref<50x80xf32>",
        "TC": "memref<Mx80xf32>",
        "M": rows,
        "N": columns,
    }
    for word, meaning in words.items():
        text = text.replace(word, str(meaning))
    return mlirnb.parse(text)


@pytest.mark.parametrize(
    "loop, rows, columns", [("hoisted", 6, 64), ("hoisted", 8, 24), ("in memory", 8, 24)]
)
@pytest.mark.parametrize("update", UPDATES)
def test_a_tile_stays_in_whole_registers(update, loop, rows, columns, rng):
    module = tile_of_a_matmul(update, loop, rows, columns)
    kernel = module.compile()
    a, b = rng.random((rows, 50), "f"), rng.random((50, 80), "f")
    expected, actual = np.ones((2, rows, 80), "f")
    module.run(a, b, expected)
    kernel(a, b, actual)
    np.testing.assert_array_equal(actual, expected)
    np.testing.assert_allclose(actual[:, :columns], 1 + a @ b[:, :columns], 1e-5)
    assert kernel.source.count("@kernel") == 1
    assert not LANE_MOVES.findall(kernel.asm)
    llvm = kernel.llvm
    assert all(int(lanes).bit_count() == 1 for lanes in re.findall(r"<(\d+) x float>", llvm))
    assert ("llvm.fma" in llvm) == (update == "outerproduct")


@pytest.mark.parametrize("columns", [64, 24])
@pytest.mark.parametrize("shared_first", [False, True])
def test_pairs_that_lie_back_to_back_are_one_load(columns, shared_first, rng):
    view, pairs, totals = (
        f"memref<{columns}x2xi16, strided<[2, 1], offset: ?>>",
        f"{columns}x2x",
        f"{columns}xi32",
    )
    operands = [("%wide_b", f"vector<{pairs}i32>", "(j, p)"), ("%wide_a", "vector<2xi32>", "(p)")]
    names, types, subscripts = zip(*operands[:: -1 if shared_first else 1])
    maps = ", ".join(f"affine_map<(j, p) -> {subscript}>" for subscript in (*subscripts, "(j)"))
    kernel = function(
        f"(%A: memref<9x2xi16>, %B: memref<9x{pairs}i16>) -> vector<{totals}>",
        f"""%c0 = arith.constant 0 : index
        %poison = ub.poison : i16
        %zero = arith.constant dense<0> : vector<{totals}>
        %r = affine.for %k = 0 to 9 iter_args(%old = %zero) -> vector<{totals}> {{
          %panel = memref.subview %B[%k, 0, 0] [1, {columns}, 2] [1, 1, 1] : memref<9x{pairs}i16> to {view}
          %b = vector.transfer_read %panel[%c0, %c0], %poison {{in_bounds = [true, true]}} : {view}, vector<{pairs}i16>
          %a = vector.transfer_read %A[%k, %c0], %poison {{in_bounds = [true]}} : memref<9x2xi16>, vector<2xi16>
          %wide_a = arith.extsi %a : vector<2xi16> to vector<2xi32>
          %wide_b = arith.extsi %b : vector<{pairs}i16> to vector<{pairs}i32>
          %new = vector.contract {{indexing_maps = [{maps}], iterator_types = ["parallel", "reduction"]}}
            {", ".join(names)}, %old : {", ".join(types)} into vector<{totals}>
          affine.yield %new : vector<{totals}>
        }}
        return %r : vector<{totals}>""",
    ).compile()
    a, b = (rng.integers(-300, 300, shape, np.int16) for shape in [(9, 2), (9, columns, 2)])
    np.testing.assert_array_equal(kernel(a, b), np.einsum("kp,kjp->j", a, b, dtype=int))
    assert [kernel.source.count(word) for word in ("load(", "add_pairs(", "extsi(", "permute(")] == [
        2,
        1,
        0,
        0,
    ]


@pytest.mark.parametrize("element, dtype", [("f32", "f"), ("f16", "e"), ("i8", "b"), ("i1", "?")])
def test_a_constant_mask_stores_just_its_lanes(monkeypatch, element, dtype):
    """Without AVX-512 they are a plain store, since a masked one is slow there."""
    monkeypatch.setattr(blocks, "has_feature", lambda _: False)
    counts, buffer, vector = (-1, 0, 1, 3, 6, 7, 8, 9), f"memref<8x9x{element}>", f"vector<8x{element}>"
    rows = (
        f"""%r{row} = arith.constant {row} : index
        %n{row} = arith.constant {count} : index
        %m{row} = vector.create_mask %n{row} : vector<8xi1>
        %v{row} = vector.load %a[%r{row}, %r0] : {buffer}, {vector}
        vector.maskedstore %b[%r{row}, %r0], %m{row}, %v{row} : {buffer}, vector<8xi1>, {vector}"""
        for row, count in enumerate(counts)
    )
    kernel = function(f"(%a: {buffer}, %b: {buffer})", "\n".join([*rows, "return"])).compile()
    a, b = np.arange(1, 73).reshape(8, 9).astype(dtype), np.zeros((8, 9), dtype)
    kernel(a, b)
    np.testing.assert_array_equal(b, np.where(np.arange(9) < np.minimum(counts, 8)[:, None], a, 0))
    assert kernel.source.count("store_lanes(") == 2  # those of no lanes
