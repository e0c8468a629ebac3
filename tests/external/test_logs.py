"""Logs as mlir-opt writes them. Its dumps at module scope say which programs it really had."""

import re
from itertools import groupby

import pytest

import mlirnb
from mlirnb.external.logs import excerpts, recording

from helpers.logs import changed_lines, logged, made_up


def doubling(name, number):
    return f"""func.func @{name}() -> i32 {{
  %a = arith.constant {number} : i32
  %b = arith.addi %a, %a : i32
  return %b : i32
}}
"""


def shifting(name, number):
    return f"""func.func @{name}(%i: index) -> index {{
  %unused = arith.muli %i, %i : index
  %j = affine.apply affine_map<(i) -> (i + {number})>(%i)
  %k = affine.apply affine_map<(i) -> (i * 3)>(%j)
  return %k : index
}}
"""


NESTED = f"""{shifting("main", 11)}{doubling("f", 1)}
func.func @weights() -> tensor<2xi32> {{
  %unused = arith.constant 5 : i32
  %w = arith.constant dense_resource<blob> : tensor<2xi32>
  return %w : tensor<2xi32>
}}
module @inner {{ {shifting("main", 12)}{doubling("f", 2)} }}
module {{ {shifting("main", 13)} module {{ {shifting("deep", 14)} }} }}
gpu.module @kernels {{ {shifting("main", 15)} }}
{{-# dialect_resources: {{ builtin: {{ blob: "0x040000000100000002000000" }} }} #-}}"""
EVERYWHERE = """func.func(cse,canonicalize),builtin.module(func.func(cse,canonicalize),builtin.module(canonicalize),\
lower-affine),gpu.module(func.func(canonicalize)),lower-affine,func.func(canonicalize),symbol-dce"""


@pytest.fixture
def log(upstream, tmp_path):
    def run(text, pipeline, *flags):
        return logged(tmp_path, [upstream.OPT, f"--pass-pipeline=builtin.module({pipeline})"], text, *flags)

    return run


@pytest.fixture(scope="module")
def nested(upstream):
    return mlirnb.parse(upstream.generic(NESTED))


def spelt_alike(upstream, texts):
    return upstream.opt("\n// -----\n".join(map(str, texts)), "", "--split-input-file").split("// -----\n")


def states_of(trace):
    return [trace.state(number) for number in range(len(trace) + 1)]


@pytest.mark.parametrize(
    "flags",
    [
        ["after-all"],
        ["before-all"],
        ["after-all", "--mlir-print-op-generic"],
        *(
            pytest.param(flags, marks=pytest.mark.long)
            for flags in (
                ["before-all after-all"],
                ["before-all after=cse"],
                ["after-all after-change"],
                ["after-all module-scope"],
                ["after-all", "--mlir-print-local-scope"],
                ["after-all", "--mlir-print-debuginfo", "--mlir-timing"],
            )
        ),
    ],
    ids=" ".join,
)
def test_the_states_are_those_that_the_tool_had(upstream, log, nested, flags):
    path, _ = log(NESTED, EVERYWHERE, "after-all module-scope")
    _, *parts = re.split(r"// -+// IR Dump After \S+ \((\S+)\).*\n", path.read_text())
    had = zip([None, *parts[::2]], spelt_alike(upstream, [NESTED, *parts[1::2]]))
    names, programs = zip(*(next(same) for _, same in groupby(had, lambda pair: pair[1].strip())))
    trace = mlirnb.load_dumps(log(NESTED, EVERYWHERE, *flags)[0], start=nested, tool=upstream.OPT)
    assert tuple(step.pass_name for step in trace) == names[1:]
    assert list(map(str.strip, spelt_alike(upstream, states_of(trace)))) == list(map(str.strip, programs))
    assert not any(map(trace.recording.why_guessed, range(len(trace) + 1)))
    assert all(changed_lines(step.diff) and step.op for step in trace)


@pytest.mark.parametrize(
    "flags", [["after-all tree-dir=tree"], ["after-all", "--mlir-disable-threading=false"]]
)
@pytest.mark.long
@pytest.mark.parametrize("has_start", [True, False])
def test_dumps_in_another_order(upstream, log, nested, flags, has_start):
    path, result = log(NESTED, EVERYWHERE, *flags)
    trace = mlirnb.load_dumps(path, start=nested if has_start else None, tool=upstream.OPT)
    assert upstream.opt(trace.result) == upstream.opt(result)
    assert all(changed_lines(step.diff) for step in trace)
    known = (state for n, state in enumerate(states_of(trace)) if n and not trace.recording.why_guessed(n))
    assert {state.run(1, entry="main") for state in known} == {36}


