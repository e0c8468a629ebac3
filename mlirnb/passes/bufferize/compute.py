"""Constants and linalg ops."""

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import IntegerAttr, StringAttr, UnitAttr, i64
from xdsl.rewriter import InsertPoint

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_tensor
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.passes.declarations import outermost
from mlirnb.rewrite import NoMatch, Rewriter, pattern


@pattern
def constant_to_global(op: arith.ConstantOp, rewriter: Rewriter) -> None:
    """A constant tensor lives in the module, as a read-only global that needs no allocation or copy."""
    b, type_ = Bufferizer(op, rewriter), buffer_type(op.result)
    name = rewriter.fresh_symbol("constant_" + name_of(op.result).removeprefix("%"))
    rewriter.insert(
        memref.GlobalOp.get(StringAttr(name), type_, op.value, constant=UnitAttr()),
        InsertPoint.before(outermost(op, rewriter)),
    )
    b.finish(b.insert(memref.GetGlobalOp(name, type_), "constant").memref, writable=False)


@pattern
def linalg_to_buffers(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """The same op on buffers has no result: it writes into its output.

    That is the output tensor's own buffer if nothing reads its old contents later, and otherwise a new one.
    """
    b, structured = Bufferizer(op, rewriter), Structured.of(op)
    inputs = [b.read(value) if is_tensor(value) else value for value in structured.inputs]
    outputs = [
        b.write(value, keep_contents=not structured.overwrites(i))
        for i, value in enumerate(structured.outputs)
    ]
    body = rewriter.move_region_contents_to_new_regions(op.regions[0])
    b.insert(
        op.create(
            operands=[*inputs, *outputs], properties=op.properties, attributes=op.attributes, regions=[body]
        )
    )
    b.finish(*outputs)


@pattern
def align_buffer(op: memref.AllocOp | memref.GlobalOp, rewriter: Rewriter, *, to: int) -> None:
    """A new buffer starts at a multiple of `buffer-alignment`, so that vectors do not straddle cache lines."""
    if "alignment" in op.properties:
        raise NoMatch("it has an alignment already")
    op.properties["alignment"] = IntegerAttr(to, i64)
    rewriter.notify_op_modified(op)
