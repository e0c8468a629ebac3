"""Padding a structured op's operands, so that a partial tile has the static shape of a whole one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xdsl.dialects import affine, tensor
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, TensorType, UnitAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.analysis.ownership import MATERIALIZE
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant, simplify, substitute, terms_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import DYNAMIC, element_of, index, is_tensor, shape_of
from mlirnb.passes.building.facts import Facts, range_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import dynamic_sizes, static_shape
from mlirnb.passes.structured.extra_iterations import neutral_padding, require_idle_body
from mlirnb.passes.structured.generics import makers, on_operands, on_tensors
from mlirnb.passes.structured.slices import box_of, kept_by, take, whole
from mlirnb.passes.structured.tiles import iteration_space, loop_extents, require_tileable
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.support.errors import counted

COPIES = (MATERIALIZE, "linalg.copy", "none")


@dataclass
class Padded:
    op: Operation
    pads: list[Operation]
    copies: list[Operation]


def pad_to(
    b: IndexBuilder, source: SSAValue, sizes: Sequence[AffineExpr], value: SSAValue, *, nofold: bool = False
) -> SSAValue:
    """A `tensor.pad` at the high ends, unless the source has these sizes already and `nofold` is not set."""
    high = [b.evaluate(size - extent) for size, extent in zip(sizes, b.extents(source))]
    type_ = TensorType(element_of(source), [getattr(size, "value", DYNAMIC) for size in sizes])
    if not nofold and not any(static_shape(high)):
        return b.cast(source, type_)
    block = Block([tensor.YieldOp(value)], arg_types=[index] * len(sizes))
    for argument in block.args:
        argument.name_hint = "i"
    op = tensor.PadOp(
        source, [], dynamic_sizes(high), Region(block), [0] * len(sizes), static_shape(high), type_
    )
    if nofold:
        op.properties["nofold"] = UnitAttr()
    return b.insert(op, "padded").result


def _whole_tile(b: IndexBuilder, structured: Structured, loop: int, size: AffineExpr) -> int | None:
    """The size that tiling asked for, even if the loop is too short for one whole tile."""
    value = b.value_behind(size)
    if value is not None and isinstance(value.owner, affine.MinOp):
        return min(
            (x.value for x in b.results_of(value.owner) or () if isinstance(x, Constant)), default=None
        )
    operand, d = structured.size_sources(loop)[0]
    maker = structured.operands[operand].owner
    while isinstance(size, Constant) and isinstance(maker, tensor.ExtractSliceOp):
        d = kept_by(maker)[d]
        if shape_of(maker.source)[d] != size.value:
            break
        for term, factor in terms_of(box_of(b, maker)[d].offset).items():
            step = b.expression((range_of(b.value_behind(term)) or [0])[-1])
            if isinstance(step, Constant) and factor * step.value >= size.value:
                return factor * step.value
        maker = maker.source.owner
    return None


def _padded_loops(
    b: IndexBuilder, structured: Structured, multiples: Mapping[int, int], stay_dynamic: bool
) -> dict[int, AffineExpr]:
    """The new size of each loop that grows."""
    count, extents, grown = len(structured.iterators), loop_extents(b, structured), {}
    for loop, multiple in multiples.items():
        if loop not in range(count):
            raise NoMatch(f"it has {counted(count, 'loop')}, so there is no d{loop}")
        if multiple < 1:
            raise NoMatch(f"d{loop} cannot be padded to a multiple of {multiple}")
        size = extents[loop]
        if not stay_dynamic:
            if (bound := _whole_tile(b, structured, loop, size) or Facts(b).greatest(size)) is None:
                raise NoMatch(f"the size of d{loop} has no static bound, as it would have after tiling")
            size = Constant(bound)
        if (size := simplify(size.ceil_div(multiple) * multiple)) != extents[loop]:
            grown[loop] = size
    return grown


def _padded_shape(
    b: IndexBuilder, operand: SSAValue, map_: AffineMap, old: Sequence[AffineExpr], new: Sequence[AffineExpr]
) -> list[AffineExpr]:
    """A window such as `2 * d0 + d1` grows by as much as its last element moves."""
    shape = b.extents(operand)
    for d, subscript in enumerate(map_.results):
        if all(new[loop] == old[loop] for loop in subscript.used_dims()):
            continue
        if isinstance(subscript, AffineDimExpr):
            shape[d] = new[subscript.position]
        else:
            shape[d] = simplify(shape[d] + substitute(subscript, new) - substitute(subscript, old))
    return shape


def _given_value(operand: SSAValue, value: Attribute | None) -> float:
    """Poison may be any number."""
    if isinstance(value, IntegerAttr | FloatAttr) and value.type == element_of(operand):
        return value.value.data
    if value is None:
        raise NoMatch(f"no padding value is given for {name_of(operand)}")
    if value.name == "ub.poison":
        return 0
    raise NoMatch(f"{name_of(operand)} holds {element_of(operand)}, so it cannot be padded with {value}")


def _padding(
    structured: Structured,
    positions: Sequence[int],
    loops: Sequence[int],
    values: Sequence[Attribute],
    rewriter: Rewriter,
) -> Sequence[float]:
    """A number for the operand at each position."""
    if not values:
        numbers = neutral_padding(structured, loops, rewriter)
        return [numbers[position] for position in positions]
    require_idle_body(structured, loops, trusts_elements=True)
    given = dict(enumerate(values))
    return [_given_value(structured.operands[position], given.get(position)) for position in positions]


def _copied(b: IndexBuilder, part: SSAValue, output: SSAValue, copy: str) -> SSAValue:
    """Into the output's own buffer, once there are buffers."""
    if copy == "linalg.copy":
        return b.named("copy", [part], output)
    part = b.cast(part, output.type)
    return b.emit(op_type(copy), part, output, result=output.type).value if copy == MATERIALIZE else part


