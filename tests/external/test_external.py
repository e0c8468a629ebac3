"""Pipelines that run in mlir-opt, logs of their dumps, and diffs between any two modules."""

import subprocess
import sys
from itertools import cycle

import numpy as np
import pytest

import mlirnb
from mlirnb.ir.printer import generic_text

from helpers.common import PROGRAMS, assert_agree, function
from helpers.logs import changed_lines

T = "tensor<4xf32>"
TWO_FUNCTIONS = f"""func.func @main(%a: {T}) -> {T} {{
  %0 = call @f(%a) : ({T}) -> {T}
  %1 = tosa.abs %0 : ({T}) -> {T}
  %2 = tosa.log %1 : ({T}) -> {T}
  return %2 : {T}
}}
func.func private @f(%a: {T}) -> {T} {{
  %0 = tosa.exp %a : ({T}) -> {T}
  return %0 : {T}
}}"""
PIPELINE = """func.func(tosa-to-linalg,linalg-fuse-elementwise-ops),one-shot-bufferize{bufferize-function-boundaries},\
convert-linalg-to-loops,convert-scf-to-cf,convert-to-llvm"""
X = np.linspace(-1, 2, 4, dtype="f")


@pytest.fixture
def external(upstream):
    return lambda pipeline, **options: mlirnb.external(pipeline, upstream.OPT, **options)


@pytest.mark.parametrize("name", PROGRAMS)
def test_generic_form_loses_nothing(upstream, name):
    assert upstream.generic(generic_text(mlirnb.parse(PROGRAMS[name]).op)[0]) == upstream.generic(
        PROGRAMS[name]
    )


def test_a_diff_survives_renumbering(upstream, mlp):
    lowered = mlp.apply("lower-tosa")
    renumbered = mlirnb.parse(upstream.opt(lowered))
    assert lowered.diff(renumbered) == ""
    edited = mlirnb.parse(str(renumbered).replace("math.erf", "math.tanh"))
    assert [line.split()[3] for line in changed_lines(lowered.diff(edited))] == ["math.erf", "math.tanh"] * 2


def test_any_module_can_become_any_other(upstream):
    texts = list(PROGRAMS.values())
    for before, after in zip(map(mlirnb.parse, texts), map(mlirnb.parse, texts[1:])):
        recording = mlirnb.rewrite.recording.Recording.between(before.op, after.op)
        assert upstream.generic(mlirnb.Module(recording.weave.module(1))) == upstream.generic(after)


def test_passes_and_rewrites_are_steps(upstream, external):
    trace = (module := mlirnb.parse(TWO_FUNCTIONS)).trace(["cse", external(PIPELINE)])
    assert upstream.opt(trace.result) == upstream.opt(module, PIPELINE)
    assert trace.find("FuseElementwiseOps")[0].pass_name == "linalg-fuse-elementwise-ops"
    assert len(trace.find("convert-to-llvm")) == 1
    assert trace.explain("math.log").locations == ["<text>:4:3"]
    verdict = trace.check(X, every_step=True)
    assert (verdict.status, verdict.step, verdict.skipped) == ("tested", None, [])


def test_check_bisects_a_pass_that_was_not_refined(external):
    module = function(
        "(%x: f32) -> (f32, f32, f32)",
        """%zero = arith.constant 0.0 : f32
        %n = arith.negf %x : f32
        %a = arith.negf %n : f32
        %b = arith.mulf %n, %n fastmath<fast> : f32
        %c = arith.addf %b, %x fastmath<fast> : f32
        %d = arith.mulf %x, %x fastmath<fast> : f32
        %e = arith.subf %d, %b : f32
        return %a, %c, %e : f32, f32, f32""",
    )
    trace = module.trace(external("math-uplift-to-fma", refine=False))
    x = next(x for x in np.linspace(1, 2, 99, dtype="f") if module.run(x) != trace.result.run(x))
    step = trace.check(x, tolerance=0).step
    assert (len(trace), trace[0].pattern, step.index, step.pattern) == (
        1,
        "math-uplift-to-fma",
        0,
        "UpliftFma",
    )
    assert "math.fma" in step.diff and "negf %n" not in "".join(changed_lines(step.diff))


def test_a_pass_for_functions_needs_no_anchor(external):
    assert "tosa." not in str(mlirnb.parse(TWO_FUNCTIONS).apply(external("tosa-to-linalg")))


