"""`optimize` keeps a plain copy of a function for arguments that overlap. Lowered, the function must choose itself."""

from functools import reduce
from itertools import combinations
from operator import or_

from xdsl.dialects import func, memref, scf
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, MemRefType, i1
from xdsl.ir import Block, BlockArgument, Region, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import FALLBACK, NO_ALIAS, fallback_of, is_noalias
from mlirnb.dialects.llvm.layout import size_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, index, is_memref, is_unranked, rank_of
from mlirnb.passes.building import Builder, Term, moved_body
from mlirnb.passes.llvm.types import llvm_type
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _bounds(b: Builder, buffer: SSAValue) -> tuple[Term, Term]:
    """The address of its lowest element, and that after its highest."""
    rank, width = rank_of(buffer), size_of(llvm_type(element_of(buffer)))
    base = MemRefType(element_of(buffer), [], memory_space=buffer.type.memory_space)  # pyright: ignore
    types = [base, *[index] * (1 + 2 * rank)]
    metadata = op_type("memref.extract_strided_metadata").create(operands=[buffer], result_types=types)
    _, offset, *numbers = map(b.term, b.insert(metadata).results)
    reaches = [(size - 1) * stride for size, stride in zip(numbers[:rank], numbers[rank:])]
    start = b.emit(memref.ExtractAlignedPointerAsIndexOp, buffer, result=index)
    lowest, highest = (sum((end(x, 0) for x in reaches), offset) for end in (Term.minimum, Term.maximum))
    return start + lowest * width, start + (highest + 1) * width


def _any_overlap(b: Builder, buffers: list[BlockArgument]) -> Term:
    bounds = {buffer: _bounds(b, buffer) for buffer in buffers}
    pairs = [(bounds[x], bounds[y]) for x, y in combinations(buffers, 2) if is_noalias(x) or is_noalias(y)]
    return reduce(or_, ((x[0] < y[1]) & (y[0] < x[1]) for x, y in pairs), b.constant(0, i1))


@pattern
def dispatch_on_overlap(op: func.FuncOp, rewriter: Rewriter) -> None:
    """`run` calls the plain copy if arguments overlap, but C will not. So the function compares their addresses."""
    if (fallback := fallback_of(op)) is None:
        raise NoMatch("it has no plain copy")
    entry, outputs = op.body.blocks[0], op.function_type.outputs.data
    buffers = list(filter(is_memref, entry.args))
    if entry.next_block or any(map(is_unranked, buffers)):
        raise NoMatch("it has several blocks, or an unranked argument")
    for buffer in buffers:
        llvm_type(buffer)
    if any(map(is_noalias, buffers)):
        fast = Block()
        for inner in list(entry.ops):
            inner.detach()
            fast.add_op(inner)
            rewriter.handle_operation_insertion(inner)
        fast_body = moved_body(rewriter, Region(fast), scf.YieldOp)
        rewriter.insertion_point, b = InsertPoint.at_end(entry), Builder(rewriter)
        plain = func.CallOp(fallback, entry.args, outputs)
        choice = scf.IfOp(
            _any_overlap(b, buffers).value, outputs, [plain, scf.YieldOp(*plain.results)], fast_body
        )
        b.insert(func.ReturnOp(*b.insert(choice).results))
        notes = ({name: x for name, x in own.data.items() if name != NO_ALIAS} for own in op.arg_attrs or ())
        op.arg_attrs = ArrayAttr(map(DictionaryAttr, notes))
    del op.attributes[FALLBACK]
    rewriter.notify_op_modified(op)
