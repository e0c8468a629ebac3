"""Changing which values an `scf.for` carries."""

from collections.abc import Sequence

from xdsl.dialects import scf
from xdsl.ir import SSAValue

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.rewrite import Rewriter


def carry_instead(
    rewriter: Rewriter,
    loop: scf.ForOp,
    dropped: Sequence[int],
    initial: Sequence[SSAValue],
    yielded: Sequence[SSAValue],
) -> tuple[list[SSAValue | None], Sequence[SSAValue]]:
    """A new loop with the body of `loop`, whose block has got an argument for each of `initial` already.

    It no longer carries the values at the positions `dropped`. This gives a value for each old result, `None` for
    those, and the new results. The caller replaces `loop`.
    """
    block = loop.body.block
    assert block.last_op is not None
    kept = [position for position in range(len(loop.results)) if position not in dropped]
    passed = [*(block.last_op.operands[position] for position in kept), *yielded]
    rewriter.replace(block.last_op, scf.YieldOp(*passed))
    for position in sorted(dropped, reverse=True):
        rewriter.erase_block_argument(block.args[1 + position])
    carried = [*(loop.iter_args[position] for position in kept), *initial]
    new = DECLARATIONS["scf.for"].create(
        [[loop.lb], [loop.ub], [loop.step], carried],
        [value.type for value in carried],
        loop.properties,
        attributes=loop.attributes,
        regions=[rewriter.move_region_contents_to_new_regions(loop.body)],
    )
    results = dict(zip(kept, rewriter.insert(new).results))
    return [results.get(position) for position in range(len(loop.results))], new.results[len(kept) :]
