"""Expressions and statements of Python and C, for which MLIR has ops."""

import re
from collections.abc import Iterator

from xdsl.ir import Attribute

from mlirnb.ir.mistakes.names import PREDICATES, op_for, predicate_for
from mlirnb.ir.mistakes.scene import NUMBER, REACH, VALUE, Edit, Mistake, Scene, replacing
from mlirnb.ir.types import is_float

OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "**": "pow"}
BITWISE = {"&": "arith.andi", "|": "arith.ori", "^": "arith.xori", "<<": "arith.shli", ">>": "arith.shrsi"}
READS = {"vector": "vector.extract", "tensor": "tensor.extract", "memref": "memref.load"}
OPERAND = rf"(?:{VALUE}|{NUMBER})"
SIGN = "|".join(map(re.escape, sorted([*OPERATORS, *BITWISE, *PREDICATES], key=len, reverse=True)))
END = r"(?: *+: *+[^\s;#]+)?(?=[^\S\n]*+(?:[;#]|$))"
"""Of an op, with its type if it has one."""

NO_OPERATORS = (
    "MLIR has no operators: write one op such as arith.addf for each, on a line of its own, with a name"
)
LOOP = "scf.for %i = %start to %stop step %step { … }, where all three are values of type index"
# fmt: off
FOREIGN = {
    r"/\*.*|\"\"\".*": "a comment starts with // on each of its lines",
    r"^\s*(for)\b.*": f"a loop is written {LOOP}",
    r"scf\.for +%?\w+ +(in)\b": f"a loop is written {LOOP}",
    r"^\s*(if|elif)\b.*|else +(if|scf\.if)\b": "a choice is written scf.if %condition { … } else { … }",
    r"^\s*(while)\b.*": "a loop with a condition is written scf.while … { … scf.condition(%go) … } do { … }",
    r"^\s*(print|printf) *\(.*": "to print a value, write vector.print and the value, a colon and its type",
    r"^\s*(import) +\w.*": "unknown operation import: this is read as MLIR, which needs no imports",
    r"^\s*(from) +\w.*|^\s*(#include).*": "this is read as MLIR, which needs no imports: remove the line",
    r"^\s*(let|var|const|auto) +%?\w+ *=": "a value is not declared: write its name with a %, then = and an op",
    r"^\s*(%%\w+)": "this is read as MLIR, so it cannot hold a cell magic: remove the line",
    r"^\s*(```).*": "this is read as MLIR, not as Markdown: remove the line",
    rf"{VALUE} *([-+*/]=|\+\+)": "a value never changes: give the result of an op such as arith.addf a new name",
    rf"^\s*{VALUE} *(:) *[a-z][^=]*=": "the type comes at the end of an op, not after the name of its result",
    rf"= *({VALUE}){END}": "a value cannot be given a second name: use the first wherever it is needed",
    rf"= *{VALUE} *(@) *{VALUE}": "MLIR has no operators: a product of matrices is linalg.matmul",
    rf"{VALUE}\.(shape|size)\b.*": "a value has no attributes: tensor.dim and memref.dim give its sizes",
    rf"= *\(*{OPERAND} *({SIGN}) *\(*{OPERAND}.*|(?:return|yield) +{VALUE} *({SIGN}) *{OPERAND}":
        NO_OPERATORS,
    rf"= *{VALUE} *(\?|if\b).*": "to choose between two values, use arith.select",
    rf"= *{VALUE} *(&&|\|\||and\b|or\b).*|= *(!|not\b) *{VALUE}":
        "MLIR has no operators: conditions are combined by arith.andi, arith.ori and arith.xori",
    r"= *(\()\w+\) *%.*": "a conversion is an op, such as arith.sitofp, arith.extf or arith.index_cast",
    r"^\s*(break|continue)\b": "a body runs to its end: to skip ops, put them in scf.if; to stop early, use scf.while",
    r"^\s*(pass)\s*$": "a body may be empty: remove the line",
    r"^\s*(%)[\w.]*(?: +\w+|[^\x00-\x7f]\w*) *=": "a name has only ASCII letters, digits and _, with no spaces",
    r": *(tensor|memref|vector) *(?:[,)]|$)": "this type needs its sizes and its element type, as in tensor<4x4xf32>",
    r"(?:= *\w+\.\w+(?: *\(| +)|return +|yield +)(?:[^:{=]*, *)?\(?((?:arith|math|tensor|memref|func)\.\w+).*":
        "ops do not nest: write this one on a line of its own, name its result, and use that name here",
    rf"func\.func[^():]*\((?:[^():]*:[^(),]*,)* *({VALUE}|[a-z]) *[,)]":
        "an argument needs a name and a type, as in %x: f32",
    r"\belse *(:)": "a body stands between { and }, not after a colon",
}
"""What no single edit mends. The caret goes to the group that matched, if there is one."""
# fmt: on


def _computing(sign: str, type_: Attribute) -> str:
    if sign in PREDICATES:
        return f"{op_for('cmp', type_)} {predicate_for(PREDICATES[sign], type_)},"
    return BITWISE.get(sign) or op_for(OPERATORS[sign], type_)


