"""Seeded pairs of a structured op and a transform script that pads, packs, splits, peels or unrolls it."""

import random
import re
from dataclasses import dataclass

import numpy as np

ANY = "!transform.any_op"
SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 16)
DTYPES = {"f32": np.float32, "f16": np.float16, "i32": np.int32, "i8": np.int8}

# The subscripts of each operand, and a body over %x, %y and %acc. `F|I` is for floats or integers.
GENERICS = {
    "sum": ("ik i", "%r = arith.addf|addi %x, %acc : T"),
    "column_max": ("kj j", "%r = arith.maximumf|maxsi %x, %acc : T"),
    "total": ("kl ", "%r = arith.addf|addi %acc, %x : T"),
    "least": ("ikl i", "%r = arith.minnumf|minui %acc, %x : T"),
    "dot": ("ik k i", "%p = arith.mulf|muli %x, %y : T\n%r = arith.subf|subi %acc, %p : T"),
    "scaled": ("ik i i", "%p = arith.mulf|muli %x, %y : T\n%r = arith.addf|addi %acc, %p : T"),
    "add": ("ij ji ij", "%r = arith.addf|addi %x, %y : T"),
    "weighted": (
        "ik i",
        "%k = linalg.index 1 : index\n%n = arith.index_cast %k : index to i64\n"
        "%w = arith.sitofp|trunci %n : i64 to T\n%p = arith.mulf|muli %x, %w : T\n%r = arith.addf|addi %acc, %p : T",
    ),
    "ordered": ("ik i", "%r = arith.subf|subi %x, %acc : T"),
}
NAMED = {"matmul": "ik kj ij", "batch_matmul": "bik bkj bij", "matvec": "ik k i"}


@dataclass
class Schedule:
    text: str
    arguments: list


class _Script:
    def __init__(self, rng, name, extents, reduces, element):
        self.rng, self.extents, self.reduces, self.element = rng, extents, reduces, element
        self.lines, self.handles, self.loops = [], 0, []
        (self.op,) = self.emit(f'structured.match ops{{["{name}"]}} in %root', 1)

    def emit(self, text, results, operands=ANY, types=None):
        names = [f"%h{self.handles + number}" for number in range(results)]
        self.handles += results
        signature = f"({operands}) -> ({types or ', '.join([ANY] * results)})"
        self.lines.append(f"{', '.join(names)} = transform.{text} : {signature}")
        return names

    def sizes(self, wanted=(True, False)):
        """At least one is not 0, if any loop's being a reduction is `wanted`."""
        loops = [loop for loop, reduces in enumerate(self.reduces) if reduces in wanted] or [0]
        chosen = self.rng.sample(loops, self.rng.randint(1, len(loops)))
        return [self.rng.choice((1, 2, 3, 4, 8)) * (loop in chosen) for loop in range(len(self.reduces))]

    def tile(self):
        sizes = self.sizes()
        self.op, *self.loops = self.emit(
            f"structured.tile_using_for {self.op} tile_sizes {sizes}", 1 + np.count_nonzero(sizes)
        )

    def forall(self):
        how = self.rng.choice(("tile_sizes", "num_threads"))
        self.op, _ = self.emit(f"structured.tile_using_forall {self.op} {how} {self.sizes([False])}", 2)

    def pad(self):
        sizes = {loop: size for loop, size in enumerate(self.sizes()) if size}
        multiples = self.rng.choice(("", f"pad_to_multiple_of {list(sizes.values())}"))
        copy = self.rng.choice(("none", "linalg.copy", "bufferization.materialize_in_destination"))
        nofold = [self.rng.randint(0, 1) for _ in range(2)]
        options = f'padding_dimensions = {list(sizes)}, nofold_flags = {nofold}, copy_back_op = "{copy}"'
        self.op, _, _ = self.emit(f"structured.pad {self.op} {multiples} {{{options}}}", 3)

    def hoist(self):
        (pad,) = self.emit(f"get_producer_of_operand {self.op}[0]", 1)
        order = self.rng.choice(("", "", ", transpose by [1, 0]"))
        self.emit(f"structured.hoist_pad {pad} by {self.rng.randint(1, len(self.loops))} loops{order}", 1)

    def pack(self):
        (self.op,) = self.emit(f"structured.pack {self.op} packed_sizes = {self.sizes()}", 1)

    def transpose(self):
        (pack,) = self.emit(f"get_producer_of_operand {self.op}[0]", 1)
        order = self.rng.choice(("outer_perm", "inner_perm"))
        text = f"structured.pack_transpose {pack} with_compute_op({self.op}) {order} = [1, 0]"
        self.op, _, _ = self.emit(text, 3, f"{ANY}, {ANY}")

    def lower(self):
        made = {
            "pack": "tensor.pad tensor.expand_shape linalg.transpose",
            "unpack": "tensor.empty linalg.transpose tensor.collapse_shape tensor.extract_slice",
        }
        for name, ops in made.items():
            kind, types = f'!transform.op<"linalg.{name}">', [f'!transform.op<"{op}">' for op in ops.split()]
            (found,) = self.emit(f'structured.match ops{{["linalg.{name}"]}} in %root', 1, ANY, kind)
            self.emit(f"structured.lower_{name} {found}", len(types), kind, ", ".join(types))

    def lanes(self):
        text = f"structured.tile_reduction_using_for {self.op} by tile_sizes = {self.sizes([True])}"
        _, self.op, _, *self.loops = self.emit(text, 4)

    def threads(self):
        how = self.rng.choice(("tile_sizes", "num_threads"))
        self.emit(f"structured.tile_reduction_using_forall {self.op} by {how} = {self.sizes([True])}", 4)

    def split(self):
        size = self.extents[self.reduces.index(True) if True in self.reduces else 0]
        factor = self.rng.choice([n for n in range(2, size + 1) if size % n == 0] or [2])
        flag = self.rng.choice(("", ", inner_parallel", ", use_scaling_algorithm"))
        options = f"split_factor = {factor}, insert_split_dimension = {self.rng.randint(0, 1)}{flag}"
        self.emit(f"structured.split_reduction {self.op} {{{options}}}", 4)

    def _take_loop(self):
        del self.loops[self.rng.randint(1, len(self.loops)) :]
        return self.loops.pop()

    def peel(self):
        if self.loops:
            kind, cast = '!transform.op<"scf.for">', f"%for{self.handles}"
            self.lines.append(f"{cast} = transform.cast {self._take_loop()} : {ANY} to {kind}")
            self.emit(f"loop.peel {cast} {self.rng.choice(('', '', '{peel_front = true}'))}", 2, kind)

    def unroll(self):
        if self.loops:
            factor = self.rng.randint(1, 4)
            self.lines.append(f"transform.loop.unroll {self._take_loop()} {{factor = {factor}}} : {ANY}")

    def coalesce(self):
        self.emit(f"loop.coalesce {self.loops[0]}", 1)

    def canonicalize(self):
        (function,) = self.emit('structured.match ops{["func.func"]} in %root', 1)
        more = self.rng.choice(
            ("", "scf.for_loop_canonicalization", "tensor.merge_consecutive_insert_extract_slice")
        )
        patterns = "\n".join(
            f"transform.apply_patterns.{name}" for name in ("canonicalization", more) if name
        )
        self.lines.append(f"transform.apply_patterns to {function} {{\n{patterns}\n}} : {ANY}")


