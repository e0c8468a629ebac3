"""What the dialects with loops, branches and calls share."""

from collections.abc import Iterable

from xdsl.dialects import scf
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue

from mlirnb.ir.rules import require

LOOPS = ("scf.for", "scf.while", "scf.parallel", "scf.forall", "affine.for", "affine.parallel")
BLOCK_LOOP = "loop of branches"
"""The name of the op that stands for one, and is in no module."""


def is_loop(op: Operation) -> bool:
    """Whether it may run one of its blocks more than once. An `scf.execute_region` of several blocks counts as such."""
    branches = op.name == "scf.execute_region" and len(op.regions[0].blocks) > 1
    return branches or op.name in LOOPS or op.name == BLOCK_LOOP


def show_types(types: Iterable[Attribute]) -> str:
    return f"({', '.join(map(str, types))})"


def has_else(op: Operation) -> None:
    require(not op.results or op.regions[1].blocks, "with results, it needs an else")


def loop_of(value: SSAValue | None) -> scf.ForOp | None:
    """The `scf.for` whose induction variable it is, if that counts in signed numbers."""
    loop = value.owner.parent_op() if isinstance(value, BlockArgument) and value.index == 0 else None
    return loop if isinstance(loop, scf.ForOp) and "unsignedCmp" not in loop.properties else None