@pattern
def pad(
    op: linalg.StructuredOp,
    rewriter: Rewriter,
    *,
    multiples: Mapping[int, int],
    values: Sequence[Attribute] = (),
    nofold: Sequence[int] = (),
    copy: str = MATERIALIZE,
    stay_dynamic: bool = False,
) -> Padded:
    """Grow some loops to their greatest size, rounded up to a multiple. Pad the operands, and cut the results back.

    The extra iterations of a reduction must change nothing. Given no `values`, it finds some for which that holds.
    """
    structured, b = on_tensors(op), IndexBuilder(rewriter)
    if copy not in COPIES:
        raise NoMatch(f"it copies back by one of {', '.join(COPIES)}, and not by {copy}")
    grown = _padded_loops(b, structured, multiples, stay_dynamic)
    require_tileable(structured, list(grown))
    kept = {position for position, flag in enumerate(nofold) if flag}
    positions = [
        position
        for position, (x, map_) in enumerate(zip(op.operands, structured.maps))
        if is_tensor(x) and (position in kept or map_.used_dims() & set(grown))
    ]
    numbers = _padding(structured, positions, list(grown), values, rewriter)
    old = [part.size for part in iteration_space(b, structured)]
    new, operands = [grown.get(loop, size) for loop, size in enumerate(old)], list(op.operands)
    for position, number in zip(positions, numbers):
        x, map_ = operands[position], structured.maps[position]
        value = b.constant(number, element_of(x)).value
        operands[position] = pad_to(b, x, _padded_shape(b, x, map_, old, new), value, nofold=position in kept)
    padded = on_operands(b, structured, operands)
    parts = [take(b, result, whole(b, x)) for result, x in zip(padded.results, structured.outputs)]
    results = [_copied(b, part, x, copy) for part, x in zip(parts, structured.outputs)]
    pads = [maker for maker in makers(operands, structured.operands) if maker.name == "tensor.pad"]
    rewriter.replace_with(op, *results)
    return Padded(padded, pads, [] if copy == "none" else makers(results))
