"""Writes the line of a transform script for each step that is made on an op."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.analysis.indexing_maps import is_projection
from mlirnb.dialects import linalg
from mlirnb.ir.types import DYNAMIC
from mlirnb.passes.structured.partial_reductions import tile_reduction
from mlirnb.passes.structured.splitting import split
from mlirnb.passes.structured.tiling import tile_using_for
from mlirnb.passes.structured.vectorizing import vectorize
from mlirnb.rewrite import Pattern

HANDLE, ZERO = "!transform.any_op", AffineExpr.constant(0)
NO_VECTORS = (
    "The try made vectors of the innermost tiles, but this script does not: "
    "MLIR vectorizes no linalg.generic with a subscript such as d0 * 2 + d1."
)
NO_SPLIT = "Where the try split off the rest of a loop of dynamic size, this script has a shorter last tile."
TO_CONTRACTIONS = (
    "vector.transfer_permutation_patterns",
    "vector.reduction_to_contract",
    "vector.lower_masked_transfers",
    "canonicalization",
)
TO_MULTIPLY_ADDS = ("vector.lower_contraction", "vector.lower_outerproduct")


@dataclass(frozen=True)
class Facts:
    """What must be known of an op before a step erases it."""

    handle: str
    sizes: Sequence[int]
    maps: Sequence[AffineMap]
    gathers: bool
    is_on_tensors: bool

    def has_plain_subscripts(self, without: Collection[int] = ()) -> bool:
        """Whether each is a loop of its own or 0, once the loops `without` are gone."""
        count = len(self.sizes)
        loops = [ZERO if loop in without else AffineExpr.dimension(loop) for loop in range(count)]
        for map_ in self.maps:
            subscripts = [x for x in map_.replace_dims_and_symbols(loops, [], count, 0).results if x != ZERO]
            if not is_projection(AffineMap(count, 0, tuple(subscripts))):
                return False
        return True


class ScriptWriter:
    def __init__(self) -> None:
        self.handles: dict[Operation, str] = {}
        """For each op that the script can reach, the name of its handle."""
        self.omissions: dict[str, None] = {}
        """Where the script departs from the steps."""
        self._lines: list[str] = []
        self._uses = Counter[str]()
        self._loop_around: dict[str, str] = {}
        self._vectorized: list[Facts] = []

    def _name(self, stem: str) -> str:
        self._uses[stem] += 1
        return f"%{stem}{self._uses[stem] if self._uses[stem] > 1 else ''}"

    def _write(self, stems: Sequence[str], text: str) -> list[str]:
        """An op of one operand, with a result for each of `stems`. Gives their names."""
        names = [self._name(stem) for stem in stems]
        results = HANDLE if len(names) == 1 else f"({', '.join([HANDLE] * len(names))})"
        self._lines += [f"{', '.join(names)} = transform.{text}", f"    : ({HANDLE}) -> {results}"]
        return names

    def _apply(self, target: str, patterns: Sequence[str]) -> None:
        inside = [f"  transform.apply_patterns.{name}" for name in patterns]
        self._lines += [f"transform.apply_patterns to {target} {{", *inside, f"}} : {HANDLE}"]

    def find(self, name: str, position: int, count: int) -> str:
        """The op at that position among the `count` that have this name."""
        (found,) = self._write(["all" if count > 1 else "op"], f'structured.match ops{{["{name}"]}} in %root')
        if count == 1:
            return found
        others = position + 2 < count
        stems = ["other"] * position + ["op"] + ["other"] * (position + 1 < count)
        overflow = f" {{overflow_result = {position + 1}}}" if others else ""
        return self._write(stems, f"split_handle {found}{overflow}")[position]

    def generalize(self, handle: str) -> str:
        return self._write(["generic"], f"structured.generalize {handle}")[0]

    def interchange(self, handle: str, order: Sequence[int]) -> str:
        text = f"structured.interchange {handle} iterator_interchange = {list(order)}"
        return self._write(["reordered"], text)[0]

    def facts_of(self, op: Operation) -> Facts | None:
        if op not in self.handles:
            return None
        structured = linalg.Structured.of(op)
        gathers = any(inner.name == "tensor.extract" for inner in structured.body.ops)
        return Facts(self.handles[op], structured.loop_sizes(), structured.maps, gathers, bool(op.results))

    def write_step(self, pattern: Pattern, op: Facts, made: Any) -> None:
        """`made` is what the pattern returned."""
        writers = {
            split.definition: self._split,
            tile_using_for.definition: self._tile,
            tile_reduction.definition: self._tile_reduction,
            vectorize.definition: self._vectorize,
        }
        if write := writers.get(pattern.definition):
            write(op, made, **pattern.rewrite.keywords)  # pyright: ignore
        elif isinstance(made, linalg.StructuredOp):
            self.handles[made] = op.handle  # It only got another destination.

    def _split(self, op: Facts, parts: Sequence[Operation], loop: int, multiple: int) -> None:
        if (size := op.sizes[loop]) == DYNAMIC:
            self.handles[parts[0]], self.omissions[NO_SPLIT] = op.handle, None
            return
        both, point = self._name("parts"), size - size % multiple
        self._lines.append(
            f"{both} = transform.structured.split {op.handle} after {point} {{dimension = {loop}}} : {HANDLE}"
        )
        self.handles.update(zip(parts, self._write(["whole", "rest"], f"split_handle {both}")))

    def _tile(self, op: Facts, tiled: Any, sizes: Sequence[int], order: Sequence[int]) -> None:
        nesting = list(dict.fromkeys([*order, *range(len(sizes))]))
        loops = [loop for loop in nesting if sizes[loop]]
        reordered = "" if loops == sorted(loops) else f" interchange = {nesting}"
        text = f"structured.tile_using_for {op.handle} tile_sizes {list(sizes)}{reordered}"
        tile, *names = self._write(["tile", *["loop"] * len(loops)], text)
        self.handles[tiled.op], self._loop_around[tile] = tile, names[-1]

    def _tile_reduction(self, op: Facts, partial: Any, sizes: Sequence[int]) -> None:
        loops = [loop for loop, size in enumerate(sizes) if size]
        text = f"structured.tile_reduction_using_for {op.handle} reduction_dims = {loops} by tile_sizes = {list(sizes)}"
        names = self._write([*["start"] * len(partial.fills), "partial", "merge", "loop"], text)
        self.handles.update(zip([*partial.fills, partial.op, *partial.merges], names))
        self._loop_around[self.handles[partial.op]] = names[-1]

    def _vectorize(self, op: Facts, _: Any, sizes: Sequence[int]) -> None:
        if op.has_plain_subscripts():
            target = f"{op.handle} vector_sizes {list(sizes)}" if sizes else op.handle
        elif not (target := self._without_windows(op)):
            self.omissions[NO_VECTORS] = None
            return
        options = " {vectorize_nd_extract}" if op.gathers else ""
        self._lines.append(f"transform.structured.vectorize {target}{options} : {HANDLE}")
        self._vectorized.append(op)

    def _without_windows(self, op: Facts) -> str | None:
        """MLIR vectorizes no subscript such as `d0 + d1`. But where a tile has one term of the window, `d1` can go."""
        units, loop = [d for d, size in enumerate(op.sizes) if size == 1], self._loop_around.get(op.handle)
        if not (loop and op.is_on_tensors and DYNAMIC not in op.sizes and op.has_plain_subscripts(units)):
            return None
        self._apply(loop, ["linalg.fold_unit_extent_dims_via_slices"])
        return self._write(["term"], f'structured.match ops{{["linalg.generic"]}} in {loop}')[0]

    def function_around(self, handle: str) -> str:
        return self._write(["function"], f"get_parent_op {handle} {{isolated_from_above}}")[0]

    def lower_vectors(self, function: str) -> None:
        """Forms contractions, keeps their accumulators in registers, and turns them into multiply-adds."""
        if not self._vectorized:
            return
        self._apply(function, TO_CONTRACTIONS)
        self._lines.append(f"transform.apply_cse to {function} : {HANDLE}")
        if self._vectorized[0].is_on_tensors:
            (loops,) = self._write(["loops"], f'structured.match ops{{["scf.for"]}} in {function}')
            self._lines.append(f"transform.apply_licm to {loops} : {HANDLE}")
            self._lines.append(f"transform.loop.hoist_loop_invariant_subsets {loops} : {HANDLE}")
        self._apply(function, TO_MULTIPLY_ADDS)

    def text(self) -> str:
        body = [*self._lines, "transform.yield"]
        return "\n".join(
            [
                "module attributes {transform.with_named_sequence} {",
                f"  transform.named_sequence @__transform_main(%root: {HANDLE} {{transform.readonly}}) {{",
                *(f"    {line}" for line in body),
                "  }",
                "}\n",
            ]
        )
