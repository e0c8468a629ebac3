import numpy as np
import pytest

import mlirnb
from mlirnb.frontends import lowering

from helpers.common import EXECUTORS
from helpers.extras import Library, assert_close, needing

pytestmark = needing("onnx", "torch_mlir")
onnx, parser, reference = Library("onnx"), Library("onnx.parser"), Library("onnx.reference")
X = np.random.default_rng(0).normal(size=(2, 3, 4)).astype(np.float32)


def model_of(text, opset=18, **weights):
    model = parser.parse_model(f'<ir_version: 8, opset_import: ["": {opset}, "mine": 1]> {text}')
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, name) for name, x in weights.items())
    return model


def dense(opset=18):
    model = model_of(
        """g (float[batch, length, 4] x, float[1] unused) => (float[?, 300] y, float[batch, length, 4] z) {
             rows = Reshape(x, shape)
             product = MatMul(rows, w)
             y = Softmax(product)
             z = Relu(x) }""",
        opset,
        shape=np.array([-1, 4]),
        w=np.linspace(-1, 1, 1200, dtype=np.float32).reshape(4, 300),
    )
    model.graph.node[1].name = "/encoder/dense/MatMul"
    return model


def wanted(model, feeds):
    return reference.ReferenceEvaluator(model).run(None, feeds)


def test_a_file_with_external_data_an_old_opset_and_symbolic_sizes(tmp_path):
    onnx.save(dense(9), tmp_path / "m.onnx", save_as_external_data=True, location="weights")
    module = mlirnb.from_onnx(tmp_path / "m.onnx")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.onnx", "weights"]
    for execute in EXECUTORS.values():
        function = execute(module)
        for x in X, X[:1, :2]:
            feeds = {"x": x, "unused": np.zeros(1, np.float32)}
            assert_close(function(feeds), wanted(dense(), feeds))
    assert module.trace("lower-to-loops").find("linalg.matmul")[0].layer == "encoder/dense"


def test_sizes_are_fixed_by_name_or_by_example_and_the_model_stays():
    model = dense()
    assert "%x: tensor<5x?x4xf32>" in str(mlirnb.from_onnx(model, sizes={"batch": 5}))
    assert "%x: tensor<2x3x4xf32>" in str(mlirnb.from_onnx(model, X))
    assert model == dense()


def test_quantizing_to_unsigned_bytes():
    model = model_of(
        "g (float[2, 3, 4] x) => (uint8[2, 3, 4] y, float s, uint8 z) { y, s, z = DynamicQuantizeLinear(x) }"
    )
    module = mlirnb.from_onnx(model)
    for execute in EXECUTORS.values():
        assert_close(execute(module)(X), wanted(model, {"x": X}))


def test_an_op_that_only_its_definition_covers():
    model = model_of(
        "g (float[2, 3, 4] x) => (float[2, 3, 4] y) { y = MeanVarianceNormalization <axes = [0, 2]> (x) }"
    )
    mean, deviation = X.mean((0, 2), keepdims=True), X.std((0, 2), keepdims=True)
    assert_close(mlirnb.from_onnx(model).run(X), (X - mean) / deviation)


def test_ops_whose_definitions_compute_shapes_and_a_row_of_zeros():
    model = model_of(
        """g (float[2, 3, 4] x) => (float[2, 3, 4] y, float[2, 3, 4] unit) {
             scaled = RMSNormalization(x, scale)
             y = RotaryEmbedding <num_heads = 1> (scaled, cosines, sines)
             unit = LpNormalization(x) }""",
        23,
        scale=X[0, 0],
        cosines=np.cos(X[..., :2]),
        sines=np.sin(X[..., :2]),
    )
    x = X * np.float32([[1], [0], [1]])
    y, unit = mlirnb.from_onnx(model).run(x)
    assert_close(y, wanted(model, {"x": x})[0])
    assert_close(unit, x / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 1e-30))


@pytest.mark.parametrize(
    "text, words",
    [
        ("g (float[2] x) => (float[2] y) { y = mine.Strange(x) }", "no op of mine, such as Strange"),
        ("g (float[2] x) => (float[2] y) { y = Strange(x) }", "Strange"),
        ("g (float[2] x) => (float[2] y) { y = Bernoulli(x) }", "random numbers in Bernoulli"),
        ("g (float[2] x) => (float[2] y) { y = Relu(nothing) }", "nothing"),
        ("g (seq(float[2]) x) => (int64 y) { y = SequenceLength(x) }", "x is no tensor"),
    ],
)
def test_what_cannot_be_exported_is_named(text, words):
    with pytest.raises(mlirnb.ExportError, match=words):
        mlirnb.from_onnx(model_of(text))


def test_wrong_arguments(tmp_path):
    (tmp_path / "text.onnx").write_text("not a model")
    for call, words in [
        (lambda: mlirnb.from_onnx(tmp_path / "text.onnx"), "not an ONNX model"),
        (lambda: mlirnb.from_onnx(dense(), sizes={"rows": 1}), "they have batch, length"),
        (lambda: mlirnb.from_onnx(dense(), X[..., :2]), "its example has"),
        (lambda: mlirnb.from_onnx(dense(), X, sizes={"batch": 7}), "its example has"),
        (lambda: mlirnb.from_onnx(dense(), y=X), "no y"),
    ]:
        with pytest.raises(mlirnb.ExportError, match=words):
            call()
    with pytest.raises(FileNotFoundError):
        mlirnb.from_onnx(tmp_path / "missing.onnx")


def test_a_crash_of_the_worker_is_an_error(monkeypatch, tmp_path):
    (tmp_path / "worker.py").write_text("import os; print('last words', flush=True); os.abort()")
    monkeypatch.setattr(lowering, "WORKER", tmp_path / "worker.py")
    with pytest.raises(mlirnb.ExportError, match=r"(?s)crashed \(Abort.*last words"):
        mlirnb.from_onnx(dense())
