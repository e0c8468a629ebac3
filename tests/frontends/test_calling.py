"""What works without the front ends' libraries: calling an export, and being told what to do."""

import subprocess
import sys
import tomllib
from collections import namedtuple

import numpy as np
import pytest

import mlirnb
from mlirnb.cli import main
from mlirnb.frontends import extras

from helpers.common import each_executor
from helpers.paths import ROOT

TEXT = """!t = tensor<2xf32>
func.func @main(%b: !t, %w: !t, %x: !t, %n: tensor<i32>) -> (!t, tensor<i32>) attributes {
    mlirnb.arguments = "{'params': {'b': ..., 'w': ...}, 'mode': 'True', 'x': ..., 'n': ...}",
    mlirnb.results = "{'y': ..., 'rest': [None, (...,)]}"} {
  %0 = arith.mulf %w, %x : !t
  %1 = arith.addf %0, %b : !t
  return %1, %n : !t, tensor<i32>
}"""
MODULE = mlirnb.parse(TEXT)
B, W, X = np.float32([[1, 2], [3, 4], [5, 6]])
PARAMS = {"w": W, "b": B}


class Foreign:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


@each_executor
def test_an_export_is_called_as_its_original(execute):
    function = execute(mlirnb.parse(str(MODULE)))
    results = [
        function(PARAMS, True, X, 7),
        function(PARAMS, X, 7),
        function(PARAMS, X, n=7),
        function(n=7, x=X, params=PARAMS, mode=True),
        function({"params": PARAMS, "x": X, "n": 7}),
        function(B, W, X, np.array(7, np.int32)),
        function(namedtuple("Params", "w b")(Foreign(W), B.astype(float)), [5, 6], np.int64(7)),
    ]
    for result in results:
        assert list(result) == ["y", "rest"] and result["rest"] == [None, (7,)]
        assert result["y"].tolist() == [16, 26] and result["y"].dtype == np.float32


@pytest.mark.parametrize(
    "args, kwargs, words",
    [
        ((PARAMS, False, X, 7), {}, "mode was fixed as True"),
        (({"w": W}, X, 7), {}, "params must hold 'b', 'w'"),
        ((W, X, 7), {}, "not be a ndarray"),
        ((PARAMS,), {"x": X}, "was not given n"),
        ((PARAMS,), {"x": X, "nn": 7}, "no nn; did you mean n"),
        ((PARAMS, X), {"params": PARAMS}, "params twice"),
        ((PARAMS, True, X, 7, 8), {}, "given 5 arguments"),
        ((PARAMS, X, 2**31), {}, "2147483648 does not fit"),
        ((PARAMS, X, 1.5), {}, "must hold int32"),
        ((PARAMS, X.astype(np.int32), 7), {}, "must hold float32"),
        ((PARAMS, [[1], [2, 3]], 7), {}, "differ in length"),
        ((PARAMS, "text", 7), {}, "not a str"),
    ],
)
def test_a_wrong_call(args, kwargs, words):
    with pytest.raises(mlirnb.RunError, match=words):
        MODULE.run(*args, **kwargs)


def test_the_tools_take_nested_arguments():
    arguments = PARAMS, Foreign(X), 7
    assert MODULE.values(*arguments)["%1"].tolist() == [16, 26]
    assert MODULE.trace("optimize").check(*arguments, compiled=True).ok
    assert MODULE.apply("cse").errors(MODULE, *arguments)["%1"].error == 0
    assert MODULE.profile(*arguments, seconds=0.01)

    def by_hand(params, x, n):
        return {"y": params["w"] * x.array + params["b"], "n": n}

    assert len(mlirnb.benchmark({"ours": MODULE, "numpy": by_hand}, *arguments, seconds=0.01).seconds) == 2


def test_the_command_line_stays_flat(tmp_path):
    (tmp_path / "f.mlir").write_text(TEXT)
    np.savez(tmp_path / "in.npz", in0=B, in1=W, in2=X, in3=np.int32(7))
    assert main(["run", f"{tmp_path}/f.mlir", f"--inputs={tmp_path}/in.npz", f"-o{tmp_path}/out.npz"]) == 0
    assert {name: x.tolist() for name, x in np.load(tmp_path / "out.npz").items()} == {
        "out0": [16, 26],
        "out1": 7,
    }


def test_any_module_takes_other_arrays_but_no_keywords_or_other_types():
    plain = mlirnb.parse("func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }")
    for function in plain.run, plain.compile():
        assert function(Foreign(X)).tolist() == [5, 6]
        with pytest.raises(TypeError, match="by position, not as x="):
            function(x=X)
        with pytest.raises(mlirnb.RunError, match="must hold float32"):
            function(X.astype(float))


def test_an_outline_that_no_longer_fits_is_ignored_and_one_that_is_code_is_refused():
    fewer = mlirnb.parse(TEXT.replace("'rest': [None, (...,)]", ""))
    assert [x.tolist() for x in fewer.run(PARAMS, X, 7)] == [[16, 26], 7]
    with pytest.raises(mlirnb.RunError, match="no Python literal"):
        mlirnb.parse(TEXT.replace("[None, (...,)]", "print(1)")).run(PARAMS, X, 7)


@pytest.mark.parametrize(
    "name, call",
    [("m.onnx", "from_onnx"), ("m.PT", "from_torch"), ("m.pt2", "export.load"), ("m.safetensors", "weights")],
)
def test_load_says_what_to_call(tmp_path, name, call):
    (tmp_path / name).write_bytes(b"\x08\xff")
    with pytest.raises(mlirnb.ParseError, match=call):
        mlirnb.load(tmp_path / name)


def test_parse_takes_a_module_of_xdsl():
    op = MODULE.op
    parsed = mlirnb.parse(op)
    op.body.block.first_op.detach()
    assert str(parsed) == str(MODULE)


@pytest.mark.parametrize("extra, library", [("jax", "jax"), ("torch", "torch_mlir"), ("onnx", "onnx")])
def test_a_missing_library_comes_with_its_command(monkeypatch, extra, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(mlirnb.ExportError) as caught:
        getattr(mlirnb, f"from_{extra}")(abs)
    command = str(caught.value).splitlines()[-1]
    assert sys.executable in command and "-m pip install" in command
    assert f'"{library.replace("_", "-")}>=' in command and "mlirnb[" not in command


def test_the_extras_are_those_of_the_package():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    assert {name: declared[name] for name in declared.keys() - {"dev"}} == extras.EXTRAS


def test_importing_mlirnb_loads_none_of_them():
    code = "import sys, mlirnb; print({'jax', 'torch', 'torch_mlir', 'onnx'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
