"""Comments, numbers, types and signs as other languages spell them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlirnb.ir.mistakes.scene import NUMBER, VALUE, Edit, Mistake, Scene, replacing

TYPE_NAMES = {
    **{f"{kind}{bits}": f"f{bits}" for kind in ("float", "fp", "F") for bits in (16, 32, 64)},
    **{f"{kind}{bits}": f"i{bits}" for kind in ("int", "uint", "u", "I") for bits in (8, 16, 32, 64)},
    **{f"{kind}{bits}_t": f"i{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    **{"half": "f16", "bfloat16": "bf16", "float": "f32", "single": "f32", "double": "f64"},
    **{"bool": "i1", "boolean": "i1", "char": "i8", "short": "i16", "int": "i32", "integer": "i32"},
    **{"long": "i64", "size_t": "index", "usize": "index", "idx": "index", "Index": "index"},
    **{"complex64": "complex<f32>", "complex128": "complex<f64>"},
}
SIGNS = {"→": "->", "=>": "->", "−": "-", "–": "-", "×": "x", ":=": "=", "<-": "="}
INFINITIES = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F80_0000, "f64": 0x7FF0_0000_0000_0000}
"""The bits of each type's infinity."""

START = r"(?<![\w.%@#!^$])"
"""Of a word or a number that is no part of a name."""
SCALAR = r"(?:b?f|[su]?i)\d+|index"
SHAPED = r"(?:tensor|vector|memref)<"
LIBRARY = r"(?:(?:np|numpy|torch|jnp)\.)?"
IN_ANY_BRACKETS = (
    rf"(?i){START}(?P<kind>tensor|memref|vector) *[<(\[](?P<parts>(?:[(\[][\d, ]*[)\]])?[\w ,*?×-]*)[>)\]]"
)
AS_IN_C = rf"{START}(?P<kind>)(?P<parts>(?:{SCALAR})(?:\[[\d, ]+\])+)"
NOT_FINITE = r"(?i)(?<=constant )(-?)(?:np\.|math\.)?(inf|infinity|nan)(?= *: *(b?f16|f32|f64)\b)"
COMMENT = "a comment starts with //, not with #"


class Spelling(NamedTuple):
    """`right` and `message` may name the groups of `wrong`, as in `re.sub`. The caret goes to the group `at`."""

    wrong: str
    right: str
    message: str
    is_sure: bool = True


