"""The affine dialect's ops."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects import affine
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, i64
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.affine.syntax import (
    Applied,
    Bound,
    ParallelBounds,
    Subscripts,
    input_count,
    parallel_bounds,
)
from mlirnb.dialects.control import RESULTS, YIELDS, branch
from mlirnb.dialects.memref import PREFETCH, PREFETCH_TEXT
from mlirnb.ir.declaring import Body, adaptor_of, declare
from mlirnb.ir.declaring.properties import NUMBERS, PROPERTY_TYPES, REDUCTIONS, PropertyType, number
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import require, verifies
from mlirnb.ir.types import DYNAMIC, element_of, index, is_float, rank_of


def _list_of(entry: PropertyType, quote: str = "") -> PropertyType:
    def write(printer: Any, array: Any) -> None:
        for position, attribute in enumerate(array):
            with printer.delimited(", " * bool(position) + quote, quote):
                entry.write(printer, attribute)

    return PropertyType(
        f"a list, each entry {entry.description}",
        lambda array: NUMBERS.accepts(array) and all(map(entry.accepts, array)),
        lambda parser: ArrayAttr(
            parser.parse_comma_separated_list(parser.Delimiter.NONE, lambda: entry.read(parser))
        ),
        write,
        ArrayAttr([]),
    )


PROPERTY_TYPES |= {
    "step": number(index, default=1),
    "steps": _list_of(number(i64)),
    "reductions": _list_of(PROPERTY_TYPES["reduction"], '"'),
}
ACCESS, SUBSCRIPTS = "memref:memref indices*:index #map:map", {"at": Subscripts()}
BASIS = "dynamic_basis*:index #static_basis:i64s"


def _unit_steps(look_up: Any) -> dict[str, Any]:
    return {"steps": ArrayAttr([IntegerAttr(1, i64)] * len(look_up("#lowerBoundsGroups")))}


# fmt: off
declare("affine.apply min max", "arguments*:index #map:map -> result:index", "$map {}",
        pieces={"map": Applied("map", "arguments")})
declare("affine.yield", "arguments*", YIELDS, inside="affine.for affine.if affine.parallel")
declare("affine.for",
        "lower*:index upper*:index inits*=res #lowerBoundMap:map #upperBoundMap:map #step:step -> res*",
        "&counter = $lower to $upper |step #step| |iter_args(&carried=%inits) -> !(res)| {body} {}",
        pieces={"lower": Bound("lowerBoundMap", "lower", "max"), "upper": Bound("upperBoundMap", "upper", "min")},
        bodies=[Body("body", "counter:index carried*=res", "affine.yield", implicit=True)])
declare("affine.if", "args*:index #condition:set -> res*", f"$set {RESULTS} {{then}} |else {{otherwise}}| {{}}",
        pieces={"set": Applied("condition", "args")},
        bodies=[branch("then", "affine.yield"), branch("otherwise", "affine.yield", "?")])
declare("affine.parallel",
        "map_operands*:index #reductions:reductions #lowerBoundsMap:map #lowerBoundsGroups:elements "
        "#upperBoundsMap:map #upperBoundsGroups:elements #steps:steps -> res*",
        f" (&counters) = $lower to $upper |step (#steps)| |reduce (#reductions)| {RESULTS} {{body}} {{}}",
        pieces={"lower": ParallelBounds("lower", "max"), "upper": ParallelBounds("upper", "min")},
        bodies=[Body("body", "counters*:index", "affine.yield", implicit=True)], implied=_unit_steps)
declare("affine.load", f"{ACCESS} -> result=element(memref)", "%memref$at {} : !memref",
        pieces=SUBSCRIPTS, effect="reads")
declare("affine.store", f"value=element(memref) {ACCESS}", "%value, %memref$at {} : !memref",
        pieces=SUBSCRIPTS, effect="writes")
declare("affine.vector_load", f"{ACCESS} -> result:vector", "%memref$at {} : !memref, !result",
        pieces=SUBSCRIPTS, effect="reads")
declare("affine.vector_store", f"value:vector {ACCESS}", "%value, %memref$at {} : !memref, !value",
        pieces=SUBSCRIPTS, effect="writes")
declare("affine.prefetch", f"{ACCESS} {PREFETCH}", f"%memref$at, {PREFETCH_TEXT}", pieces=SUBSCRIPTS, effect="writes")
declare("affine.delinearize_index", f"linear_index:index {BASIS} -> multi_index*:index",
        "%linear_index into (%dynamic_basis/static_basis) {} : !multi_index")
declare("affine.linearize_index", f"multi_index*:index {BASIS} #disjoint:switch -> linear_index:index",
        "|disjoint#disjoint| [%multi_index] by (%dynamic_basis/static_basis) {} : !linear_index")
# fmt: on

ACCESSES = [f"affine.{name}" for name in ("load", "store", "vector_load", "vector_store", "prefetch")]
WITH_MAPS = [*ACCESSES, *(f"affine.{name}" for name in ("apply", "min", "max", "for", "if", "parallel"))]


def applied_maps(op: Operation) -> Iterator[tuple[Any, Sequence[SSAValue]]]:
    """Each map or set of an affine op, with the values that it is applied to."""
    parts = adaptor_of(op)
    if isinstance(op, affine.ForOp):
        yield from ((op.lowerBoundMap.data, parts["lower"]), (op.upperBoundMap.data, parts["upper"]))
    elif isinstance(op, affine.ParallelOp):
        yield from (parallel_bounds(op, side, tuple(op.operands))[:2] for side in ("lower", "upper"))
    else:
        name = "#condition" if isinstance(op, affine.IfOp) else "#map"
        yield parts.look_up(name).data, parts.get("indices", tuple(op.operands))


@verifies(*WITH_MAPS)
def _one_operand_for_each_input(op: Operation) -> None:
    for map_, values in applied_maps(op):
        require(
            len(values) == input_count(map_), f"its map takes {input_count(map_)} values, not {len(values)}"
        )
        needs_results = op.name in ("affine.for", "affine.min", "affine.max", "affine.apply")
        require(not needs_results or map_.results, "its map has no result")
        require(op.name != "affine.apply" or len(map_.results) == 1, "its map must have one result")


@verifies(*ACCESSES)
def _one_subscript_for_each_dimension(op: Any) -> None:
    parts, found = adaptor_of(op), len(op.properties["map"].data.results)
    (memref,) = parts["memref"]
    require(found == rank_of(memref), f"it needs {rank_of(memref)} subscripts, not {found}")
    for vector in (*parts.get("value", ()), *op.results) if "vector" in op.name else ():
        require(element_of(vector) == element_of(memref), f"{vector.type} does not fit {memref.type}")


@verifies("affine.for")
def _positive_step(op: affine.ForOp) -> None:
    require(op.step.value.data > 0, "its step must be positive")


@verifies("affine.parallel")
def _parallel(op: Any) -> None:
    loops = len(op.body.block.args)
    for side in ("lower", "upper"):
        map_, _, sizes = parallel_bounds(op, side, ())
        fits = len(sizes) == loops and sum(sizes) == len(map_.results) and min(sizes, default=1) > 0
        require(fits, f"each counter needs its {side} bound")
    steps = integers(op, "steps")
    require(len(steps) == loops and min(steps, default=1) > 0, "each counter needs a positive step")
    kinds = [REDUCTIONS[number] for number in integers(op, "reductions")]
    require(len(kinds) == len(op.results), "each result needs a reduction")
    for kind, result in zip(kinds, op.results):
        require(
            kind == "assign" or kind.endswith("f") == is_float(result), f"{kind} cannot reduce {result.type}"
        )


@verifies("affine.delinearize_index", "affine.linearize_index")
def _basis(op: Operation) -> None:
    parts, basis = adaptor_of(op), integers(op, "static_basis")
    count = len(parts["multi_index"])
    require(
        count and count - len(basis) in (0, 1), "it needs a size for each index, or for each but the first"
    )
    require(basis.count(DYNAMIC) == len(parts["dynamic_basis"]), "each dynamic size needs an operand")
    require(all(size > 0 or size == DYNAMIC for size in basis), "its sizes must be positive")
