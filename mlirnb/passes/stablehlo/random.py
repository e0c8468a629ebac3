"""Random numbers. A generator scrambles a counter with a key, so no element has to wait for the one before.

The generators are those of Salmon et al., "Parallel random numbers: as easy as 1, 2, 3". Their bits lie as XLA's do.
"""

from collections.abc import Callable, Sequence
from math import prod, tau

from xdsl.dialects import math, memref
from xdsl.dialects.builtin import MemRefType, StringAttr, TensorType, f64, i32, i64
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.dialects import linalg, stablehlo
from mlirnb.ir.elements import dense
from mlirnb.ir.types import (
    is_float,
    shape_of,
)
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.building.elements import signless
from mlirnb.passes.declarations import outermost
from mlirnb.passes.stablehlo.bits import reinterpreted
from mlirnb.passes.stablehlo.lowering import Lowering, bits_of
from mlirnb.rewrite import NoMatch, Rewriter, pattern

DRAWS, DRAWS_TYPE = "stablehlo_rng_draws", MemRefType(i64, [])
"""The global that counts how often any `stablehlo.rng` has run."""
ROTATIONS = ((13, 15, 26, 6), (17, 29, 16, 24))


def _halves(x: Term) -> list[Term]:
    """Of an i64, the low one first."""
    return [half.to(i32, unsigned=True) for half in (x, x >> 32)]


def _joined(words: Sequence[Term]) -> list[Term]:
    wide = [word.to(i64, unsigned=True) for word in words]
    return [low | high << 32 for low, high in zip(wide[::2], wide[1::2])]


def threefry(key: Term, counter: Term) -> list[Term]:
    """Two words from 20 rounds that add, rotate and xor. Every fourth adds a part of the key."""
    keys, (x, y) = _halves(key), _halves(counter)
    keys.append(keys[0] ^ keys[1] ^ 0x1BD11BDA)
    x, y = x + keys[0], y + keys[1]
    for n in range(1, 6):
        for rotation in ROTATIONS[(n - 1) % 2]:
            x = x + y
            y = (y << rotation | y >> 32 - rotation) ^ x
        x, y = x + keys[n % 3], y + keys[(n + 1) % 3] + n
    return [x, y]


def philox(key: Term, low: Term, high: Term) -> list[Term]:
    """Four words from 10 rounds, which mix the halves of two products. The counter has 128 bits."""
    (j, k), (w, x, y, z) = _halves(key), _halves(low) + _halves(high)
    for n in range(10):
        if n:
            j, k = j + 0x9E3779B9, k + 0xBB67AE85
        w_low, w_high = _halves(w.to(i64, unsigned=True) * 0xD2511F53)
        y_low, y_high = _halves(y.to(i64, unsigned=True) * 0xCD9E8D57)
        w, x, y, z = y_high ^ x ^ j, y_low, w_high ^ z ^ k, w_low
    return [w, x, y, z]


