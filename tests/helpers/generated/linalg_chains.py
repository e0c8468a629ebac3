"""A few linalg ops in a row, with any indexing maps: on tensors, or on memrefs that may overlap."""

import re
from dataclasses import dataclass
from math import prod

from helpers.generated.bodies import EXACT, Scalar, binary, converted, formula, updated
from helpers.generated.writing import LARGEST_INPUT, Text, listed, shaped

SIZES = [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 7, 8, 8, 12, 13, 13, 16, 16, 17, 23, 24, 31, 32, 37, 64, 67, 131]
MOST_ITERATIONS = 12_000
ELEMENTS = ["f32", "f32", "f32", "f64", "i32", "i32", "i64", "i16", "i8"]


@dataclass
class Array:
    name: str
    shape: list
    element: str
    type: str
    bound: int = LARGEST_INPUT

    @property
    def is_static(self):
        return "?" not in self.type.partition(",")[0]


class Chain(Text):
    def __init__(self, rng, kind, spare):
        """A dimension whose subscript is no plain loop has `spare` elements more than that reaches."""
        super().__init__(rng)
        self.spare = spare
        self.kind, self.arrays, self.loop_counts = kind, [], []
        self.element, self.dynamic = rng.choice(ELEMENTS), rng.choice([0, 0, 0, 0, 0.3, 1, 1])
        self.overlapping = rng.choice([0, 0.5]) if kind == "memref" else 0
        if self.overlapping and self.element[0] == "f":
            self.element = "i32"  # What feeds on itself would outgrow exact floats.
        self.may_alias, self.is_idle = self.element[0] == "i", False

    def parameter(self, shape, element, kind=None):
        kind = kind or self.kind
        type_ = shaped(kind, ["?" if self.chance(self.dynamic) else size for size in shape], element)
        return Array(self.array_parameter(type_, shape, element, self.overlapping), shape, element, type_)

    def dense(self, shape, element):
        type_, numbers = shaped("tensor", shape, element), self.numbers(prod(shape), element)
        contents = (
            f'"0x{(numbers[:1].repeat(numbers.size) if self.chance(0.2) else numbers).tobytes().hex()}"'
        )
        return Array(self.value(f"arith.constant dense<{contents}> : {type_}"), shape, element, type_)

    def window(self, shape, element):
        """A part of a larger array."""
        starts, steps = ([self.rng.choice(options) for _ in shape] for options in ([0, 1, 2], [1, 1, 1, 2]))
        outer = [
            start + size * step + self.rng.randrange(2) for start, size, step in zip(starts, shape, steps)
        ]
        outer = [max(size, start + 1) for size, start in zip(outer, starts)]
        whole_type, lists = shaped(self.kind, outer, element), f"{starts} {list(shape)} {steps}"
        whole = self.array_parameter(whole_type, outer, element, self.overlapping)
        type_ = shaped(self.kind, shape, element)
        if self.kind == "tensor":
            return Array(
                self.value(f"tensor.extract_slice {whole}{lists} : {whole_type} to {type_}"),
                shape,
                element,
                type_,
            )
        strides = [prod(outer[d + 1 :]) for d in range(len(shape))]
        offset = sum(start * stride for start, stride in zip(starts, strides))
        type_ = f"{type_[:-1]}, strided<{[a * b for a, b in zip(strides, steps)]}, offset: {offset}>>"
        return Array(
            self.value(f"memref.subview {whole}{lists} : {whole_type} to {type_}"), shape, element, type_
        )

    def filled(self, shape, element):
        type_ = shaped(self.kind, shape, element)
        room = self.value(f"{'tensor.empty' if self.kind == 'tensor' else 'memref.alloc'}() : {type_}")
        number = self.constant(self.rng.choice([0, 0, 1, -2]), element)
        (name,) = self.linalg(
            f"linalg.fill ins({number} : {element}) outs({room} : {type_})", [(room, type_)]
        )
        return Array(name, shape, element, type_)

    def operand(self, shape, element, is_output=False):
        known = [x for x in self.arrays if (x.shape, x.element) == (shape, element)]
        if known and self.chance(0.6) and (self.kind == "tensor" or (element[0] == "i" and self.may_alias)):
            return self.rng.choice(known)
        makers = [self.parameter] * 4 + [self.filled] * (4 if is_output else 1)
        makers += [self.window] * bool(shape) + [self.dense] * (
            2 if self.kind == "tensor" and prod(shape) else 0
        )
        self.arrays.append(array := self.rng.choice(makers)(shape, element))
        return array

    def linalg(self, text, outputs):
        """Gives the names of what holds its results."""
        if self.kind == "memref":
            self.add(text)
            return [name for name, _ in outputs]
        names = [self.name("t") for _ in outputs]
        self.add(f"{', '.join(names)} = {text} -> ({', '.join(type_ for _, type_ in outputs)})")
        return names

    def loop_sizes(self, known, count):
        while True:
            sizes = [*known, *(self.rng.choice(SIZES) for _ in range(count - len(known)))]
            if prod(max(size, 1) for size in sizes) <= MOST_ITERATIONS or len(known) == count:
                return sizes
            count -= self.chance(0.02)

    def subscripts(self, loop, sizes):
        """Some that use `loop`, each with the size of its dimension."""
        d, size, other = f"d{loop}", sizes[loop], self.rng.randrange(len(sizes))
        step, tile = self.rng.choice([1, 1, 2]), self.rng.choice([2, 2, 3, 4, 8, 16])
        quotient, remainder = (f"{d} floordiv {tile}", -(-size // tile)), (f"{d} mod {tile}", tile)
        unusual = [
            [(f"{d} * {step} + d{other}", max((size - 1) * step + sizes[other], 0))],
            [(f"{d} * {step} + 1", size * step + 1)],
            [(f"{max(size - 1, 0)} - {d}", size)],
            [quotient, remainder],
            [quotient],
            [remainder],
            [(d, size), ("0", 1)],
            [(d, size), (d, size)] if size < 20 else [(d, size), ("1", 2)],
        ]
        return self.rng.choice(unusual) if self.chance(0.2) else [(d, size)]

    def access(self, loops, sizes):
        entries = [entry for loop in loops for entry in self.subscripts(loop, sizes)]
        if len(entries) > len(loops) and self.chance(0.5):
            self.rng.shuffle(entries)
        return entries

    def generic(self, inputs, outputs, sizes, body):
        """Each operand is an array and its subscripts. `body` takes their elements, and gives those to yield."""
        loops, operands = [f"d{loop}" for loop in range(len(sizes))], [*inputs, *outputs]
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(at)})>" for _, at in operands)
        kinds = ", ".join('"parallel"' if all(d in at for _, at in outputs) else '"reduction"' for d in loops)
        groups = (
            f"{word}({', '.join(x.name for x, _ in group)} : {', '.join(x.type for x, _ in group)})"
            for word, group in (("ins", inputs), ("outs", outputs))
            if group
        )
        elements, outer = [Scalar(self.name("x"), x.bound) for x, _ in operands], self.lines
        self.lines = [
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} {' '.join(groups)} {{"
        ]
        self.add(f"^bb0({', '.join(f'{e.name}: {x.element}' for e, (x, _) in zip(elements, operands))}):")
        yielded = body(*elements)
        self.add(
            f"linalg.yield {', '.join(y.name for y in yielded)} : {', '.join(x.element for x, _ in outputs)}\n}}"
        )
        text, self.lines = "\n".join(self.lines), outer
        self.loop_counts.append(len(sizes))
        for name, (x, _), y in zip(
            self.linalg(text, [(x.name, x.type) for x, _ in outputs]), outputs, yielded
        ):
            self.arrays.append(Array(name, x.shape, x.element, x.type, max(y.bound, x.bound)))

    def with_operand(self, entries, element, is_output=False):
        if self.is_idle and self.dynamic == 1 and self.chance(0.5):
            # An op without iterations may have operands that are too small for its subscripts.
            shape = [size if re.fullmatch(r"d\d", at) else 0 for at, size in entries]
            return self.parameter(shape, element), [at for at, _ in entries]
        shape = [size if re.fullmatch(r"d\d", at) else size + self.spare for at, size in entries]
        return self.operand(shape, element, is_output), [at for at, _ in entries]

    def looked_up(self, table, loops):
        """An element that the body reads by itself, where there is one."""
        indices = [self.value(f"linalg.index {self.rng.choice(loops)} : index") for _ in table.shape]
        inside, result = self.value("arith.constant true"), self.name()
        self.add(f'cf.assert {inside}, "never fails"')
        for index, size in zip(indices, table.shape):
            fits = self.value(f"arith.cmpi slt, {index}, {self.constant(size)} : index")
            inside = self.value(f"arith.andi {inside}, {fits} : i1")
        read = "tensor.extract" if self.kind == "tensor" else "memref.load"
        with self.region(f"{result} = scf.if {inside} -> {table.element}", "} else {"):
            element = self.value(f"{read} {table.name}[{', '.join(indices)}] : {table.type}")
            self.add(f"scf.yield {element} : {table.element}")
        self.add(f"scf.yield {self.constant(5, table.element)} : {table.element}\n}}")
        return Scalar(result, 0)

    def named(self):
        """A transpose, a broadcast, a sum or a matmul, by its name."""
        rng, x = self.rng, self.arrays[-1]
        rank, inputs, size = len(x.shape), [x], rng.choice([1, 3, 4, 17])
        order, axis, bound = rng.sample(range(rank), rank), rng.randrange(max(rank, 1)), x.bound
        if prod(x.shape) > 1000 or not rank or x.bound > 1000:
            return
        match rng.choice(["transpose", "transpose", "broadcast", "reduce", *["matmul"] * 3 * (rank == 2)]):
            case "transpose":
                name, shape, ending = "transpose", [x.shape[d] for d in order], f"permutation = {order}"
            case "broadcast":
                name, shape, ending = (
                    "broadcast",
                    [*x.shape[:axis], size, *x.shape[axis:]],
                    f"dimensions = [{axis}]",
                )
            case "reduce":
                name, ending = f"reduce {{arith.add{x.element[0]}}}", f"dimensions = [{axis}]"
                shape, bound = [*x.shape[:axis], *x.shape[axis + 1 :]], bound * x.shape[axis]
            case _:
                inputs.append(self.parameter([x.shape[1], size], x.element))
                name, shape, ending, bound = (
                    "matmul",
                    [x.shape[0], size],
                    "",
                    bound * x.shape[1] * LARGEST_INPUT,
                )
        out, listing = self.filled(shape, x.element), ", ".join
        text = f"linalg.{name} ins({listing(x.name for x in inputs)} : {listing(x.type for x in inputs)}) outs({out.name} : {out.type}) {ending}"
        if self.kind == "memref":
            self.add(text)
        else:
            out.name = self.value(text if ending else f"{text} -> {out.type}", "t")
        out.bound += bound
        self.arrays.append(out)

    def any_generic(self):
        rng, last = self.rng, self.arrays[-1] if self.arrays and self.chance(0.9) else None
        known = last.shape if last else []
        sizes = self.loop_sizes(
            known, max(len(known) + rng.choice([0, 0, 0, 1]), 1) if last else rng.choice([1, 2, 2, 3, 3, 4])
        )
        loops = list(range(len(sizes)))
        order = rng.sample(loops, len(loops)) if self.chance(0.4) else loops
        sizes = [sizes[order.index(loop)] for loop in loops]
        inputs = [(last, [f"d{loop}" for loop in order[: len(known)]])] if last else []

        self.is_idle, tables = 0 in sizes, [x for x in self.arrays if x.shape and x.element[0] == "i"]

        def some_loops(probability):
            kept = [loop for loop in loops if self.chance(probability)]
            return rng.sample(kept, len(kept)) if self.chance(0.25) else kept

        element = self.element if self.overlapping or self.chance(0.85) else rng.choice(ELEMENTS)
        for _ in range(rng.choice([0, 1, 1, 2])):
            inputs.append(self.with_operand(self.access(some_loops(0.8), sizes), self.element))
        outputs = []
        for _ in range(2 if self.chance(0.1) else 1):
            kept = some_loops(rng.choice([1, 0.6]))
            entries = (
                self.access(kept, sizes)
                if self.chance(0.15)
                else [(f"d{loop}", sizes[loop]) for loop in kept]
            )
            outputs.append(self.with_operand(entries, element, is_output=True))
        if unsized := [loop for loop in loops if not any(f"d{loop}" in at for _, at in inputs + outputs)]:
            inputs.append(self.with_operand([(f"d{loop}", sizes[loop]) for loop in unsized], self.element))

        def body(*elements):
            terms = [converted(self, e, x.element, element) for e, (x, _) in zip(elements, inputs)]
            if self.chance(0.2):
                position = Scalar(self.value(f"linalg.index {rng.choice(loops)} : index"), max(sizes))
                terms.append(converted(self, position, "index", element))
            if tables and self.chance(0.15):
                table = rng.choice(tables)
                terms.append(converted(self, self.looked_up(table, loops), table.element, element))
            yielded = []
            for total, (_, at) in zip(elements[len(inputs) :], outputs):
                trips = prod(size for loop, size in enumerate(sizes) if f"d{loop}" not in at)
                term = formula(self, terms, element)
                reduces = any(f"d{loop}" not in at for loop in loops)
                yielded.append(
                    updated(self, total, term, element, trips) if reduces or self.chance(0.2) else term
                )
            return yielded

        self.generic(inputs, outputs, sizes, body)

    def contraction(self):
        """A matmul or a convolution, perhaps of narrow integers, perhaps with an operand that is packed by hand."""
        rng, last = self.rng, self.arrays[-1] if self.arrays else None
        takes_last = last and len(last.shape) == 2 and last.bound < 100
        narrow = last.element if takes_last else self.element
        element = "i32" if narrow in ("i8", "i16") and self.chance(0.85) else narrow
        m, k = (
            last.shape
            if takes_last
            else (rng.choice([0, 1, 3, 12, 13, 17, 25]), rng.choice([0, 1, 2, 6, 7, 8, 18]))
        )
        n, taps = rng.choice(SIZES), 1 if takes_last else rng.choice([1, 1, 1, 2, 3])
        sizes, tile = [m, n, taps, k] if taps > 1 else [m, n, k], rng.choice([4, 8, 16])
        self.is_idle = 0 in sizes
        row, column, depth = ("d0", m), ("d1", n), (f"d{len(sizes) - 1}", k)
        panels, places = (f"d1 floordiv {tile}", -(-n // tile)), (f"d1 mod {tile}", tile)
        pairs, sides = (f"{depth[0]} floordiv 2", -(-k // 2)), (f"{depth[0]} mod 2", 2)
        layouts = (
            [[depth, column]] * 4 + [[column, depth]] * 2 + [[panels, depth, places], [pairs, sides, column]]
        )
        layouts += [
            [pairs, column, sides],
            [panels, pairs, places, sides],
            rng.sample([panels, pairs, places, sides], 4),
        ]
        left = (
            [("d0 + d2", m + taps - 1), depth]
            if taps > 1
            else rng.choice([[row, depth]] * 3 + [[depth, row]])
        )
        inputs = [
            (last, ["d0", "d2"]) if takes_last else self.with_operand(left, narrow),
            self.with_operand([("d2", taps)] * (taps > 1) + rng.choice(layouts), narrow),
        ]
        output = self.with_operand([row, column], element, is_output=True)

        def body(a, b, total):
            factors = [converted(self, x, narrow, element) for x in (a, b)]
            if narrow == "i8" and self.chance(0.5):
                factors[0] = binary(self, factors[0], Scalar(self.constant(-3, element), 3), element, "subi")
            product = binary(self, *factors, element, f"mul{element[0]}")
            bound = total.bound + k * taps * product.bound
            name = "maximumf" if element[0] == "f" and bound > EXACT else f"add{element[0]}"
            return [Scalar(binary(self, total, product, element, name).name, min(bound, EXACT))]

        self.generic(inputs, [output], sizes, body)

    def derive(self, x, expression, shape):
        type_ = shaped("tensor", shape, x.element)
        self.arrays.append(
            Array(self.value(expression.replace("RESULT", type_), "t"), shape, x.element, type_, x.bound)
        )

    def rearrangement(self):
        """A pad, a slice, an insertion, a reshape or a concatenation."""
        rng, x = self.rng, self.arrays[-1]
        if not (x.is_static and x.shape and 0 < prod(x.shape) < 1000):
            return
        low, high = ([rng.choice([0, 0, 1, 2]) for _ in x.shape] for _ in range(2))
        larger, ones, rank = (
            [sum(sizes) for sizes in zip(x.shape, low, high)],
            [1] * len(x.shape),
            len(x.shape),
        )
        match rng.choice(["pad", "pad", "slice", "insert", "collapse", "expand", "concat"]):
            case "pad":
                border, indices = (
                    self.constant(rng.choice([0, 2]), x.element),
                    [self.name("i") for _ in x.shape],
                )
                body = (
                    f"^bb0({', '.join(f'{i}: index' for i in indices)}):\ntensor.yield {border} : {x.element}"
                )
                self.derive(
                    x, f"tensor.pad {x.name} low{low} high{high} {{\n{body}\n}} : {x.type} to RESULT", larger
                )
            case "slice":
                starts = [min(start, size - 1) for start, size in zip(low, x.shape)]
                shape = [rng.randint(1, size - start) for size, start in zip(x.shape, starts)]
                self.derive(
                    x, f"tensor.extract_slice {x.name}{starts} {shape} {ones} : {x.type} to RESULT", shape
                )
            case "insert":
                whole = self.operand(larger, x.element)
                lists, name = f"{low} {x.shape} {ones}", self.name("t")
                self.add(
                    f"{name} = tensor.insert_slice {x.name} into {whole.name}{lists} : {x.type} into {whole.type}"
                )
                self.arrays.append(Array(name, larger, x.element, whole.type, max(x.bound, whole.bound)))
            case "collapse" if rank > 1:
                groups, shape = [[0, 1], *([d] for d in range(2, rank))], [prod(x.shape[:2]), *x.shape[2:]]
                self.derive(x, f"tensor.collapse_shape {x.name} {groups} : {x.type} into RESULT", shape)
            case "expand":
                part = rng.choice([n for n in range(1, x.shape[0] + 1) if x.shape[0] % n == 0])
                groups, shape = (
                    [[0, 1], *([d + 1] for d in range(1, rank))],
                    [part, x.shape[0] // part, *x.shape[1:]],
                )
                self.derive(
                    x,
                    f"tensor.expand_shape {x.name} {groups} output_shape {shape} : {x.type} into RESULT",
                    shape,
                )
            case "concat":
                axis = rng.randrange(rank)
                shape = [size * (2 if d == axis else 1) for d, size in enumerate(x.shape)]
                self.derive(
                    x, f"tensor.concat dim({axis}) {x.name}, {x.name} : ({x.type}, {x.type}) -> RESULT", shape
                )

    def swap_with_memory(self):
        """Writes the last tensor into a buffer, whose old contents become the next tensor."""
        x = self.arrays[-1]
        buffer = x.type.replace("tensor", "memref")
        name, restrict = (
            self.array_parameter(buffer, x.shape, x.element),
            self.rng.choice(["restrict", "restrict", ""]),
        )
        old = self.value(f"bufferization.to_tensor {name} {restrict} : {buffer} to {x.type}", "t")
        self.arrays.append(Array(old, x.shape, x.element, x.type))
        if self.chance(0.7):
            self.any_generic()
        self.add(
            f"bufferization.materialize_in_destination {x.name} in writable {name} : ({x.type}, {buffer}) -> ()"
        )

    def repeated(self):
        """A loop that carries the last tensor."""
        x, known = self.arrays[-1], list(self.arrays)
        if x.element[0] == "f":
            return
        self.is_idle = False
        bounds = [self.constant(number) for number in (0, self.rng.choice([0, 1, 3]), 1)]
        name, carried = self.name("t"), Array(self.name("t"), x.shape, x.element, x.type)
        header = "{} = scf.for {} = {} to {} step {}".format(name, self.name("i"), *bounds)
        with self.region(f"{header} iter_args({carried.name} = {x.name}) -> ({x.type})"):
            loops = [f"d{loop}" for loop in range(len(x.shape))]
            inputs = [
                (self.rng.choice([carried, x]), loops),
                self.with_operand(self.access(range(len(loops)), x.shape), x.element),
            ]
            self.generic(
                inputs,
                [(self.rng.choice([carried, x]), loops)],
                x.shape,
                lambda *terms: [formula(self, terms, x.element)],
            )
            self.add(f"scf.yield {self.arrays[-1].name} : {x.type}")
        self.arrays = [*known, Array(name, x.shape, x.element, x.type)]

    def schedule(self):
        rng = self.rng

        def count():
            return max(rng.choice(self.loop_counts), 1)

        def permutation(length):
            return listed(rng.sample(range(length), length))

        def tiles():
            return f"linalg-tile{{sizes={listed(rng.choice([0, 1, 2, 3, 4, 8]) for _ in range(count()))}}}"

        stages = [
            (0.3, "linalg-generalize-named-ops,linalg-drop-unit-dims"),
            (0.2, "cse,canonicalize"),
            (0.3, "fold-constants,narrow-factors,sink-transposes"),
            (0.4, "linalg-fuse"),
            (0.5, f"linalg-interchange{{order={permutation(count())}}}"),
            (0.3, f"pack-operands{{width={rng.choice([0, 4, 5, 8, 16])}}}"),
            (0.45, tiles()),
            (0.1, tiles()),
            (0.15, "parallelize"),
            (
                0.55,
                f"linalg-vectorize{{width={rng.choice([0, 0, 1, 2, 3, 4, 8, 16])} rows={rng.choice([0, 0, 1, 2, 3])}}}",
            ),
            (0.3, "dce,bufferize,fuse-loops,parallelize"),
            (
                0.2,
                f"lower-to-loops,raise-scf-to-affine,affine-loop-interchange{{order={permutation(count())}}}",
            ),
            (0.1, "lower-to-loops,cse,licm,canonicalize"),
        ]
        return [passes for probability, passes in stages if self.chance(probability)] or ["linalg-vectorize"]


def _chain(rng, kind, steps, spare):
    chain = Chain(rng, kind, spare)
    rng.choice([chain.any_generic, chain.any_generic, chain.contraction])()
    for _ in range(rng.choice([0, 1, 1, 2, 3])):
        rng.choice(steps)(chain)
    return chain


def on_tensors(rng, spare=0):
    steps = (
        [Chain.any_generic] * 6
        + [Chain.rearrangement, Chain.named] * 3
        + [Chain.contraction, Chain.swap_with_memory, Chain.repeated]
    )
    chain = _chain(rng, "tensor", steps, spare)
    results = [chain.arrays[-1], *(x for x in chain.arrays[:-1] if chain.chance(0.1))]
    return chain.program([(x.name, x.type) for x in results], chain.schedule())


def on_memrefs(rng, spare=0):
    chain = _chain(rng, "memref", [Chain.any_generic] * 4 + [Chain.contraction, Chain.named], spare)
    results = {
        x.name: x.type for x in chain.arrays if not x.name.startswith("%a") and "strided" not in x.type
    }
    return chain.program(list(results.items()), chain.schedule())
