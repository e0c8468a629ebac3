"""Nests of affine loops over memrefs that may overlap: stencils, triangles, strides and carried values."""

from helpers.generated.bodies import Scalar, converted, formula, updated
from helpers.generated.writing import Text, listed, shaped

TRIPS = [0, 1, 2, 3, 4, 5, 5, 7, 7, 8]
SIDE = 40
"""Of each dimension of a buffer. Subscripts stay within it, but for a few."""


class Nests(Text):
    def __init__(self, rng):
        super().__init__(rng)
        self.element, overlapping = rng.choice(["i32", "i32", "i64", "i8"]), rng.choice([0, 0, 0.6])
        self.buffers, self.depths = [], []
        for rank in sorted((rng.choice([1, 2, 2]) for _ in range(rng.choice([1, 2, 3]))), reverse=True):
            type_ = shaped("memref", [rng.choice([SIDE, SIDE, "?"]) for _ in range(rank)], self.element)
            self.buffers.append(
                (self.array_parameter(type_, [SIDE] * rank, self.element, overlapping), type_, rank)
            )
        self.symbols = [self.scalar_parameter(rng.choice(TRIPS)) for _ in range(2)]

    def subscript(self, ivs):
        i, j, shift = self.rng.choice(ivs), self.rng.choice(ivs), self.rng.choice([1, 2, 3])
        usual = (
            [i] * 6
            + [f"{i} + {shift}"] * 4
            + [f"{i} + {j}", f"{i} - {j} + 12", f"2 * {i} + {shift}", f"20 - {i}"]
        )
        usual += [f"{i} floordiv 2", f"{i} mod 3", f"({i} - 5) mod 4", f"{i} ceildiv 3", str(shift)]
        usual += [f"{i} + symbol({self.symbols[0]})"]
        return self.rng.choice([f"{i} - 1", f"{i} * 7 + 4"] if self.chance(0.01) else usual)

    def place(self, ivs):
        name, type_, rank = self.rng.choice(self.buffers)
        return f"{name}[{', '.join(self.subscript(ivs) for _ in range(rank))}] : {type_}"

    def term(self, ivs):
        terms = [
            Scalar(self.value(f"affine.load {self.place(ivs)}"), 0) for _ in range(self.rng.choice([1, 2]))
        ]
        if self.chance(0.3):
            terms.append(converted(self, Scalar(self.rng.choice(ivs), 0), "index", self.element))
        return formula(self, terms, self.element)

    def statement(self, ivs):
        place, term = self.place(ivs), self.term(ivs)
        if self.chance(0.4):
            term = updated(self, Scalar(self.value(f"affine.load {place}"), 0), term, self.element, 1)
        self.add(f"affine.store {term.name}, {place}")

    def bounds(self, ivs):
        rng, symbol = self.rng, self.rng.choice(self.symbols)
        lower, upper = rng.choice([0, 0, 0, 1, 2]), rng.choice([rng.choice(TRIPS), rng.choice(TRIPS), symbol])
        if self.chance(0.1):
            upper = f"min affine_map<()[s0] -> (s0 + 1, 6)>()[{symbol}]"
        if ivs and self.chance(0.15):
            triangle = f"affine_map<(d0) -> (d0)>({rng.choice(ivs)})"
            lower, upper = (triangle, upper) if self.chance(0.5) else (lower, triangle)
        return f"{lower} to {upper} step {rng.choice([1, 1, 1, 2, 3])}"

    def inner_sum(self, ivs):
        k, total, result, start = self.name("k"), self.name("s"), self.name("r"), self.term(ivs)
        header = f"{result} = affine.for {k} = {self.bounds(ivs)} iter_args({total} = {start.name})"
        with self.region(f"{header} -> ({self.element})"):
            following = updated(self, Scalar(total, 0), self.term([*ivs, k]), self.element, 1)
            self.add(f"affine.yield {following.name} : {self.element}")
        self.add(f"affine.store {result}, {self.place(ivs)}")

    def guarded(self, ivs):
        test = self.rng.choice(["d0 - d1 - 1 >= 0", "d0 mod 2 == 0", "4 - d0 - d1 >= 0"])
        operands = ", ".join(self.rng.choices(ivs, k=2))
        with self.region(f"affine.if affine_set<(d0, d1) : ({test})>({operands})"):
            self.statement(ivs)

    def nest(self, depth, ivs=()):
        if len(ivs) == depth:
            for _ in range(self.rng.choice([1, 1, 2])):
                self.rng.choice([self.statement] * 6 + [self.inner_sum, self.guarded])(ivs)
            return
        i = self.name("i")
        with self.region(f"affine.for {i} = {self.bounds(ivs)}"):
            self.nest(depth, [*ivs, i])
            if self.chance(0.1):
                self.statement([*ivs, i])


def affine_nests(rng):
    text, depth = Nests(rng), rng.choice([1, 2, 2, 2, 3])
    for _ in range(rng.choice([1, 1, 2])):
        text.nest(depth)
    choices = [
        f"affine-loop-interchange{{order={listed(rng.sample(range(depth), depth))}}}",
        f"affine-loop-interchange{{order={listed(reversed(range(depth)))}}}",
        f"affine-loop-tile{{sizes={listed(rng.choice([1, 2, 3, 4]) for _ in range(rng.randint(1, depth)))}}}",
        f"affine-loop-unroll{{factor={rng.choice([2, 3, 4])}}}",
        "parallelize",
        "licm,cse,canonicalize",
        "lower-affine,raise-scf-to-affine",
    ]
    ending = rng.choice([[], [], ["lower-affine,canonicalize,licm,cse"], ["lower-affine,convert-scf-to-cf"]])
    return text.program([], [*rng.sample(choices, rng.choice([1, 2, 3])), *ending])
