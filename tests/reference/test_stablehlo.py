"""What StableHLO's ops give where the meaning is easy to get wrong, or the specification leaves it open."""

import ml_dtypes
import numpy as np
import pytest

import mlirnb
from mlirnb.reference.stablehlo import products, regions

from helpers.common import function
from helpers.generated.stablehlo.writing import Writer, pairs_of, record

INF, NAN = np.inf, np.nan


def assert_is(got, wanted):
    """With the signs of zeros."""
    wanted = np.asarray(wanted, got.dtype)
    assert got.shape == wanted.shape
    assert str(got.tolist()) == str(wanted.tolist())


def run(build, dynamic=False):
    """`build` takes a writer, and gives one result or several."""
    results = build(writer := Writer(1, dynamic))
    program = writer.program("", results if type(results) is list else [results])
    return mlirnb.parse(program.text).run(*program.arguments)


ELEMENTWISE = [
    ("divide", "i8", [7, -7, 5, -128], [2, 2, 0, -1], [3, -3, -1, -128]),
    ("divide", "ui64", [2**64 - 1, 5], [2, 0], [2**63 - 1, 2**64 - 1]),
    ("divide", "i4", [-8, 3], [-1, 0], [-8, -1]),
    ("divide", "ui4", [15, 3], [2, 0], [7, 15]),
    ("remainder", "i64", [7, -7, 5, -(2**63)], [-2, 2, 0, -1], [1, -1, 5, 0]),
    ("remainder", "f32", [5.5, -4, 1], [-2, 2, 0], [1.5, -0.0, NAN]),
    ("power", "i32", [2, 1, -1, -1, 0, 3, 2], [-1, -5, -3, -4, -1, 4, 32], [0, 1, -1, 1, 0, 81, 0]),
    ("shift_left", "i8", [1, 1, 1], [7, 8, -1], [-128, 0, 0]),
    ("shift_right_logical", "i4", [-1, -1, -1], [1, 4, -1], [7, 0, 0]),
    ("shift_right_arithmetic", "i16", [-8, -8, 8], [1, 16, -1], [-4, -1, 0]),
    ("shift_right_arithmetic", "ui8", [128, 128], [1, 200], [192, 255]),
    ("add", "i2", [1, -2], [1, -1], [-2, 1]),
    ("add", "i1", [1, 1, 0], [1, 0, 0], [1, 1, 0]),
    ("subtract", "ui4", [0], [1], [15]),
    ("maximum", "f16", [-0.0, 0.0, NAN, 1], [0.0, -0.0, 1, NAN], [0.0, 0.0, NAN, NAN]),
    ("minimum", "bf16", [-0.0, 0.0, NAN], [0.0, -0.0, -INF], [-0.0, -0.0, NAN]),
    ("multiply", "f8E4M3FN", [1.125, 448], [1.125, 2], [1.25, NAN]),
    ("chlo.mulhi", "i64", [-1, 2**62], [1, 8], [-1, 2]),
    ("chlo.mulhi", "ui32", [2**32 - 1], [2**32 - 1], [2**32 - 2]),
    ("chlo.next_after", "f16", [1, 0.0, 0.0], [2, -1, -0.0], [1 + 2**-10, -(2**-24), -0.0]),
    ("chlo.zeta", "f32", [2, 1, 2, 3], [1, 1, -1, -1], [np.pi**2 / 6, INF, INF, NAN]),
    ("chlo.erf_inv", "f32", [-0.0, 1, 2], [-0.0, INF, NAN]),
    ("chlo.polygamma", "f32", [0, 1, 0.5], [1, 1, 1], [-np.euler_gamma, np.pi**2 / 6, NAN]),
    ("not", "ui4", [5], [10]),
    ("abs", "i4", [-8, -7], [-8, 7]),
    ("sign", "f32", [-0.0, -3, NAN], [-0.0, -1, NAN]),
    ("count_leading_zeros", "i4", [0, 1, -1], [4, 3, 0]),
    ("popcnt", "i16", [-1, 6], [16, 2]),
    ("round_nearest_afz", "f32", [2.5, -0.5, -0.25], [3, -1, -0.0]),
    ("round_nearest_even", "f32", [2.5, -0.5], [2, -0.0]),
    ("logistic", "f64", [-INF, 0, 800], [0, 0.5, 1]),
    ("chlo.digamma", "f32", [0, -2], [NAN, NAN]),
    ("chlo.lgamma", "f32", [-INF, -1, 3], [INF, INF, np.log(2)]),
]
HELD_AS = {"i2": "i1", "i4": "i1", "ui4": "u1", "i1": bool, "bf16": ml_dtypes.bfloat16}
HELD_AS["f8E4M3FN"] = ml_dtypes.float8_e4m3fn