RECIPES = [
    "pad", "tile pad", "tile tile pad", "forall pad", "tile pad peel", "tile pad hoist",
    "pack", "pack transpose", "pack lower", "pack transpose lower", "tile pack",
    "lanes", "lanes peel", "forall lanes", "threads", "split", "tile split",
    "tile peel", "tile peel peel", "tile unroll", "tile peel unroll", "tile unroll peel", "tile tile peel",
    "tile coalesce", "forall tile",
]  # fmt: skip


def _payload(kind, subscripts, loops, types, element):
    *inputs, output = types
    names = ["%a", "%b"][: len(inputs)]
    operands = f"ins({', '.join(names)} : {', '.join(inputs)}) outs(%c : {output})"
    op = f"linalg.{kind} {operands}"
    if kind in GENERICS:
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(own)})>" for own in subscripts)
        iterators = ", ".join('"parallel"' if loop in subscripts[-1] else '"reduction"' for loop in loops)
        body = re.sub(r"(\w+)\|(\w+)", r"\1" if element[0] == "f" else r"\2", GENERICS[kind][1])
        arguments = ", ".join(f"{name}: T" for name in (*["%x", "%y"][: len(inputs)], "%acc"))
        region = f"{{\n^bb0({arguments}):\n{body}\nlinalg.yield %r : T\n}}".replace("T", element)
        op = (
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} {operands} {region}"
        )
    parameters = ", ".join(f"{name}: {type_}" for name, type_ in zip([*names, "%c"], types))
    return (
        f"func.func @main({parameters}) -> {output} {{\n%out = {op} -> {output}\nreturn %out : {output}\n}}"
    )


def schedule(seed):
    rng = random.Random(seed)
    kind, element = rng.choice([*GENERICS, *NAMED, *NAMED]), rng.choice(list(DTYPES))
    subscripts = (NAMED.get(kind) or GENERICS[kind][0]).split(" ")
    loops = sorted(set("".join(subscripts)))
    dynamic = {loop for loop in loops if seed % 3 == 0 and rng.random() < 0.6}
    extents = {loop: rng.choice((0, *SIZES) if loop in dynamic else SIZES) for loop in loops}
    shapes = [[extents[loop] for loop in own] for own in subscripts]
    types = [
        f"tensor<{''.join('?x' if loop in dynamic else f'{extents[loop]}x' for loop in own)}{element}>"
        for own in subscripts
    ]
    name, reduces = "generic" if kind in GENERICS else kind, [loop not in subscripts[-1] for loop in loops]
    script = _Script(rng, f"linalg.{name}", list(extents.values()), reduces, element)
    for action in RECIPES[seed % len(RECIPES)].split() + ["canonicalize"] * rng.randint(0, 1):
        getattr(script, action)()
    lines = "\n".join(script.lines)
    text = f"""{_payload(kind, subscripts, loops, types, element)}
module attributes {{transform.with_named_sequence}} {{
transform.named_sequence @__transform_main(%root: {ANY} {{transform.readonly}}) {{
{lines}
transform.yield
}}
}}"""
    numbers = np.random.default_rng(seed)
    return Schedule(text, [np.asarray(numbers.integers(-3, 3, shape), DTYPES[element]) for shape in shapes])
