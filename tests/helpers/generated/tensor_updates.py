"""Seeded programs that update tensors through slices, loops and conditions, and read old values at any time."""

import random
from itertools import count
from typing import NamedTuple

import numpy as np

WHOLE = (4, 4)
LOG = 16


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]

    @property
    def type(self):
        return type_of(self.shape)


def type_of(shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}i32>"


def listed(entries):
    return ", ".join(map(str, entries))


class Writer:
    def __init__(self, seed):
        self.rng, self.lines, self.numbers = random.Random(seed), [], count()
        self.tensors = [Tensor("%x", WHOLE), Tensor("%y", WHOLE), Tensor("%table", WHOLE)]
        self.scalars, self.ivs, self.may_log = ["%s"], [], True
        self.meddling = self.rng.choice([0.05, 0.2, 0.5])
        """How often it does something that gets in the way of updating in place."""

    def name(self):
        return f"%v{next(self.numbers)}"

    def emit(self, text, shape=None):
        self.lines.append(f"{(name := self.name())} = {text}")
        if shape is None:
            return name
        self.tensors.append(Tensor(name, tuple(shape)))
        return self.tensors[-1]

    def meddles(self):
        return self.rng.random() < self.meddling

    def index(self, most):
        """Each induction variable is 0 or 1."""
        return self.rng.choice([f"%c{self.rng.randint(0, most)}", *(self.ivs if most else ())])

    def place(self, t):
        return f"{t.name}[{listed(self.index(size - 1) for size in t.shape)}]"

    def like(self, t):
        return self.rng.choice([other for other in self.tensors if other.shape == t.shape][-4:])

    def read(self):
        t = self.rng.choice(self.tensors[-6:])
        self.scalars.append(self.emit(f"tensor.extract {self.place(t)} : {t.type}"))
        if self.may_log:
            self.lines.append(f"memref.store {self.scalars[-1]}, %log[%c{next(self.numbers) % LOG}] : !log")

    def box(self, t, sizes):
        steps = [
            self.rng.choice([1, 1, 2]) if 2 * size <= whole else 1 for size, whole in zip(sizes, t.shape)
        ]
        starts = [
            self.index(whole - 1 - (size - 1) * step) for size, step, whole in zip(sizes, steps, t.shape)
        ]
        return f"[{listed(starts)}] [{listed(sizes)}] [{listed(steps)}]"

    def slice(self, t, box, shape):
        return self.emit(f"tensor.extract_slice {t.name}{box} : {t.type} to {type_of(shape)}", shape)

    def update(self, t, depth):
        """A tensor of the shape of `t`. As a rule, it is made from `t`."""
        simple = [self.fill, self.add, self.add, self.insert, self.write, self.transpose, self.materialize]
        nested = [self.tile] * 5 + [self.loop] * 3 + [self.branch, self.forall, self.reshape, self.cast]
        nested += [self.repeat, self.switch]
        for _ in range(self.rng.randint(1, 2)):
            t = self.like(t) if self.meddles() and self.meddles() else t
            t = self.rng.choice(nested)(t, depth - 1) if depth else self.rng.choice(simple)(t)
            if self.meddles():
                self.read()
        return t

    def fill(self, t):
        room = self.rng.choice(
            [t.name, "%room" if t.shape == WHOLE else self.emit(f"tensor.empty() : {t.type}")]
        )
        return self.emit(
            f"linalg.fill ins({self.scalars[-1]} : i32) outs({room} : {t.type}) -> {t.type}", t.shape
        )

    def add(self, t):
        inputs = f"{t.name}, {self.like(t).name} : {t.type}, {t.type}"
        return self.emit(f"linalg.add ins({inputs}) outs({t.name} : {t.type}) -> {t.type}", t.shape)

    def transpose(self, t):
        if len(t.shape) != 2 or t.shape[0] != t.shape[1]:
            return self.add(t)
        operands = f"ins({self.like(t).name} : {t.type}) outs({t.name} : {t.type})"
        return self.emit(f"linalg.transpose {operands} permutation = [1, 0]", t.shape)

    def insert(self, t):
        return self.emit(
            f"tensor.insert {self.rng.choice(self.scalars)} into {self.place(t)} : {t.type}", t.shape
        )

    def write(self, t):
        for _ in range(self.rng.randint(1, 3)):
            source = self.rng.choice(self.tensors[-3:])
            v = self.emit(f"vector.transfer_read {self.place(source)}, %s : {source.type}, !v")
            write = f"vector.transfer_write {v}, {self.place(t)} : !v, {t.type}"
            masked = f"vector.mask %mask {{ {write} }} : vector<2xi1> -> {t.type}"
            t = self.emit(self.rng.choice([write, write, masked]), t.shape)
        return t

    def materialize(self, t):
        operands = f"{self.like(t).name} in {t.name} : ({t.type}, {t.type})"
        return self.emit(f"bufferization.materialize_in_destination {operands} -> {t.type}", t.shape)

    def tile(self, t, depth):
        sizes = [self.rng.randint((size + 1) // 2 - (size == 4), size) for size in t.shape]
        shape = sizes[1:] if len(sizes) > 1 and sizes[0] == 1 and self.rng.random() < 0.7 else sizes
        box = self.box(t, sizes)
        part = self.slice(t, box, shape)
        if self.meddles():
            self.slice(self.like(t), self.box(t, sizes), shape)
        part = self.update(part, depth)
        whole, box = self.like(t) if self.meddles() else t, self.box(t, sizes) if self.meddles() else box
        return self.emit(
            f"tensor.insert_slice {part.name} into {whole.name}{box} : {part.type} into {t.type}", t.shape
        )

    def region(self, arguments, ivs, body):
        outer = self.tensors, self.scalars, self.ivs
        self.tensors, self.scalars, self.ivs = self.tensors + arguments, list(self.scalars), self.ivs + ivs
        body()
        self.tensors, self.scalars, self.ivs = outer

    def yields(self, tensors, depth, *more):
        results = [t if self.meddles() else self.update(t, depth) for t in tensors]
        if self.meddles():
            results = self.rng.choice([results[::-1], results[:1] * len(results)])
        names, types = [*(t.name for t in results), *more], [t.type for t in results] + ["index"] * len(more)
        self.lines.append(f"scf.yield {listed(names)} : {listed(types)}")

    def start_carrying(self, t, header):
        """Opens an op that carries `t`, and perhaps another. Gives its results, and what it carries."""
        initial = [t, self.like(t)][: self.rng.choice([1, 1, 2])]
        results, carried = ([Tensor(self.name(), t.shape) for _ in initial] for _ in range(2))
        pairs = listed(f"{new.name} = {old.name}" for new, old in zip(carried, initial))
        names, types = listed(x.name for x in results), listed(x.type for x in results)
        self.lines.append(f"{names} = {header}({pairs}) -> ({types}) {{")
        return results, carried

    def end(self, results):
        self.lines.append("}")
        self.tensors += results
        return results[0]

    def loop(self, t, depth):
        iv, stop = self.name(), self.rng.choice("02222")
        results, carried = self.start_carrying(t, f"scf.for {iv} = %c0 to %c{stop} step %c1 iter_args")
        self.region(carried, [iv], lambda: self.yields(carried, depth))
        return self.end(results)

    def branch(self, t, depth):
        condition, result = (
            self.emit(f"arith.cmpi eq, {self.index(1)}, %c0 : index"),
            Tensor(self.name(), t.shape),
        )
        for opening in (f"{result.name} = scf.if {condition} -> {t.type} {{", "} else {"):
            self.lines.append(opening)
            self.region([], [], lambda: self.yields([t], depth))
        return self.end([result])

    def repeat(self, t, depth):
        """An `scf.while`, whose test may update and read what it gets."""
        initial = [t, self.like(t)][: self.rng.choice([1, 2])]
        results, tested, carried = ([Tensor(self.name(), t.shape) for _ in initial] for _ in range(3))
        counter, iv, types = self.name(), self.name(), listed([t.type] * len(initial) + ["index"])
        pairs = listed(f"{new.name} = {old.name}" for new, old in zip(tested, initial))
        names = listed([*(x.name for x in results), self.name()])
        self.lines.append(f"{names} = scf.while ({pairs}, {counter} = %c0) : ({types}) -> ({types}) {{")

        def test():
            passed = [self.update(x, 0) if self.meddles() else x for x in tested]
            self.read()
            passed = self.rng.choice([tested, tested, passed])
            goes_on = self.emit(f"arith.cmpi slt, {counter}, %c2 : index")
            self.lines.append(
                f"scf.condition({goes_on}) {listed(x.name for x in passed)}, {counter} : {types}"
            )

        self.region(tested, [], test)
        self.lines += ["} do {", f"^body({listed(f'{x.name}: {x.type}' for x in carried)}, {iv}: index):"]
        self.region(
            carried, [iv], lambda: self.yields(carried, depth, self.emit(f"arith.addi {iv}, %c1 : index"))
        )
        return self.end(results)

    def switch(self, t, depth):
        given, results = [t, self.like(t)], [Tensor(self.name(), t.shape) for _ in range(2)]
        names = listed(x.name for x in results)
        self.lines.append(f"{names} = scf.index_switch {self.index(2)} -> {t.type}, {t.type}")
        for opening in ("case 0 {", "} case 1 {", "} default {"):
            self.lines.append(opening)
            self.region([], [], lambda: self.yields(given, min(depth, 1)))
        return self.end(results)

    def forall(self, t, depth):
        if t.shape[0] < 2:
            return self.loop(t, depth)
        iv, shape = self.name(), (2 if t.shape[0] > 2 and self.meddles() else 1, *t.shape[1:])
        box = f"[{listed([iv, 0][: len(shape)])}] [{listed(shape)}] [{listed([1] * len(shape))}]"
        results, shared = self.start_carrying(t, f"scf.forall ({iv}) in (2) shared_outs")

        def body():
            parts = [self.update(self.slice(whole, box, shape), depth) for whole in shared]
            self.lines.append("scf.forall.in_parallel {")
            for part, whole in zip(parts[::-1] if self.meddles() else parts, shared):
                operands = f"{part.name} into {whole.name}{box} : {part.type} into {t.type}"
                self.lines.append(f"tensor.parallel_insert_slice {operands}")
            self.lines.append("}")

        outer, self.may_log = self.may_log, False
        self.region(shared, [iv], body)
        self.may_log = outer
        return self.end(results)

    def reshape(self, t, depth):
        if len(t.shape) != 2:
            return self.tile(t, depth)
        flat = [t.shape[0] * t.shape[1]]
        row = self.emit(f"tensor.collapse_shape {t.name} [[0, 1]] : {t.type} into {type_of(flat)}", flat)
        row = self.update(row, depth)
        sizes = f"output_shape [{listed(t.shape)}]"
        return self.emit(
            f"tensor.expand_shape {row.name} [[0, 1]] {sizes} : {row.type} into {t.type}", t.shape
        )

    def cast(self, t, depth):
        unknown = type_of("?" * len(t.shape))
        vague = self.emit(f"tensor.cast {self.update(t, depth).name} : {t.type} to {unknown}")
        return self.emit(f"tensor.cast {vague} : {unknown} to {t.type}", t.shape)


def program(seed):
    """Its text, and its arguments. The last is a buffer that it writes."""
    writer, whole = Writer(seed), type_of(WHOLE)
    last = writer.update(writer.add(writer.tensors[0]) if seed % 3 else writer.tensors[0], 1 + seed % 3)
    results = [last, *(writer.rng.choice(writer.tensors) for _ in range(2) if writer.meddles())]
    types, table = listed(t.type for t in results), np.arange(16).reshape(WHOLE).tolist()
    lines = [
        f"!v = vector<2xi32>\n!log = memref<{LOG}xi32>",
        f"func.func @main(%x: {whole}, %y: {whole}, %s: i32, %log: !log) -> ({types}) {{",
        *(f"%c{number} = arith.constant {number} : index" for number in range(LOG)),
        f"%table = arith.constant dense<{table}> : {whole}",
        "%mask = arith.constant dense<[false, true]> : vector<2xi1>",
        f"%room = tensor.empty() : {whole}",
        *writer.lines,
        f"return {listed(t.name for t in results)} : {types}\n}}",
    ]
    x, y = np.random.default_rng(seed).integers(-999, 999, (2, *WHOLE), np.int32)
    return "\n".join(lines), (x, y, np.int32(7777), np.zeros(LOG, np.int32))