def array(numbers, element):
    return np.array(numbers, HELD_AS.get(element) or f"{element[0]}{int(element.lstrip('uif')) // 8}")


def one_op(name, operands, result, settings=""):
    """`operands` are pairs of numbers and an element type."""
    arrays = [array(*operand) for operand in operands]
    types = [f"tensor<{'?x' * x.ndim}{element}>" for x, (_, element) in zip(arrays, operands)]
    names = [f"%x{position}" for position in range(len(types))]
    name = name if "." in name else f"stablehlo.{name}"
    return function(
        f"({', '.join(map(': '.join, zip(names, types)))}) -> {result}",
        f'%r = "{name}"({", ".join(names)}) {{{settings}}} : ({", ".join(types)}) -> {result}\nreturn %r : {result}',
    ).run(*arrays)


@pytest.mark.parametrize("row", ELEMENTWISE, ids=lambda row: f"{row[0]}-{row[1]}")
def test_an_elementwise_op_at_its_edges(row):
    name, element, *operands, wanted = row
    assert_is(one_op(name, [(x, element) for x in operands], f"tensor<?x{element}>"), wanted)


@pytest.mark.parametrize(
    "old, numbers, new, wanted",
    [
        ("f32", [NAN, -INF, 300, -1.9], "i8", [0, -128, 127, -1]),
        ("f64", [-3, 1e30], "ui64", [0, 2**64 - 1]),
        ("f32", [9, -9], "i4", [7, -8]),
        ("f32", [NAN, -0.0, 0.1], "i1", [1, 0, 1]),
        ("i32", [256, 0], "i1", [1, 0]),
        ("i1", [1], "i8", [1]),
        ("i8", [-1], "ui16", [65535]),
        ("ui8", [200], "i4", [-8]),
        ("ui64", [2**64 - 1], "f32", [2.0**64]),
        ("f64", [1 + 2**-8 + 2**-40], "bf16", [1 + 2**-7]),
    ],
)
def test_convert(old, numbers, new, wanted):
    assert_is(one_op("convert", [(numbers, old)], f"tensor<?x{new}>"), wanted)


def test_a_bitcast_puts_the_lowest_bits_first():
    assert_is(one_op("bitcast_convert", [([1.0], "f32")], "tensor<?x2xui16>"), [[0, 0x3F80]])
    assert_is(one_op("bitcast_convert", [([0x9F], "ui8")], "tensor<?x2xi4>"), [[-1, -7]])
    assert_is(one_op("bitcast_convert", [([1, 0, 0, 0, 0, 0, 0, 1], "i1")], "tensor<i8>"), -127)


def test_reduce_precision_rounds_to_even_and_has_no_subnormals():
    numbers = [1 + 2**-11, 1 + 3 * 2**-11, 65519, -65520, -(2**-15), NAN]
    got = one_op(
        "reduce_precision",
        [(numbers, "f32")],
        "tensor<?xf32>",
        "exponent_bits = 5 : i32, mantissa_bits = 10 : i32",
    )
    assert_is(got, [1, 1 + 2**-9, 65504, -INF, -0.0, NAN])


def test_the_total_order_tells_zeros_and_nans_apart():
    ordered = [-NAN, -INF, -1, -0.0, 0.0, 1, INF, NAN]
    assert run(
        lambda w: w.compare("LT", w.given(ordered[:-1], "bf16"), w.given(ordered[1:], "bf16"), "TOTALORDER")
    ).all()


def test_negative_padding_cuts_into_the_interior():
    settings = {"edge_padding_low": [-1], "edge_padding_high": [-2], "interior_padding": [2]}
    got = run(lambda w: w.op("pad", [w.given([1, 2, 3, 4], "i8"), w.given(9, "i8")], [7], **settings))
    assert_is(got, [9, 9, 2, 9, 9, 3, 9])


