"""Questions about structured ops that several passes ask, and building one from another."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from xdsl.dialects import tensor
from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.analysis.effects import first_effect, is_pure
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import copy_names, op_name
from mlirnb.ir.types import DYNAMIC, element_of, is_static, is_tensor, shape_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.building.induction_variables import subscript
from mlirnb.rewrite import NoMatch


def on_tensors(op: Operation) -> Structured:
    structured = Structured.of(op)
    if not all(map(is_tensor, structured.outputs)):
        raise NoMatch("it works on buffers, and this rewrite is for tensors")
    return structured


def elementwise(op: object) -> Structured:
    """Raises `NoMatch` unless `op` computes each element of one new tensor by itself."""
    if not isinstance(op, linalg.StructuredOp):
        maker = op_name(op) if isinstance(op, Operation) else "an argument"
        raise NoMatch(f"{maker} is not a structured linalg op")
    structured = on_tensors(op)
    is_arithmetic = all(
        inner.name.startswith(("arith.", "math.", "linalg.")) and not inner.regions
        for inner in structured.body.ops
    )
    if len(structured.outputs) != 1 or not structured.overwrites(0) or not (is_arithmetic or is_pure(op)):
        raise NoMatch(f"{name_of(op.results[0])} is not computed element by element")
    return structured


def only_moves(structured: Structured) -> bool:
    """Whether its body computes nothing, as that of a transpose, a broadcast or a fill."""
    return all(constant_of(op.results[0]) is not None for op in list(structured.body.ops)[:-1] if op.results)


def copies_one_input(structured: Structured) -> bool:
    """Whether it has one input, whose element its body yields."""
    return len(structured.inputs) == 1 and structured.yielded[0] is structured.body.args[0]


def only_user(value: SSAValue) -> Operation | None:
    users = {use.operation for use in value.uses}
    return users.pop() if len(users) == 1 else None


def constant_border(op: Any) -> SSAValue | None:
    """Of a `tensor.pad` that adds static widths of a constant, and does nothing else."""
    if not isinstance(op, tensor.PadOp) or len(op.operands) > 1:
        return None
    (value,) = list(op.region.ops)[-1].operands
    return value if constant_of(value) is not None and not first_effect(op) else None


def padding_value(op: Any) -> SSAValue | None:
    """The same, where all its sizes are static."""
    value = constant_border(op)
    return value if value and is_static(op.source) and is_static(op.result) else None


def copy_of_constant(b: Builder, value: SSAValue) -> Term:
    """The same scalar constant, outside the body that may hold it."""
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
    b: Builder, structured: Structured, arguments: Sequence[SSAValue | None], loops: Sequence[AffineExpr]
) -> list[SSAValue]:
    """Emits the body inside another generic, in which its own loop `i` is `loops[i]`. Gives what it yields."""
    copies: Any = dict(zip(structured.body.args, arguments))
    for op in list(structured.body.ops)[:-1]:
        if isinstance(op, linalg.IndexOp):
            expression = loops[op.dim.value.data]
            ivs = {d: b.position(d) for d in sorted(expression.used_dims())}
            copies[op.result] = subscript(b, expression, ivs)
        else:
            copy_names(op, b.insert(op.clone(copies)))
    return [copies.get(value, value) for value in structured.yielded]


def part_of_body(
    b: Builder,
    structured: Structured,
    known: Mapping[Any, SSAValue],
    is_wanted: Callable[[Operation], bool],
) -> list[SSAValue]:
    """Emits some ops of the body inside a generic with the same loops. `known` stands in for all that they lack."""
    copies = dict(known)
    for op in filter(is_wanted, list(structured.body.ops)[:-1]):
        copy_names(op, b.insert(op.clone(copies)))
    return [copies.get(value, value) for value in structured.yielded]


def rebuilt(
    b: Builder,
    structured: Structured,
    operands: Sequence[SSAValue],
    maps: Sequence[AffineMap],
    iterators: Sequence[IteratorType] | None = None,
    loops: Sequence[AffineExpr] | None = None,
) -> Sequence[SSAValue]:
    """A generic with the same body, on other operands and perhaps in other loops."""
    if iterators is None:
        iterators = structured.iterators
    if loops is None:
        loops = AffineMap.identity(len(iterators)).results

    def body(*elements: Any) -> list[SSAValue]:
        return copy_of_body(b, structured, [x.value for x in elements], loops)

    inputs = len(structured.inputs)
    return b.generic_with_maps(operands[:inputs], operands[inputs:], maps, iterators, body)


def on_operands(b: Builder, structured: Structured, operands: Sequence[SSAValue]) -> Operation:
    """The same op, named or generic, on operands of other shapes."""
    op = structured.op
    copy = op.create(
        operands=operands,
        result_types=[x.type for x in operands[len(structured.inputs) :] if is_tensor(x)],
        properties=op.properties,
        attributes=op.attributes,
        regions=[op.regions[0].clone()],
    )
    copy_names(op, copy)
    return b.insert(copy)


def makers(values: Sequence[SSAValue], given: Sequence[SSAValue] = ()) -> list[Operation]:
    """The ops that made these values, but for those that were `given`."""
    return [x.owner for x in values if x not in given and isinstance(x.owner, Operation)]
