"""Operands that an op can do without."""

from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.indexing_maps import gives_every_size
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.generics import copy_of_body
from mlirnb.passes.structured.tiles import iteration_space
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _needed_reads(structured: Structured) -> list[tuple[SSAValue, AffineMap]]:
    """Each input with its map, once. One that the body ignores stays only if no other gives the size of a loop."""
    reads = list(zip(structured.inputs, structured.maps))
    used = {read for read, element in zip(reads, structured.body.args) if element.first_use}
    needed = list(dict.fromkeys(reads))
    for read in [read for read in needed if read not in used]:
        others = [other for other in needed if other != read]
        maps = [*(map_ for _, map_ in others), *structured.maps[len(reads) :]]
        needed = others if gives_every_size(maps, len(structured.iterators)) else needed
    return needed


@pattern
def erase_unnecessary_inputs(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """An input that the body ignores can go, and so can one that repeats another."""
    structured, b = Structured.of(op), IndexBuilder(rewriter)
    if len(needed := _needed_reads(structured)) == len(structured.inputs):
        raise NoMatch("it needs each of its inputs")
    iteration_space(b, structured)

    def body(*elements: Term) -> list[SSAValue]:
        read = dict(zip(needed, (x.value for x in elements)))
        arguments = [
            *map(read.get, zip(op.inputs, structured.maps)),
            *(x.value for x in elements[len(needed) :]),
        ]
        return copy_of_body(b, structured, arguments, AffineMap.identity(len(structured.iterators)).results)

    maps = [*(map_ for _, map_ in needed), *structured.maps[len(op.inputs) :]]
    inputs = [value for value, _ in needed]
    rewriter.replace_with(op, *b.generic_with_maps(inputs, op.outputs, maps, structured.iterators, body))


@pattern(on=["linalg.pack", "linalg.unpack"])
def skip_packing_of_empty(op: Any, rewriter: Rewriter, *, only_user: bool = False) -> None:
    """An empty tensor has no contents to move, so the destination will do as it is."""
    if not isinstance(op.source.owner, tensor.EmptyOp):
        raise NoMatch(f"{name_of(op.source)} is no empty tensor")
    if only_user and not op.source.has_one_use():
        raise NoMatch(f"{name_of(op.source)} has other users")
    if op.name == "linalg.pack" and op.padding is not None:
        raise NoMatch("its padding has a value")
    rewriter.replace_with(op, op.dest)
