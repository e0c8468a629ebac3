"""What the generators share: a function's text as it is written, and the arguments to call it with."""

from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from math import prod

import numpy as np

DTYPES = {"f32": "f", "f64": "d", "i8": "b", "i16": "h", "i32": "i", "i64": "q", "index": "q"}
MARGIN = 64
"""Elements around each array, which nothing may touch."""
LARGEST_INPUT = 4
"""Floats are small whole numbers, so that sums are exact in any order and results can be compared bit for bit."""


def shaped(kind, shape, element):
    return f"{kind}<{''.join(f'{size}x' for size in shape)}{element}>"


def literal(number, element):
    return f"{float(number)}" if element[0] == "f" else f"{number}"


@dataclass
class Program:
    text: str
    memories: list
    """Arrays, each with room for one argument or several that overlap."""
    arguments: list
    """A number, or the memory, start and shape of an array."""
    schedule: str

    @property
    def overlaps(self):
        return len(self.memories) < sum(isinstance(argument, tuple) for argument in self.arguments)

    def fresh_arguments(self):
        """Also the memory that they lie in."""
        memories = [memory.copy() for memory in self.memories]

        def array(number, start, shape):
            return memories[number][start : start + prod(shape)].reshape(shape)

        return [array(*x) if isinstance(x, tuple) else x for x in self.arguments], memories


class Text:
    def __init__(self, rng):
        self.rng, self.lines, self._numbers = rng, [], count()
        self.helpers, self.parameters, self.arguments, self.memories = [], [], [], []

    def chance(self, probability):
        return self.rng.random() < probability

    def name(self, stem="v"):
        return f"%{stem}{next(self._numbers)}"

    def add(self, line):
        self.lines.append(line)

    def value(self, expression, stem="v"):
        self.add(f"{(name := self.name(stem))} = {expression}")
        return name

    def constant(self, number, element="index"):
        return self.value(f"arith.constant {literal(number, element)} : {element}", "c")

    @contextmanager
    def region(self, opening, closing="}"):
        self.add(f"{opening} {{")
        yield
        self.add(closing)

    def numbers(self, size, element):
        """Integers take their whole range at times, since they wrap alike in any order."""
        generator, dtype = np.random.default_rng(self.rng.getrandbits(32)), np.dtype(DTYPES[element])
        if element in ("i8", "i16", "i32") and self.chance(0.5):
            return generator.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, size, dtype, endpoint=True)
        if dtype.kind == "f" and self.chance(0.05):
            return np.full(size, -0.0, dtype)
        return generator.integers(-LARGEST_INPUT, LARGEST_INPUT, size, endpoint=True).astype(dtype)

    def scalar_parameter(self, number, element="index"):
        self.parameters.append(f"{(name := self.name('n'))}: {element}")
        self.arguments.append(number)
        return name

    def array_parameter(self, type_, shape, element, overlapping=0.0):
        """With the probability `overlapping`, it lies in the memory of an earlier one."""
        size, dtype = prod(shape), np.dtype(DTYPES[element])
        roomy = [n for n, x in enumerate(self.memories) if x.dtype == dtype and x.size >= size + 2 * MARGIN]
        if roomy and self.chance(overlapping):
            number, start = self.rng.choice(roomy), MARGIN + self.rng.choice([0, 0, 1, -1, 3])
        else:
            number, start = len(self.memories), MARGIN
            self.memories.append(self.numbers(size + 2 * MARGIN, element))
        self.parameters.append(f"{(name := self.name('a'))}: {type_}")
        self.arguments.append((number, start, tuple(shape)))
        return name

    def program(self, results, schedule):
        """`results` are pairs of a name and a type."""
        names, types = (", ".join(result[i] for result in results) for i in (0, 1))
        header = f"func.func @main({', '.join(self.parameters)}) -> ({types}) {{"
        lines = [
            *self.helpers,
            header,
            *self.lines,
            f"return {names} : {types}" if results else "return",
            "}",
        ]
        if self.chance(0.8):
            schedule = ["keep-plain-copy", *schedule]
        return Program("\n".join(lines), self.memories, self.arguments, ",".join(schedule))


def listed(numbers):
    return ",".join(map(str, numbers))
