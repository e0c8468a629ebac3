"""Vectorizing: a small structured op becomes transfers, and arithmetic on whole vectors."""

from collections.abc import Mapping, Sequence
from itertools import product

from xdsl.dialects import vector
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.noalias import independence_of_iterations
from mlirnb.analysis.reductions import combiner_of, product_of
from mlirnb.dialects import linalg
from mlirnb.dialects.common.combining import identity_of, vector_kind
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.types import is_tensor
from mlirnb.passes.building.facts import is_at_most
from mlirnb.passes.structured.lanes import Lanes, Varying
from mlirnb.passes.structured.ordering import rely_on
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.passes.structured.tiles import iteration_space
from mlirnb.passes.structured.vector_shapes import VectorShape, require_vectorizable
from mlirnb.passes.vectors.building import VectorBuilder, contraction
from mlirnb.rewrite import Rewriter, pattern


@pattern
def vectorize(op: linalg.StructuredOp, rewriter: Rewriter, *, sizes: Sequence[int] = ()) -> list[SSAValue]:
    """Run all the iterations at once: read each operand as a vector, compute the body on vectors, and write back.

    A sum of products becomes a `vector.contract`. Where `sizes` has more lanes than a loop has iterations, a mask
    keeps the others from touching memory.
    """
    structured, b = Structured.of(op), VectorBuilder(rewriter)
    require_vectorizable(structured)
    shape = VectorShape.of(b, structured, sizes)
    rely_on(independence_of_iterations(structured, rewriter), rewriter)
    lanes = Lanes(b, structured, [part.size for part in iteration_space(b, structured)], shape.widths)
    for loop, width in shape.widths.items():
        if not is_at_most(b, lanes.extents[loop], width):
            b.require(
                b.evaluate(lanes.extents[loop]) <= width, f"loop d{loop} is longer than its {width} lanes"
            )
    outputs = list(zip(structured.body.args, structured.operands, structured.maps))[len(structured.inputs) :]
    values: dict[SSAValue, Varying] = {
        argument: lanes.read(output, map_, {}) for argument, output, map_ in outputs if argument.first_use
    }
    for position in product(*map(range, shape.windows.values())):
        updated = _run_body(lanes, dict(values), dict(zip(shape.windows, position)))
        values = {argument: value for (argument, _, _), value in zip(outputs, updated)}
    results = [lanes.write(values[argument], output, map_) for argument, output, map_ in outputs]
    operands = list(op.operands)
    rewriter.replace_with(op, *filter(is_tensor, results))
    erase_if_unused(rewriter, *operands)
    return results


def _run_body(lanes: Lanes, values: dict[SSAValue, Varying], at: Mapping[int, int]) -> list[Varying]:
    """Gives what it yields. `values` starts with those of the outputs."""
    structured, first_output = lanes.structured, len(lanes.structured.inputs)
    for argument, operand, map_ in zip(structured.body.args, structured.inputs, structured.maps):
        if argument.first_use:
            values[argument] = lanes.read(operand, map_, at)

    def operands_of(op: Operation) -> list[Varying]:
        return [values.get(x) or Varying(x) for x in op.operands]

    reducing = {
        combiner_of(structured, output): structured.body.args[first_output + output]
        for output, map_ in enumerate(structured.maps[first_output:])
        if len(lanes.loops_of(map_)) < len(lanes.widths)
    }
    *ops, terminator = structured.body.ops
    multiplication = product_of(structured) if reducing else None
    for op in ops:
        if op is multiplication and _are_factors(lanes, operands_of(op), values[structured.body.args[-1]]):
            continue
        if op not in reducing:
            values.update(zip(op.results, lanes.compute(op, operands_of(op), at)))
        elif multiplication and multiplication.results[0] not in values:
            operands = (*operands_of(multiplication), values[reducing[op]])
            contract = contraction(*((x.value, x.loops) for x in operands))
            values[op.results[0]] = _derived(lanes, contract, values[reducing[op]], op, multiplication)
        else:
            (term,) = (x for x, operand in zip(operands_of(op), op.operands) if operand is not reducing[op])
            reduction = _multi_reduction(lanes, op, term, values[reducing[op]])
            values[op.results[0]] = _derived(lanes, reduction, values[reducing[op]], op)
    return operands_of(terminator)


def _derived(lanes: Lanes, op: Operation, total: Varying, *sources: Operation) -> Varying:
    return Varying(lanes.b.insert(lanes.b.rewriter.derive(op, *sources)).results[0], total.loops)


def _are_factors(lanes: Lanes, factors: Sequence[Varying], total: Varying) -> bool:
    """Whether `vector.contract` can take them: both run along each summed loop, and no lane of those is masked."""
    summed, (left, right) = lanes.widths.keys() - set(total.loops), (set(x.loops) for x in factors)
    is_unmasked = all(lanes.extents[loop] == Constant(lanes.widths[loop]) for loop in summed)
    return is_unmasked and summed <= left & right and set(total.loops) <= left | right


def _multi_reduction(lanes: Lanes, combiner: Operation, term: Varying, total: Varying) -> Operation:
    """Masked lanes take part too, with a number that changes nothing."""
    name, reduced = combiner.name.removeprefix("arith."), [d for d in lanes.widths if d not in total.loops]
    loops = term.loops
    if len(loops) < len(lanes.widths) or tuple(d for d in loops if d not in reduced) != total.loops:
        loops = (*reduced, *total.loops)
    is_masked = any(lanes.extents[loop] != Constant(lanes.widths[loop]) for loop in reduced)
    terms = (
        lanes.masked(term, loops, identity_of(name, term.value)) if is_masked else lanes.spread(term, loops)
    )
    properties = {
        "kind": vector.CombiningKindAttr(vector.CombiningKindFlag(vector_kind(name))),
        "reduction_dims": integer_array(sorted(map(loops.index, reduced))),
    }
    return DECLARATIONS["vector.multi_reduction"].create(
        [[terms], [total.value]], [total.value.type], properties
    )
