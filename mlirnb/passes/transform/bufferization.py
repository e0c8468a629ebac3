"""The ops of a script that lead from tensors to buffers."""

from xdsl.dialects import tensor
from xdsl.ir import Operation

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.pipelines import run_on
from mlirnb.passes.transform.registry import Results, transform_each
from mlirnb.rewrite import NoMatch, Rewriter, pattern

LAYOUTS = ("infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map")
"""By the numbers that stand for them."""


@transform_each("bufferization.one_shot_bufferize")
def one_shot_bufferize(call: Call, target: Operation) -> Results:
    """Runs `one-shot-bufferize` on a function or a module."""
    call.refuse_options("test_analysis_only")
    if target.name not in ("builtin.module", "func.func"):
        raise NoMatch("it is neither a module nor a function")
    boundaries = int(call.option("bufferize_function_boundaries", False))
    layout = LAYOUTS[call.option("function_boundary_type_conversion", 0)]
    options = f"bufferize-function-boundaries={boundaries} function-boundary-type-conversion={layout}"
    return [run_on(call, target, f"one-shot-bufferize{{{options}}}")]


@transform_each("structured.eliminate_empty_tensors")
@transform_each("bufferization.eliminate_empty_tensors")
def eliminate_empty_tensors(call: Call, target: Operation) -> None:
    """Runs `eliminate-empty-tensors` inside the target."""
    run_on(call, target, "eliminate-empty-tensors")


@pattern
def empty_to_alloc_tensor(op: tensor.EmptyOp, rewriter: Rewriter) -> Operation:
    """An empty tensor is only a shape. This one is to get a buffer of its own."""
    allocation = DECLARATIONS["bufferization.alloc_tensor"].create(
        [list(op.operands), [], []], op.result_types, {}
    )
    rewriter.replace(op, allocation)
    return allocation


@transform_each("bufferization.empty_tensor_to_alloc_tensor")
def empty_tensor_to_alloc_tensor(call: Call, target: Operation) -> Results:
    """Turns a `tensor.empty` into a `bufferization.alloc_tensor`."""
    return [call.apply(empty_to_alloc_tensor, target)]
