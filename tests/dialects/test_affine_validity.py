"""What may stand as a dimension or a symbol."""

import pytest

import mlirnb


@pytest.mark.parametrize(
    "body, words",
    [
        ("scf.for %i = %n to %n step %n { affine.for %j = 0 to %i {} }", "%i is not a valid symbol"),
        ("affine.for %i = 0 to 4 { %x = arith.muli %i, %i : index\n%y = affine.load %m[%x] : memref<?xf32> }", "%x is not a valid dimension"),
        ("affine.for %i = 0 to 4 { %y = affine.load %m[symbol(%i)] : memref<?xf32> }", "%i is not a valid symbol"),
    ],
)  # fmt: skip
def test_invalid_dimensions_and_symbols(upstream, body, words):
    text = f"func.func @main(%n: index, %m: memref<?xf32>) {{\n{body}\nreturn\n}}"
    with pytest.raises(upstream.Refused):
        upstream.opt(text)
    with pytest.raises(mlirnb.ParseError, match=words):
        mlirnb.parse(text)
