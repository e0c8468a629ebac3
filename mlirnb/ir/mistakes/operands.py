"""Operands that are numbers, or values of the wrong type."""

import re
from collections.abc import Iterator

from mlirnb.ir.mistakes.scene import NUMBER, REACH, VALUE, Edit, Mistake, Scene, replacing
from mlirnb.ir.types import element_of

CLASH = re.compile(rf"({VALUE}) has the type (.+), but is used as (.+)")
SCALAR = re.compile(r"(index)|(i|f)(\d+)")
CONSTANT = rf" *arith\.constant +({NUMBER})(?![\w.])( *: *\w+)?"
FLOATS = r"f\d+>?$"
TAKES_INDICES = re.compile(r"scf\.(for|parallel)(?!.*iter_args)|\.dim |\.alloc|\.empty")
CASTS = {
    ("i", "index"): "arith.index_cast",
    ("index", "i"): "arith.index_cast",
    ("i", "f"): "arith.sitofp",
    ("f", "i"): "arith.fptosi",
}
RESIZES = {"i": ("arith.trunci", "arith.extsi"), "f": ("arith.truncf", "arith.extf")}


def _literal(number: str, type_: str) -> str:
    if re.search(FLOATS, type_) and "." not in number:
        number = re.sub(r"\d+", r"\g<0>.0", number, count=1)
    return f"dense<{number}> : {type_}" if "<" in type_ else f"{number} : {type_}"


def _types_for_number(scene: Scene, number: str, is_index: bool) -> list[str]:
    written = re.findall(r": *(\w+(?:<[^<>]*>)?)", scene.code[scene.at : scene.line_end][:REACH])[:1]
    known = [str(kind) for type_ in scene.operand_types[:1] for kind in (type_, element_of(type_))]
    types = ["index"] if is_index else written + known or ["f32" if "." in number else "i32"]
    # A conversion could make any number fit an integer type, but not keep its value.
    return [type_ for type_ in dict.fromkeys(types) if "." not in number or re.search(FLOATS, type_)]


def number_as_operand(scene: Scene) -> Iterator[Mistake]:
    match, before = scene.ahead(rf"{NUMBER}(?![\w.])"), scene.code[scene.failure.op_start : scene.at]
    is_attribute = "constant" in before or before.count("<") > before.count(">")
    if not match or not scene.failure.is_syntax or is_attribute:
        return
    in_brackets = before.count("[") > before.count("]")
    if in_brackets and match[0].startswith("-"):
        yield Mistake(scene.at, "an index counts from 0, and never from the end", is_sure=True)
        return
    rule = "an operand is a named value, not a number"
    name = scene.unused_name("%c" + re.sub(r"\W", "_", match[0].removesuffix(".0").replace("-", "m")))
    for type_ in _types_for_number(scene, match[0], in_brackets or bool(TAKES_INDICES.search(before))):
        op = f"arith.constant {_literal(match[0], type_)}"
        edit = scene.defining_first(name, op, *match.span())
        yield Mistake(scene.at, f"{rule}: write {name} = {op} first", edit)
    if re.match("expected a value|operand expected", scene.message):
        yield Mistake(scene.at, f"{rule}: make one with arith.constant", is_sure=True)


def _cast(source: str, target: str) -> str | None:
    old, new = SCALAR.fullmatch(source), SCALAR.fullmatch(target)
    if not old or not new:
        return None
    if old[2] == new[2]:
        narrowing, widening = RESIZES[old[2]]
        return widening if int(new[3]) > int(old[3]) else narrowing
    return CASTS.get((old[1] or old[2], new[1] or new[2]))


def _constant_of_another_type(scene: Scene, name: str, actual: str, wanted: str) -> Iterator[Mistake]:
    definitions = list(re.finditer(rf"{re.escape(name)} *[=:]", scene.code[: scene.failure.op_start]))
    match = scene.ahead(CONSTANT, definitions[-1].end()) if definitions else None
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
    bare_name = name.removeprefix("%")
    yield from _constant_of_another_type(scene, name, actual, wanted)
    for match in scene.on_line(rf"(?<=[:,] |.\(){re.escape(wanted)}(?!\w)"):
        if match.start() > scene.at:
            yield replacing(match.span(), actual, f"{scene.message}: write {actual} here")
    if shaped := re.fullmatch(rf"(tensor|vector)<(?:\d+x)+{re.escape(actual)}>", wanted):
        splat = "tensor.splat" if shaped[1] == "tensor" else "vector.broadcast"
        op = f"{splat} {name} : {wanted if shaped[1] == 'tensor' else f'{actual} to {wanted}'}"
        edit = scene.defining_first(
            scene.unused_name(f"%all_{bare_name}"), op, scene.at, scene.at + len(name)
        )
        yield Mistake(
            scene.at, f"{scene.message}: nothing is broadcast by itself, so use {splat} first", edit
        )
    # Widening an i1 by its sign would make true -1.
    if actual != "i1" and wanted != "i1" and (cast := _cast(actual, wanted)):
        converted = scene.unused_name(f"%{wanted}_{bare_name}")
        edit = scene.defining_first(
            converted, f"{cast} {name} : {actual} to {wanted}", scene.at, scene.at + len(name)
        )
        yield Mistake(scene.at, f"{scene.message}: convert it first, with {cast}", edit, is_sure=True)
