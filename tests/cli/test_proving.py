"""`mlirnb check --prove` and `mlirnb trace --prove`."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects import arith

import mlirnb
from mlirnb.cli import main

from helpers.common import swapping
from helpers.needles import NEEDLE, QUOTIENT, rounding_up

pytestmark = pytest.mark.usefixtures("brief_checks", "private_registry")

TWICE = """func.func @main(%x: i8, %y: i8) -> (i8, i8) {
  %a = arith.maxsi %x, %y : i8
  %b = arith.maxsi %x, %y : i8
  return %a, %b : i8, i8
}"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("quotient.mlir").write_text(QUOTIENT)
    Path("needle.mlir").write_text(str(mlirnb.parse(QUOTIENT).apply(rounding_up)))
    Path("twice.mlir").write_text(TWICE)


def printed_command(capsys):
    return shlex.split(capsys.readouterr().out.rpartition(": mlirnb ")[2].partition("\n")[0])


@pytest.mark.parametrize("rest", [["needle.mlir"], ["-p", "rounding-up"]])
def test_the_printed_commands_save_a_needle_and_show_it_again(capsys, rest):
    mlirnb.register_pass("rounding-up", [rounding_up])
    assert main(["check", "quotient.mlir", *rest]) == 0
    assert main(["check", "quotient.mlir", "--prove", *rest]) == 1
    assert main(printed_command(capsys)) == 1
    assert np.load("found.npz")["in0"] == NEEDLE
    assert main(again := printed_command(capsys)) == 1
    assert "--prove" not in again and "is 4, not 3" in capsys.readouterr().out


@pytest.mark.long
@pytest.mark.parametrize("rest", [["needle.mlir"], ["-p", "rounding-up"]])
def test_a_report_of_a_needle(capsys, rest):
    mlirnb.register_pass("rounding-up", [rounding_up])
    assert main(["check", "quotient.mlir", *rest, "--prove", "--report=bug.md"]) == 1
    assert capsys.readouterr().out.endswith("Wrote bug.md.\n")
    assert str(NEEDLE) in Path("bug.md").read_text()


@pytest.fixture
def undone():
    """A command whose second pass makes a wrong step, and then one that makes up for it."""

    @mlirnb.pattern
    def double(op: arith.SubiOp, rewriter):
        b = mlirnb.Builder(rewriter)
        b.replace_op(op, b.term(op.lhs) * 2)

    Path("sum.mlir").write_text(TWICE.replace("maxsi %x, %y", "addi %x, %x"))
    mlirnb.register_pass("there-and-back", [swapping("arith.addi", "arith.subi"), double])
    return ["check", "sum.mlir", "-p", "cse,there-and-back"]


def test_a_fault_that_its_pass_hides_is_shown_again_by_proof(capsys, undone):
    assert main(undone) == 0
    assert main([*undone, "--prove", "-ofound.npz"]) == 1
    assert main(printed_command(capsys)) == 1


@pytest.mark.long
def test_a_report_of_a_fault_that_its_pass_hides(capsys, undone):
    assert main([*undone, "--prove", "--report=bug.md"]) == 1
    assert "arith.subi" in Path("bug.md").read_text()


def test_further_wrong_steps_are_named(capsys):
    mlirnb.register_pass("unsigned", [swapping("arith.maxsi", "arith.maxui")])
    assert main(["check", "twice.mlir", "-p", "unsigned", "--prove"]) == 1
    out = capsys.readouterr().out
    assert out.startswith("Step 0 ") and "Also wrong: step 1." in out


@pytest.mark.parametrize("command", ["check", "trace"])
@pytest.mark.parametrize("option", ["--prove", "--require-proof"])
def test_what_is_proved_passes(capsys, command, option):
    assert main([command, "twice.mlir", "-p", "cse", option]) == 0
    out = capsys.readouterr().out
    assert out.startswith("Proved: ") and "on every input" in out
    assert command == "check" or '"panel": "prove"' in Path("twice.html").read_text("utf-8")


@pytest.mark.parametrize("command", ["check", "trace"])
@pytest.mark.parametrize("option, status", [("--prove", 0), ("--require-proof", 3)])
def test_what_is_only_tested_fails_if_a_proof_is_required(capsys, command, option, status):
    assert main([command, "twice.mlir", "-p", "cse", option, "--seconds=1e-9"]) == status
    out, error = capsys.readouterr()
    assert out.startswith("Tested, not proved") and "No proof of step 0" in out
    assert "time ran out. Allow more with --seconds." in out
    assert ("a proof is required" in error) == bool(status)


def test_native_code_cannot_be_required_to_have_a_proof(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["check", "twice.mlir", "--compiled", "--require-proof"])
    assert "only ever tested" in capsys.readouterr().err


def test_the_passes_of_a_tool(capsys, upstream):
    assert main(["check", "twice.mlir", "-p", "cse", f"--tool={upstream.OPT}", "--require-proof"]) == 0
    assert capsys.readouterr().out.startswith("Proved: ")