@pytest.mark.parametrize("pipeline", ["func.func(canonicalize)", "builtin.module(func.func(canonicalize))"])
def test_namesakes_are_told_apart_by_what_they_fold_to(upstream, log, pipeline):
    text = f"{doubling('main', 1)}module @inner {{ {doubling('main', 2)} }}"
    path, result = log(text, pipeline)
    trace = mlirnb.load_dumps(path, start=mlirnb.parse(text))
    assert upstream.opt(trace.result) == upstream.opt(result)
    assert trace.check().ok


def test_twins_take_turns(upstream, log):
    text = f"module {{ {shifting('f', 1)} }}" * 3
    path, result = log(text, "builtin.module(func.func(cse,canonicalize,cse,lower-affine))")
    trace = mlirnb.load_dumps(path, start=mlirnb.parse(text))
    assert [step.pass_name for step in trace] == ["cse", "canonicalize", "lower-affine"] * 3
    assert upstream.opt(trace.result) == upstream.opt(result)
    assert not trace.recording.why_guessed(len(trace))


def test_a_place_that_cannot_be_known_is_said_and_not_checked(log):
    text = f"{doubling('main', 1)}module @inner {{ {doubling('main', 1)} }}"
    path, _ = log(text, "builtin.module(func.func(canonicalize)),canonicalize")
    guessed, settled = trace = mlirnb.load_dumps(path, start=mlirnb.parse(text))
    words = "does not say which func.func @main"
    assert words in str(guessed.after) and words in guessed._repr_html_()
    assert words not in str(settled.after)
    verdict = trace.check(every_step=True)
    assert verdict.skipped == [guessed] and words in verdict.skip_reasons[guessed]


def test_a_renamed_function_takes_the_place_of_its_old_self(tmp_path):
    start = mlirnb.parse(shifting("old", 1) + doubling("other", 2))
    (step,) = mlirnb.load_dumps(made_up(tmp_path, rename=shifting("new", 1)), start=start)
    assert re.findall(r"func.func @(\w+)\(", str(step.after)) == ["new", "other"]
    assert "in place of func.func @old" in str(step.after)
    assert len(changed_lines(step.diff)) == 2


def test_a_pass_that_was_not_dumped_gets_no_other_s_name(log):
    text = shifting("main", 1)
    path, _ = log(text, "cse,lower-affine,cse", "before=cse after=cse")
    assert [step.pass_name for step in mlirnb.load_dumps(path)] == ["cse", "passes-not-dumped"]


def test_a_first_pass_that_changes_nothing_is_no_step(log, mlp):
    assert not len(mlirnb.load_dumps(log(mlp, "func.func(tosa-to-scf),symbol-dce")[0], start=mlp))


def test_aliases_that_a_dump_defines_or_lacks(tmp_path):
    def main(map_):
        return (
            f"func.func @main(%i: index) -> index {{\n  %j = affine.apply {map_}(%i)\n  return %j : index\n}}"
        )

    plus = "affine_map<(d0) -> (d0 + {})>".format
    whole = f"#map = {plus(1)}\nmodule {{\n  " + main("#map").replace("\n", "\n  ") + "\n}"
    path = made_up(
        tmp_path,
        first=whole,
        lacks=main("#map"),
        spells=main(plus(1)),
        own=f"#map = {plus(2)}\n{main('#map')}",
    )
    assert [(step.pass_name, step.after.run(5)) for step in mlirnb.load_dumps(path)] == [
        ("first", 6),
        ("own", 7),
    ]


def test_a_pass_in_an_anonymous_namespace_fails(upstream, tmp_path):
    text = doubling("main", 1)
    path, _ = logged(tmp_path, [upstream.OPT, "--test-single-fold", "--test-pass-failure"], text)
    trace = mlirnb.load_dumps(path, start=mlirnb.parse(text))
    assert [step.pass_name for step in trace] == ["test-single-fold"]
    assert "test-pass-failure failed" in str(trace.error)


def test_a_failure_keeps_its_diagnostic_and_its_dump(log):
    trace = mlirnb.load_dumps(log(doubling("main", 1), "transform-interpreter", "after-failure")[0])
    assert "transform-interpreter failed" in str(trace.error) and "error: could not find" in str(trace.error)
    assert not len(trace) and trace.state(0).run() == 2


def test_a_log_that_is_cut_off_anywhere_has_only_whole_states(log, nested):
    path, _ = log(NESTED, "func.func(cse),canonicalize")
    text, start = path.read_text(), nested
    known = {str(state) for state in states_of(mlirnb.load_dumps(path, start=start))}
    for marker in ("IR Dump After Canon", "#map1 =", "module @inner", 'blob: "0x04'):
        path.write_text(text[: text.rindex(marker) + len(marker)])
        trace = mlirnb.load_dumps(path, start=start)
        assert "cut off" in str(trace.error) and len(trace) == 2
        assert "#map" not in str(trace[-1].after) and str(trace[-1].after).partition("{-#")[0] in "".join(
            known
        )


