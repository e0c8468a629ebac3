"""A check follows poison lane by lane, so padding does no harm until it is stored."""

import numpy as np
import pytest

import mlirnb

from helpers.common import function

MAPS = "affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>"
CONTRACT = (
    f'vector.contract {{indexing_maps = [{MAPS}], iterator_types = ["parallel", "reduction"]}} '
    "%square, %zeros, %zeros : vector<4x4xT>, vector<4xT> into vector<4xT>"
)
SUMS = "vector.multi_reduction <add>, %square, %zeros [1] : vector<4x4xT> to vector<4xT>"
OUTER = "vector.outerproduct %zeros, %row, %plain : vector<4xT>, vector<4xT>"
SECOND_ROW = "%r = vector.extract %s[1] : vector<4xT> from vector<4x4xT>"
LEAST = "vector.reduction <LEAST>, %row : vector<4xT> into T"
EVERYWHERE = "%r = vector.broadcast %s : T to vector<4xT>"
# The last lane of %row is poison, as are the last row and column of %square.
POISONED_LANES = {
    "%r = vector.fma %row, %zeros, %zeros : vector<4xf32>": [3],
    "%r = arith.select %three, %row, %zeros : vector<4xi1>, vector<4xT>": [],
    "%r = arith.select %three, %zeros, %row : vector<4xi1>, vector<4xT>": [3],
    f"%r = {CONTRACT}": [0, 1, 2, 3],
    f"%r = vector.mask %block {{ {CONTRACT} }} : vector<4x4xi1> -> vector<4xT>": [],
    f"%r = vector.mask %columns {{ {CONTRACT} }} : vector<4x4xi1> -> vector<4xT>": [3],
    f"%r = {SUMS}": [0, 1, 2, 3],
    f"%r = vector.mask %columns {{ {SUMS} }} : vector<4x4xi1> -> vector<4xT>": [3],
    f"%s = {OUTER}\n{SECOND_ROW}": [3],
    f"%s = vector.mask %columns {{ {OUTER} }} : vector<4x4xi1> -> vector<4x4xT>\n{SECOND_ROW}": [],
    f"%s = {LEAST}\n{EVERYWHERE}": [0, 1, 2, 3],
    f"%s = vector.mask %three {{ {LEAST} }} : vector<4xi1> -> T\n{EVERYWHERE}": [],
    f"""%b = vector.broadcast %row : vector<4xT> to vector<4x4xT>
    %s = vector.transpose %b, [1, 0] : vector<4x4xT> to vector<4x4xT>\n{SECOND_ROW}""": [],
    """%t = vector.transpose %square, [1, 0] : vector<4x4xT> to vector<4x4xT>
    %s = vector.shape_cast %t : vector<4x4xT> to vector<16xT>
    %r = vector.extract_strided_slice %s {offsets = [2], sizes = [4], strides = [1]} : vector<16xT> to vector<4xT>""": [
        1
    ],
    """%x = vector.extract %row[3] : T from vector<4xT>
    %r = vector.insert %x, %zeros[2] : T into vector<4xT>""": [2],
}


def padded_with(padding, element, body, stored, trips=1):
    """It stores the lanes `stored` of %r."""
    zero = "0.0" if element == "f32" else "0"
    lanes = ", ".join(str(lane in stored).lower() for lane in range(4))
    text = f"""%c0 = arith.constant 0 : index
    %padding = {padding.replace("ZERO", zero)} : T
    %zeros = arith.constant dense<{zero}> : vector<4xT>
    %plain = arith.constant dense<{zero}> : vector<4x4xT>
    %stored = arith.constant dense<[{lanes}]> : vector<4xi1>
    %three = vector.constant_mask [3] : vector<4xi1>
    %block = vector.constant_mask [3, 3] : vector<4x4xi1>
    %columns = vector.constant_mask [4, 3] : vector<4x4xi1>
    affine.for %trip = 0 to {trips} {{
      %row = vector.transfer_read %m[%c0, %c0], %padding, %three {{in_bounds = [true]}} : memref<3x3xT>, vector<4xT>
      %square = vector.mask %block {{
        vector.transfer_read %m[%c0, %c0], %padding {{in_bounds = [true, true]}} : memref<3x3xT>, vector<4x4xT>
      }} : vector<4x4xi1> -> vector<4x4xT>
      {body}
      vector.transfer_write %r, %out[%c0], %stored {{in_bounds = [true]}} : vector<4xT>, memref<4xT>
    }}
    return""".replace("LEAST", "minnumf" if element == "f32" else "minsi")
    return function(f"(%m: memref<3x3x{element}>, %out: memref<4x{element}>)", text.replace("T", element))


def status(element, body, stored, trips=1):
    """Of putting poison where the padding was zero."""
    before, after = (
        padded_with(x, element, body, stored, trips) for x in ("arith.constant ZERO", "ub.poison")
    )
    m, out = (np.full(shape, -1000, "f" if element == "f32" else "i") for shape in [(3, 3), 4])
    return mlirnb.check(before, after, m, out).status


@pytest.mark.parametrize("body", POISONED_LANES, ids=range(len(POISONED_LANES)))
def test_only_a_lane_that_is_stored_matters(body):
    """Poison times zero is poison, though no number in its place would show it."""
    element, poisoned = "f32" if "f32" in body else "i32", POISONED_LANES[body]
    assert status(element, body, set(range(4)) - set(poisoned)) == "tested"
    assert [status(element, body, [lane]) for lane in poisoned] == ["wrong"] * len(poisoned)


@pytest.mark.parametrize("stored, expected", [([0, 1, 2], "tested"), ([3], "wrong")])
def test_also_in_a_loop_that_is_compiled(stored, expected):
    body = f"%r = vector.mask %columns {{ {CONTRACT} }} : vector<4x4xi1> -> vector<4xT>"
    assert status("f32", body, stored, trips=100_000) == expected