# fmt: off
SPELLINGS = [
    Spelling(r"#++(?![\w$.-])", "//", COMMENT),
    Spelling(r"/\*+(.*?)\s*\*/\s*$", r"//\1", "a comment starts with // and runs to the end of its line"),
    Spelling(r";(?=\s*$|\s*%|\s*return\b|\s*\})", "", "an op ends without a semicolon: remove the ;"),
    Spelling(r";+", "//", "a comment starts with //, not with ;", is_sure=False),
    Spelling(r"\\(?=\s*$)", "", r"an op may go on in the next line as it is: remove the \\"),
    Spelling(r"[“”„]([^“”\"]*)[“”]", r'"\1"', r'a string needs straight quotes: write "\1"'),
    Spelling("['\u2018\u2019]([^'\u2018\u2019\"]*)['\u2018\u2019]", r'"\1"',
             r'a string needs double quotes: write "\1"'),
    Spelling("[\xa0\u2000-\u200b\u202f\u3000\ufeff]+", " ",
             "this is a special space, as web pages have: write a plain one"),
    *(Spelling(sign, right, f"write {right} in place of {sign}", not sign.isascii()) for sign, right in SIGNS.items()),

    Spelling(rf"{START}(\d+)([eE][-+]?\d+)\b", r"\1.0\2", r"a float needs a decimal point: write \1.0\2"),
    Spelling(rf"{START}\.(\d+(?:[eE][-+]?\d+)?)", r"0.\1", r"a float needs a digit before its point: write 0.\1"),
    Spelling(rf"{START}({NUMBER})[fFlLuU]+\b", r"\1", r"a number has no suffix, since its type follows it: write \1"),
    Spelling(rf"{START}(\d+)_(\d+)_?(\d*)_?(\d*)\b", r"\1\2\3\4", r"a number has no underscores: write \1\2\3\4"),
    Spelling(r"(?<=constant )(-?\d+),(\d+)(?= *: *b?f\d)", r"\1.\2", r"a float has a point, not a comma: write \1.\2"),
    Spelling(rf"(?<=constant )\+({NUMBER})", r"\1", r"a number has no plus sign: write \1"),
    Spelling(rf"{START}(-?\d+)(?= *: *b?f\d+\b)", r"\1.0", r"a float needs a decimal point: write \1.0", False),
    Spelling(rf"{START}(-?\d+)\.0*( *: *(i\d+|index))\b", r"\1\2", r"\3 is an integer type: write \1, with no point"),
    Spelling(rf"{START}(-?\d+\.\d*[1-9]\d*) *: *(i\d+|index)\b", r"\1 : f32",
             r"\2 holds only whole numbers: for a float, write \1 : f32", is_sure=False),
    *(Spelling(rf"{START}{word.title()}\b", word, f"write {word} in lower case") for word in ("true", "false")),
    Spelling(rf"{START}(true|false) *: *i1\b", r"\1", r"\1 is always an i1: write it without a type"),
    Spelling(rf"(?<=constant )({NUMBER}|\[.*\])(?= *: *{SHAPED})", r"dense<\1>",
             "the elements of a tensor or a vector go inside dense<…>"),
    Spelling(rf"dense<({NUMBER}(?:, *{NUMBER})+)>", r"dense<[\1]>", "several elements need brackets: write dense<[…]>"),
    Spelling(r"dense(?:\((.*)\)|(\[.*\]))(?= *:)", r"dense<\1\2>", "dense takes angle brackets: write dense<…>"),
    Spelling(rf"dense<({NUMBER})>( *: *(?:{SCALAR})\b)", r"\1\2", r"dense<…> is for tensors and vectors: write \1"),

    Spelling(r"^(\s*)(?P<at>def|fn|func|function|void|int|float|double) +@?(\w+)(?= *\()", r"\1func.func @\3",
             r"a function starts with func.func, not \2: write it like func.func @\3(%x: f32) -> f32 { … }"),
    Spelling(r"^(\s*)(?P<at>@?(?!(?:if|for|while)\b)(\w+))(?=\(.*\{\s*$)", r"\1func.func @\3",
             r"a function starts with func.func: write func.func @\3"),
    Spelling(r"\b(func\.func +(?:private +)?+|call +)(?P<at>%?([A-Za-z_]\w*))(?= *\()", r"\1@\3",
             r"the name of a function starts with @: write @\3"),

    *(Spelling(rf"(?:{START}|(?<=[\d?*]x))({LIBRARY}{name})\b", right, rf"\1 is not a type of MLIR: write {right}")
      for name, right in TYPE_NAMES.items()),
    Spelling(r"(?<=\)) *-> *(?P<at>void|None)\b", "", r"a function with no result has no arrow: remove -> \1"),
    Spelling(rf"(?<=[(,])( *)(?P<at>\w+(?:<[^<>]*>)?) +({VALUE})(?= *[,)])", r"\1\3: \2",
             r"an argument's type comes after its name: write \3: \2", is_sure=False),
    Spelling(r"(?<=\)) *(?P<at>:)(?=.*\{\s*$)", " ->", "a result type follows an arrow: write -> in place of :", False),
    Spelling(r"^(\s*(?:func\.func|scf\.(?:for|if)|affine\.for)\b.*[^\s:]) *(?P<at>:)(?=\s*$)", r"\1 {",
             "a body stands between { and }, not after a colon"),
    Spelling(r"(?<=-> )([^(){}]+, [^(){}]*[^(){}\s])(?= *\{)", r"(\1)",
             r"several result types go in parentheses: write (\1)", is_sure=False),

    Spelling(r"(?:(?<== )|^( *))(?P<at>@[\w.]+)(?=\()", r"\1func.call \2", r"a call is an op: write func.call \2(…)"),
    Spelling(rf"\b((?:arith|math|tosa|stablehlo|chlo|scf|func)\.\w+|return) *"
             rf"(?P<at>\()({VALUE}(?:, *{VALUE})*|{NUMBER})\)", r"\1 \3",
             r"the operands of \1 have no parentheses: write \1 \3", is_sure=False),
    Spelling(r"\b(arith|math|memref|tensor|vector|linalg|scf|tosa|stablehlo|chlo)(?:::| +)([a-z_]+)\b", r"\1.\2",
             r"a point joins an op to its dialect: write \1.\2", is_sure=False),
    Spelling(r"(?<=[\[ ])(parallel|reduction)(?= *[,\]])", r'"\1"', r'an iterator type is a string: write "\1"'),
    Spelling(r"\] *\[", ", ", "all indices go in one pair of brackets: write [%i, %j]", is_sure=False),
    Spelling(r"\$([A-Za-z_]\w*)", r"%\1", r"the name of a value starts with %: write %\1"),
    Spelling(r"% +([A-Za-z_]\w*)", r"%\1", r"a name follows its % with no space: write %\1", is_sure=False),
    Spelling(r"%(\d+[A-Za-z_]\w*)", r"%v\1", r"a name that starts with a digit has only digits: write %v\1"),
]
# fmt: on


