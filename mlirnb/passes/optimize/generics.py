"""Questions about structured ops that several passes ask, and building one from another."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import tensor
from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.analysis.effects import is_pure
from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import simplify, substitute
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import copy_names, op_name
from mlirnb.ir.types import DYNAMIC, element_of, is_static, is_tensor, shape_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.linalg_to_loops import subscript
from mlirnb.rewrite import NoMatch

View = linalg.Structured


def loops_in(map_: AffineMap) -> list[int]:
    """For a map whose results are plain loops."""
    return [result.position for result in map_.results if isinstance(result, AffineDimExpr)]


def is_projection(map_: AffineMap) -> bool:
    return len(set(loops_in(map_))) == len(map_.results)


def is_permutation(map_: AffineMap) -> bool:
    return is_projection(map_) and len(map_.results) == map_.num_dims


def in_terms_of(map_: AffineMap, loops: Sequence[AffineExpr], count: int) -> AffineMap:
    """`map_`, whose loop `i` is `loops[i]` in a nest of `count` loops."""
    return AffineMap(count, 0, tuple(simplify(substitute(result, loops)) for result in map_.results))


def loops_through(own: AffineMap, other: AffineMap) -> list[AffineExpr]:
    """An op's loops in terms of another op's, given how each indexes a tensor that they share. `own` permutes."""
    return [other.results[loops_in(own).index(loop)] for loop in range(own.num_dims)]


def on_tensors(op: Operation) -> View:
    view = View.of(op)
    if not all(map(is_tensor, view.outputs)):
        raise NoMatch("it works on buffers, and this rewrite is for tensors")
    return view


def elementwise(op: object) -> View:
    """Raises `NoMatch` unless `op` computes each element of one new tensor by itself."""
    if not isinstance(op, linalg.StructuredOp):
        raise NoMatch(
            f"{op_name(op) if isinstance(op, Operation) else 'an argument'} is not a structured linalg op"
        )
    view = on_tensors(op)
    is_arithmetic = all(
        inner.name.startswith(("arith.", "math.", "linalg.")) and not inner.regions for inner in view.body.ops
    )
    if len(view.outputs) != 1 or not view.overwrites(0) or not (is_arithmetic or is_pure(op)):
        raise NoMatch(f"{name_of(op.results[0])} is not computed element by element")
    return view


def only_moves(view: View) -> bool:
    """Whether its body computes nothing, as that of a transpose, a broadcast or a fill."""
    return all(constant_of(op.results[0]) is not None for op in list(view.body.ops)[:-1] if op.results)


def only_user(value: SSAValue) -> Operation | None:
    users = {use.operation for use in value.uses}
    return users.pop() if len(users) == 1 else None


def gives_every_size(maps: Sequence[AffineMap], loops: int) -> bool:
    return {loop for map_ in maps for loop in loops_in(map_)} == set(range(loops))


def padding_value(op: Any) -> SSAValue | None:
    """Of a `tensor.pad` of static sizes that pads with a constant."""
    if not isinstance(op, tensor.PadOp) or len(op.operands) > 1 or not is_static(op.source):
        return None
    (value,) = list(op.region.ops)[-1].operands
    return value if constant_of(value) is not None and is_static(op.result) else None


def border_constant(b: Builder, value: SSAValue) -> Term:
    """The same constant, outside the pad whose body may hold it."""
    number: Any = constant_of(value)
    return b.constant(number.item(), value.type)


def size_of(b: Builder, shaped: SSAValue, dimension: int) -> Size:
    """Asks an empty tensor's size of its operands, so that nothing needs the tensor itself."""
    shape = shape_of(shaped)
    if isinstance(shaped.owner, tensor.EmptyOp) and shape[dimension] == DYNAMIC:
        return b.term(shaped.owner.operands[shape[:dimension].count(DYNAMIC)])
    return b.size(shaped, dimension)


def empty_like(b: Builder, model: SSAValue, dimensions: Sequence[int]) -> SSAValue:
    return b.empty([size_of(b, model, d) for d in dimensions], element_of(model))


def copy_of_body(
    b: Builder, view: View, arguments: Sequence[SSAValue | None], loops: Sequence[AffineExpr], count: int
) -> list[SSAValue]:
    """Emits the body inside a generic of `count` loops, in which its own loop `i` is `loops[i]`.

    Gives what it yields.
    """
    copies: Any = dict(zip(view.body.args, arguments))
    for op in list(view.body.ops)[:-1]:
        if isinstance(op, linalg.IndexOp):
            expression = loops[op.dim.value.data]
            counters: Any = [d in expression.used_dims() and b.position(d) for d in range(count)]
            copies[op.result] = subscript(b, expression, counters)
        else:
            copy_names(op, b.insert(op.clone(copies)))
    return [copies.get(value, value) for value in view.yielded]


def rebuilt(
    b: Builder,
    view: View,
    operands: Sequence[SSAValue],
    maps: Sequence[AffineMap],
    iterators: Sequence[IteratorType] | None = None,
    loops: Sequence[AffineExpr] | None = None,
) -> Sequence[SSAValue]:
    """A generic with the same body, on other operands and perhaps in other loops."""
    iterators, split = view.iterators if iterators is None else iterators, len(view.inputs)
    loops = AffineMap.identity(len(iterators)).results if loops is None else loops

    def body(*elements: Any) -> list[SSAValue]:
        return copy_of_body(b, view, [x.value for x in elements], loops, len(iterators))

    return b.generic(operands[:split], operands[split:], maps, iterators, body)
