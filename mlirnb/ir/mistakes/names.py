"""Names of values, ops and predicates that are nearly right."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from xdsl.ir import Attribute

from mlirnb.ir.mistakes.scene import VALUE, Mistake, Scene, replacing
from mlirnb.ir.registry import op_types
from mlirnb.ir.types import is_float, is_memref

FOR_FLOATS_AND_INTEGERS = {
    **{stem: (f"arith.{stem}f", f"arith.{stem}i") for stem in ("add", "sub", "mul", "cmp")},
    **{stem: (f"arith.{stem}f", f"arith.{stem}si") for stem in ("div", "rem")},
    **{stem: (f"arith.{stem}imumf", f"arith.{stem}si") for stem in ("max", "min")},
    "abs": ("math.absf", "math.absi"),
    "pow": ("math.powf", "math.ipowi"),
}
SYNONYMS = {
    **{"subtract": "sub", "multiply": "mul", "mult": "mul", "divide": "div", "mod": "rem", "power": "pow"},
    **{"maximum": "max", "minimum": "min", "compare": "cmp"},
}
STEM = re.compile(
    rf"(?:(?:arith|math|np|numpy)\.)?f?({'|'.join([*SYNONYMS, *FOR_FLOATS_AND_INTEGERS])})(?:f|[su]?i)?"
)
PREDICATES = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
MOST_NAMES = 1000


def op_for(stem: str, type_: Attribute) -> str:
    for_floats, for_integers = FOR_FLOATS_AND_INTEGERS[stem]
    return for_floats if is_float(type_) else for_integers


def predicate_for(relation: str, type_: Attribute) -> str:
    """As Python compares: integers have signs, and a NaN differs from everything."""
    if is_float(type_):
        return "une" if relation == "ne" else f"o{relation}"
    return relation if relation in ("eq", "ne") else f"s{relation}"


def without_percent(scene: Scene) -> Iterator[Mistake]:
    for match in scene.touching(r"(?<![\w.%@#!^$])[A-Za-z_]\w*+(?![.(<])"):
        name = f"%{match[0]}"
        is_assigned = scene.gap <= scene.line_start and scene.ahead(r" *= *\w+\.\w", match.end())
        is_known = scene.type_of(name) is not None
        if is_known or scene.ahead(r" *[=:,]", match.end()):
            message = f"the name of a value starts with %: write {name}"
            may_be_bare = "affine_" in scene.op_text or re.search(r"'\w+'", scene.message)
            is_sure = match.start() == scene.at and bool(is_known or is_assigned) and not may_be_bare
            yield replacing(match.span(), name, message, is_sure)


def for_another_type(scene: Scene) -> Iterator[Mistake]:
    """`arith.mul`, which does not exist, or `arith.muli` on floats."""
    match = scene.ahead(rf"(?:{VALUE} *= *)?([\w.]+)", scene.failure.op_start)
    if not match:
        return
    written, is_unknown = match[1], match[1] not in op_types() and scene.at == match.start(1)
    meant = re.search(r"did you mean (\S+)\?", scene.message)
    if not (stem := STEM.fullmatch(written) or (meant and STEM.fullmatch(meant[1]))):
        return
    stem, problem = SYNONYMS.get(stem[1], stem[1]), scene.message.partition(". ")[0].partition(";")[0]
    if not scene.operand_types:
        if is_unknown:
            for_floats, for_integers = FOR_FLOATS_AND_INTEGERS[stem]
            message = f"{problem}; did you mean {for_floats} for floats, or {for_integers} for integers?"
            yield Mistake(scene.at, message, is_sure=True)
        return
    type_ = scene.operand_types[0]
    right = op_for(stem, type_)
    if is_unknown:
        message = f"{problem}; did you mean {right}? That is the one for {type_}"
        yield replacing(match.span(1), right, message, is_sure=True)
    elif (kind := re.match("expected a (float|signless integer)", scene.message)) and written != right:
        message = f"{written} {kind[0]}, not {type_}: write {right}"
        is_sure = scene.message.endswith(f" {type_}") and not is_memref(type_)
        yield replacing(match.span(1), right, message, is_sure)


def abbreviated(scene: Scene) -> Iterator[Mistake]:
    """`stablehlo.mul`: that dialect spells out what the others shorten."""
    if scene.message.startswith("unknown operation") and (written := scene.ahead(r"stablehlo\.\w{3,}")):
        for name in sorted((name for name in op_types() if name.startswith(written[0])), key=len):
            yield replacing(written.span(), name, f"unknown operation {written[0]}; did you mean {name}?")


def of_another_dialect(scene: Scene) -> Iterator[Mistake]:
    """`arith.sqrt`, or `yield` with no dialect."""
    if constant := scene.ahead(rf"{VALUE} *= *(const|constant) ++(?!@)", scene.failure.op_start):
        yield replacing(constant.span(1), "arith.constant", "a constant is made by arith.constant")
    if scene.message.startswith("unknown operation") and (written := scene.ahead(r"(?:\w+\.)?(\w+)")):
        namesakes = [name for name in op_types() if name.partition(".")[2] == written[1].lower()]
        # An affine op comes last, since it suits only some of the places where its namesake does.
        for name in sorted(namesakes, key=lambda name: name.startswith("affine.")):
            message = f"unknown operation {written[0]}; did you mean {name}?"
            yield replacing(written.span(), name, message)


def predicate(scene: Scene) -> Iterator[Mistake]:
    for match in scene.touching(r"(?<=arith\.cmp[fi] )(?:[osu]?([lg][te]|eq|ne)\b|([<>]=?|[=!]=))"):
        for type_ in scene.operand_types[:1]:
            right = predicate_for(match[1] or PREDICATES[match[2]], type_)
            message = f"{match[0]} is no predicate for {type_}: write {right}"
            yield replacing(match.span(), right, message)


def undefined(scene: Scene) -> Iterator[Mistake]:
    if "is not defined" not in scene.message or not (use := scene.ahead(VALUE)):
        return
    defined = re.findall(rf"({VALUE})(?=:| *=)", scene.code[: scene.failure.offset])[-MOST_NAMES:]
    if use[0] not in defined:
        for name in get_close_matches(use[0], set(defined), 2, 0.7):
            yield replacing(use.span(), name, f"{scene.message}; did you mean {name}?")
