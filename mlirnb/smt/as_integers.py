"""Arithmetic on bits, written for integers from 0 up to a power of two.

A solver of bits cannot see that a product and a shift divide by ten. For a solver of integers that is one line.
"""

from collections.abc import Sequence

from mlirnb.smt.bits import FROM_INT, SIGNED, UNSIGNED
from mlirnb.smt.terms import Term

TEMPLATES = {
    "bvadd": "(mod (+ {x} {y}) {range})",
    "bvsub": "(mod (- {x} {y}) {range})",
    "bvmul": "(mod (* {x} {y}) {range})",
    "bvudiv": "(ite (= {y} 0) (- {range} 1) (div {x} {y}))",
    "bvurem": "(ite (= {y} 0) {x} (mod {x} {y}))",
    "bvsdiv": "(ite (= {y} 0) (ite (< {signed_x} 0) 1 (- {range} 1)) (mod {quotient} {range}))",
    "bvsrem": "(mod (- {signed_x} (* {signed_y} {quotient})) {range})",
    "bvult": "(< {x} {y})",
    "bvslt": "(< {signed_x} {signed_y})",
    "zero_extend": "{x}",
    "sign_extend": "(mod {signed_x} {range})",
    UNSIGNED: "{x}",
    SIGNED: "{signed_x}",
    FROM_INT: "(mod {x} {range})",
}
QUOTIENT = "(ite (< {signed_x} 0) (- (div (- {signed_x}) {signed_y})) (div {signed_x} {signed_y}))"
"""Rounded towards zero."""
SCALED = {
    "bvshl": "(mod (* {x} {scale}) {range})",
    "bvlshr": "(div {x} {scale})",
    "bvashr": "(mod (div {signed_x} {scale}) {range})",
    "extract": "(mod (div {x} {scale}) {range})",
}
"""For a constant number of places."""


def _signed(term: Term, name: str) -> str:
    half = 2**term.sort.width // 2
    return f"(ite (< {name} {half}) {name} (- {name} {2 * half}))"


def on_integers(term: Term, names: Sequence[str]) -> str | None:
    """`None` for an operator that has no plain counterpart."""
    operator, *parameters = term.operator.removeprefix("(_").replace(")", "").split()
    fields = dict(zip("xy", names)) | {"range": 2**term.sort.width}
    fields |= {f"signed_{key}": _signed(x, name) for key, x, name in zip("xy", term.operands, names)}
    if operator in TEMPLATES:
        return TEMPLATES[operator].replace("{quotient}", QUOTIENT).format(**fields)
    if (
        operator in SCALED
        and (places := int(parameters[1]) if parameters else term.operands[1].known) is not None
    ):
        return SCALED[operator].format(scale=2 ** min(places, term.operands[0].width), **fields)
    if operator == "bvand":
        for mask, other in zip(term.operands, reversed(names)):
            if mask.known is not None and (mask.known + 1).bit_count() == 1:
                return f"(mod {other} {mask.known + 1})"
    return None