def operator(scene: Scene) -> Iterator[Mistake]:
    """`%a + %b`, `-%a`, or a number with no op."""
    for match in scene.touching(rf"(?<==) *({OPERAND}) *({SIGN}) *({OPERAND}){END}"):
        left, sign, right = match.groups()
        types = [type_ for name in (left, right) if (type_ := scene.type_of(name))]
        # As in Python, an integer and a float give a float.
        if type_ := max(types, key=is_float, default=None):
            op = f"{_computing(sign, type_)} {left}, {right} : {type_}"
            advice = f"write {op}" if left[0] == right[0] == "%" else f"use {op.split()[0]}"
            yield Mistake(
                match.start(2), f"MLIR has no operator {sign}: {advice}", Edit(*match.span(), f" {op}")
            )
    for match in scene.touching(rf"(?<== )-({VALUE}){END}"):
        if (type_ := scene.type_of(match[1])) and is_float(type_):
            op = f"arith.negf {match[1]} : {type_}"
            yield replacing(match.span(), op, f"MLIR has no operator -: write {op}")
    for match in scene.touching(rf"(?<== )(?:{NUMBER}|true|false|dense<.*>)(?={END})"):
        if "name of an operation" in scene.message or "unknown operation" in scene.message:
            op = f"arith.constant {match[0]}"
            yield replacing(match.span(), op, f"a constant is an op too: write {op}", is_sure=True)


def subscript(scene: Scene) -> Iterator[Mistake]:
    for match in scene.touching(rf"({VALUE})((?:\[[^\[\]]*\])+)(?! *=)"):
        name, indices, type_ = match[1], match[2].replace("][", ", "), scene.type_of(match[1])
        op_name = READS.get(type_.name if type_ else "")
        is_whole_op = scene.code[: match.start()].rstrip().endswith("=") and scene.at == match.start()
        is_operand = scene.at == match.start(2) and not re.search(r"result list|\.store|'\]'", scene.message)
        if op_name is None or not (is_whole_op or is_operand):
            continue
        element = f"{type_.element_type} from " if op_name == "vector.extract" else ""  # pyright: ignore
        op = f"{op_name} {name}{indices} : {element}{type_}"
        if is_whole_op and (end := scene.ahead(END, match.end())):
            edit = Edit(match.start(), end.end(), op)
        else:
            edit = scene.defining_first(scene.unused_name("%element"), op, *match.span())
        if ":" in indices:
            slicing = {"vector": "extract_strided_slice", "tensor": "extract_slice", "memref": "subview"}
            kind = op_name.partition(".")[0]
            yield Mistake(
                match.start(), f"a slice is an op of its own: use {kind}.{slicing[kind]}", is_sure=True
            )
        elif op_name not in scene.op_text:
            yield Mistake(
                match.start(), f"reading an element is an op of its own: use {op_name}", edit, is_sure=True
            )


def read_by_another_op(scene: Scene) -> Iterator[Mistake]:
    for match in scene.on_line(rf"= *(\w+\.(?:load|extract|get)) +({VALUE})\["):
        type_ = scene.type_of(match[2])
        if type_ and (right := READS.get(type_.name, match[1])) != match[1] and match[1] != "affine.load":
            yield replacing(
                match.span(1), right, f"the op that reads an element of a {type_.name} is {right}"
            )


def assigned_element(scene: Scene) -> Iterator[Mistake]:
    for match in scene.touching(rf"({VALUE})((?:\[[^\[\]]*\])+) *= *(?:({OPERAND}){END})?"):
        type_, indices = scene.type_of(match[1]), match[2].replace("][", ", ")
        if type_ and type_.name == "memref":
            store = match[3] and Edit(
                *match.span(), f"memref.store {match[3]}, {match[1]}{indices} : {type_}"
            )
            yield Mistake(
                match.start(), "writing an element is an op: use memref.store", store or None, is_sure=True
            )
        elif type_ and type_.name in READS:
            message = f"a {type_.name} never changes: {type_.name}.insert gives a new one with that element"
            yield Mistake(match.start(), message, is_sure=True)


def foreign(scene: Scene) -> Iterator[Mistake]:
    # Only the scene's text still has the `//`, which the reader took for a comment.
    if division := re.compile(rf"{VALUE} *(//) *{OPERAND}").match(scene.text, scene.at, scene.at + REACH):
        yield Mistake(
            division.start(1),
            "// starts a comment: to divide, use arith.floordivsi or arith.divf",
            is_sure=True,
        )
    follows_operand = re.search(
        rf"(?:{VALUE}|constant {NUMBER})\Z", scene.op_text[: scene.gap - scene.failure.op_start]
    )
    if follows_operand and "affine" not in scene.op_text and scene.ahead(rf"(?!%\w)(?:{SIGN}) *{OPERAND}"):
        yield Mistake(scene.at, NO_OPERATORS, is_sure=True)
    for pattern, message in FOREIGN.items():
        for match in scene.touching(pattern):
            yield Mistake(match.start(match.lastindex or 0), message, is_sure=True)
