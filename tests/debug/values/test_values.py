"""`Module.values`: the numbers, what is said about them, and their pictures."""

import base64
import io
import re

import ml_dtypes
import numpy as np
import pytest
from matplotlib.image import imread

import mlirnb
from mlirnb.debug.values.measures import Distance, Summary
from mlirnb.display import pictures

from helpers.common import function, type_of

COUNTING = function(
    "(%n: index) -> index",
    """%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0) -> index {
      %next = arith.addi %sum, %i : index
      scf.yield %next : index
    }
    return %total : index""",
)


def identity(array):
    return function(f"(%x: {type_of(array)}) -> {type_of(array)}", f"return %x : {type_of(array)}")


def test_every_value_of_a_model(mlp, mlp_data):
    x, expected = mlp_data
    values = mlp.values(x)
    np.testing.assert_allclose(values["%17"][0], x @ mlp.constant("%7")[0], atol=1e-5)
    np.testing.assert_allclose(values["43"], expected, atol=1e-5)
    assert list(values.find("MATMUL")) == ["%17", "%26", "%35"]
    row = values.find("tosa.erf").table()[0]
    assert (row.name, row.low, row.high) == ("%21", values["%21"].min(), values["%21"].max())
    assert values.show("%17", 0, 2).array.tolist() == values["%17"][0, 2].tolist()
    assert "%99" not in values and not values["%17"].flags.writeable
    with pytest.raises(mlirnb.Error, match="did you mean %arg0"):
        values["%arg"]
    assert "made up" not in values._repr_html_()
    with pytest.raises(mlirnb.RunError, match="cannot take an array of shape"):
        mlp.values(x[:1])


def test_made_up_arguments_are_said_to_be(mlp):
    values = mlp.values()
    np.testing.assert_array_equal(values["%arg0"], mlirnb.examples.inputs(mlp)[0])
    assert "made up" in values._repr_html_() and "made up" in repr(values)


def test_buffers_end_as_the_run_left_them_and_arguments_stay():
    module = function(
        "(%m: memref<2xf32>, %x: f32)",
        """%c0 = arith.constant 0 : index
        %early = vector.load %m[%c0] : memref<2xf32>, vector<2xf32>
        memref.store %x, %m[%c0] : memref<2xf32>
        vector.print %x : f32
        return""",
    )
    values = module.values(given := np.float32([1, 2]), 7)
    assert (given.tolist(), values["%early"].tolist(), values["%m"].tolist()) == ([1, 2], [1, 2], [7, 2])
    assert (values.show("%m").when, values.printed) == ("at the end of the run", "7\n")


def test_a_value_in_a_loop_has_every_iteration():
    for _ in range(2):  # Earlier runs must not matter.
        values = COUNTING.values(4)
        assert (values["%i"].tolist(), values["%next"].tolist(), values["%total"]) == (
            [0, 1, 2, 3],
            [0, 1, 3, 6],
            6,
        )
    assert values.show("%next").when == "4 runs, stacked"
    assert COUNTING.values(1)["%next"].shape == (1,)
    assert COUNTING.values(12_000).show("%i").when == "first 10,000 of 12,000 runs, stacked"


def test_a_long_loop_runs_natively_and_says_so():
    values = COUNTING.values(10**7)
    assert values["%total"] == sum(range(10**7)) and "1 loop ran as native code" in repr(values)
    with pytest.raises(KeyError, match="native code"):
        values["%next"]


def test_calls_bodies_and_names_that_repeat():
    module = mlirnb.parse("""
    func.func private @square(%x: f32) -> f32 { %y = arith.mulf %x, %x : f32  return %y : f32 }
    func.func @other(%x: f32, %t: tensor<3xf32>) -> tensor<3xf32> {
      %a = call @square(%x) : (f32) -> f32
      %b = call @square(%a) : (f32) -> f32
      %yes = arith.cmpf ogt, %b, %a : f32
      scf.if %yes { %y = arith.negf %a : f32 }
      %y = linalg.map ins(%t : tensor<3xf32>) outs(%t : tensor<3xf32>) (%in: f32, %out: f32) {
        %each = func.call @square(%in) : (f32) -> f32
        linalg.yield %each : f32
      }
      return %y : tensor<3xf32>
    }
    func.func @main() { return }""")
    values = module.values(2, np.float32([1, 2, 3]), entry="other")
    assert (values["@square/%y"].tolist(), values["%y"].tolist(), values["%y (2)"]) == (
        [4, 16],
        [1, 4, 9],
        -4,
    )
    with pytest.raises(KeyError, match=r"inside a linalg\.map"):
        values["%each"]
    assert module.values(entry="other")["%t"].shape == (3,)


def test_a_library_function_is_called_once():
    module = mlirnb.parse("""func.func private @f(f32) -> f32
    func.func @main(%x: f32) -> f32 { %y = call @f(%x) : (f32) -> f32  return %y : f32 }""")
    calls = []
    assert module.values(library={"f": lambda x: calls.append(x) or 5})["%y"] == 5 and len(calls) == 1
    assert "defined nowhere" in str(module.values().error)


def test_a_run_that_fails_keeps_what_came_before():
    module = function(
        "(%x: i32) -> i32",
        "%zero = arith.subi %x, %x : i32\n%q = arith.divsi %x, %zero : i32\nreturn %q : i32",
    )
    for values in (module.values(3), module.values()):
        assert list(values) == ["%x", "%zero"] and "arith.divsi at <text>:3" in str(values.error)
        assert "The run stopped" in values._repr_html_()


