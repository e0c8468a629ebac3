"""A body that does not end in its `return` or `yield`."""

import re
from collections.abc import Iterator

from xdsl.dialects import func
from xdsl.ir import Attribute, Block, Operation
from xdsl.traits import IsTerminator

from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import source_position
from mlirnb.ir.mistakes.scene import Edit, Mistake, Scene

TERMINATORS = {
    "func.func": "return",
    "linalg.generic": "linalg.yield",
    **dict.fromkeys(("scf.for", "scf.if"), "scf.yield"),
    **dict.fromkeys(("affine.for", "affine.if"), "affine.yield"),
}


def _yielded(op: Operation, block: Block) -> list[Attribute]:
    if isinstance(op, func.FuncOp):
        return list(op.function_type.outputs)
    if op.name == "linalg.generic":
        return list(block.arg_types[len(op.inputs) :])  # pyright: ignore
    return list(op.result_types)


def _closing_brace(scene: Scene, start: int) -> int | None:
    depth = 0
    for brace in re.compile("[{}]").finditer(scene.code, start):
        depth += 1 if brace[0] == "{" else -1
        if depth < 0:
            return brace.start()
    return None


def _ending(scene: Scene, op: Operation, block: Block, start: int, brace: int) -> Mistake:
    """`start` is that of the block's last op, and `brace` the `}` after it."""
    terminator, types = TERMINATORS[op.name], _yielded(op, block)
    message, listed = f"the body of {op.name} must end in {terminator}", ", ".join(map(str, types))
    latest = [value for inner in block.ops for value in inner.results][-len(types) :] if types else []
    if [value.type for value in latest] != types:
        return Mistake(brace, f"{message}, with a value for each of ({listed})", is_sure=True)
    if latest:
        terminator += f" {', '.join(map(name_of, latest))} : {listed}"
        message += f", such as `{terminator}`"
    line_start, _ = scene.line_around(brace)
    if scene.code[line_start:brace].strip():
        edit = Edit(brace, brace, f"{terminator} ")
    else:
        edit = Edit(line_start, line_start, f"{scene.indentation(start)}{terminator}\n")
    return Mistake(brace, message, edit, is_sure=True)


def forgotten(scene: Scene) -> Iterator[Mistake]:
    op = scene.failure.invalid
    if op is None or op.name not in TERMINATORS or not re.search("must (end in|yield)", scene.message):
        return
    if f'"{op.name}"' in scene.text:
        return  # In generic form, an op may lack what says which values it yields.
    for block in (block for region in op.regions for block in region.blocks):
        # A terminator that went without saying has no position.
        written = [(inner, place) for inner in block.ops if (place := source_position(inner.location))]
        if written and not written[-1][0].has_trait(IsTerminator):
            place = written[-1][1]
            start = scene.source.offset(place.line.data, place.column.data)
            if brace := _closing_brace(scene, start):
                yield _ending(scene, op, block, start, brace)
            return


def misplaced_return(scene: Scene) -> Iterator[Mistake]:
    op = scene.failure.invalid
    holder = op and op.parent_op()
    if not isinstance(op, func.ReturnOp) or holder is None or isinstance(holder, func.FuncOp):
        return
    if holder.name == "builtin.module":
        message = "return ends a function: put these ops inside func.func @main() { … }"
        yield Mistake(scene.at, message, is_sure=True)
    elif holder.name in TERMINATORS and (word := scene.ahead(r"(func\.)?return")):
        terminator = TERMINATORS[holder.name]
        message = f"a function cannot return early: the body of {holder.name} ends in {terminator}"
        # Without a value, a yield would be valid but would not leave the function.
        edit = Edit(*word.span(), terminator) if op.operands else None
        yield Mistake(scene.at, message, edit, is_sure=True)