@pytest.mark.parametrize("start, element, wanted", [(-1, "i8", [0, 1]), (2**64 - 1, "ui64", [2, 3])])
def test_slices_are_moved_inside(start, element, wanted):
    def build(w):
        x, index = w.given(range(4), "i32"), w.given(array(start, element), element)
        numbers = record("gather", offset_dims=[0], start_index_map=[0], index_vector_dim=0)
        return [
            w.op("dynamic_slice", [x, index], [2], "i32", slice_sizes=[2]),
            w.op("gather", [x, index], [2], "i32", slice_sizes=[2], dimension_numbers=numbers),
        ]

    for got in run(build):
        assert_is(got, wanted)


def digits(w):
    """A body that shows the order of its calls: it appends a digit."""
    return w.region(
        ["i64"] * 2, lambda a, b: [w.op("add", [w.op("multiply", [a, w.constant(10, "i64")]), b])]
    )


@pytest.fixture(params=["in batches", "one by one"])
def both_ways(request, monkeypatch):
    if request.param == "one by one":
        monkeypatch.setattr(regions, "_takes_batches", lambda *_: False)


def test_a_reduction_goes_from_left_to_right(both_ways):
    def build(w):
        x, start = w.given([[1, 2, 3], [4, 5, 6]], "i64"), w.given(9, "i64")
        window = {
            "window_dimensions": [1, 3],
            "base_dilations": [1, 2],
            "padding": pairs_of([(0, -1), (1, -1)]),
        }
        return [
            w.op("reduce", [x, start], (), regions=[digits(w)], dimensions=[1, 0]),
            w.op("reduce", [x, start], [3], regions=[digits(w)], dimensions=[0]),
            w.op("reduce_window", [x, start], [1, 3], regions=[digits(w)], **window),
        ]

    assert [x.tolist() for x in run(build)] == [9123456, [914, 925, 936], [[9919, 9192, 9929]]]


@pytest.mark.parametrize(
    "name, element, numbers, start, wanted",
    [
        ("add", "f32", [-0.0, -0.0], -0.0, -0.0),
        ("add", "f32", [-0.0, -0.0], 0.0, 0.0),
        ("add", "f16", [1] * 3000, 0, 3000),
        ("add", "i8", [100, 100], 1, -55),
        ("add", "f32", [], 7, 7),
        ("maximum", "f32", [-0.0, 0.0, -0.0], -INF, 0.0),
        ("maximum", "f32", [-0.0, -1], -INF, -0.0),
        ("minimum", "bf16", [0.0, 1], -0.0, -0.0),
        ("minimum", "f64", [1, NAN, 0], INF, NAN),
    ],
)
def test_a_plain_reduction(name, element, numbers, start, wanted):
    def build(w):
        body = w.region([element] * 2, lambda *pair: [w.op(name, pair)])
        return w.op(
            "reduce", [w.given(numbers, element), w.given(start, element)], (), regions=[body], dimensions=[0]
        )

    assert_is(run(build), wanted)


def test_a_long_search_and_a_long_running_total_take_few_steps(monkeypatch):
    numbers, calls, right = np.random.default_rng(0).permutation(10**5), [], regions._on_batches
    monkeypatch.setattr(regions, "_on_batches", lambda *given: calls.append(1) or right(*given))

    def build(w):
        x, zero, count = w.given(numbers, "i64"), w.constant(0, "i64"), len(numbers)
        larger = w.region(["i64"] * 2, lambda a, b: [w.op("select", [w.compare("GT", a, b), a, b])])
        window = {"window_dimensions": [count], "padding": pairs_of([(0, count - 1)])}
        plus = w.region(["i64"] * 2, lambda *pair: [w.op("add", pair)])
        return [
            w.op("reduce", [x, zero], (), regions=[larger], dimensions=[0]),
            w.op("reduce_window", [x, zero], [count], regions=[plus], **window),
        ]

    greatest, totals = run(build)
    assert greatest == numbers.max() and (totals == numbers[::-1].cumsum()[::-1]).all()
    assert len(calls) < 300


def test_scatter_goes_in_order_and_drops_single_elements(both_ways):
    def build(w):
        numbers = record(
            "scatter", update_window_dims=[1], scatter_dims_to_operand_dims=[0], index_vector_dim=1
        )
        operands = [[0, 0, 0], [2, -1, 0, 1], [[1, 2], [3, 4], [5, 6], [7, 8]]]
        given = [w.given(x, "i64") for x in operands]
        return w.op("scatter", given, [3], regions=[digits(w)], scatter_dimension_numbers=numbers)

    assert_is(run(build), [45, 67, 18])


