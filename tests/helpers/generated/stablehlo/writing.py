"""Writes a StableHLO function in generic form, and makes its arguments."""

import random
from typing import NamedTuple

import ml_dtypes
import numpy as np

FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}
SIGNED = {f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)}
UNSIGNED = {f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)}
INTEGERS = SIGNED | UNSIGNED
NUMBERS = FLOATS | INTEGERS
DTYPES = NUMBERS | {"i1": np.bool_}
FLOAT_EDGES = [
    0.0,
    -0.0,
    1,
    -1,
    0.5,
    -0.5,
    1.5,
    2.5,
    -2.5,
    2,
    3,
    -3,
    100,
    300,
    -200,
    6e4,
    np.inf,
    -np.inf,
    np.nan,
]


class Value(NamedTuple):
    name: str
    shape: tuple
    element: str
    type: str


class Program(NamedTuple):
    family: str
    text: str
    arguments: list
    rounds: bool
    """Otherwise its results are exact."""
    unlike_xla: str
    """Why XLA may give other results."""


def attribute(x):
    if isinstance(x, list | tuple):
        return f"array<i64{': ' if x else ''}{', '.join(map(str, x))}>"
    return {int: f"{x} : i64", bool: str(x).lower()}.get(type(x), x)


def pairs_of(pairs):
    return f"dense<{[list(pair) for pair in pairs] or ''}> : tensor<{len(pairs)}x2xi64>"


def record(kind, **fields):
    return f"#stablehlo.{kind}<{', '.join(f'{name} = {x}' for name, x in fields.items() if x != [])}>"


