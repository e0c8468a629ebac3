"""Operands that are numbers, or values of the wrong type."""

import re
from collections.abc import Iterator

from mlirnb.dialects.types import element_of
from mlirnb.ir.mistakes.scene import NUMBER, VALUE, Edit, Mistake, Scene

CLASH = re.compile(rf"({VALUE}) has the type (.+), but is used as (.+)")
SCALAR = re.compile(r"(index)|(i|f)(\d+)")
CASTS = {
    ("i", "index"): "arith.index_cast",
    ("index", "i"): "arith.index_cast",
    ("i", "f"): "arith.sitofp",
    ("f", "i"): "arith.fptosi",
}
RESIZES = {"i": ("arith.trunci", "arith.extsi"), "f": ("arith.truncf", "arith.extf")}


def _literal(number: str, type_: str) -> str:
    if re.search(r"f\d+>?$", type_) and "." not in number:
        number = re.sub(r"\d+", r"\g<0>.0", number, count=1)
    return f"dense<{number}> : {type_}" if "<" in type_ else f"{number} : {type_}"


def number_as_operand(scene: Scene) -> Iterator[Mistake]:
    match = scene.ahead(rf"{NUMBER}(?![\w.])")
    before = scene.code[scene.failure.op_start : scene.at]
    if (
        not match
        or not scene.failure.is_syntax
        or "constant" in before
        or before.count("<") > before.count(">")
    ):
        return
    is_index = before.count("[") > before.count("]")
    if is_index and match[0].startswith("-"):
        yield Mistake(scene.at, "an index counts from 0, and never from the end", is_sure=True)
        return
    if is_index or re.search(r"scf\.(for|parallel)(?!.*iter_args)|\.dim |alloc|empty", before):
        types = [] if "." in match[0] else ["index"]
    else:
        written = re.search(r": *(\w+(?:<[^<>]*>)?)", scene.code[scene.at : scene.line_end])
        known = [*scene.operand_types[:1], *map(element_of, scene.operand_types[:1])]
        types = [
            *(written.groups() if written else ()),
            *map(str, known),
            "f32" if "." in match[0] else "i32",
        ]
    is_sure = bool(re.match("expected a value|operand expected", scene.message))
    for type_ in dict.fromkeys(types):
        op = f"arith.constant {_literal(match[0], type_)}"
        digits = match[0].removesuffix(".0").replace("-", "m")
        name = scene.unused_name("%c" + re.sub(r"\W", "_", digits))
        message = f"an operand is a named value, not a number: write {name} = {op} first"
        yield Mistake(scene.at, message, scene.defining_first(name, op, *match.span()))
    if is_sure:
        yield Mistake(
            scene.at, "an operand is a named value, not a number: make one with arith.constant", None, True
        )


def _cast(source: str, target: str) -> str | None:
    old, new = SCALAR.fullmatch(source), SCALAR.fullmatch(target)
    if not old or not new:
        return None
    if old[2] == new[2]:
        return RESIZES[old[2]][int(new[3]) > int(old[3])]
    return CASTS.get((old[1] or old[2], new[1] or new[2]))


def _constant_of_another_type(scene: Scene, name: str, actual: str, wanted: str) -> Iterator[Mistake]:
    definitions = list(re.finditer(rf"{re.escape(name)} *[=:]", scene.code[: scene.failure.op_start]))
    match = definitions and scene.ahead(
        rf" *arith\.constant +({NUMBER})(?![\w.])( *: *\w+)?", definitions[-1].end()
    )
    if not match or not re.fullmatch(r"index|i\d\d+|i8|b?f\d+", wanted):
        return
    number = match[1] if "f" in wanted else re.sub(r"\.0*$", "", match[1])
    if "f" not in wanted and "." in number:
        return
    right = _literal(number, wanted)
    edit = Edit(match.start(1), match.end(), right)
    advice = f"but line {scene.line_number(scene.at)} uses {name} as {wanted}: write {right}"
    if match[2]:
        yield Mistake(match.start(1), f"this constant is an {actual}, {advice}", edit)
    else:
        yield Mistake(match.end(), f"a number with no type is an {actual}, {advice}", edit, is_sure=True)


def wrong_type(scene: Scene) -> Iterator[Mistake]:
    if not (clash := CLASH.fullmatch(scene.message)):
        return
    name, actual, wanted = clash.groups()
    yield from _constant_of_another_type(scene, name, actual, wanted)
    for match in scene.on_line(rf"(?<=[:,] |.\(){re.escape(wanted)}(?!\w)"):
        if match.start() > scene.at:
            yield Mistake(match.start(), f"{scene.message}: write {actual} here", Edit(*match.span(), actual))
    if shaped := re.fullmatch(rf"(tensor|vector)<(?:\d+x)+{re.escape(actual)}>", wanted):
        splat = "tensor.splat" if shaped[1] == "tensor" else "vector.broadcast"
        op = f"{splat} {name} : {wanted if shaped[1] == 'tensor' else f'{actual} to {wanted}'}"
        edit = scene.defining_first(scene.unused_name(f"%all_{name[1:]}"), op, scene.at, scene.at + len(name))
        yield Mistake(
            scene.at, f"{scene.message}: nothing is broadcast by itself, so use {splat} first", edit
        )
    # Widening an i1 by its sign would make true -1.
    if actual != "i1" and wanted != "i1" and (cast := _cast(actual, wanted)):
        converted = scene.unused_name(f"%{wanted}_{name[1:]}")
        edit = scene.defining_first(
            converted, f"{cast} {name} : {actual} to {wanted}", scene.at, scene.at + len(name)
        )
        yield Mistake(scene.at, f"{scene.message}: convert it first, with {cast}", edit, is_sure=True)