def test_a_crash_names_its_pass(log):
    path, _ = log(shifting("main", 1), "cse,canonicalize", "before-all")
    path.write_text(path.read_text() + "PLEASE submit a bug report\nStack dump:\n0. Program arguments\n")
    trace = mlirnb.load_dumps(path)
    assert [step.pass_name for step in trace] == ["cse"] and "crashed in canonicalize" in str(trace.error)


def test_a_byte_order_mark_and_diagnostics_change_nothing(log):
    path, _ = log(NESTED, EVERYWHERE)
    text, clean = path.read_text(), list(map(str, states_of(mlirnb.load_dumps(path))))
    note = (
        'a.mlir:1:1: remark: seen\nnote: see current operation:\n"func.func"() ({\n}) : () -> ()\n// -----//'
    )
    path.write_text("\ufeff" + text.replace("\n// -----//", f"\n{note}"))
    assert list(map(str, states_of(mlirnb.load_dumps(path)))) == clean


def test_elided_constants_are_shown_and_not_run(log, mlp):
    flags = "--mlir-elide-elementsattrs-if-larger=8", "--mlir-elide-resource-strings-if-larger=8"
    trace = mlirnb.load_dumps(log(mlp, "func.func(tosa-to-linalg-named)", "before-all after-all", *flags)[0])
    assert trace[0].added and "__elided__" in str(trace.result)
    assert trace.check(seconds=0.1).status == "inconclusive"


SPIRV = """spirv.module @m Logical GLSL450 {{
  spirv.func @f(%a: f32, %b: f32) -> f32 "None" {{
    %r = spirv.{} %a, %b : f32
    spirv.ReturnValue %r : f32
  }}
}}""".format


def test_a_tool_reads_dialects_that_we_lack(upstream, tmp_path):
    path = made_up(tmp_path, a=SPIRV("FAdd"), b=SPIRV("FMul"), c=SPIRV("NoSuchOp"))
    _, step, unread = trace = mlirnb.load_dumps(path, tool=upstream.OPT)
    assert [op.name for op in (*step.removed, *step.added)] == ["spirv.FAdd", "spirv.FMul"]
    assert step.added[0].origin is step.removed[0] and "<img" in step._repr_html_()
    assert "spirv.FMul" in repr(trace.explain(step.removed[0])) and step.after.op
    assert not unread.added and "NoSuchOp" in changed_lines(unread.diff)[1]
    assert "tool=" in mlirnb.load_dumps(path)[1]._repr_html_()
    with pytest.raises(mlirnb.PassError, match="no-such-tool cannot be started"):
        mlirnb.load_dumps(path, tool="no-such-tool")


def test_an_op_with_other_attributes_counts_as_replaced(tmp_path):
    start = mlirnb.parse(doubling("main", 1))
    (step,) = mlirnb.load_dumps(made_up(tmp_path, a=doubling("main", 2)), start=start)
    (old,), (new,) = step.removed, step.added
    assert new.name == "arith.constant" and new.origin is old and len(changed_lines(step.diff)) == 2


def test_a_state_that_the_tool_refuses_too_is_no_module(upstream, tmp_path):
    calling = "func.func @main() {\n  call @gone() : () -> ()\n  return\n}"
    (step,) = mlirnb.load_dumps(made_up(tmp_path, a=calling), tool=upstream.OPT)
    assert "func.call" in [op.name for op in step.added]
    with pytest.raises(mlirnb.ParseError, match="gone"):
        step.after.run()


def test_a_step_of_a_large_program_parses_only_what_changed(tmp_path, monkeypatch):
    others = "".join(doubling(f"f{number}", number) for number in range(excerpts.MOST_LINES_WHOLE // 4))
    start = mlirnb.parse(others + doubling("main", 1))
    path = made_up(tmp_path, a=doubling("main", 1).replace("addi", "muli"))
    (step,) = mlirnb.load_dumps(path, start=start)
    assert [op.name for op in step.recorded[0].weave.ops].count("func.func") == 1
    assert step.after.run(entry="f7") == 14
    monkeypatch.setattr(recording, "MOST_LINES_PARSED", 5)
    (large,) = mlirnb.load_dumps(path, start=start)
    assert not large.recorded[0].weave.ops and changed_lines(large.diff) == changed_lines(step.diff)
    assert [op.name for op in large.added] == ["arith.muli"]
