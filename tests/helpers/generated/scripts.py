"""Seeded payloads, each with a script that tiles its last op and fuses its producers."""

import random
import re
from collections import Counter

import numpy as np

ANY = "!transform.any_op"
SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 12)
MAPS = {"same": "(i, j)", "transposed": "(j, i)", "row": "(j)", "column": "(i)"}


def skeleton(upstream, text):
    """The loops, and each linalg op with the shape that it makes, whatever the arithmetic around them."""
    tidy = upstream.opt(text, "test-transform-dialect-erase-schedule,canonicalize,cse")
    ops = re.findall(r"= (linalg\.(?!index)\w+).*?outs\(%[\w#]+ : (tensor<[^>]*>)", tidy)
    return Counter([*re.findall(r"scf\.for(?:all)? ", tidy), *ops])


class Payload:
    """A tree of ops on integers, so that any order of a sum gives the same. Op `n` has the attribute `opN`."""

    def __init__(self, rng):
        self.rng, self.is_dynamic = rng, rng.random() < 0.25
        self.arguments, self.lines, self.made = {}, [], []

    def type(self, shape):
        return "tensor<" + "".join("?x" if self.is_dynamic else f"{size}x" for size in shape) + "i32>"

    def argument(self, shape):
        self.arguments[name := f"%a{len(self.arguments)}"] = shape
        return name

    def emit(self, shape, text):
        name = f"%v{len(self.made)}"
        self.lines.append(f"{name} = {text.replace('MARK', f'op{len(self.made)}')}")
        self.made.append((name, shape))
        return name

    def value(self, shape, depth):
        earlier = [name for name, other in self.made if other == shape]
        if earlier and self.rng.random() < 0.2:
            return self.rng.choice(earlier)
        if depth == 0 or self.rng.random() < 0.25:
            return self.argument(shape)
        makers = [self.matmul, self.elementwise, self.elementwise, self.pad] if shape[1:] else [self.row_sums]
        return self.rng.choice(makers)(shape, depth - 1)

    def start(self, shape):
        if self.rng.random() < 0.3:
            return self.argument(shape)
        type_, number = self.type(shape), f"%c{len(self.arguments)}"
        self.lines.append(f"{number} = arith.constant {len(self.arguments)} : i32")
        return self.emit(
            shape,
            f"linalg.fill {{MARK}} ins({number} : i32) outs({self.argument(shape)} : {type_}) -> {type_}",
        )

    def matmul(self, shape, depth):
        inner = self.rng.choice(SIZES)
        left, right = (shape[0], inner), (inner, shape[1])
        inputs = (
            f"{self.value(left, depth)}, {self.value(right, depth)} : {self.type(left)}, {self.type(right)}"
        )
        type_ = self.type(shape)
        return self.emit(
            shape, f"linalg.matmul {{MARK}} ins({inputs}) outs({self.start(shape)} : {type_}) -> {type_}"
        )

    def generic(self, shape, inputs, output, iterators, body):
        maps = ", ".join(f"affine_map<(i, j) -> {map_}>" for *_, map_ in [*inputs, output])
        names, types = ", ".join(x[0] for x in inputs), ", ".join(self.type(x[1]) for x in inputs)
        arguments, type_ = "".join(f"%x{n}: i32, " for n in range(len(inputs))), self.type(shape)
        return self.emit(
            shape,
            f'linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "{iterators}"]}} '
            f"ins({names} : {types}) outs({output[0]} : {type_}) attrs = {{MARK}} {{\n"
            f"^bb0({arguments}%out: i32):\n%y = {body} : i32\nlinalg.yield %y : i32\n}} -> {type_}",
        )

    def elementwise(self, shape, depth):
        kind = self.rng.choice(list(MAPS))
        other = {"same": shape, "transposed": shape[::-1], "row": shape[1:], "column": shape[:1]}[kind]
        inputs = [
            (self.value(shape, depth), shape, MAPS["same"]),
            (self.value(other, depth), other, MAPS[kind]),
        ]
        return self.generic(
            shape, inputs, (self.argument(shape), MAPS["same"]), "parallel", "arith.subi %x0, %x1"
        )

    def row_sums(self, shape, depth):
        rows = (*shape, self.rng.choice(SIZES))
        inputs = [(self.value(rows, depth), rows, MAPS["same"])]
        return self.generic(shape, inputs, (self.start(shape), "(i)"), "reduction", "arith.addi %x0, %out")

    def pad(self, shape, depth):
        low = [self.rng.randrange(size) for size in shape]
        high = [self.rng.randrange(size - before) for size, before in zip(shape, low)]
        inner = tuple(size - before - after for size, before, after in zip(shape, low, high))
        if inner == shape:
            return self.argument(shape)
        body = "^bb0(%i: index, %j: index):\ntensor.yield %nine : i32"
        types = f"{self.type(inner)} to {self.type(shape)}"
        return self.emit(
            shape, f"tensor.pad {self.argument(inner)} low{low} high{high} {{\n{body}\n}} {{MARK}} : {types}"
        )

    def text(self, results):
        arguments = ", ".join(f"{name}: {self.type(shape)}" for name, shape in self.arguments.items())
        names, types = (
            ", ".join(name for name, _ in results),
            ", ".join(self.type(shape) for _, shape in results),
        )
        body = "\n".join(["%nine = arith.constant 9 : i32", *self.lines])
        return f"func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}"


