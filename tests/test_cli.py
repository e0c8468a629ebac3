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


def test_copying_the_course_keeps_edits(tmp_path):
    tour = copy_course(tmp_path)
    tour.write_text("mine")
    assert copy_course(tmp_path).read_text() == "mine"
    assert str(mlirnb.load(tmp_path / "models/mlp.mlir")) == str(mlirnb.load(MLP))
