import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from conftest import MODELS
from support import assert_same

import mlirnb
from mlirnb.cli import main
from mlirnb.course import copy_course

MLP, DATA = str(MODELS / "mlp.mlir"), str(MODELS / "mlp.npz")


def test_opt(capsys, mlp):
    assert main(["opt", MLP, "-p", "lower-tosa"]) == 0
    assert capsys.readouterr().out == str(mlp.apply("lower-tosa"))


def test_run(tmp_path, mlp_data):
    assert main(["run", MLP, "-p", "optimize", "--inputs", DATA, "-o", str(tmp_path / "out")]) == 0
    assert_same(np.load(tmp_path / "out")["out0"], mlp_data[1])


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["opt", "missing.mlir"], "missing.mlir: No such file"),
        (["opt", DATA], "is not UTF-8 text"),
        (["opt", __file__], "test_cli.py:1:1: unknown operation import"),
        (["opt", MLP, "-p", "nope"], "no pass named nope"),
        (["run", MLP], "takes 1 argument"),
        (["run", MLP, "--inputs", MLP], "is not an .npz file"),
    ],
)
def test_bad_input_gets_one_message(capsys, arguments, message):
    assert main(arguments) == 1
    out, error = capsys.readouterr()
    assert not out
    assert error.startswith("mlirnb: ")
    assert message in error


def run_identity(folder, element, array):
    """Gives the exit status."""
    type_ = f"tensor<2x{element}>"
    (folder / "m.mlir").write_text(f"func.func @main(%a: {type_}) -> {type_} {{ return %a : {type_} }}")
    np.savez(folder / "in.npz", in0=array)
    return main(["run", str(folder / "m.mlir"), f"--inputs={folder / 'in.npz'}", f"-o{folder / 'out.npz'}"])


@pytest.mark.parametrize(
    "element, dtype",
    [("bf16", ml_dtypes.bfloat16), ("f8E4M3FN", ml_dtypes.float8_e4m3fn), ("f8E5M2", ml_dtypes.float8_e5m2)],
)
def test_narrow_floats_pass_through_npz(tmp_path, element, dtype):
    array = np.array([1.5, -2], dtype)
    for _ in range(2):  # The second time, a result is the argument.
        assert run_identity(tmp_path, element, array) == 0
        with np.load(tmp_path / "out.npz") as stored:
            assert stored.files == ["out0"]
            array = stored["out0"]
        assert array.view(dtype).tolist() == [1.5, -2]


@pytest.mark.parametrize(
    "element, dtype",
    [("f16", ml_dtypes.bfloat16), ("bf16", ml_dtypes.float8_e4m3fn), ("f8E4M3FN", ml_dtypes.float8_e5m2)],
)
def test_one_narrow_float_is_not_taken_for_another(tmp_path, capsys, element, dtype):
    assert run_identity(tmp_path, element, np.ones(2, dtype)) == 1
    assert "must hold" in capsys.readouterr().err


def test_a_result_that_npz_cannot_hold(tmp_path, capsys):
    (tmp_path / "m.mlir").write_text(
        f"func.func @main() -> i128 {{ %c = arith.constant {2**100} : i128 return %c : i128 }}"
    )
    assert main(["run", str(tmp_path / "m.mlir"), "-o", str(tmp_path / "out.npz")]) == 1
    assert "out0 cannot be saved" in capsys.readouterr().err


def test_pipes_carry_utf8_whatever_the_locale():
    text = '\ufeff// Ý\rfunc.func @main() {\r vector.print str "λ"\r return\r}'
    done = subprocess.run(
        [sys.executable, "-m", "mlirnb", "run", "-"],
        input=text.encode(),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.stderr, done.stdout.decode()) == (b"", "λ")


def test_lab_takes_a_path_with_spaces_and_gives_its_exit_status(tmp_path, monkeypatch):
    def launch(arguments):
        assert arguments == [str(tmp_path / "my course/01-tour.ipynb"), "--port=1"]
        sys.exit(3)

    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launch)
    with pytest.raises(SystemExit, match="3"):
        main(["lab", str(tmp_path / "my course"), "--port=1"])


def test_copying_the_course_keeps_edits(tmp_path):
    tour = copy_course(tmp_path)
    tour.write_text("mine")
    assert copy_course(tmp_path).read_text() == "mine"
    assert str(mlirnb.load(tmp_path / "models/mlp.mlir")) == str(mlirnb.load(MLP))
