"""Small networks in linalg, written as exporters write them, with seeded weights."""

import random
from math import prod
from typing import NamedTuple

import numpy as np

import mlirnb


class Value(NamedTuple):
    name: str
    shape: tuple
    is_batched: bool = False
    """Whether its first size is dynamic."""

    @property
    def type(self):
        sizes = ["?" if self.is_batched and d == 0 else size for d, size in enumerate(self.shape)]
        return f"tensor<{''.join(f'{size}x' for size in sizes)}f32>"


def listed(values):
    return f"{', '.join(x.name for x in values)} : {', '.join(x.type for x in values)}"


class Network:
    def __init__(self, seed=0):
        self.rng, self.lines, self.parameters, self.inputs = np.random.default_rng(seed), [], [], []

    def value(self, text, shape, is_batched=False):
        result = Value(f"%v{len(self.lines)}", tuple(map(int, shape)), is_batched)
        self.lines.append(f"{result.name} = {text.replace('RESULT', result.type)}")
        return result

    def argument(self, *shape, is_batched=False):
        self.parameters.append(Value(f"%x{len(self.parameters)}", shape, is_batched))
        self.inputs.append(self.rng.standard_normal(shape, np.float32))
        return self.parameters[-1]

    def constant(self, numbers):
        data = np.asarray(numbers, np.float32).tobytes().hex()
        return self.value(f'arith.constant dense<"0x{data}"> : RESULT', np.shape(numbers))

    def weights(self, *shape, terms=1):
        return self.constant(self.rng.standard_normal(shape) / terms**0.5)

    def batch_of(self, x):
        return self.value(f"tensor.dim {x.name}, %c0 : {x.type}", ()).name

    def empty(self, shape, like):
        return self.value(
            f"tensor.empty({self.batch_of(like) if like.is_batched else ''}) : RESULT", shape, like.is_batched
        )

    def named(self, op, inputs, shape, start="%zero"):
        room = self.empty(shape, inputs[0])
        room = self.value(f"linalg.fill ins({start} : f32) outs({listed([room])}) -> RESULT", *room[1:])
        return self.value(f"linalg.{op} ins({listed(inputs)}) outs({listed([room])}) -> RESULT", *room[1:])

    def each(self, body, x, *others):
        """`body` makes %r of %e0, %e1 and so on. Each of `others` is a value, or one with the dimensions that it has."""
        loops = [f"d{d}" for d in range(len(x.shape))]
        reads = [(y, range(len(loops))) if isinstance(y, Value) else y for y in (x, *others, x)]
        maps = ", ".join(
            f"affine_map<({', '.join(loops)}) -> ({', '.join(loops[d] for d in own)})>" for _, own in reads
        )
        kinds, room = ", ".join(['"parallel"'] * len(loops)), self.empty(x.shape, x)
        return self.value(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"ins({listed([y for y, _ in reads[:-1]])}) outs({listed([room])}) {{\n"
            f"^bb0({', '.join(f'%e{i}: f32' for i in range(len(reads)))}):\n{body}\nlinalg.yield %r : f32 }} -> RESULT",
            *x[1:],
        )

    def binary(self, op, x, other):
        return self.each(f"%r = arith.{op} %e0, %e1 : f32", x, other)

    def relu(self, x):
        return self.each("%r = arith.maximumf %e0, %zero : f32", x)

    def batch_norm(self, x, axis):
        count = x.shape[axis]
        scale = self.constant(self.rng.uniform(0.5, 2, count) * self.rng.choice([1, 1, -1], count))
        for op, numbers in (("subf", self.weights(count)), ("mulf", scale), ("addf", self.weights(count))):
            x = self.binary(op, x, (numbers, [axis]))
        return x

    def pad(self, x, low, high, border="%zero"):
        indices = ", ".join(f"%i{d}: index" for d in range(len(low)))
        text = f"tensor.pad {x.name} low{low} high{high} {{ ^bb0({indices}): tensor.yield {border} : f32 }}"
        return self.value(f"{text} : {x.type} to RESULT", np.add(x.shape, np.add(low, high)), x.is_batched)

    def windowed(self, kind, x, axis, filters=0, window=3, stride=1, padding=1):
        """A `conv`, a `depthwise` one or a `pool`, over an image whose channels are dimension 1 or 3."""
        channels, around = x.shape[axis], [0 if d in (0, axis) else padding for d in range(4)]
        x = self.pad(x, around, around, "%lowest" if kind == "pool" else "%zero") if padding else x
        shape = [n if d in (0, axis) else (n - window) // stride + 1 for d, n in enumerate(x.shape)]
        shape[axis], square = filters if kind == "conv" else channels, (window, window)
        op, own = {
            ("conv", 1): ("conv_2d_nchw_fchw", (filters, channels, *square)),
            ("conv", 3): ("conv_2d_nhwc_hwcf", (*square, channels, filters)),
            ("depthwise", 1): ("depthwise_conv_2d_nchw_chw", (channels, *square)),
            ("depthwise", 3): ("depthwise_conv_2d_nhwc_hwc", (*square, channels)),
            ("pool", 1): ("pooling_nchw_max", square),
            ("pool", 3): ("pooling_nhwc_max", square),
        }[kind, axis]
        weights = self.weights(*own, terms=window**2 * (channels if kind == "conv" else 1))
        steps = f"{{dilations = dense<1> : vector<2xi64>, strides = dense<{stride}> : vector<2xi64>}}"
        return self.named(f"{op} {steps}", [x, weights], shape, "%lowest" if kind == "pool" else "%zero")

    def transpose(self, x, order):
        room = self.empty([x.shape[d] for d in order], x)
        return self.value(
            f"linalg.transpose ins({listed([x])}) outs({listed([room])}) permutation = {list(order)}",
            *room[1:],
        )

    def part(self, x, axis, start, size):
        shape = [size if d == axis else n for d, n in enumerate(x.shape)]
        sizes = ", ".join(
            self.batch_of(x) if x.is_batched and d == 0 else str(n) for d, n in enumerate(shape)
        )
        starts = [start if d == axis else 0 for d in range(len(shape))]
        return self.value(
            f"tensor.extract_slice {x.name}{starts} [{sizes}] {[1] * len(shape)} : {x.type} to RESULT",
            shape,
            x.is_batched,
        )

    def concat(self, axis, *parts):
        shape = [sum(x.shape[d] for x in parts) if d == axis else n for d, n in enumerate(parts[0].shape)]
        names, types = listed(parts).split(" : ")
        return self.value(
            f"tensor.concat dim({axis}) {names} : ({types}) -> RESULT", shape, parts[0].is_batched
        )

    def collapse(self, x, groups):
        shape = [prod(x.shape[d] for d in group) for group in groups]
        return self.value(
            f"tensor.collapse_shape {x.name} {groups} : {x.type} into RESULT", shape, x.is_batched
        )

    def expand(self, x, groups, shape):
        sizes = list(map(str, shape))
        if x.is_batched:
            others = self.value(f"arith.constant {prod(shape[d] for d in groups[0][1:])} : index", ())
            sizes[0] = self.value(f"arith.divsi {self.batch_of(x)}, {others.name} : index", ()).name
        text = (
            f"tensor.expand_shape {x.name} {groups} output_shape [{', '.join(sizes)}] : {x.type} into RESULT"
        )
        return self.value(text, shape, x.is_batched)

    def linear(self, x, columns, weights=None):
        """Along the last dimension, with a bias."""
        *rows, depth = x.shape
        groups = [list(range(len(rows))), [len(rows)]]
        flat = self.collapse(x, groups) if len(rows) > 1 else x
        weights = self.transpose(weights or self.weights(columns, depth, terms=depth), [1, 0])
        product = self.named("matmul", [flat, weights], [prod(rows), columns])
        product = self.expand(product, groups, [*rows, columns]) if len(rows) > 1 else product
        return self.binary("addf", product, (self.weights(columns), [len(rows)]))

    def along_rows(self, op, x, start):
        room = self.empty(x.shape[:-1], x)
        room = self.value(f"linalg.fill ins({start} : f32) outs({listed([room])}) -> RESULT", *room[1:])
        text = f"linalg.reduce {{ arith.{op} }} ins({listed([x])}) outs({listed([room])}) dimensions = [{len(x.shape) - 1}]"
        return self.value(text, *room[1:]), range(len(x.shape) - 1)

    def softmax(self, x):
        powers = self.each(
            "%d = arith.subf %e0, %e1 : f32\n%r = math.exp %d : f32",
            x,
            self.along_rows("maximumf", x, "%lowest"),
        )
        return self.binary("divf", powers, self.along_rows("addf", powers, "%zero"))

    def attention(self, x, heads):
        batch, length, width = x.shape
        split, merged = [batch, length, heads, width // heads], [[0, 1], [2], [3]]

        def by_head(order):
            return self.collapse(
                self.transpose(self.expand(self.linear(x, width), [[0], [1], [2, 3]], split), order), merged
            )

        scores = self.named(
            "batch_matmul", [by_head([0, 2, 1, 3]), by_head([0, 2, 3, 1])], [batch * heads, length, length]
        )
        weights = self.collapse(
            self.softmax(self.expand(scores, merged, [batch, heads, length, length])), merged
        )
        mixed = self.named(
            "batch_matmul", [weights, by_head([0, 2, 1, 3])], [batch * heads, length, width // heads]
        )
        mixed = self.expand(mixed, merged, [batch, heads, length, width // heads])
        return self.collapse(self.transpose(mixed, [0, 2, 1, 3]), [[0], [1], [2, 3]])

    def recurrent(self, x, width):
        """Over dimension 1, with a gate, and with the weights transposed anew at each step."""
        inputs, weights, states = self.linear(x, 2 * width), self.weights(2 * width, width, terms=width), []
        for step in range(x.shape[1]):
            gates = self.collapse(self.part(inputs, 1, step, 1), [[0], [1, 2]])
            gates = (
                self.binary("addf", gates, self.linear(states[-1], 2 * width, weights)) if states else gates
            )
            body = "%t = math.tanh %e0 : f32\n%g = math.tanh %e1 : f32\n%r = arith.mulf %t, %g : f32"
            states.append(self.each(body, self.part(gates, 1, 0, width), self.part(gates, 1, width, width)))
        return self.concat(1, *(self.expand(h, [[0], [1, 2]], [x.shape[0], 1, width]) for h in states))

    def module(self, *results):
        signature = f"({', '.join(f'{x.name}: {x.type}' for x in self.parameters)}) -> ({', '.join(x.type for x in results)})"
        first = [
            "%c0 = arith.constant 0 : index",
            "%zero = arith.constant 0.0 : f32",
            "%lowest = arith.constant 0xFF800000 : f32",
        ]
        return mlirnb.parse(
            "\n".join([f"func.func @main{signature} {{", *first, *self.lines, f"return {listed(results)} }}"])
        )


def _image_layer(n, rng, x, axis):
    """The next value, and where its channels are."""
    kind, sides = (
        rng.choice("conv conv conv block depthwise pool turn branches".split()),
        [d for d in (1, 2, 3) if d != axis],
    )
    window, filters = rng.choice([1, 3, 3, 3, 5]), rng.choice([1, 3, 8, 12, 24, 33, 48])
    padding = rng.choice([window // 2] * 3 + [0] * (min(x.shape[d] for d in sides) >= window))
    if kind == "turn":
        return n.transpose(x, [0, 2, 3, 1] if axis == 1 else [0, 3, 1, 2]), 4 - axis
    if kind == "block":
        for _ in range(rng.choice([1, 2, 3])):
            y = n.batch_norm(n.windowed("conv", x, axis, x.shape[axis], window, 1, window // 2), axis)
            x = n.relu(n.binary("addf", y, x))
        return x, axis
    if kind == "branches":
        halves = [n.part(x, axis, start, (x.shape[axis] + 1) // 2) for start in (0, x.shape[axis] // 2)]
        return n.concat(
            axis, *(n.windowed("conv", half, axis, filters, window, 1, padding) for half in halves)
        ), axis
    x = n.windowed(kind, x, axis, filters, window, rng.choice([1, 1, 1, 2]), padding)
    x = n.batch_norm(x, axis) if rng.random() < 0.6 else x
    return n.relu(x) if rng.random() < 0.5 else x, axis


def _sequence_layer(n, rng, x):
    kind, width = rng.choice("attention attention perceptron gated recurrent".split()), x.shape[-1]
    if kind == "recurrent" and x.shape[1] <= 7:
        return n.recurrent(x, rng.choice([4, 12, 24]))
    for _ in range(rng.choice([1, 2])):
        if kind == "attention":
            y = n.attention(x, rng.choice([1, 2, 4]))
        else:
            y = (
                n.relu(n.linear(x, 20))
                if kind == "perceptron"
                else n.binary("mulf", n.linear(x, 9), n.linear(x, 9))
            )
        x = n.each("%s = arith.addf %e0, %e1 : f32\n%r = math.tanh %s : f32", x, n.linear(y, width))
    return x


def generated(seed):
    """A module and its arguments: layers over images if the seed is even, and else over sequences."""
    n, rng, taken = Network(seed), random.Random(seed), []
    batch, is_batched = rng.choice([1, 1, 2, 3]), rng.random() < 0.3
    if seed % 2:
        x = n.argument(
            batch, rng.choice([1, 3, 7, 16, 37, 270]), rng.choice([4, 12, 32]), is_batched=is_batched
        )
        taken = [x := _sequence_layer(n, rng, x) for _ in range(rng.choice([1, 2]))]
    else:
        axis, shape = rng.choice([1, 3]), [batch, *(rng.choice([1, 4, 7, 10, 13, 16]) for _ in range(2))]
        x = n.argument(*shape[:axis], rng.choice([1, 3, 8, 17, 48]), *shape[axis:], is_batched=is_batched)
        for _ in range(rng.choice([1, 2, 4])):
            x, axis = _image_layer(n, rng, x, axis)
            taken.append(x)
        if rng.random() < 0.3:
            taken.append(n.linear(n.collapse(x, [[0], [1, 2, 3]]), 5))
    return n.module(*dict.fromkeys([taken[-1], rng.choice(taken[:1] + taken[-1:] * 2)])), n.inputs