def misspelt(scene: Scene) -> Iterator[Mistake]:
    for spelling in SPELLINGS:
        for match in scene.touching(spelling.wrong):
            # The scene has blanked strings and comments, which the edit must keep.
            match = match.re.match(scene.text, match.start(), match.endpos) or match
            offset = match.start("at") if "at" in match.re.groupindex else match.start()
            edit = Edit(*match.span(), match.expand(spelling.right))
            yield Mistake(offset, match.expand(spelling.message), edit, spelling.is_sure)


def comment_without_space(scene: Scene) -> Iterator[Mistake]:
    """`#note` reads as the name of an alias, so the reader may get as far as the next line."""
    start = scene.line_around(scene.gap)[0] if "alias name" in scene.message else scene.at
    match = scene.ahead(r"[ \t]*(#)[\w-]++(?![ \t]*=| +\w+<)", start)
    if match and "is not defined" not in scene.message:
        yield replacing(match.span(1), "//", COMMENT)


def shaped_type(scene: Scene) -> Iterator[Mistake]:
    """Sizes and an element type, in any order and with anything between them."""
    for match in (*scene.touching(IN_ANY_BRACKETS), *scene.touching(AS_IN_C)):
        words: list[str] = re.findall(r"\?|-?\d+|index|[^\Wx\d][^\Wx]*", match["parts"].replace("X", "x"))
        parts = [TYPE_NAMES.get(word, word) for word in words]
        elements = [part for part in parts if re.fullmatch(SCALAR, part)]
        written = [part for part in parts if part not in elements]
        sizes = ["?" if re.fullmatch("-1|None|[A-Za-z]", size) else size for size in written]
        if not parts or len(elements) > 1 or not all(size == "?" or size.isdigit() for size in sizes):
            continue
        right = f"{match['kind'].lower() or 'tensor'}<{'x'.join(sizes + (elements or ['f32']))}>"
        if not elements:
            message = f"the element type is missing: for floats, write {right}"
        elif sizes != written:
            message = f"a size is a number, or ? if it is not known: write {right}"
        else:
            message = f"a type gives its sizes and then its element type, joined by x: write {right}"
        yield replacing(match.span(), right, message)


def infinity(scene: Scene) -> Iterator[Mistake]:
    for match in scene.touching(NOT_FINITE):
        sign, word, type_ = match.groups()
        bits = INFINITIES[type_.lower()]
        if word.lower() == "nan":
            bits |= bits >> 1
        if sign:
            bits |= 1 << bits.bit_length()
        message = f"{sign}{word} is written as its bits: for {type_}, write 0x{bits:X}"
        yield replacing(match.span(), f"0x{bits:X}", message, is_sure=True)
