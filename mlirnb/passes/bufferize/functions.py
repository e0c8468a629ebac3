"""Function boundaries: signatures, calls and returns on buffers."""

from xdsl.dialects import bufferization, func
from xdsl.dialects.builtin import FunctionType, MemRefType, StridedLayoutAttr
from xdsl.ir import Attribute, Block, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.ir.locations import describe
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import element_of, is_memref, is_tensor, is_unranked, rank_of, shape_of
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type, to_buffer
from mlirnb.rewrite import NoMatch, Rewriter, pattern

LAYOUTS = {
    "identity-layout-map": (False, False),
    "infer-layout-map": (True, False),
    "fully-dynamic-layout-map": (True, True),
}
"""Whether arguments, and whether results, may have any strides. What a function returns is always contiguous."""


def _converted(type_: Attribute, *, any_strides: bool) -> Attribute:
    if not is_tensor(type_):
        return type_
    if is_unranked(type_) or not any_strides:
        return buffer_type(type_)
    return MemRefType(element_of(type_), shape_of(type_), StridedLayoutAttr([None] * rank_of(type_), None))


def _as_buffer(b: Bufferizer, value: SSAValue, type_: Attribute, *, read_only: bool) -> SSAValue:
    return (
        b.cast(b.insert(to_buffer(value, read_only=read_only)).memref, type_) if is_tensor(value) else value
    )


def _convert_call(
    call: func.CallOp, callee: func.FuncOp, signature: FunctionType, rewriter: Rewriter
) -> None:
    """A body that is elsewhere may write what it gets. But an unranked tensor cannot be copied for it."""
    rewriter.insertion_point = InsertPoint.before(call)
    b = Bufferizer(call, rewriter)
    operands = [
        _as_buffer(b, value, type_, read_only=not callee.is_declaration or is_unranked(value))
        for value, type_ in zip(call.operands, signature.inputs)
    ]
    new = call.create(
        operands=operands,
        result_types=signature.outputs.data,
        properties=call.properties,
        attributes=call.attributes,
    )
    pairs = zip(call.results, b.insert(rewriter.derive(new, call)).results)
    b.replace([b.as_tensor(new, writable=True) if is_tensor(old) else new for old, new in pairs])


def _convert_arguments(b: Bufferizer, entry: Block, signature: FunctionType) -> None:
    # A caller may pass one array twice. If the function can write it, the tensor must be a snapshot.
    may_be_written = any(map(is_memref, entry.args))
    for argument in reversed(list(filter(is_tensor, entry.args))):
        buffer = b.rewriter.insert_block_argument(
            entry, argument.index, signature.inputs.data[argument.index]
        )
        b.rewriter.insertion_point = InsertPoint.at_start(entry)
        if may_be_written:
            tensor = b.insert(bufferization.ToTensorOp(buffer)).tensor
        else:
            tensor = b.as_tensor(buffer, writable=False)
        b.rewriter.replace_all_uses_with(argument, tensor)
        b.rewriter.edits.replaced[argument] = buffer  # The argument keeps its name.
        b.rewriter.erase_block_argument(argument)


@pattern
def function_to_buffers(op: func.FuncOp, rewriter: Rewriter, *, layout: str = "infer-layout-map") -> None:
    """The function takes and gives buffers, and so does each call of it.

    It only reads those that stand for tensors, and each that it gives back is the caller's to keep.
    """
    if op.is_declaration and any(map(is_tensor, op.function_type.outputs)):
        raise NoMatch("its body is elsewhere, so it is not known whose buffer it would give")
    users = rewriter.symbol_users(op.sym_name.data)
    if other := next((user for user in users if not isinstance(user, func.CallOp)), None):
        raise NoMatch(f"{describe(other)} refers to it, so its type must stay")
    calls = [
        user for user in users if isinstance(user, func.CallOp) and Symbols().look_up(user, user.callee) is op
    ]
    for_inputs, for_outputs = LAYOUTS[layout]
    signature = FunctionType.from_lists(
        [_converted(type_, any_strides=for_inputs) for type_ in op.function_type.inputs],
        [_converted(type_, any_strides=for_outputs) for type_ in op.function_type.outputs],
    )
    for call in calls:
        _convert_call(call, op, signature, rewriter)
    b = Bufferizer(op, rewriter)
    if not op.is_declaration:
        _convert_arguments(b, op.body.blocks[0], signature)
    for end in (block.last_op for block in op.body.blocks):
        if isinstance(end, func.ReturnOp):
            rewriter.insertion_point = InsertPoint.before(end)
            end.operands = [
                _as_buffer(b, *pair, read_only=False) for pair in zip(end.operands, signature.outputs)
            ]
    op.function_type = signature
    rewriter.notify_op_modified(op)