class Writer:
    """With `dynamic`, the same computation has sizes that its types do not tell."""

    def __init__(self, seed, dynamic):
        self.rng, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.dynamic, self._hiding = dynamic, random.Random(-seed)
        self.parameters, self.arguments, self.lines, self.functions = [], [], [], []
        self.rounds, self.unlike_xla, self._count = False, "", 0

    def pick(self, choices):
        return self.rng.choice(list(choices))

    def chance(self, probability):
        return self.rng.random() < probability

    def some(self, choices, least=0):
        """In any order."""
        choices = list(choices)
        return self.rng.sample(choices, self.rng.randint(min(least, len(choices)), len(choices)))

    def shuffled(self, choices):
        return self.some(choices, len(list(choices)))

    def size(self, least=0):
        return 0 if not least and self.chance(0.03) else max(self.pick([1, 2, 2, 3, 3, 4, 5, 7, 9]), least)

    def shape(self, least_rank=0, most_rank=3, least=0):
        return tuple(self.size(least) for _ in range(self.rng.randint(least_rank, most_rank)))

    def element(self, choices=DTYPES):
        return self.pick([*choices, *(name for name in ("f32", "f32", "i32") if name in choices)])

    def value(self, shape, element, static=False):
        self._count += 1
        hides = self.dynamic and not static
        sizes = "".join(f"{'?' if hides and self._hiding.random() < 0.6 else size}x" for size in shape)
        return Value(f"%v{self._count}", tuple(shape), element, f"tensor<{sizes}{element}>")

    def given(self, numbers, element, static=False):
        array = np.asarray(numbers).astype(DTYPES[element])
        self.parameters.append(self.value(array.shape, element, static))
        self.arguments.append(array)
        return self.parameters[-1]

    def small(self, shape, element, reach=3, static=False):
        """Whole numbers, so that sums are exact in any order."""
        least = 0 if element in UNSIGNED or element == "i1" else -reach
        numbers = self.numbers.integers(least, 1 if element == "i1" else reach, shape, endpoint=True)
        return self.given(numbers, element, static)

    def edgy(self, shape, element):
        if element == "i1":
            return self.small(shape, element)
        if element in FLOATS:
            edges, usual = np.array(FLOAT_EDGES), self.numbers.normal(0, self.pick([1, 4]), shape)
        else:
            limits = np.iinfo(DTYPES[element])
            numbers = [
                0,
                1,
                -1,
                2,
                -2,
                3,
                7,
                limits.bits - 1,
                limits.bits,
                limits.min,
                limits.max,
                limits.min + 1,
            ]
            edges = np.array([x % 2**64 for x in numbers], np.uint64).astype(limits.dtype)
            usual = self.numbers.integers(limits.min, limits.max, shape, limits.dtype)
        return self.given(
            np.where(self.numbers.random(shape) < 0.6, self.numbers.choice(edges, shape), usual), element
        )

    def sizes(self, numbers):
        """As the operand of a `dynamic_` op."""
        return self.given(np.array(numbers, int), self._hiding.choice(["i32", "i64"]), static=True)

    def constant(self, number, element):
        text = str(number)
        if element == "i1":
            text = str(bool(number)).lower()
        elif element in FLOATS:
            array = np.array(number, DTYPES[element])
            text = f"0x{int(array.view(f'u{array.itemsize}')):0{2 * array.itemsize}X}"
        return self.op("constant", [], (), element, value=f"dense<{text}> : tensor<{element}>")

    def ops(self, name, /, operands, results, regions=(), **properties):
        name = name if "." in name else f"stablehlo.{name}"
        settings = ", ".join(f"{key} = {attribute(x)}" for key, x in properties.items() if x is not None)
        self.lines.append(
            (f"{', '.join(x.name for x in results)} = " if results else "")
            + f'"{name}"({", ".join(x.name for x in operands)})'
            + (f" <{{{settings}}}>" if settings else "")
            + (f" ({', '.join(regions)})" if regions else "")
            + f" : ({', '.join(x.type for x in operands)}) -> ({', '.join(x.type for x in results)})"
        )
        return results

    def op(self, name, operands, shape=None, element=None, regions=(), static=False, **properties):
        """By default, the result is like the last operand."""
        shape, element = operands[-1].shape if shape is None else shape, element or operands[-1].element
        return self.ops(name, operands, [self.value(shape, element, static)], regions, **properties)[0]

    def compare(self, direction, x, y, order=None):
        return self.op(
            "compare",
            [x, y],
            element="i1",
            comparison_direction=f"#stablehlo<comparison_direction {direction}>",
            compare_type=order and f"#stablehlo<comparison_type {order}>",
        )

    def _body(self, likes, body, end):
        outer, self.lines = self.lines, []
        arguments = [self.value((), x) if type(x) is str else self.like(x) for x in likes]
        results = body(*arguments)
        self.ops(end, results, [])
        lines, self.lines = self.lines, outer
        return ", ".join(f"{x.name}: {x.type}" for x in arguments), results, "\n".join(lines)

    def like(self, value):
        return self.value((), "i1")._replace(shape=value.shape, element=value.element, type=value.type)

    def region(self, likes, body):
        """Each of `likes` is a value with an argument's type, or an element type for a tensor of rank 0."""
        arguments, _, lines = self._body(likes, body, "return")
        return f"{{\n{f'^bb0({arguments}):' if arguments else ''}\n{lines}\n}}"

    def function(self, likes, body):
        """Gives its symbol, and its results."""
        arguments, results, lines = self._body(likes, body, "func.return")
        symbol, types = f"@helper{len(self.functions)}", ", ".join(x.type for x in results)
        self.functions.append(f"func.func private {symbol}({arguments}) -> ({types}) {{\n{lines}\n}}\n")
        return symbol, results

    def call(self, operands, body):
        symbol, results = self.function(operands, body)
        return self.ops("func.call", operands, list(map(self.like, results)), callee=symbol)

    def program(self, family, results):
        self.ops("func.return", results, [])
        parameters = ", ".join(f"{x.name}: {x.type}" for x in self.parameters)
        main = f"func.func @main({parameters}) -> ({', '.join(x.type for x in results)}) {{\n"
        text = main + "\n".join(self.lines) + "\n}\n" + "".join(self.functions)
        return Program(family, text, self.arguments, self.rounds, self.unlike_xla)