def test_select_and_scatter_keeps_the_first_of_equals_and_never_the_padding(both_ways):
    def build(w):
        operands = [w.given(x, "i64") for x in ([-5, -5, -7], [1, 2, 3, 4, 5], 0)]
        bodies = [w.region(["i64"] * 2, lambda a, b: [w.compare("GE", a, b)]), digits(w)]
        return w.op(
            "select_and_scatter",
            operands,
            [3],
            regions=bodies,
            window_dimensions=[2],
            padding=pairs_of([(2, 1)]),
        )

    assert_is(run(build), [23, 4, 5])


def sort_by(direction, keys):
    def build(w):
        inputs = [w.given(keys, "f32"), w.given(range(len(keys)), "i32")]
        comparator = w.region(["f32", "f32", "i32", "i32"], lambda a, b, *_: [w.compare(direction, a, b)])
        return w.ops("sort", inputs, list(map(w.like, inputs)), [comparator])

    return run(build)[1]


def test_sort_is_stable(both_ways):
    keys = np.random.default_rng(0).integers(0, 5, 37)
    assert_is(sort_by("GT", keys), np.argsort(-keys, kind="stable"))


@pytest.mark.parametrize("direction", ["LT", "LE", "NE"])
def test_sort_loses_no_element_if_its_comparator_is_no_order(direction):
    keys = np.random.default_rng(0).choice([NAN, 1, 2, 3], 101)
    assert sorted(sort_by(direction, keys)) == list(range(101))


def test_a_region_may_branch_and_index_what_it_captures():
    module = function(
        "(%x: tensor<4xi32>, %table: tensor<3xi32>) -> tensor<4xi32>",
        """%r = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({ ^bb0(%i: tensor<i32>):
          %e = "stablehlo.case"(%i) ({ stablehlo.return %i : tensor<i32> }, {
            %s = stablehlo.dynamic_slice %table, %i, sizes = [1] : (tensor<3xi32>, tensor<i32>) -> tensor<1xi32>
            %t = stablehlo.reshape %s : (tensor<1xi32>) -> tensor<i32>
            stablehlo.return %t : tensor<i32>
          }) : (tensor<i32>) -> tensor<i32>
          stablehlo.return %e : tensor<i32>
        }) : (tensor<4xi32>) -> tensor<4xi32>
        return %r : tensor<4xi32>""",
    )
    assert_is(module.run(array([0, 1, 7, -1], "i32"), array([10, 20, 30], "i32")), [0, 20, 30, 10])


def test_a_dot_product_rounds_once_and_wraps():
    assert_is(one_op("dot", [([1] * 1000, "bf16")] * 2, "tensor<bf16>"), 1000)
    assert_is(one_op("dot", [([-(2**63), 1], "i64"), ([1, 1], "i64")], "tensor<i64>"), 1 - 2**63)
    assert_is(one_op("dot", [([200, 100], "ui8"), ([200, 1], "ui8")], "tensor<ui32>"), 40100)


CONVOLUTION = "dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>, "


def grouped(features=1, batches=1):
    return f"{CONVOLUTION}feature_group_count = {features}, batch_group_count = {batches}"


@pytest.mark.parametrize("most", [1, 2**21])
def test_a_convolution_in_groups(most, monkeypatch):
    monkeypatch.setattr(products, "MOST_UNFOLDED", most)
    kernel, settings = ([[[1, 10]], [[2, 0]]], "f32"), ", window_reversal = array<i1: true>"
    for image, groups in ([[[1, 2, 3], [4, 5, 6]]], grouped(2)), ([[[1, 2, 3]], [[4, 5, 6]]], grouped(1, 2)):
        got = one_op("convolution", [(image, "f32"), kernel], "tensor<?x?x?xf32>", groups + settings)
        assert_is(got, [[[12, 23], [10, 12]]])


def test_triangular_ops_read_one_triangle():
    assert_is(one_op("cholesky", [([[4, 2], [NAN, 10]], "f32")], "tensor<?x?xf32>"), [[2, 1], [0, 3]])
    settings = "left_side = false, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose TRANSPOSE>"
    operands = [([[2, NAN], [1, 4]], "f32"), ([[2, 9]], "f32")]
    assert_is(one_op("triangular_solve", operands, "tensor<?x?xf32>", settings), [[1, 2]])


