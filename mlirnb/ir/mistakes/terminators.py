"""A body that does not end in its `return` or `yield`."""

import re
from collections.abc import Iterator

from xdsl.dialects import func
from xdsl.ir import Attribute, Block, Operation
from xdsl.traits import IsTerminator

from mlirnb.dialects.labels import name_of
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


def forgotten(scene: Scene) -> Iterator[Mistake]:
    op = scene.failure.invalid
    if op is None or op.name not in TERMINATORS or not re.search("must (end in|yield)", scene.message):
        return
    for block in (block for region in op.regions for block in region.blocks):
        # A terminator that went without saying has no position.
        written = [(inner, place) for inner in block.ops if (place := source_position(inner.location))]
        if not written or any(inner.has_trait(IsTerminator) for inner, _ in written):
            continue
        start = scene.source.offset(written[-1][1].line.data, written[-1][1].column.data)
        if (
            (brace := _closing_brace(scene, start)) is None
            or not (types := _yielded(op, block))
            and op.name != "func.func"
        ):
            continue
        terminator, message = (
            TERMINATORS[op.name],
            f"the body of {op.name} must end in {TERMINATORS[op.name]}",
        )
        values = [value for inner, _ in written for value in inner.results][-len(types) :] if types else []
        if [value.type for value in values] != types:
            message += f", with a value for each of ({', '.join(map(str, types))})"
            yield Mistake(brace, message, is_sure=True)
            return
        if values:
            terminator += f" {', '.join(map(name_of, values))} : {', '.join(map(str, types))}"
            message += f", such as `{terminator}`"
        line_start, _ = scene.line_around(brace)
        if scene.code[line_start:brace].strip():
            edit = Edit(brace, brace, f"{terminator} ")
        else:
            edit = Edit(line_start, line_start, f"{scene.indentation(start)}{terminator}\n")
        yield Mistake(brace, message, edit, is_sure=True)
        return


def misplaced_return(scene: Scene) -> Iterator[Mistake]:
    op = scene.failure.invalid
    if (
        not isinstance(op, func.ReturnOp)
        or isinstance(holder := op.parent_op(), func.FuncOp)
        or holder is None
    ):
        return
    if holder.name == "builtin.module":
        yield Mistake(
            scene.at, "return ends a function: put these ops inside func.func @main() { … }", None, True
        )
    elif holder.name in TERMINATORS and (word := scene.ahead(r"(func\.)?return")):
        terminator = TERMINATORS[holder.name]
        message = f"a function cannot return early: the body of {holder.name} ends in {terminator}"
        # Without a value, a yield would be valid but would not leave the function.
        yield Mistake(
            scene.at, message, Edit(*word.span(), terminator) if op.operands else None, is_sure=True
        )
