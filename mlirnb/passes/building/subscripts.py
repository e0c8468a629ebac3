"""A linalg op's indexing maps and iterator types, from its subscripts: `(i, k), (k, j) -> (i, j)`."""

import re

from xdsl.context import Context
from xdsl.dialects.linalg.attrs import IteratorType
from xdsl.ir.affine import AffineMap
from xdsl.parser import Parser
from xdsl.utils.exceptions import ParseError

from mlirnb.ir.affine_syntax import read_map

LOOP = re.compile(r"\b(?!(?:mod|floordiv|ceildiv)\b)[A-Za-z_]\w*")


def read_subscripts(text: str) -> tuple[list[AffineMap], list[IteratorType]]:
    """The outputs' loops come first, and are parallel. Any other loop is a reduction."""
    inputs, arrow, outputs = text.partition("->")
    if not arrow:
        raise ValueError(f'expected subscripts such as "(i, k), (k) -> (i)", not {text!r}')
    parallel = LOOP.findall(outputs)
    loops = list(dict.fromkeys(parallel + LOOP.findall(inputs)))
    maps = []
    for subscripts in _between_commas(inputs) + _between_commas(outputs):
        parser = Parser(Context(), f"({', '.join(loops)}) -> {subscripts},")
        try:
            maps.append(read_map(parser))
            parser.parse_punctuation(",")
        except ParseError as error:
            raise ValueError(f"cannot read the subscripts {subscripts} in {text!r}: {error.msg}") from None
    return maps, [IteratorType.PARALLEL if loop in parallel else IteratorType.REDUCTION for loop in loops]


def _between_commas(text: str) -> list[str]:
    """Commas within parentheses do not count."""
    pieces, depth = [""], 0
    for character in text:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if character == "," and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return [piece.strip() for piece in pieces if piece.strip()]
