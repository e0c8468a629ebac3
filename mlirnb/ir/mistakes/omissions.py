"""Types, words and punctuation that were left out."""

import re
from collections.abc import Iterator

from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.mistakes.scene import VALUE, Edit, Mistake, Scene, inserting, replacing
from mlirnb.ir.types import element_of

UNSPACED = (",", "(", ")", "()", ">", "]")
"""Signs that have no space before them."""


def _types_to_try(scene: Scene, op_name: str, end: int) -> Iterator[str]:
    """The ways in which ops spell their types, for the operands before `end`."""
    mentioned = scene.operand_types_until(end)
    types = list(map(str, mentioned))
    if callee := re.search(r"call +(@[\w.$]+)", scene.op_text):
        head = re.search(rf"func\.func[ \w]* {re.escape(callee[1])}\(.*?\)(?: *-> *([^{{\n]*))?", scene.code)
        yield f"({', '.join(types)}) -> {head[1].strip() if head and head[1] else '()'}"
    elif (
        op_name.endswith(("return", "yield", "condition"))
        or "(" in scene.op_text[: end - scene.failure.op_start]
    ):
        yield ", ".join(types[1:] if op_name == "scf.condition" else types)
    elif op_name.startswith("tosa.") and types:
        yield f"({', '.join(types)}) -> {types[0]}"
    elif op_name.startswith("chlo.") and types:
        yield f"{', '.join(types)} -> {types[0]}"
    elif op_name == "vector.extract" and types:
        yield f"{element_of(mentioned[0])} from {types[0]}"
    else:
        yield from dict.fromkeys(types[:3])


def _has_one_type(op_name: str) -> bool:
    """Whether its operands and its result all have the same."""
    slots = DECLARATIONS[op_name].operands if op_name in DECLARATIONS else []
    return bool(slots) and all(slot.sources == ("result",) for slot in slots)


def type_of_op(scene: Scene) -> Iterator[Mistake]:
    has_colon = scene.code[: scene.gap].endswith(":")
    if not re.search("type expected" if has_colon else "(?i)expected.* ':'", scene.message):
        return
    op_name = scene.failure.op_name
    types = list(filter(None, _types_to_try(scene, op_name, scene.gap)))
    is_sure = len(types) == 1 and scene.gap < scene.line_start and _has_one_type(op_name)
    for type_ in types:
        right = type_ if has_colon else f": {type_}"
        message = f"{op_name or 'the op'} needs its type here: write `{right}`"
        yield inserting(scene.gap, f" {right}", message, is_sure)


def other_type(scene: Scene) -> Iterator[Mistake]:
    """What stands after the last operand is not what this op takes there."""
    op = scene.ahead(
        rf"(?:{VALUE} *= *)?([\w.]+)[^:{{\n]*%[\w$.]+[\])]?( *+)((?::|->)[^%{{}}\n]*[^%{{}}\s])",
        scene.failure.op_start,
    )
    if op and op.start() <= scene.at <= op.end():
        for type_ in filter(None, _types_to_try(scene, op[1], op.start(2))):
            message = f"this is not the type that {op[1]} needs here: write `: {type_}`"
            yield replacing(op.span(3), f": {type_}", message)


def types_of_list(scene: Scene) -> Iterator[Mistake]:
    """A list gives all its values, and then all their types."""
    for match in scene.touching(
        r"(?:(?<=\bins\()|(?<=\bouts\()|(?<=\breturn )|(?<=\byield ))%[^(){}]*[^(){}\s]"
    ):
        values = re.findall(VALUE, match[0])
        types = [scene.type_of(value) for value in values]
        if None not in types and not re.search(r"[-+*/\[]", match[0]):
            right = f"{', '.join(values)} : {', '.join(map(str, types))}"
            message = f"the values come first, and then a type for each: write `{right}`"
            yield replacing(match.span(), right, message)


def no_result(scene: Scene) -> Iterator[Mistake]:
    if " has 0 results" not in scene.message or not (name := scene.ahead(rf"({VALUE}) *= *")):
        return
    end = scene.end_before(scene.failure.reached)
    if outputs := scene.ahead(r"linalg\.(?s:.*?)\bouts\([^:]*: *(tensor<[^<>]*>)\)", name.end()):
        right = "->" if scene.ahead("tensor<", scene.failure.reached) else f"-> {outputs[1]}"
        message = f"on tensors, this op needs the type of its result here: write `{right}`"
        yield inserting(end, f" {right}", message)
    elif name[1] not in re.findall(VALUE, scene.code[name.end() :]):
        yield replacing(name.span(), "", f"{scene.message}: remove `{name[0].strip()}`")
    if head := scene.ahead(r"(scf|affine)\.if\b(?!.*->)[^{\n]*[^{\s]", name.end()):
        message = "with a result, this op needs its type here: write `->` and the type"
        yield Mistake(head.end(), message, is_sure=True)


def carried_types(scene: Scene) -> Iterator[Mistake]:
    if re.match(r"expected '->' in \w+\.for", scene.message):
        types = [
            scene.type_of(name)
            for name in re.findall(rf"= *({VALUE})", scene.op_text.partition("iter_args")[2])
        ]
        right = f"-> ({', '.join(map(str, types))})"
        yield inserting(scene.gap, f" {right}", f"iter_args needs their types here: write `{right}`")


def step(scene: Scene) -> Iterator[Mistake]:
    if scene.message == "expected 'step' in scf.for":
        message = "scf.for needs a step, even if it is 1: write `step` and a value after the upper bound"
        yield inserting(scene.gap, " step 1", message, is_sure=bool(scene.ahead(r"\{|iter_args")))


def result_of_function(scene: Scene) -> Iterator[Mistake]:
    returned = re.search(r"it returns \((.*)\), but the function is declared to return \(\)", scene.message)
    if returned and (
        head := scene.ahead(r"[^()]*\([^()]*\)", max(0, scene.code.rfind("func.func", 0, scene.line_end)))
    ):
        right = f"-> ({returned[1]})" if ", " in returned[1] else f"-> {returned[1]}"
        message = f"the function returns a value, but declares no result: write `{right}`"
        yield inserting(head.end(), f" {right}", message)


def punctuation(scene: Scene) -> Iterator[Mistake]:
    """One sign too few or too many."""
    if not scene.failure.is_syntax and not scene.is_stray_word:
        return
    gap, named = scene.gap, re.findall(r"(?i)expected '(\S+)'|'(\S+)' expected", scene.message)
    expected = [sign for signs in named for sign in signs if sign]
    if scene.code[gap - 1 : gap] == ",":
        yield Mistake(gap - 1, "nothing follows this comma: remove it", Edit(gap - 1, gap, ""))
    others = ["{"] if "region" in scene.message else []
    others += [","] if scene.ahead(r'[%\w"#\[^-]') else []
    others += ["->", ":"] if scene.ahead(r"\w") else []
    others += ["()"] if "(" in expected else []
    for sign in dict.fromkeys([*expected, *others]):
        if not sign.isalpha():
            yield inserting(gap, sign if sign in UNSPACED else f" {sign}", f"a `{sign}` is missing here")
        elif not scene.ahead(r"[a-z_]+ +%"):
            yield inserting(gap, f" {sign}", f"the word `{sign}` is missing here")
    if (found := scene.ahead(r"->|[+=,:]")) and expected and expected[0] != found[0]:
        yield replacing(found.span(), expected[0], f"write `{expected[0]}` in place of `{found[0]}`")
    if extra := scene.ahead(r"[,:=)\]>]"):
        yield replacing(extra.span(), "", f"this `{extra[0]}` does not belong here: remove it")
