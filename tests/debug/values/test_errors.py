"""`Module.errors`: what is matched with what, and how far apart they are."""

import ml_dtypes
import numpy as np
import pytest
from matplotlib.figure import Figure

import mlirnb
from mlirnb.debug.values.fitting import Fit

from helpers.common import function, swapping
from helpers.variants import Int8Mlp, in_bf16, renamed, with_int8_activations

T = "tensor<8x8xf32>"


def relative(wanted, found):
    wanted, found = (np.asarray(x, np.float64).ravel() for x in (wanted, found))
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


def chain(*ops):
    lines = [f"%{i + 1} = {op} %{i} : {T}" for i, op in enumerate(ops)]
    return function(f"(%0: {T}) -> {T}", "\n".join([*lines, f"return %{len(ops)} : {T}"]))


def test_bf16_by_name(mlp, mlp_data):
    x, narrow = mlp_data[0], in_bf16(mlp)
    errors = narrow.errors(mlp, x)
    assert not errors.unmatched and {row.matched_by for row in errors} == {"position", "name"}
    assert errors["%43"].error == pytest.approx(
        relative(mlp.run(x), narrow.run(x.astype(ml_dtypes.bfloat16)))
    )
    assert errors["%17"].error == pytest.approx(relative(errors.original["%17"], errors.variant["%17"]))
    assert 1e-3 < errors["%17"].error < 1e-2 and "%arg0 was rounded to bf16" in repr(errors)


@pytest.mark.parametrize("vary", [lambda module: renamed(in_bf16(module)), with_int8_activations])
def test_other_names_are_matched_by_structure(vary):
    resnet = mlirnb.examples.resnet()
    errors = vary(resnet).errors(resnet)
    assert not errors.unmatched
    assert [row.variant for row in errors[1:]] == [row.name.replace("%", "%v") for row in errors[1:]]


def test_casts_are_looked_through():
    narrow = T.replace("f32", "bf16")
    variant = function(
        f"(%x: {T}) -> {T}",
        f"""%1 = arith.truncf %x : {T} to {narrow}
        %2 = math.exp %1 : {narrow}
        %3 = arith.extf %2 : {narrow} to {T}
        %4 = math.sin %3 : {T}
        %5 = math.cos %4 : {T}
        return %5 : {T}""",
    )
    errors = variant.errors(chain("math.exp", "math.sin", "math.cos"))
    assert [(row.name, row.variant) for row in errors] == [
        ("%0", "%x"),
        ("%1", "%2"),
        ("%2", "%4"),
        ("%3", "%5"),
    ]


def test_one_name_for_different_values_is_no_match():
    errors = chain("math.sin", "math.exp", "math.cos", "math.exp").errors(
        chain("math.cos", "math.exp", "math.sin")
    )
    assert list(errors.unmatched) == ["%1", "%2"] and errors["%3"].matched_by == "position"
    with pytest.raises(KeyError, match="no counterpart"):
        errors["%1"]


def test_provenance_shows_where_a_fault_begins(mlp):
    errors = mlp.apply(["lower-tosa", swapping("math.erf", "math.cos")]).errors(mlp)
    first = next(row for row in errors if row.error > 1e-4)
    assert (first.name, first.matched_by) == ("%21", "provenance")
    assert first.error == pytest.approx(
        relative(errors.original["%21"], np.cos(errors.original["%20"])), 1e-4
    )


def test_int8_is_read_with_fitted_scales(mlp, mlp_data):
    model = Int8Mlp(mlp, x := mlp_data[0])
    errors = model.module.errors(mlp, x, quantization={0: (model.input_scale, 0)})
    _, scale, _, zero = errors["%24"].fitted.replace(",", "").split()
    assert (float(scale), zero) == (pytest.approx(model.scales["%24"], 0.01), "0")
    truly = relative(errors.original["%24"], errors.variant[errors["%24"].variant] * model.scales["%24"])
    assert errors["%24"].error == pytest.approx(truly, 0.02)
    ops = {row.name: errors.variant.show(row.variant).op for row in errors}
    assert [ops[name] for name in ("%17", "%19", "%24", "%40")] == [
        "tosa.matmul",
        "tosa.add",
        "tosa.table",
        "tosa.exp",
    ]
    assert {"%20", "%21", "%22", "%23"} <= errors.unmatched.keys()  # They are inside the table.
    assert "fitted" in errors._repr_html_() and "guess" not in repr(errors)
    assert "guess" in repr(model.module.errors(mlp, x))
    assert model.module.errors(mlp, x, quantization={0: (model.input_scale * 2, 0)})["%43"].error > 0.2
    with pytest.raises(mlirnb.Error, match="argument 1"):
        model.module.errors(mlp, x, quantization={1: (1, 0)})


