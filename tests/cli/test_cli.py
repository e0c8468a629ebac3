import io
import os
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

import mlirnb
from mlirnb.cli import main

from helpers.common import assert_same, swapping
from helpers.paths import MODELS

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
        (["run", __file__], "test_cli.py:1:1: unknown operation import"),
        (["opt", MLP, "-p", "nope"], "no pass named nope"),
        (["run", MLP], "takes 1 argument"),
        (["run", MLP, "--inputs", MLP], "is not an .npz file"),
        (["check", MLP, "missing.mlir"], "missing.mlir: No such file"),
        (["check", MLP, MLP, "--entry=mian"], "no function @mian"),
        (["check", str(MODELS / "resnet.mlir"), MLP, "--inputs", DATA], "cannot take an array of shape"),
    ],
)
def test_bad_input_gets_one_message(capsys, arguments, message):
    assert main(arguments) == 1
    out, error = capsys.readouterr()
    assert not out
    assert error.startswith("mlirnb: ")
    assert message in error


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["check", MLP], "give a second file"),
        (["check", "-", "-"], "only one of the two"),
        (["check", MLP, MLP, "--seconds=0"], "--seconds: must be a positive number"),
        (["check", MLP, MLP, "--seconds=soon"], "--seconds: must be a positive number"),
        (["check", MLP, MLP, "--seed=-1"], "--seed: must be a whole number"),
        (["check", MLP, MLP, "--tolerance=nan"], "--tolerance: must be a number from 0 up"),
        (["trace", MLP, "--seed=0"], "--seed needs --check"),
    ],
)
def test_a_bad_option_gets_one_message(capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert message in capsys.readouterr().err


LARGER = "func.func @f(%x: i8, %y: i8) -> i8 { %z = arith.maxsi %x, %y : i8  return %z : i8 }"
OTHER = "func.func @main() { return }"


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes two programs into the working folder, and gives their names."""
    monkeypatch.chdir(tmp_path)

    def write(before, after):
        (tmp_path / "my before.mlir").write_text(before)
        (tmp_path / "after.mlir").write_text(after)
        return "my before.mlir", "after.mlir"

    return write


def pasted(capsys):
    """The arguments of the command that was printed last."""
    return shlex.split(capsys.readouterr().out.rpartition(": mlirnb ")[2])


def test_the_printed_commands_save_a_fault_and_show_it_again(files, capsys):
    names = files(OTHER + LARGER, OTHER + LARGER.replace("maxsi", "maxui"))
    assert main(["check", *names, "--seed=3"]) == 1
    assert main(saving := pasted(capsys)) == 1
    assert main(again := pasted(capsys)) == 1
    assert "--seed=3" in saving and {"--entry=f", "--inputs=found.npz"} <= set(again)
    assert "mlirnb.check(" not in capsys.readouterr().out
    for name in names:
        assert main(["run", name, "--entry=f", "--inputs=found.npz"]) == 0
    assert len(set(capsys.readouterr().out.splitlines())) == 2


def test_saved_arguments_still_alias(files, capsys):
    load, store = "%v = memref.load %a[] : memref<i8>\n", "memref.store %x, %b[] : memref<i8>\n"
    text = "func.func @main(%a: memref<i8>, %b: memref<i8>, %x: i8) -> i8 {{ {} return %v : i8 }}"
    assert main(["check", *files(text.format(load + store), text.format(store + load)), "-ofound.npz"]) == 1
    assert main(again := pasted(capsys)) == 1
    np.savez("found.npz", **dict(np.load("found.npz")) | {"same1": 2})
    assert main(again) == 1
    assert "earlier argument" in capsys.readouterr().err


def test_given_inputs_replace_the_search(files, capsys):
    names = files(LARGER, LARGER.replace("maxsi", "maxui"))
    np.savez("in.npz", in0=np.int8(1), in1=np.int8(2))
    assert main(["check", *names, "--inputs=in.npz", "-ofound.npz"]) == 0
    assert not Path("found.npz").exists()
    np.savez("in.npz", out0=np.int8(1))
    assert main(["check", *names, "--inputs=in.npz"]) == 1
    assert "holds no arguments" in capsys.readouterr().err


def test_a_tolerance(files):
    text = "func.func @main() -> f32 {{ %c = arith.constant {} : f32  return %c : f32 }}"
    names = files(text.format(1.0), text.format(1.01))
    assert [main(["check", names[0], *option, names[1]]) for option in ([], ["--tolerance=0.1"])] == [1, 0]


def test_an_inconclusive_check_advises_an_option(files, capsys, monkeypatch):
    endless = "func.func @main() { cf.br ^again  ^again: cf.br ^again }"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(endless.encode())))
    assert main(["check", files(OTHER, "")[0], "-", "--seconds=0.2"]) == 3
    assert "--seconds" in capsys.readouterr().out


def test_one_file_against_its_native_code(files, capsys, monkeypatch):
    command = ["check", files(LARGER, "")[0], "--compiled", "--seconds=0.5"]
    assert main(command) == 0
    monkeypatch.setattr(mlirnb.Module, "compile", lambda *_, **__: SimpleNamespace(call_flat=min))
    assert main(command) == 1


@pytest.mark.parametrize(
    "pipeline, options, status",
    [
        ("cse", ["--check"], 0),
        (swapping("arith.maxsi", "arith.maxui"), ["--check"], 1),
        (swapping("arith.maxsi", "arith.maximumf"), ["--check"], 3),
        (swapping("arith.maxsi", "arith.maximumf"), [], 1),
    ],
)
def test_a_trace_is_saved_whatever_its_verdict(files, capsys, monkeypatch, pipeline, options, status):
    trace = mlirnb.parse(LARGER).trace(pipeline)
    monkeypatch.setattr(mlirnb.Module, "trace", lambda *_: trace)
    assert main(["trace", files(LARGER, "")[0], *options]) == status
    out, error = capsys.readouterr()
    assert Path("my before.html").exists() and bool(error) == bool(trace.error)
    assert out.startswith(trace.debugger.verdict.headline) if options else not out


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