class Drawing(Lowering):
    """Makes the last result of an op, which holds the random numbers."""

    def __init__(self, op: Operation, rewriter: Rewriter) -> None:
        super().__init__(op, rewriter)
        self.bits, self.element = bits_of(op.results[-1]), signless(op.results[-1])

    def with_bits(self, word: Term) -> Term:
        """The element that has the low bits of `word`."""
        return reinterpreted(word.to(self.bits), self.element)

    def numbered(
        self, sizes: Sequence[Size], count: int, formula: Callable[[Term], list[Term]]
    ) -> Sequence[SSAValue]:
        """`count` tensors. `formula` takes the number of a position, and gives each tensor's element there."""

        def body(*_: Term) -> list[Term]:
            number = self.position(0) if sizes else self.constant(0)
            for d in range(1, len(sizes)):
                number = number * sizes[d] + self.position(d)
            return formula(number.to(i64, unsigned=True))

        outputs, rank = [self.empty(sizes, self.element) for _ in range(count)], len(sizes)
        return self.generic_with_maps(
            [], outputs, [AffineMap.identity(rank)] * count, [linalg.PARALLEL] * rank, body
        )

    def interleaved(
        self, shape: Sequence[int], axis: int, words: int, generate: Callable[[Term], list[Term]]
    ) -> tuple[SSAValue, int]:
        """A tensor in which the words of each call of `generate` are neighbours along `axis`, and how many calls."""
        is_wide = self.bits.bitwidth > 32
        lanes = words // 2 if is_wide else words
        calls = -(-shape[axis] // lanes)

        def along(entry: int, others: Sequence[int]) -> list[int]:
            return [*others[:axis], entry, *others[axis + 1 :]]

        def elements(number: Term) -> list[Term]:
            return [self.with_bits(x) for x in (_joined(generate(number)) if is_wide else generate(number))]

        origin, whole = [0] * len(shape), self.empty(along(calls * lanes, shape), self.element)
        for lane, part in enumerate(self.numbered(along(calls, shape), lanes, elements) if calls else []):
            whole = self.insert_slice(part, whole, along(lane, origin), along(lanes, [1] * len(shape)))
        return self.slice(whole, origin, shape) if shape[axis] % lanes else whole, prod(along(calls, shape))

    def state(self, sizes: Sequence[int]) -> list[Term]:
        state = self.op.initial_state
        if signless(state) != i64 or shape_of(state) not in [(size,) for size in sizes]:
            raise NoMatch(f"the state must be {' or '.join(map(str, sizes))} integers of 64 bits")
        return [x.to(i64, unsigned=True) for x in self.elements(state)]

    def finish_with(self, state: Sequence[Term], output: SSAValue) -> None:
        self.finish(self.listed(state, [len(state)]), self.reshape(output, shape_of(self.op.output)))


@pattern
def threefry_to_generic(op: stablehlo.RngBitGeneratorOp, rewriter: Rewriter) -> None:
    """Each value of the counter gives two words. They lie along the first even dimension, or else the longest."""
    if op.setting("rng_algorithm") != "THREE_FRY":
        raise NoMatch("the algorithm is Philox")
    b, shape = Drawing(op, rewriter), shape_of(op.output) or (1,)
    key, counter = b.state([2])
    axis = next((d for d, size in enumerate(shape) if size % 2 == 0), shape.index(max(shape)))
    output, used = b.interleaved(shape, axis, 2, lambda n: threefry(key, counter + n))
    b.finish_with([key, counter + used], output)


@pattern
def philox_to_generic(op: stablehlo.RngBitGeneratorOp, rewriter: Rewriter) -> None:
    """Each value of the counter gives four words. A state without the counter's high half has the key for it."""
    if op.setting("rng_algorithm") == "THREE_FRY":
        raise NoMatch("the algorithm is Threefry")
    b = Drawing(op, rewriter)
    key, low, *rest = b.state([2, 3])

    def counter(n: Term | int) -> list[Term]:
        total = low + n
        return [total, (rest[0] if rest else key) + (total < low).to(i64)]

    output, used = b.interleaved([prod(shape_of(op.output))], 0, 4, lambda n: philox(key, *counter(n)))
    b.finish_with([key, *counter(used)] if rest else [key, low + used], output)


def _count_draw(b: Builder, op: stablehlo.RngOp) -> Term:
    """Gives the number of draws so far, and counts this one."""
    definition = b.rewriter.find_symbol(DRAWS)
    if definition is None:
        definition = memref.GlobalOp.get(StringAttr(DRAWS), DRAWS_TYPE, dense(TensorType(i64, []), 0))
        b.rewriter.insert(definition, InsertPoint.before(outermost(op, b.rewriter)))
    elif not isinstance(definition, memref.GlobalOp) or definition.type != DRAWS_TYPE or definition.constant:
        raise NoMatch(f"the name @{DRAWS} is taken for something else")
    cell = b.insert(memref.GetGlobalOp(DRAWS, DRAWS_TYPE), "draws").memref
    draws = b.emit(memref.LoadOp, cell, result=i64).to(i64, unsigned=True)
    b.insert(memref.StoreOp.get((draws + 1).value, cell, []))
    return draws


def _fraction(bits: Term) -> Term:
    """From 0 up to 1, in all the 53 digits of an f64."""
    return (bits >> 11).to(f64) * 2.0**-53


def _uniform(low: Term, high: Term, bits: Term) -> Term:
    if not is_float(low.type):
        start = low.to(i64, unsigned=True)
        return (start + bits % (high.to(i64) - start)).to(low.type)
    u = _fraction(bits)
    x = (low.to(f64) * (1 - u) + high.to(f64) * u).to(low.type)
    return ((low <= x) & (x < high)).select(x, low)  # Rounding may have reached the end.


def _normal(mean: Term, deviation: Term, bits: Term, more_bits: Term) -> Term:
    """Box and Muller's transform: one coordinate of a point at a random distance and angle."""
    distance = (-2 * (1 - _fraction(bits)).apply(math.LogOp)).apply(math.SqrtOp)
    standard = distance * (tau * _fraction(more_bits)).apply(math.CosOp)
    return (mean.to(f64) + deviation.to(f64) * standard).to(mean.type)


@pattern
def rng_to_generic(op: stablehlo.RngOp, rewriter: Rewriter) -> None:
    """The op has no state, so a global counts the draws. That is Philox's key, and a position is its counter."""
    b = Drawing(op, rewriter)
    key = _count_draw(b, op)
    first, second, sizes = b.scalar(op.a), b.scalar(op.b), b.declared_sizes(b.integers(op.shape))

    def element(number: Term) -> list[Term]:
        bits, more_bits = _joined(philox(key, number, number.like(0)))
        is_normal = op.setting("rng_distribution") == "NORMAL"
        return [_normal(first, second, bits, more_bits) if is_normal else _uniform(first, second, bits)]

    b.finish(*b.numbered(sizes, 1, element))


PATTERNS = [threefry_to_generic, philox_to_generic, rng_to_generic]
