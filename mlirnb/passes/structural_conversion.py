"""What every conversion of types needs: new types for functions, loops and branches, which only pass values on."""

from dataclasses import replace

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType
from xdsl.ir import Operation

from mlirnb.ir.locations import describe
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter
from mlirnb.rewrite.rewriter import module_around
from mlirnb.rewrite.type_converter import is_round_trip, uncast

PASSING_VALUES_ON = """scf.for scf.while scf.if scf.index_switch scf.execute_region affine.for affine.if
    arith.select ub.poison""".split()
STRUCTURAL = {"func.func", *PASSING_VALUES_ON}


def _convert_blocks(op: Operation, rewriter: ConversionRewriter) -> None:
    """Block arguments, and what the terminators pass to them or out of `op`."""
    blocks = [block for region in op.regions for block in region.blocks]
    for block in blocks:
        rewriter.convert_values(block.args)
    for block in blocks:
        assert block.last_op is not None
        rewriter.convert_operands(block.last_op)


@pattern
def convert_signature(op: func.FuncOp, rewriter: ConversionRewriter) -> None:
    """The function takes and gives the new types. Its blocks, its returns and the calls of it change with it."""
    named = rewriter.symbol_users(op.sym_name.data)
    calls = [user for user in named if module_around(user) is module_around(op)]
    if other := next((user for user in calls if not isinstance(user, func.CallOp)), None):
        raise NoMatch(f"{describe(other)} uses the function as a value, whose callers are not known")
    convert, old = rewriter.types.convert, op.function_type
    op.function_type = FunctionType.from_lists(
        list(map(convert, old.inputs)), list(map(convert, old.outputs))
    )
    rewriter.notify_op_modified(op)
    for call in calls:
        rewriter.convert_values(call.results)
    _convert_blocks(op, rewriter)
    for call in calls:
        rewriter.convert_operands(call)


@pattern(on=PASSING_VALUES_ON)
def pass_on_new_types(op: Operation, rewriter: ConversionRewriter) -> None:
    """This op does not look at the values that it passes on, so it stays, with the new types."""
    rewriter.convert_operands(op)
    _convert_blocks(op, rewriter)
    rewriter.convert_values(op.results)


@pattern
def reconcile_casts(op: Operation, rewriter: ConversionRewriter) -> None:
    """A cast there and back again changes nothing."""
    source = uncast(op.operands[0], op.results[0].type)
    if source is None:
        raise NoMatch("its operand does not come from a cast the other way")
    rewriter.replace_with(op, source)


PATTERNS = [convert_signature, pass_on_new_types, replace(reconcile_casts, is_worth_trying=is_round_trip)]