ROW, HUGE = ([1, 2, 3], "i64"), 10**15


def test_zeta_far_below_zero_takes_no_time():
    got = one_op("chlo.zeta", [([2, 1e30], "f64"), ([-0.5 - 2**50, 2], "f64")], "tensor<?xf64>")
    np.testing.assert_allclose(got, [np.pi**2, 0], rtol=1e-13)


def sizes(*lists):
    return [(numbers, "i64") for numbers in lists]


def with_static_sizes(name, operand, settings, result, properties=""):
    types = [
        f"tensor<{'?x' * np.ndim(operand)}f32>",
        *(f"tensor<{len(x)}xi64>" if type(x) is list else "tensor<f32>" for x in settings),
    ]
    names = [f"%x{position}" for position in range(len(types))]
    module = function(
        f"({', '.join(map(': '.join, zip(names, types)))})",
        f'%r = "stablehlo.{name}"({", ".join(names)}) {{{properties}}} : ({", ".join(types)}) -> {result}\nreturn',
    )
    module.run(array(operand, "f32"), *(array(x, "i64" if type(x) is list else "f32") for x in settings))


@pytest.mark.parametrize(
    "name, settings, properties, words",
    [
        ("dynamic_reshape", [[4]], "", r"3 elements of shape \(3,\) do not fill the shape \(4,\)"),
        ("dynamic_reshape", [[-1]], "", "must not be negative"),
        ("dynamic_broadcast_in_dim", [[4]], "broadcast_dimensions = array<i64: 0>", "does not broadcast to"),
        ("real_dynamic_slice", [[1], [4], [1]], "", "out of bounds"),
        ("real_dynamic_slice", [[1], [2], [0]], "", "must be positive"),
        ("dynamic_pad", [0.0, [-4], [0], [0]], "", "must not be negative"),
        ("dynamic_pad", [0.0, [0], [0], [-1]], "", "interior padding"),
        ("dynamic_pad", [0.0, [0], [0], [HUGE]], "", "GiB of memory"),
    ],
)
def test_sizes_from_operands_must_fit(name, settings, properties, words):
    with pytest.raises(mlirnb.RunError, match=f"stablehlo.{name} at <text>:2.*{words}"):
        with_static_sizes(name, [1, 2, 3], settings, "tensor<?xf32>", properties)


@pytest.mark.parametrize(
    "name, operands, result, settings, words",
    [
        ("add", [ROW, ([1], "i64")], "?xi64", "", r"different shapes \(3,\) and \(1,\)"),
        ("dot", [ROW, ([1], "i64")], "i64", "", "differ along the dimensions"),
        ("einsum", [ROW, ([1], "i64")], "i64", 'einsum_config = "a,a->"', "do not fit a,a->"),
        ("dynamic_update_slice", sizes([1], [1, 2], 0), "?xi64", "", "does not fit the shape"),
        (
            "convolution",
            sizes([[[1]] * 3], [[[1]]] * 2),
            "?x?x?xi64",
            grouped(2),
            "3 input features do not divide",
        ),
        ("cholesky", [([[1, 2], [2, 1]], "f32")], "?x?xf32", "", "not positive definite"),
        ("cholesky", [([[1, 2]], "f32")], "?x?xf32", "", "must be square"),
    ],
)
def test_dynamic_sizes_must_fit(name, operands, result, settings, words):
    with pytest.raises(mlirnb.RunError, match=f"stablehlo.{name} at <text>:2.*{words}"):
        one_op(name, operands, f"tensor<{result}>", settings)


def _huge_window(w):
    body = w.region(["f32"] * 2, lambda *pair: [w.op("add", pair)])
    window = {"window_dimensions": [HUGE], "padding": pairs_of([(HUGE - 2, 0)])}
    return w.op("reduce_window", [w.given([1, 2], "f32"), w.given(0, "f32")], [1], regions=[body], **window)


def _sum_of_a_huge_splat(w):
    splat = w.op("broadcast", [one := w.given(1, "f32")], [HUGE], broadcast_sizes=[HUGE])
    body = w.region(["f32"] * 2, lambda *pair: [w.op("add", pair)])
    return w.op("reduce", [splat, one], (), regions=[body], dimensions=[0])