@pytest.mark.parametrize(
    "script, words",
    [
        ("import sys; sys.exit('oh; $(no)')", r"failed on cse:\noh; \$\(no\)"),
        ("import os; os.kill(os.getpid(), 9)", "crashed"),
        ("print('nonsense')", "cannot read what cse made"),
    ],
)
def test_a_failing_tool_keeps_the_steps_before(script, words):
    trace = mlirnb.parse(TWO_FUNCTIONS).trace(
        ["lower-tosa", mlirnb.external("cse", [sys.executable, "-c", script])]
    )
    assert len(trace) == 3
    with pytest.raises(mlirnb.PassError, match=words):
        trace.result  # noqa: B018


@pytest.mark.parametrize("pipeline", ["func.func(cse", "cse)", "a{b=1"])
def test_brackets_must_match(pipeline):
    with pytest.raises(mlirnb.PassError, match="brackets"):
        mlirnb.external(pipeline)


@pytest.mark.parametrize(
    "flags",
    [
        "after-all",
        "before-all",
        "after-all before-all",
        "after-all module-scope",
        "before-all module-scope",
        "after-all tree-dir=tree",
    ],
)
@pytest.mark.parametrize("newline", ["\n", " \r\n"], ids=["clean", "crlf"])
def test_a_log_of_dumps(upstream, tmp_path, flags, newline):
    command = [upstream.OPT, f"--pass-pipeline=builtin.module({PIPELINE},cse)", "--mlir-disable-threading"]
    command += [f"--mlir-print-ir-{flag}" for flag in flags.split()]
    done = subprocess.run(
        command, input=TWO_FUNCTIONS, capture_output=True, text=True, check=True, cwd=tmp_path
    )
    (tmp_path / "log").write_bytes((done.stderr + done.stdout).replace("\n", newline).encode())
    trace = mlirnb.load_dumps(tmp_path / ("tree" if "tree" in flags else "log"))
    assert list(dict.fromkeys(step.pass_name for step in trace))[:3] == [
        "tosa-to-linalg",
        "linalg-fuse-elementwise-ops",
        "one-shot-bufferize",
    ]
    (loops,), (llvm,) = trace.find("to-loops"), trace.find("to-llvm")
    assert_agree(mlirnb.parse(TWO_FUNCTIONS).run, loops.after.run, X)
    assert "+    scf.for" in loops.diff
    assert "llvm.func" in llvm.diff and "llvm.func" in str(llvm.after)
    verdict = trace.check(X)
    assert verdict.status == ("tested" if "before-all" in flags else "inconclusive") and not verdict.skipped
    assert ("start=" in repr(verdict)) == ("before-all" not in flags)
    trace.save(tmp_path / "page.html")


def test_a_file_without_dumps_is_refused(tmp_path):
    (log := tmp_path / "log").write_text("nothing")
    with pytest.raises(mlirnb.ParseError, match="holds no IR dump"):
        mlirnb.load_dumps(log)


@pytest.mark.parametrize("ends", [["\r"], ["\r\n"], ["\r\n", "\n", "\r"]], ids=["cr", "crlf", "mixed"])
@pytest.mark.parametrize("space", [" ", "\N{NO-BREAK SPACE}"], ids=["plain", "pasted"])
def test_line_ends_and_spaces_change_no_trace(tmp_path, ends, space):
    def dump(name, op):
        return f"""// -----// IR Dump After Mine ({name}) //----- //
func.func @main(%a: f32) -> f32 {{
  %b = arith.{op} %a, %a : f32
  return %b : f32
}}

"""

    dumps = [dump("first", "addf"), dump("idle", "addf"), dump("last", "mulf")]
    (log := tmp_path / "log").write_bytes(
        "".join(text.replace("\n", end) for text, end in zip(dumps, cycle(ends))).replace(" ", space).encode()
    )
    trace = mlirnb.load_dumps(log)
    assert [(step.pass_name, step.after.run(3.0)) for step in trace] == [("first", 6), ("last", 9)]


def test_a_pass_that_changes_nothing_is_no_step(external, mlp):
    for module in (mlp, mlp.apply("lower-tosa"), mlp.apply("optimize"), mlirnb.examples.convolution()):
        assert len(module.trace(external("symbol-dce"))) == 0


def test_a_lowered_model_reads_with_debug_info(upstream, mlp, mlp_data):
    text = upstream.opt(str(mlp.apply("lower-tosa")), "", "--mlir-print-debuginfo")
    assert "linalg.reduce" in text and "f32 loc(" in text
    np.testing.assert_allclose(mlirnb.parse(text).run(mlp_data[0]), mlp_data[1], atol=1e-6)
