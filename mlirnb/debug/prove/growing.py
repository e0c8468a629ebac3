"""Counting more ops as changed: those without which a step cannot be judged, and then those that may help."""

from collections.abc import Iterator

from xdsl.traits import IsTerminator

from mlirnb.debug.prove.edits import Edit, Tree, has_buffers, symbol_name
from mlirnb.ir.records import OpRecord
from mlirnb.ir.types import is_tensor
from mlirnb.symbolic.frame import ENCODINGS
from mlirnb.symbolic.values import NoEncoding

INERT = tuple("arith. math. index. ub. tensor. tosa. linalg. scf. affine. vector. cf.assert".split())
"""Unless they take a buffer, or print, these have no effect that another op could see."""
WITH_PLAIN_BODIES = tuple(
    "func.func scf. affine. linalg. tensor. tosa. stablehlo. memref.alloca_scope".split()
)
"""An op in their regions means what it would mean anywhere."""


def is_inert(tree: Tree, op: OpRecord) -> bool:
    return all(
        x.name.startswith(INERT) and x.name != "vector.print" and not has_buffers(x) for x in tree.walk(op)
    )


def _stands_alone(tree: Tree, op: OpRecord) -> bool:
    is_in_plain_body = next(tree.ancestors(op)).name.startswith(WITH_PLAIN_BODIES)
    is_terminator = op.op_type.has_trait(IsTerminator) or bool(op.successors)
    return is_in_plain_body and not is_terminator and op.name != "tensor.parallel_insert_slice"


def _may_see_memory(edit: Edit, op: OpRecord) -> bool:
    reads_tensors = any(is_tensor(label.type) for inner in edit.before.walk(op) for label in inner.operands)
    return not is_inert(edit.before, op) or (reads_tensors and edit.has_bridges)


def _needed(edit: Edit, function: OpRecord) -> Iterator[OpRecord]:
    """All that touches memory must lie in one block, with nothing between that could see it."""
    own = edit.all_outermost(function)
    yield from (next(tree.ancestors(op)) for tree, op in own if not _stands_alone(tree, op))
    acting = [(tree, op) for tree, op in own if not is_inert(tree, op)]
    if len({op.block for _, op in acting}) > 1:
        yield max((list(tree.ancestors(op)) for tree, op in acting), key=len)[0]
    elif acting:
        between = edit.between(*(op for _, op in acting))
        yield from (op for op in between if op not in edit.changed and _may_see_memory(edit, op))


def take_in_needed(edit: Edit, function: OpRecord) -> None:
    while needed := list(_needed(edit, function)):
        if any(op.name == "func.func" for op in needed):
            raise NoEncoding("it changes how the blocks of a function end")
        for op in needed:
            edit.count_as_changed(op)


def take_in_more(edit: Edit, function: OpRecord) -> bool:
    """The ops that got other operands, or else those around the changed ones. Gives whether there were any."""
    users = [op for op in edit.revised(function) if op.name in ENCODINGS and _stands_alone(edit.before, op)]
    parents = (next(tree.ancestors(op)) for tree, op in edit.all_outermost(function))
    more = users or [op for op in parents if op.name != "func.func"]
    for op in more:
        edit.count_as_changed(op)
    take_in_needed(edit, function)
    return bool(more)


def changed_functions(edit: Edit) -> list[OpRecord]:
    """As they were. Outside them, it may only add symbols and erase private ones."""
    functions: dict[OpRecord, None] = {}
    earlier = {new: old for old, new in edit.revisions.items()}
    names = set[str]()
    for tree, op in [*edit.all_outermost(), *((edit.before, op) for op in edit.revisions)]:
        if function := tree.function_of(op):
            functions[earlier.get(function, function)] = None
        elif op not in edit.revisions or op.operands:
            is_private = getattr(op.properties.get("sym_visibility"), "data", "") == "private"
            if (name := symbol_name(op)) is None:
                raise NoEncoding(f"it changes a {op.name} outside any func.func")
            if name in names or (tree is edit.before and not is_private):
                raise NoEncoding(f"it changes what @{name} is, or which blocks it has")
            names.add(name)
    return list(functions)
