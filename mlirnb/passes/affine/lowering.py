"""`lower-affine`: affine ops as plain arithmetic, loops and accesses.

An affine op needs its operands to stay valid dimensions, so users go before what they use, and bodies before loops.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import and_

from xdsl.dialects import affine, arith, scf
from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap, AffineSymExpr

from mlirnb.dialects.affine.ops import ACCESSES, applied_maps
from mlirnb.dialects.affine.syntax import grouped, parallel_bounds
from mlirnb.dialects.affine.validity import is_top_level
from mlirnb.dialects.common.combining import combining_op, start_of
from mlirnb.dialects.common.transfers import ORDERS, places
from mlirnb.ir.affine_expressions import Binary, BinaryKind, Constant
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import index
from mlirnb.passes.building import Builder, Term, moved_body
from mlirnb.rewrite import ConversionPass, NoMatch, Pattern, Rewriter, pattern, register


def _modulo(a: Term, b: Term) -> Term:
    """Never negative, unlike `arith.remsi`, whose result has the sign of `a`."""
    remainder = a % b
    return (remainder < 0).select(remainder + b, remainder)


def _floor_divide(a: Term, b: Term) -> Term:
    return a.apply(arith.FloorDivSIOp, a, b)


PLAIN_ACCESSES = {
    "affine.load": "memref.load",
    "affine.store": "memref.store",
    "affine.vector_load": "vector.load",
    "affine.vector_store": "vector.store",
    "affine.prefetch": "memref.prefetch",
}
PREDICATES = {"eq": "eq", "ge": "sge", "le": "sle"}
ARITHMETIC = {
    BinaryKind.Add: Term.__add__,
    BinaryKind.Mul: Term.__mul__,
    BinaryKind.Mod: _modulo,
    BinaryKind.FloorDiv: _floor_divide,
    BinaryKind.CeilDiv: lambda a, b: a.apply(arith.CeilDivSIOp, a, b),
}


def _evaluate(b: Builder, expression: AffineExpr, values: Sequence[SSAValue], dimensions: int) -> Term:
    if isinstance(expression, Constant):
        return b.constant(expression.value)
    if isinstance(expression, AffineDimExpr):
        return b.term(values[expression.position])
    if isinstance(expression, AffineSymExpr):
        return b.term(values[dimensions + expression.position])
    assert isinstance(expression, Binary)
    sides = [_evaluate(b, side, values, dimensions) for side in (expression.lhs, expression.rhs)]
    return ARITHMETIC[expression.kind](*sides)


def results_of(b: Builder, map_: AffineMap, values: Sequence[SSAValue]) -> list[Term]:
    return [_evaluate(b, expression, values, map_.num_dims) for expression in map_.results]


def _is_affine(op: Operation) -> bool:
    return op.name.startswith("affine.") and not isinstance(op, affine.YieldOp)


def _wait_for_body(op: Operation) -> None:
    if inner := next((inner for inner in op.walk() if inner is not op and _is_affine(inner)), None):
        raise NoMatch(
            f"the {inner.name} inside it comes first, while its induction variable is still a dimension"
        )


def _wait_for_users(op: Operation) -> None:
    pending = [result for result in op.results if not is_top_level(result)]
    seen: set[Operation] = set()
    while pending:
        for use in pending.pop().uses:
            user = use.operation
            if user in seen:
                continue
            if _is_affine(user):
                raise NoMatch(
                    f"an {user.name} still needs {name_of(op.results[0])} to be a dimension or a symbol"
                )
            seen.add(user)
            pending += (result for result in user.results if result.type == index)


@pattern(on=["affine.apply", "affine.min", "affine.max"])
def lower_map(op: Operation, rewriter: Rewriter) -> None:
    """Compute each result of the map with arith ops, and take the least or the greatest if there are several."""
    _wait_for_users(op)
    results = results_of(Builder(rewriter), *next(applied_maps(op)))
    extreme = Term.minimum if op.name == "affine.min" else Term.maximum
    rewriter.replace_with(op, reduce(extreme, results).value)


@pattern(on=ACCESSES)
def lower_access(op: Operation, rewriter: Rewriter) -> None:
    """Compute the subscripts first, and then access the buffer with plain indices."""
    adaptor = adaptor_of(op)
    indices = [term.value for term in results_of(Builder(rewriter), *next(applied_maps(op)))]
    access = op_type(PLAIN_ACCESSES[op.name]).create(
        operands=[*adaptor.get("value", ()), *adaptor["memref"], *indices],
        result_types=op.result_types,
        properties={name: value for name, value in op.properties.items() if name != "map"},
        attributes=op.attributes,
    )
    rewriter.replace(op, access)


@pattern
def lower_for(op: affine.ForOp, rewriter: Rewriter) -> None:
    """The loop starts at the greatest of its lower bounds, and stops at the least of its upper ones."""
    _wait_for_body(op)
    b = Builder(rewriter)
    lower, upper = (results_of(b, *bound) for bound in applied_maps(op))
    start, stop, step = b.indices(
        [reduce(Term.maximum, lower), reduce(Term.minimum, upper), op.step.value.data]
    )
    loop = scf.ForOp(start, stop, step, op.inits, moved_body(rewriter, op.body, scf.YieldOp))
    loop.attributes = op.attributes
    rewriter.replace(op, loop)


@pattern
def lower_if(op: affine.IfOp, rewriter: Rewriter) -> None:
    """Compare each constraint of the set. The condition is that all of them hold."""
    b, set_ = Builder(rewriter), op.condition.data
    tests = []
    for constraint in set_.constraints:
        left, right = (
            _evaluate(b, side, op.operands, set_.num_dims) for side in (constraint.lhs, constraint.rhs)
        )
        tests.append(left.compare(PREDICATES[constraint.kind.name], right))
    condition = reduce(and_, tests) if tests else b.constant(1, i1)
    regions = [moved_body(rewriter, region, scf.YieldOp) for region in op.regions]
    rewriter.replace(op, scf.IfOp(condition.value, op.result_types, *regions, attr_dict=op.attributes))


def _reduction(kind: str, result: SSAValue) -> Region:
    """The region that combines two values."""
    block = Block(arg_types=[result.type, result.type])
    if kind == "assign":
        block.add_op(scf.ReduceReturnOp(block.args[1]))
    else:
        combiner = op_type(f"arith.{combining_op(kind, result)}")
        combined = combiner.create(operands=block.args, result_types=[result.type])
        block.add_ops([combined, scf.ReduceReturnOp(combined)])
    return Region(block)


@pattern
def lower_parallel(op: affine.ParallelOp, rewriter: Rewriter) -> None:
    """Each named reduction starts from its identity, and gets a region that says how two values combine."""
    _wait_for_body(op)
    b = Builder(rewriter)
    kinds = [REDUCTIONS[number] for number in integers(op, "reductions")]

    def bounds(side: str, extreme: Callable[[Term, Term], Term]) -> list[SSAValue]:
        map_, values, sizes = parallel_bounds(op, side, tuple(op.operands))
        return [reduce(extreme, group).value for group in grouped(results_of(b, map_, values), sizes)]

    def reducing(*terms: SSAValue) -> Operation:
        return scf.ReduceOp(terms, [_reduction(kind, result) for kind, result in zip(kinds, op.results)])

    if op.body.block.args:
        lower, upper = bounds("lower", Term.maximum), bounds("upper", Term.minimum)
        steps = b.indices(integers(op, "steps"))
    else:  # scf.parallel needs an induction variable, so it gets a loop of one iteration.
        lower, upper, steps = b.indices([0]), b.indices([1]), b.indices([1])
    starts = [b.constant(start_of(kind, x), x.type).value for kind, x in zip(kinds, op.results)]
    body = moved_body(rewriter, op.body, reducing)
    if not body.block.args:
        body.block.insert_arg(index, 0)
    rewriter.replace(op, scf.ParallelOp(lower, upper, steps, body, starts))


@pattern(on=["affine.delinearize_index", "affine.linearize_index"])
def lower_linearization(op: Operation, rewriter: Rewriter) -> None:
    """Indices are the digits of one number, each in the base of its dimension's size."""
    _wait_for_users(op)
    b, adaptor = Builder(rewriter), adaptor_of(op)
    basis = mixed(op, "static_basis", adaptor["dynamic_basis"])
    # The first digit needs no base, though the op may give one.
    unused = len(basis) - (len(adaptor["multi_index"]) - 1)
    bases = [b.term(size) for size in basis[unused:]]
    if op.name == "affine.linearize_index":
        number, *digits = map(b.term, adaptor["multi_index"])
        for digit, base in zip(digits, bases):
            number = number * base + digit
        rewriter.replace_with(op, number.value)
    else:
        number, remainders = b.term(op.operands[0]), []
        for base in reversed(bases):
            remainders.append(_modulo(number, base).value)
            number = _floor_divide(number, base)
        rewriter.replace_with(op, number.value, *reversed(remainders))


@pattern(on=["affine.dma_start", "affine.dma_wait"])
def lower_transfer(op: Operation, rewriter: Rewriter) -> None:
    """The memref dialect has the same transfers, with plain indices."""
    b, found = Builder(rewriter), places(op)
    plain = op.name.replace("affine.", "memref.")
    operands: list[SSAValue] = []
    for name in ORDERS.get(plain, ("tag", "count")):
        map_, position = found[name]
        operands += [op.operands[position], *b.indices(results_of(b, map_, op.operands[position + 1 :]))]
    _, first_stride = found["strides"]
    rewriter.replace(op, op_type(plain).create(operands=[*operands, *op.operands[first_stride:]]))


@register
class LowerAffine(ConversionPass):
    """Turns every affine op into arith, scf, memref and vector ops, from the inside out."""

    name = "lower-affine"

    def patterns(self) -> Sequence[Pattern]:
        return [
            lower_map,
            lower_access,
            lower_for,
            lower_if,
            lower_parallel,
            lower_linearization,
            lower_transfer,
        ]

    def legality(self, op: Operation) -> bool:
        return not _is_affine(op)