def test_fitting(rng):
    q = rng.integers(-128, 128, (64, 4))
    assert str(Fit.of(0.5 * (q + 3), q)) == "scale 0.5, zero -3"
    np.testing.assert_allclose(Fit.of(q * [1.0, 2, 4, 8], q).scale, [1, 2, 4, 8])
    assert str(Fit.of(-1.0 * q, q)) == "no scale fits"


def test_optimized_code_is_matched_in_its_buffers(mlp):
    errors = mlp.apply("optimize").errors(mlp)
    assert max(row.error for row in errors) < 1e-5
    assert errors["%24"].variant.startswith("%alloc") and {"%20", "%21"} <= errors.unmatched.keys()


def test_a_fault_in_fused_code_does_not_mislead_the_matching(mlp):
    right = {row.name: row.variant for row in mlp.apply("optimize").errors(mlp)}
    errors = mlp.apply(["lower-tosa", swapping("math.erf", "math.tanh"), "optimize"]).errors(mlp)
    assert {row.name: row.variant for row in errors}.items() <= right.items()
    assert next(row.name for row in errors if row.error > 1e-4) == "%24"


def test_a_buffer_that_is_reused_and_transposed():
    m, t = "memref<4x8xf32>", "tensor<8x4xf32>"
    original = function(f"(%x: {t})", f"%a = math.exp %x : {t}\n%b = math.sqrt %a : {t}\nreturn")
    variant = function(
        f"(%x: {t})",
        f"""%in = bufferization.to_buffer %x : {t} to memref<8x4xf32>
        %m = memref.alloc() : {m}
        linalg.transpose ins(%in : memref<8x4xf32>) outs(%m : {m}) permutation = [1, 0]
        linalg.exp ins(%m : {m}) outs(%m : {m})
        linalg.sqrt ins(%m : {m}) outs(%m : {m})
        return""",
    )
    rows = [(row.variant, row.matched_by, row.error < 1e-6) for row in variant.errors(original)[1:]]
    assert rows == [("%m", "numbers, transposed", True)] * 2


def test_nans_and_runs_that_fail():
    errors = chain("math.log", "math.absf").errors(chain("math.exp", "math.absf"))
    assert [row.error for row in errors] == [0, np.inf, np.inf]
    axes = errors.plot(Figure().subplots())
    assert [text.get_text() for text in axes.get_legend().texts] == ["exact", "NaN or infinite"]
    assert "error inf" in errors.graph().svg and ">inf<" in errors._repr_html_()
    divide = "%d = arith.{} %x, %x : i32\n%q = arith.divsi %x, %d : i32\nreturn %q : i32"
    good, bad = (function("(%x: i32) -> i32", divide.format(op)) for op in ("addi", "subi"))
    errors = bad.errors(good, 4)
    assert (errors["%d"].error, list(errors.unmatched)) == (1, ["%q"]) and "run stopped" in repr(errors)
    with pytest.raises(mlirnb.RunError, match="the original does not run"):
        good.errors(bad, 4)
    with pytest.raises(TypeError, match="original Module"):
        good.errors(4)


def test_the_plot_and_the_graph_follow_the_errors(mlp):
    errors = in_bf16(mlp).errors(mlp)
    axes = errors.plot(Figure().subplots())
    lines, points = axes.collections
    assert list(points.get_offsets()[:, 1]) == [row.error for row in errors] and axes.get_yscale() == "log"
    assert [errors["%19"].error, errors["%24"].error] in [list(line[:, 1]) for line in lines.get_segments()]
    boxes = errors.graph().dot.source.splitlines()

    def redness(row):
        (line,) = (line for line in boxes if f"\\n{row.name}\\n" in line or f"\\n{row.name} " in line)
        assert f"error {row.error:.1e}" in line
        red, _, blue = bytes.fromhex(line.split('color="#')[1][:6])
        return red - blue

    ranked = sorted(errors, key=lambda row: row.error)
    assert redness(ranked[0]) < redness(ranked[-1])
