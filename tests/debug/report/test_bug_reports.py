"""Bug reports: their programs are small, and their commands print what they say when pasted into a shell."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects import arith

import mlirnb
from mlirnb.cli import main
from mlirnb.debug.report import commands
from mlirnb.debug.report.scripts import pipeline_text
from mlirnb.passes.registering import UsersPass
from mlirnb.rewrite.passes import PASSES
from mlirnb.rewrite.pipeline import resolve

from helpers import oracle
from helpers.common import op_counts, swapping

long, needs_tools = pytest.mark.long, pytest.mark.usefixtures("upstream")

CEILING = """func.func private @unused() { return }
func.func @main(%x: f32, %n: i32) -> (f32, i32) {
  %twice = arith.addf %x, %x : f32
  %up = math.ceil %twice : f32
  %square = arith.muli %n, %n : i32
  %again = arith.muli %n, %n : i32
  %sum = arith.addi %square, %again : i32
  return %up, %sum : f32, i32
}"""
NUMBERS = np.arange(8, dtype=np.float32)


def pasted(report, folder):
    """What each command prints in a shell. That must be what the report says."""
    for name, text in report.files.items():
        (folder / name).write_text(text)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    shell = {"shell": True, "cwd": folder, "env": environment, "capture_output": True, "text": True}
    outputs = [subprocess.run(run.command, **shell).stdout for run in report.runs]
    assert report.is_reproduced and outputs == [run.output for run in report.runs]
    return outputs


def verdict_on(text, old, new, *arguments):
    return mlirnb.check(mlirnb.parse(text), mlirnb.parse(text.replace(old, new)), *arguments)


def binary(type_, op="arith.addf"):
    return f"func.func @f(%a: {type_}, %b: {type_}) -> {type_} {{ %r = {op} %a, %b : {type_} return %r : {type_} }}"


@needs_tools
def test_an_external_pass_with_only_the_ops_and_passes_that_matter(tmp_path):
    module = mlirnb.parse(CEILING, "/secret/model.mlir")
    verdict = module.trace(mlirnb.external("cse,math-expand-ops,cse", oracle.OPT, False)).check(-0.25, 3)
    report = verdict.report(tmp_path / "bug.md")
    assert pasted(report, tmp_path) == ["result 0: -0 bits=2147483648\n", "result 0: 0 bits=0\n"]
    tested = report.files["bug.mlir"].partition("@main")[0]
    assert "math.ceil" in tested and "arith." not in tested and "unused" not in tested
    assert "cse" not in report.runs[1].command
    assert (tmp_path / "bug.md").read_text() == report.markdown and "secret" not in report.markdown


@needs_tools
@pytest.mark.parametrize(
    "type_, a, b, right, wrong",
    [
        ("f32", 1.0, 2.0**-23, "1 bits=1065353217", "1 bits=1065353214"),
        *(
            pytest.param(*case, marks=long)
            for case in [
                ("bf16", 1.0, 2.0, "3 bits=16448", "-1 bits=49024"),
                ("f64", np.inf, np.inf, "inf bits=9218868437227405312", "nan"),
                ("vector<2xf16>", np.ones(2, "f2"), np.ones(2, "f2"), "( 2, 2 ) bits=( 16384", "( 0, 0 )"),
                ("tensor<?xf32>", NUMBERS, NUMBERS, "of size 8:", "of size 8:"),
                (
                    "tensor<30x30xf32>",
                    np.ones((30, 30), "f4"),
                    np.eye(30, dtype="f4"),
                    "[2, 2] 2 ",
                    "[2, 2] 0 ",
                ),
                ("i128", 2**64, 1, "1:1", "0:-1"),
                ("index", -3, 1, "-2", "-4"),
            ]
        ),
    ],
)
def test_numbers_print_exactly(tmp_path, type_, a, b, right, wrong):
    text = binary(type_, "arith.addi" if type_[0] == "i" else "arith.addf")
    before, after = mlirnb.parse(text), mlirnb.parse(text.replace("add", "sub"))
    report = mlirnb.check(before, after, a, b, tolerance=0).report(tool=oracle.OPT, seconds=0)
    first, second = pasted(report, tmp_path)
    assert right in first and wrong in second and first != second


@needs_tools
@pytest.mark.parametrize(
    "first, second, arguments",
    [
        ("memref<?xf32, strided<[?], offset: ?>>", "memref<4xf32>", (NUMBERS[3::-1], NUMBERS[1:5], 9.0)),
        pytest.param("memref<4xf32>", "memref<?xf32>", (NUMBERS[1:5], NUMBERS[1:5], 9.0), marks=long),
        pytest.param(
            *["memref<4xf32, strided<[3], offset: 5>, 1>"] * 2, (*[NUMBERS[1:5]] * 2, 9.0), marks=long
        ),
    ],
)
def test_buffers_keep_their_layouts_and_overlap(tmp_path, first, second, arguments):
    load = f"%v = memref.load %a[%c] : {first}\n"
    store = f"memref.store %x, %b[%c] : {second}\n"
    signature = f"func.func @main(%a: {first}, %b: {second}, %x: f32) -> f32"
    text = f"{signature} {{ %c = arith.constant 1 : index\n{load}{store}return %v : f32 }}"
    report = verdict_on(text, load + store, store + load, *arguments).report(tool=oracle.OPT, seconds=0)
    right, wrong = pasted(report, tmp_path)
    assert right.startswith("result 0: 2 ") and wrong.startswith("result 0: 9 ")
    assert [word for word in right.splitlines()[-1].split() if "=" not in word] == ["1", "9", "3", "4"]


PRINTING = "func.func @main() { %c = arith.constant 4 : i32 vector.print %c : i32 return }"
GLOBAL = """memref.global @g : memref<i32> = dense<0>
func.func @main() {
  %c = arith.constant 4 : i32
  %g = memref.get_global @g : memref<i32>
  memref.store %c, %g[] : memref<i32>
  return
}"""
DECLARED = """func.func private @sink(i32)
func.func @main() { %c = arith.constant 4 : i32 call @sink(%c) : (i32) -> () return }"""
PARTLY_WRITTEN = """module @inner { func.func @f() -> memref<3xi32> {
  %i = arith.constant 1 : index
  %c = arith.constant 4 : i32
  %m = memref.alloc() : memref<3xi32>
  memref.store %c, %m[%i] : memref<3xi32>
  return %m : memref<3xi32>
}}"""


@long
@needs_tools
@pytest.mark.parametrize(
    "text, output",
    [
        (PRINTING, "4\n"),
        (GLOBAL, "the global @g: 4\n"),
        (DECLARED, "call of @sink\nits argument 0: 4\n"),
        (PARTLY_WRITTEN, "result 0, in part:\n  [1] 4\n"),
    ],
    ids=["printing", "global", "declared", "partly written"],
)
def test_all_that_a_check_sees_is_printed(tmp_path, text, output):
    report = verdict_on(text, "4", "5").report(tool=oracle.OPT)
    assert pasted(report, tmp_path) == [output, output.replace("4", "5")]


@long
@needs_tools
def test_a_function_with_llvms_calling_convention(tmp_path):
    text = binary("tensor<2xf32>")
    lowered = mlirnb.parse(oracle.opt(text, oracle.TO_LLVM).replace("llvm.fadd", "llvm.fsub"))
    verdict = mlirnb.check(mlirnb.parse(text), lowered, NUMBERS[4:6], NUMBERS[1:3])
    right, wrong = pasted(verdict.report(tool=oracle.OPT, seconds=0), tmp_path)
    assert (right.split()[2::2], wrong.split()[2::2]) == (["5", "7"], ["3", "3"])


@long
@needs_tools
def test_a_fault_of_the_lowering_itself(tmp_path):
    text = "func.func @main(%x: f32) -> f32 { %y = math.expm1 %x : f32 return %y : f32 }"
    verdict = mlirnb.parse(text).trace(mlirnb.external("convert-math-to-llvm", oracle.OPT)).check(1e-9)
    report = verdict.report(seconds=0)
    assert [output.split()[2] for output in pasted(report, tmp_path)] == ["1e-09", "0"]
    assert "The usual lowering has the same fault" in report.markdown


@needs_tools
def test_poison_that_does_not_show_is_said_not_to():
    verdict = verdict_on(binary("i8", "arith.addi"), "%b : i8", "%b overflow<nsw> : i8", 127, 1)
    report = verdict.report(tool=oracle.OPT)
    assert not report.is_reproduced and report.runs[0].output == report.runs[1].output
    assert "does not show" in report.markdown and "adds undefined behaviour or poison" in report.markdown


@long
@needs_tools
def test_a_pass_that_refuses_the_main_gives_two_programs(tmp_path, monkeypatch):
    target = mlirnb.ConversionTarget(illegal=["arith.addi", "vector"])
    monkeypatch.setitem(PASSES, "no-sums", UsersPass)  # So that it is gone afterwards.
    mlirnb.register_conversion("no-sums", [swapping("arith.addi", "arith.subi")], target)
    report = mlirnb.parse(CEILING).trace("no-sums").check(1.0, 3).report(tool=oracle.OPT)
    assert len(set(pasted(report, tmp_path))) == 2 and "once there is a main" in report.markdown


@long
@needs_tools
def test_a_log_is_reduced_with_its_tool(tmp_path):
    flags = "--math-expand-ops", "--mlir-print-ir-before-all", "--mlir-print-ir-after-all"
    log = subprocess.run([oracle.OPT, *flags], input=CEILING, capture_output=True, text=True).stderr
    (tmp_path / "log").write_text(log)
    verdict = mlirnb.load_dumps(tmp_path / "log").check(-0.25, 3)
    assert "muli" not in verdict.report(tool=oracle.OPT).files["bug.mlir"]
    assert list((report := verdict.report()).files) == ["before.mlir", "after.mlir"]
    assert "not reduced" in report.markdown and len(set(pasted(report, tmp_path))) == 2


def test_without_a_runner_beside_the_tool_the_outputs_are_the_interpreters(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tool := tmp_path / "my $tools/it's-opt").parent.mkdir()
    tool.write_text("#!/bin/sh\nsed s/arith.addi/arith.subi/\n")
    tool.chmod(0o755)
    module = mlirnb.parse(binary("i8", "arith.addi"))
    report = module.trace(mlirnb.external("```<b>", tool, False)).check(1, 1).report(seconds=0)
    assert [(run.output, run.interpreted) for run in report.runs] == [
        (None, "result 0: 2\n"),
        (None, "result 0: 0\n"),
    ]
    assert not report.is_reproduced and "were not run" in report.markdown
    assert str(tmp_path) not in report.markdown and "<b>)" not in report._repr_html_()
    assert report.markdown.startswith("# ```` ```<b> ```` changes") and "````sh" in report.markdown
    (tmp_path / "bug.mlir").write_text(report.files["bug.mlir"])
    first_stage = report.runs[1].command.partition("\\\n")[0]
    assert "arith.subi" in subprocess.check_output(first_stage, shell=True, cwd=tmp_path, text=True)


FACTOR = 2


def doubled(value, rewriter):
    return rewriter.insert(arith.ConstantOp.from_int_and_width(FACTOR, value.type)).result


@mlirnb.pattern
def square_is_double(op: arith.MuliOp, rewriter):
    if op.lhs is not op.rhs:
        raise mlirnb.NoMatch("it is no square")
    rewriter.replace(op, arith.MuliOp(op.lhs, doubled(op.lhs, rewriter)))


@long
def test_a_users_pattern_is_copied_into_a_script(tmp_path):
    report = mlirnb.parse(CEILING).trace(["cse", square_is_double, "canonicalize"]).check(1.0, 3).report()
    assert pasted(report, tmp_path) == ["result 0: 1\n", "result 0: 2\n"]
    assert "FACTOR = 2" in report.files["bug.py"] and "cse" not in report.files["bug.py"]
    assert op_counts(mlirnb.parse(report.files["bug.mlir"]))["arith.muli"] == 1


@long
def test_a_pattern_that_cannot_be_copied_gives_two_programs(tmp_path):
    seen = np.zeros(1)

    @mlirnb.pattern
    def subtract(op: arith.AddiOp, rewriter):
        seen[0] += 1
        rewriter.replace(op, arith.SubiOp(op.lhs, op.rhs))

    report = mlirnb.parse(CEILING).trace(subtract).check(1.0, 3).report()
    assert list(report.files) == ["before.mlir", "after.mlir"] and "ceil" not in report.markdown
    assert len(set(pasted(report, tmp_path))) == 2


@pytest.mark.parametrize(
    "text", ["cse,linalg-tile{sizes=2,3}", "lower-tosa", "optimize", "mlir-opt{arguments=a}"]
)
def test_our_passes_are_spelt_so_that_they_read_back(text):
    assert resolve(pipeline_text(passes := resolve(text))) == passes


@needs_tools
def test_a_pass_that_fails_is_reported_on_the_op_that_it_fails_on(tmp_path):
    text = CEILING.replace("%square =", "%s = math.copysign %x, %up : f32 %square =")
    trace = mlirnb.parse(text).trace(mlirnb.external("convert-math-to-libm", oracle.OPT, False))
    report = trace.check(1.0, 1).report()
    assert list(op_counts(mlirnb.parse(report.files["bug.mlir"])).keys() & {"math.ceil", "arith.muli"}) == []
    assert report.is_reproduced and "failed to legalize operation 'math.copysign'" in report.runs[1].output


@long
def test_a_pattern_that_makes_invalid_ir():
    report = mlirnb.parse(CEILING).trace(swapping("arith.muli", "arith.mulf")).check(1.0, 1).report()
    assert report.is_reproduced and "made invalid IR" in report.runs[1].output
    assert report.files["bug.mlir"].count("arith.") == 1 and sys.prefix not in report.markdown


def test_a_crash_and_a_command_that_never_ends(tmp_path, monkeypatch):
    (tool := tmp_path / "opt").write_text(
        '#!/bin/sh\ntext=$(cat)\ncase "$1$text" in *mine*math.ceil*) kill -SEGV $$;; esac\necho "$text"'
    )
    tool.chmod(0o755)
    report = mlirnb.parse(CEILING).trace(mlirnb.external("mine", tool, False)).check(1.0, 1).report()
    assert (
        report.is_reproduced
        and report.deed == "crashes on this program"
        and "arith" not in report.files["bug.mlir"]
    )
    monkeypatch.setattr(commands, "SECONDS", 0.01)
    assert commands.Command([["sleep", "100"]]).run({}) == ("(sleep was stopped after 0.01 s)", 0, True)


@long
@needs_tools
def test_a_pass_for_functions_is_nested_in_the_command(tmp_path):
    module = mlirnb.parse("""func.func @main(%m: memref<2xi32>, %n: index, %v: i32) {
      affine.for %i = 0 to %n { affine.store %v, %m[1] : memref<2xi32> }
      return
    }""")
    trace = module.trace(mlirnb.external("affine-loop-invariant-code-motion", oracle.OPT))
    report = trace.check(np.zeros(2, np.int32), 0, 7).report(seconds=0)
    assert pasted(report, tmp_path) == ["argument 0:\n  0  0\n", "argument 0:\n  0  7\n"]


def test_there_is_no_report_without_a_fault():
    trace = mlirnb.parse(binary("i8", "arith.addi")).trace("cse")
    with pytest.raises(mlirnb.Error, match="nothing to report: the verdict is tested"):
        trace.check(1, 1).report()
    with pytest.raises(mlirnb.Error, match="no pass is at fault"):
        trace.check(1, 1, expected=3).report()


@long
@needs_tools
def test_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in.mlir").write_text(CEILING)
    assert main(["check", "in.mlir", "-p", "math-expand-ops", f"--tool={oracle.OPT}", "--report=bug.md"]) == 1
    assert capsys.readouterr().out.endswith("Wrote bug.md.\n")
    assert "-0 bits=2147483648" in Path("bug.md").read_text()