@pytest.mark.parametrize(
    "build", [lambda w: w.op("iota", [], [HUGE], "f32", iota_dimension=0), _huge_window, _sum_of_a_huge_splat]
)
def test_what_cannot_fit_is_refused(build):
    with pytest.raises(mlirnb.RunError, match=r"stablehlo.*GiB of memory"):
        run(build)


@pytest.mark.parametrize(
    "op, words",
    [
        ("stablehlo.constant dense<(1.0, 2.0)> : tensor<complex<f32>>", "constant.*of type complex<f32>"),
        ("stablehlo.convert %x : (tensor<f32>) -> tensor<complex<f32>>", "convert.*of type complex<f32>"),
        ("stablehlo.complex %x, %x : tensor<complex<f32>>", "complex.*complex numbers"),
        (
            "stablehlo.uniform_quantize %x : (tensor<f32>) -> tensor<!quant.uniform<i8:f32, 0.5>>",
            "quantized types",
        ),
        ("stablehlo.tuple %x : tuple<tensor<f32>>", "tuple.*no tuples"),
        ("stablehlo.after_all : !stablehlo.token", "after_all.*a token"),
        (
            '"stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<f32>) -> tensor<f32>',
            "collective_broadcast.*several devices",
        ),
    ],
)
def test_what_does_not_run_says_why(op, words):
    with pytest.raises(mlirnb.RunError, match=words):
        function("(%x: tensor<f32>)", f"%r = {op}\nreturn").run(array(1, "f32"))


def calling(target):
    return function(
        "(%x: tensor<2xf32>) -> tensor<2xf32>",
        f"%r = stablehlo.custom_call @{target}(%x) : (tensor<2xf32>) -> tensor<2xf32>\nreturn %r : tensor<2xf32>",
    )


def test_a_custom_call_runs_the_librarys_function():
    x = array([1, 2], "f32")
    assert_is(calling("twice").run(x, library={"twice": lambda x: 2 * x}), [2, 4])
    assert_is(calling("Sharding").run(x), [1, 2])
    assert_is(calling("Sharding").run(x, library={"Sharding": np.negative}), [-1, -2])
    with pytest.raises(mlirnb.RunError, match=r"custom_call.*supply it with library=\{'twice': function\}"):
        calling("twice").run(x)
    with pytest.raises(mlirnb.RunError, match=r"result 0 of @twice.*shape \(1,\)"):
        calling("twice").run(x, library={"twice": lambda x: x[:1]})


@pytest.mark.parametrize(
    "target", ["shape_assertion", "stablehlo.dynamic_top_k", "stablehlo.dynamic_reduce_window"]
)
def test_a_built_in_target_says_what_it_takes(target):
    with pytest.raises(mlirnb.RunError, match=f"@{target} must take"):
        calling(target).run(array([1, 2], "f32"))


def test_what_jax_exports_for_symbolic_sizes():
    module = mlirnb.parse("""func.func @main(%x: tensor<?xf32>, %k: tensor<i32>) -> (tensor<?xi32>, tensor<?xf32>) {
      %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
      %fits = stablehlo.compare LE, %k, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.custom_call @shape_assertion(%fits, %k, %n) {error_message = "k = {0}, but n = {1} {2} {x}"}
        : (tensor<i1>, tensor<i32>, tensor<i32>) -> ()
      %top:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<?xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
      %size = stablehlo.reshape %k : (tensor<i32>) -> tensor<1xi32>
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %one = stablehlo.constant dense<1> : tensor<1xi32>
      %padding = stablehlo.constant dense<[[1, 0]]> : tensor<1x2xi32>
      %sums = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %size, %one, %one, %one, %padding) {called_computations = [@plus]}
        : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xf32>
      return %top#1, %sums : tensor<?xi32>, tensor<?xf32>
    }
    func.func private @plus(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
      %s = stablehlo.add %a, %b : tensor<f32>
      return %s : tensor<f32>
    }""")
    x = array([1, 5, 2, 5], "f32")
    assert [part.tolist() for part in module.run(x, array(3, "i32"))] == [[1, 3, 2], [6, 8, 12]]
    with pytest.raises(mlirnb.RunError, match=r"k = 7, but n = 4 \{2\} \{x\}"):
        module.run(x, array(7, "i32"))