def handles(count):
    return f"({', '.join([ANY] * count)})"


def script(lines, library=""):
    body = "".join(f"    {line}\n" for line in lines)
    return (
        "module attributes {transform.with_named_sequence} {\n"
        f"  transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{\n"
        f"{body}    transform.yield\n  }}\n{library}}}\n"
    )


def _schedule(rng, count):
    """Only the two parallel loops of the last op are tiled, since MLIR fuses wrongly into a reduction."""
    lines = [
        f"%op{n} = transform.structured.match attributes {{op{n}}} in %root : ({ANY}) -> {ANY}"
        for n in range(count)
    ]
    sizes, last = [rng.choice([0, 1, 2, 3, 4, 5, 16]), rng.choice([1, 2, 3, 4, 8])], f"%op{count - 1}"
    rng.shuffle(sizes)
    loops = sum(map(bool, sizes))
    if rng.random() < 0.4:
        order, is_parallel = rng.choice(["", " interchange [1, 0]"]), rng.random() < 0.3
        loops, flag = (1, " {use_forall}") if is_parallel else (loops, "")
        fuse = f"transform.structured.fuse {last} tile_sizes {sizes}{order}{flag}"
        return [*lines, f"%tile, %loop:{loops} = {fuse} : ({ANY}) -> {handles(loops + 1)}"]
    by = rng.choice(["tile_sizes", "num_threads"])
    lines.append(
        f"%tile, %loop = transform.structured.tile_using_forall {last} {by} {sizes} : ({ANY}) -> {handles(2)}"
    )
    fuse = f"transform.structured.fuse_into_containing_op {{}} into %loop : {handles(2)} -> {handles(2)}"
    producers = [f"%op{n}" for n in reversed(range(count - 1))]
    if producers and rng.random() < 0.3:
        lines.append(f"%all = transform.merge_handles {', '.join(producers)} : {ANY}")
        return [*lines, f"%fused:2 = {fuse.format('%all')}"]
    return lines + [
        f"%fused{n}:2 = {fuse.format(x)}" for n, x in enumerate(producers[: rng.randint(1, count)])
    ]


def scheduled_program(seed):
    """Its text, and arguments."""
    rng = random.Random(seed)
    payload = Payload(rng)
    rng.choice([payload.matmul, payload.elementwise])((rng.choice(SIZES), rng.choice(SIZES)), 2)
    results = [payload.made[-1], *rng.sample(payload.made, rng.random() < 0.3)]
    numbers = np.random.default_rng(seed)
    arguments = [numbers.integers(-9, 9, shape, np.int32) for shape in payload.arguments.values()]
    return f"{payload.text(results)}\n{script(_schedule(rng, len(payload.made)))}", arguments
