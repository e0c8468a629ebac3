"""The ops of a script that peel, unroll and convert loops."""

from xdsl.dialects import affine, scf
from xdsl.ir import Operation

from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.scf import forall_ranges
from mlirnb.passes.affine.scheduling import unroll_loop
from mlirnb.passes.loops.foralls import drop_single_iterations, forall_to_for, forall_to_parallel
from mlirnb.passes.loops.merging import coalesce, fuse_sibling
from mlirnb.passes.loops.peeling import peel_first, peel_last, simplify_tile_sizes
from mlirnb.passes.loops.unrolling import inline_single_iteration, unroll
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.registry import Results, transform, transform_each
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import counted


@transform_each("loop.peel")
def peel(call: Call, target: Operation) -> Results:
    """Gives the main loop, and one for a partial last iteration, or with `peel_front` for the first.

    As in MLIR 22, it fails on a loop whose step divides its range, whatever `fail_if_already_divisible` says.
    """
    if call.option("peel_front"):
        loops = call.apply(peel_first, target)
    else:
        loops = call.apply(peel_last, target)
        simplify_tile_sizes(call.steps, loops)
    return [loops.main, loops.peeled]


@transform_each("loop.unroll")
def unroll_by_factor(call: Call, target: Operation) -> None:
    """Unrolls an `scf.for` or an `affine.for`. With a `factor` of all its iterations, no loop is left."""
    factor = call.option("factor")
    if isinstance(target, scf.ForOp):
        call.apply(unroll, target, factor=factor)
    elif not isinstance(target, affine.ForOp):
        raise NoMatch("only an scf.for or an affine.for can be unrolled")
    elif factor != 1:
        call.apply(unroll_loop, target, factor=factor, only_innermost=False)


@transform_each("loop.promote_if_one_iteration")
def promote(call: Call, target: Operation) -> None:
    """Puts the body of a loop of one iteration in its place. Any other loop stays."""
    if not is_loop(target):
        raise NoMatch("it is not a loop")
    for pattern in (inline_single_iteration, drop_single_iterations):
        if call.steps.exists(target):
            call.steps.attempt(pattern, target)


@transform("loop.forall_to_for")
def to_for(call: Call) -> Results:
    """Turns one `scf.forall` into a nest of `scf.for`, and gives each loop."""
    call.turn_to(target := call.single())
    if target.name == "scf.forall" and (count := len(forall_ranges(target))) != len(call.op.results):
        raise NoMatch(f"it makes {counted(count, 'loop')}, but the script takes {len(call.op.results)}")
    return call.apply(forall_to_for, target)


@transform_each("loop.forall_to_parallel")
def to_parallel(call: Call, target: Operation) -> Results:
    """Turns an `scf.forall` on buffers into an `scf.parallel`."""
    return [call.apply(forall_to_parallel, target)]


@transform_each("loop.coalesce")
def coalesce_nest(call: Call, target: Operation) -> Results:
    """Makes one `scf.for` of the perfect nest that starts at the target."""
    return [call.apply(coalesce, target)]


@transform("loop.fuse_sibling")
def fuse_loops(call: Call) -> Results:
    """Makes one loop of two `scf.for` or `scf.forall` on tensors, which have the same range."""
    call.turn_to(target := call.single(0))
    return [call.apply(fuse_sibling, target, sibling=call.single(1))]
