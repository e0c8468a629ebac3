"""The affine dialect's ops."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects import affine
from xdsl.dialects.builtin import ArrayAttr, IntegerAttr, i64
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineBinaryOpExpr, AffineBinaryOpKind, AffineConstantExpr
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, NoMemoryEffect, RecursiveMemoryEffect

from mlirnb.dialects.affine.syntax import Applied, Bound, ParallelBounds, Subscripts, parallel_bounds
from mlirnb.dialects.common.control_flow import has_else
from mlirnb.dialects.common.formats import ENCLOSED_RESULTS, PREFETCH, PREFETCH_TEXT, RESULTS, YIELDS, branch
from mlirnb.dialects.common.subscripts import input_count
from mlirnb.dialects.common.transfers import TRANSFER_OPTIONS
from mlirnb.ir.affine_syntax import show
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, RegionSlot, adaptor_of, declare, verifies
from mlirnb.ir.declaring.properties import NUMBERS, PROPERTY_TYPES, REDUCTIONS, PropertyType, number
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import require
from mlirnb.ir.traits import SpeculatableUnless
from mlirnb.ir.types import DYNAMIC, element_of, index, is_float, rank_of


def _list_of(entry: PropertyType, quote: str = "") -> PropertyType:
    def write(printer: Any, array: Any) -> None:
        def write_entry(attribute: Any) -> None:
            with printer.delimited(quote, quote):
                entry.write(printer, attribute)

        printer.print_list(array, write_entry)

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


class Steps(Piece):
    """Steps that are all 1 go without saying."""

    spells = ("steps",)

    def read(self, parser: Any, state: OperationState) -> None:
        state.properties["steps"] = PROPERTY_TYPES["steps"].read(parser)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        PROPERTY_TYPES["steps"].write(printer, adaptor.look_up("#steps"))

    def is_present(self, adaptor: Adaptor) -> bool:
        return any(step != 1 for step in integers(adaptor.op, "steps"))


def _unit_steps(look_up: Any) -> dict[str, Any]:
    return {"steps": ArrayAttr([IntegerAttr(1, i64)] * len(look_up("#lowerBoundsGroups")))}


def _map_divisors(op: Any) -> str | None:
    for part in (part for result in op.map.data.results for part in result.dfs()):
        if not isinstance(part, AffineBinaryOpExpr) or part.kind in (
            AffineBinaryOpKind.Add,
            AffineBinaryOpKind.Mul,
        ):
            continue
        if not isinstance(part.rhs, AffineConstantExpr) or part.rhs.value <= 0:
            return f"the divisor in {show(part)} may not be positive"
    return None


# fmt: off
declare("affine.apply min max", "arguments*:index #map:map -> result:index", "$map {}",
        [NoMemoryEffect, SpeculatableUnless(_map_divisors)], pieces={"map": Applied("map", "arguments")})
declare("affine.yield", "arguments*", YIELDS, [NoMemoryEffect], inside="affine.for affine.if affine.parallel")
declare("affine.for", "lower*:index upper*:index inits*=res #lowerBoundMap:map #upperBoundMap:map #step:step -> res*",
        "&iv = $lower to $upper |step #step| |iter_args(&carried=%inits) -> !((res))| {body} {}",
        [RecursiveMemoryEffect],
        pieces={"lower": Bound("lowerBoundMap", "lower", "max"), "upper": Bound("upperBoundMap", "upper", "min")},
        regions=[RegionSlot("body", "iv:index carried*=res", "affine.yield", implicit=True)])
declare("affine.if", "args*:index #condition:set -> res*", f"$set {RESULTS} {{then}} |else {{otherwise}}| {{}}",
        [RecursiveMemoryEffect], pieces={"set": Applied("condition", "args")},
        regions=[branch("then", "affine.yield"), branch("otherwise", "affine.yield", "?")], verifiers=[has_else])
declare("affine.parallel",
        "map_operands*:index #reductions:reductions #lowerBoundsMap:map #lowerBoundsGroups:elements "
        "#upperBoundsMap:map #upperBoundsGroups:elements #steps:steps -> res*",
        f" (&ivs) = $lower to $upper |step ($steps)| |reduce (#reductions)| {ENCLOSED_RESULTS} {{body}} {{}}",
        [RecursiveMemoryEffect],
        pieces={"lower": ParallelBounds("lower", "max"), "upper": ParallelBounds("upper", "min"), "steps": Steps()},
        regions=[RegionSlot("body", "ivs*:index", "affine.yield", implicit=True)], implied=_unit_steps)
declare("affine.load", f"{ACCESS} -> result=element(memref)", "%memref$at {} : !memref", [MemoryReadEffect],
        pieces=SUBSCRIPTS)
declare("affine.store", f"value=element(memref) {ACCESS}", "%value, %memref$at {} : !memref", [MemoryWriteEffect],
        pieces=SUBSCRIPTS)
declare("affine.vector_load", f"{ACCESS} -> result:vector", "%memref$at {} : !memref, !result", [MemoryReadEffect],
        pieces=SUBSCRIPTS)
declare("affine.vector_store", f"value:vector {ACCESS}", "%value, %memref$at {} : !memref, !value", [MemoryWriteEffect],
        pieces=SUBSCRIPTS)
declare("affine.prefetch", f"{ACCESS} {PREFETCH}", f"%memref$at, {PREFETCH_TEXT} : !memref", [MemoryWriteEffect],
        pieces=SUBSCRIPTS)
declare("affine.dma_start dma_wait", "arguments*", "$all", [MemoryReadEffect, MemoryWriteEffect], **TRANSFER_OPTIONS)
declare("affine.delinearize_index", f"linear_index:index {BASIS} -> multi_index*:index",
        "%linear_index into (%dynamic_basis/static_basis) {} : !multi_index", [NoMemoryEffect])
declare("affine.linearize_index", f"multi_index*:index {BASIS} #disjoint:switch -> linear_index:index",
        "|disjoint#disjoint| [%multi_index] by (%dynamic_basis/static_basis) {} : !linear_index", [NoMemoryEffect])
# fmt: on

ACCESSES = [f"affine.{name}" for name in ("load", "store", "vector_load", "vector_store", "prefetch")]
WITH_MAPS = [*ACCESSES, *(f"affine.{name}" for name in ("apply", "min", "max", "for", "if", "parallel"))]


def applied_maps(op: Operation) -> Iterator[tuple[Any, Sequence[SSAValue]]]:
    """Each map or set of an affine op, with the values that it is applied to."""
    adaptor = adaptor_of(op)
    if isinstance(op, affine.ForOp):
        yield from ((op.lowerBoundMap.data, adaptor["lower"]), (op.upperBoundMap.data, adaptor["upper"]))
    elif isinstance(op, affine.ParallelOp):
        yield from (parallel_bounds(op, side, tuple(op.operands))[:2] for side in ("lower", "upper"))
    else:
        name = "#condition" if isinstance(op, affine.IfOp) else "#map"
        yield adaptor.look_up(name).data, adaptor.get("indices", tuple(op.operands))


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
    adaptor, found = adaptor_of(op), len(op.properties["map"].data.results)
    (memref,) = adaptor["memref"]
    require(found == rank_of(memref), f"it needs {rank_of(memref)} subscripts, not {found}")
    if op.name in ("affine.vector_load", "affine.vector_store"):
        (vector,) = op.results or adaptor["value"]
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
        require(fits, f"each induction variable needs its {side} bound")
    steps = integers(op, "steps")
    require(
        len(steps) == loops and min(steps, default=1) > 0, "each induction variable needs a positive step"
    )
    kinds = [REDUCTIONS[number] for number in integers(op, "reductions")]
    require(len(kinds) == len(op.results), "each result needs a reduction")
    for kind, result in zip(kinds, op.results):
        require(
            kind == "assign" or kind.endswith("f") == is_float(result), f"{kind} cannot reduce {result.type}"
        )


@verifies("affine.delinearize_index", "affine.linearize_index")
def _basis(op: Operation) -> None:
    adaptor, basis = adaptor_of(op), integers(op, "static_basis")
    count = len(adaptor["multi_index"])
    require(
        count and count - len(basis) in (0, 1), "it needs a size for each index, or for each but the first"
    )
    require(basis.count(DYNAMIC) == len(adaptor["dynamic_basis"]), "each dynamic size needs an operand")
    require(all(size > 0 or size == DYNAMIC for size in basis), "its sizes must be positive")