def test_wide_integers_stay_exact():
    module = function("(%x: i128) -> i128", "%y = arith.muli %x, %x : i128\nreturn %y : i128")
    values = module.values(2**60 + 1)
    assert values["%y"] == values.table()[1].high == (2**60 + 1) ** 2
    assert str((2**60 + 1) ** 2) in values._repr_html_() and "%y" in values.show("%y")._repr_html_()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("array", "summary"),
    [
        (np.float16([1, np.nan, -np.inf, 3, 60000]), (1, 60000, 60004 / 3, 1, 1)),
        (np.array([1, 2, np.nan], ml_dtypes.bfloat16), (1, 2, 1.5, 1, 0)),
        (np.full((3, 3), np.nan, np.float32), (None, None, None, 9, 0)),
        (np.float32([np.inf, 2, 2]), (2, 2, 2, 0, 1)),
        (np.zeros((0, 3), np.float32), (None, None, None, 0, 0)),
        (np.float64([-1.7e308, 1.7e308, 1.7e308, 1.7e308]), (-1.7e308, 1.7e308, 0.85e308, 0, 0)),
        (np.float64([0, 5e-324]), (0, 5e-324, 0, 0, 0)),
        (np.int8([-128, 127]), (-128, 127, -0.5, 0, 0)),
        (np.int64([2**62, 2**62 + 1]), (2**62, 2**62 + 1, 2.0**62, 0, 0)),
        (np.array([True, False, True, True]), (0, 1, 0.75, 0, 0)),
        (np.arange(720, dtype=np.int32).reshape(2, 3, 4, 5, 6), (0, 719, 359.5, 0, 0)),
        (np.array(3, np.float32), (3, 3, 3, 0, 0)),
    ],
)
def test_awkward_arrays(array, summary):
    values = identity(array).values(array)
    assert values.table()[0][3:8] == pytest.approx(summary)
    assert sum(Summary.of(array).histogram) == array.size - summary[3] - summary[4]
    for html in (values._repr_html_(), values.show("%x")._repr_html_()):
        assert ("NaN</span>" in html) == bool(summary[3])
    assert values.first_nan == ("%x" if summary[3] else None) and repr(values.show("%x"))


def test_a_splat_is_never_spelt_out():
    t = "tensor<100000x100000xf32>"
    values = function("()", f"%big = arith.constant dense<2.5> : {t}\nreturn").values()
    assert Summary.of(values["%big"]).histogram == [10**10]
    assert "all 2.5" in values._repr_html_() and "all 2.5" in values.show("%big")._repr_html_()


def test_a_heat_map_loses_no_outlier():
    array = np.zeros((1000, 1000), np.float32)
    array[3, 999], array[997, 1], array[500, 500] = np.nan, -8, 2
    html = identity(array).values(array).show("%x")._repr_html_()
    pixels = np.rint(255 * imread(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', html)[1]))))
    assert pixels.shape[0] <= 300
    found = [tuple(pixels[place]) for place in ((0, -1), (-1, 0), (0, 0))]
    assert found == [pictures.PALETTE[index] for index in (pictures.NAN, 0, pictures.ZERO)]


def test_channels_are_tiles():
    image = np.zeros((1, 5, 6, 2))
    image[0, 4, 0, 1] = 1
    pixels = pictures.heat_pixels(image, 1, 100, 10)
    assert pixels.shape == (5, 13) and np.argwhere(pixels == 2 * pictures.SHADES).tolist() == [[4, 7]]


def test_a_long_table_is_cut_but_shows_the_first_nan():
    t = "tensor<64x64xf32>"
    ops = [f"%{i + 1} = {'math.log' if i == 400 else 'arith.negf'} %{i} : {t}" for i in range(800)]
    values = function(f"(%0: {t})", "\n".join([*ops, "return"])).values()
    html = values._repr_html_()
    assert values.first_nan == "%401" and "first NaN: %401 = math.log" in html
    assert ">%401<" in html and ">%800<" in html and ">%300<" not in html and len(html) < 400_000


def test_text_from_the_ir_stays_text():
    hostile = "<img src=x onerror=hit()>"
    module = mlirnb.parse(f"""func.func @"{hostile}"(%x: f32) {{
      %y = arith.negf %x : f32 loc("\\"{hostile}")
      vector.print str "{hostile}"
      %no = arith.constant false
      cf.assert %no, "{hostile}"
      return }}""")
    values = module.values(1)
    for html in (values._repr_html_(), values.show("%y")._repr_html_()):
        assert "<img src=x" not in html and "&lt;img src=x" in html


def test_distances():
    between = Distance.between
    assert between(np.float32([3, 4]), np.float32([3, 4.5])).relative == pytest.approx(0.1)
    assert between(np.float32([np.nan, np.inf, 0]), np.float32([np.nan, np.inf, 0])).relative == 0
    assert between(np.float32([1, np.inf]), np.float32([np.nan, -np.inf])).differences.tolist() == [
        np.inf,
        -np.inf,
    ]
    assert between(np.int64([2**62]), np.int64([2**62 + 1])).largest == 1
    assert between(np.int8([-128]), np.int8([127])).largest == 255
