"""`canonicalize`: simplifications that are always worth making."""

from collections.abc import Sequence

from xdsl.dialects import affine, arith, memref, scf, tensor
from xdsl.transforms.canonicalization_patterns import arith as arith_patterns
from xdsl.transforms.canonicalization_patterns import scf as scf_patterns

from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.cleanup import erase_unused
from mlirnb.passes.folding import fold_constants
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

FROM_XDSL = [
    (arith_patterns.SignlessIntegerBinaryOperationZeroOrUnitRight, arith.SignlessIntegerBinaryOperation),
    (arith_patterns.SelectConstPattern, arith.SelectOp),
    (arith_patterns.SelectSamePattern, arith.SelectOp),
    (scf_patterns.IfPropagateConstantCondition, scf.IfOp),
]


@pattern
def fold_static_size(op: tensor.DimOp | memref.DimOp, rewriter: Rewriter) -> None:
    """The type already says what this size is."""
    shape, dimension = shape_of(op.source), constant_int(op.index)
    if dimension is None or dimension not in range(len(shape)) or shape[dimension] == DYNAMIC:
        raise NoMatch(
            f"the type of {name_of(op.source)} does not give the size of dimension {name_of(op.index)}"
        )
    rewriter.replace_with(op, Builder(rewriter).constant(shape[dimension]).value)


@pattern
def stop_carrying_unchanged(op: scf.ForOp | affine.ForOp, rewriter: Rewriter) -> None:
    """A value that every iteration passes on as it came is just the value that the loop started with."""
    block, (*bounds, results) = (
        op.body.block,
        (list(group) for name, group in adaptor_of(op).items() if name != "res"),
    )
    *_, terminator = block.ops
    arguments, yielded = list(block.args[1:]), list(terminator.operands)
    changing = [position for position, value in enumerate(yielded) if value is not arguments[position]]
    if len(changing) == len(arguments):
        raise NoMatch("the body changes every value that the loop carries")
    rewriter.replace(terminator, terminator.create(operands=[yielded[position] for position in changing]))
    for position, argument in enumerate(arguments):
        if position not in changing:
            rewriter.replace_all_uses_with(argument, results[position])
            rewriter.erase_block_argument(argument)
    initial, body = (
        [results[position] for position in changing],
        rewriter.move_region_contents_to_new_regions(op.body),
    )
    loop = DECLARATIONS[op.name].create(
        [*bounds, initial], [x.type for x in initial], op.properties, attributes=op.attributes, regions=[body]
    )
    for position, result in zip(changing, rewriter.insert(loop).results):
        results[position] = result
    rewriter.replace_with(op, *results)


@register
class Canonicalize(GreedyPass):
    """Folds constants, simplifies loops and conditions, and erases what is unused."""

    name = "canonicalize"

    def patterns(self) -> Sequence[Pattern]:
        borrowed = (Pattern.from_xdsl(theirs(), op_type) for theirs, op_type in FROM_XDSL)
        return [
            erase_unused.with_benefit(2),
            fold_constants,
            fold_static_size,
            stop_carrying_unchanged,
            *borrowed,
        ]
