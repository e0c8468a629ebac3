"""What `benchmark` does with its contenders. How fast they are is not tested here."""

import csv
import io
from dataclasses import dataclass
from html import escape
from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from xdsl.dialects import arith

import mlirnb
from mlirnb.rewrite.passes import PASSES, SweepPass
from mlirnb.support.tables import Table
from mlirnb.timing.studies import Scaling


def test_a_report(mlp, mlp_data):
    report = mlirnb.benchmark({"native": mlp, "<b>$run$": mlp.run}, mlp_data[0], seconds=0)
    assert list(report.compile_seconds) == ["native"]
    assert all(low <= report.seconds[label] <= high for label, (low, high) in report.spread.items())
    assert "&lt;b&gt;" in report._repr_html_()
    axes = report.plot(Figure().subplots())
    assert [label.get_text() for label in axes.get_yticklabels()] == ["native", "<b>$run$"]
    assert [bar.get_width() for bar in axes.patches] == list(report.seconds.values())


def test_contenders_take_turns():
    calls = []
    mlirnb.benchmark({name: lambda name=name: calls.append(name) for name in "ab"}, seconds=0)
    assert sum(first != second for first, second in zip(calls, calls[1:])) >= 5  # noqa: RUF007


def test_each_call_gets_the_buffers_as_they_were_given():
    seen, given = set(), np.zeros(3)

    def increment(buffer):
        seen.add(buffer[0])
        buffer += 1

    mlirnb.benchmark({"a": increment, "b": lambda buffer: np.add(buffer, 1, out=buffer)}, given, seconds=0)
    assert seen == {0}
    assert not given.any()


@pytest.mark.parametrize(
    "other, message",
    [
        (lambda x: x + 1, "result 0 differs in 3 of 3"),
        (lambda x: x[:2], "shape"),
        (lambda x: (x, x), "number of"),
    ],
)
def test_contenders_that_disagree_are_named(other, message):
    with pytest.raises(mlirnb.Error, match=f"'other' disagrees with 'copy'.*{message}"):
        mlirnb.benchmark({"copy": np.copy, "other": other}, np.ones(3))


def test_speedups_rates_and_noise(tmp_path):
    report = mlirnb.Report({"slow": [4, 4, 4], "fast": [1, 1, 1], "shaky": [0.5, 1.1, 2]}, {}, flops=8e9)
    assert [row.gflops for row in report.table][:2] == [2, 8]
    assert report.speedups("slow")[1] == ("fast", 4, 4, 4)
    assert report.too_noisy == [("fast", "shaky")]
    assert "too noisy to tell fast from shaky" in report._repr_html_()
    assert [bar.get_width() for bar in report.plot(Figure().subplots(), baseline="slow").patches][:2] == [
        1,
        4,
    ]
    report.to_csv(tmp_path / "times.csv")
    assert (tmp_path / "times.csv").read_text().splitlines()[1] == "slow,4.0,4.0,4.0,4.0,2.0,,3"


@pytest.mark.parametrize("name", ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "\t=1+1", "\r=1+1", "a\r=1+1"])
def test_a_spreadsheet_takes_no_name_for_a_formula(name):
    _, (cell, *_) = csv.reader(io.StringIO(mlirnb.Report({name: [1, 1]}, {}).to_csv(), newline=""))
    assert cell[0] in "'a"
    assert cell.lstrip("'").split() == name.split()


def test_negative_numbers_stay_numbers_in_a_spreadsheet():
    table = Table([(-1, np.float32(-0.5), None, "a-b")], dict.fromkeys("abcd", str))
    assert table.to_csv().splitlines()[1] == "-1,-0.5,,a-b"


def test_over_sizes():
    study = mlirnb.scaling(lambda n: ({"sum": np.sum, "python": sum}, [np.arange(n)]), [4, 8], seconds=0)
    assert [row[:2] for row in study.table] == [(4, "sum"), (4, "python"), (8, "sum"), (8, "python")]
    assert [list(line.get_xdata()) for line in study.plot(Figure().subplots()).lines] == [[4, 8]] * 2


def test_over_options_and_along_a_trace():
    arguments = mlirnb.examples.inputs(module := mlirnb.examples.matmul(8))
    report = mlirnb.sweep(module, "linalg-tile{sizes=$sizes}", {"sizes": [(2, 4), 4]}, *arguments, seconds=0)
    assert report.pipelines == {"sizes=2,4": "linalg-tile{sizes=2,4}", "sizes=4": "linalg-tile{sizes=4}"}
    with pytest.raises(mlirnb.Error, match="placeholders"):
        mlirnb.sweep(module, "linalg-tile{sizes=$size}", {"sizes": [2]}, *arguments)
    timed = module.trace("cse,linalg-interchange{order=0,2,1}").benchmark(*arguments, seconds=0)
    assert list(timed.seconds) == ["at the start", "linalg-interchange (step 0)"]


@pytest.fixture
def replacing(monkeypatch):
    """A pass, `replace{by=…}`, that puts another op in place of each `arith.addi`."""

    @dataclass(frozen=True)
    class Replace(SweepPass):
        name = "replace"
        by: str

        def patterns(self):
            @mlirnb.pattern
            def swap(op: arith.AddiOp, rewriter):
                kind = mlirnb.dialects.op_type(self.by)
                rewriter.replace(op, kind.create(operands=op.operands, result_types=op.result_types))

            return [swap]

    monkeypatch.setitem(PASSES, "replace", Replace)
    return mlirnb.parse(
        "func.func @f(%a: i32, %b: i32) -> i32 { %r = arith.addi %a, %b : i32\n return %r : i32 }"
    )


def test_a_sweep_names_each_bad_value_and_times_the_rest(replacing):
    bad = {
        "replace{by=arith.andi}": "it disagrees with the unscheduled module: result 0 is 0, not 6",
        "replace{by=arith.divsi}": "division by zero",
        "replace{by=arith.addf}": "made invalid IR",
        "replace{<b>": "expected '}' after the options",
        "replase": "did you mean replace?",
    }
    good = ["replace{by=arith.ori}", "replace{by=arith.xori}"]
    report = mlirnb.sweep(replacing, "$p", {"p": [*bad, *good]}, 6, 0, seconds=0)
    assert list(report.samples) == list(report.compile_seconds) == [f"p={p}" for p in good]
    assert list(report.failures) == [f"p={p}" for p in bad]
    assert report.declined == {}
    title = " ".join(report.plot().get_title("left").split())
    for pipeline, reason in bad.items():
        assert reason in report.failures[f"p={pipeline}"]
        for words in (f"Not timed (p={pipeline}): ", reason):
            assert words in repr(report) and words in title and escape(words) in report._repr_html_()
    with pytest.raises(mlirnb.Error, match="'p=replase' was not timed: there is no pass"):
        report.speedups("p=replase")


def test_a_value_that_does_not_compile(replacing, monkeypatch):
    compile_ = mlirnb.Module.compile
    monkeypatch.setattr(mlirnb.Module, "compile", lambda m: 1 / 0 if "xori" in str(m) else compile_(m))
    report = mlirnb.sweep(replacing, "replace{by=arith.$op}", {"op": ["xori", "ori"]}, 6, 0, seconds=0)
    assert (report.best, report.failures) == ("op=ori", {"op=xori": "ZeroDivisionError: division by zero"})


def test_a_sweep_with_nothing_to_time(replacing):
    with pytest.raises(mlirnb.Error, match=r"\(op=andi, op=muli\): it disagrees with the unscheduled"):
        mlirnb.sweep(replacing, "replace{by=arith.$op}", {"op": ["andi", "muli"]}, 6, 0)
    with pytest.raises(mlirnb.PassError, match=r"\(w=1, w=2\): replace has no option width"):
        mlirnb.sweep(replacing, "replace{width=$w}", {"w": [1, 2]}, 6, 0)
    with pytest.raises(mlirnb.RunError, match=r"\(op=ori\): @f takes 2 arguments"):
        mlirnb.sweep(replacing, "replace{by=arith.$op}", {"op": ["ori"]}, 6)
    with pytest.raises(mlirnb.Error, match="no values for w"):
        mlirnb.sweep(replacing, "replace{by=$w}", {"w": []}, 6, 0)


def test_a_sweep_of_a_module_that_runs_only_once_it_is_lowered():
    module = mlirnb.parse("func.func @f(%a: i32) -> i32 { %r = varith.add %a, %a : i32\n return %r : i32 }")
    report = mlirnb.sweep(module, "$p", {"p": ["cse", "convert-varith-to-arith"]}, 3, seconds=0)
    assert (report.best, list(report.failures)) == ("p=convert-varith-to-arith", ["p=cse"])


def test_a_value_whose_pass_declines_is_marked():
    arguments = mlirnb.examples.inputs(module := mlirnb.examples.matmul(8))
    template = "func.func(cse, linalg-interchange{order=0,2,1}, linalg-interchange{order=${o}})"
    report = mlirnb.sweep(module, template, {"o": [(0, 1), (0, 2, 1)]}, *arguments, seconds=0)
    reason = "linalg-interchange declined linalg.generic: it has 3 loops, but the order lists 2"
    assert report.declined == {"o=0,1": reason}
    assert f"Timed without a pass (o=0,1): {reason}." in repr(report)
    assert [label.get_text() for label in report.plot().get_yticklabels()] == ["o=0,1 (declined)", "o=0,2,1"]


def test_scaling_names_a_size_that_fails():
    def setup(size):
        return {"sum": np.sum, "short": lambda x: x[:4].sum() + 0 * x[1]}, [np.ones(size)]

    study = mlirnb.scaling(setup, [1, 4, 8], seconds=0)
    assert (list(study.reports), list(study.failures)) == ([4], [1, 8])
    assert study.failures[1].startswith("IndexError") and "the contender 'short'" in study.failures[1]
    for text in (repr(study), study._repr_html_(), study.plot().get_title("left")):
        assert "Not timed (size 1): IndexError" in text and "Not timed (size 8): " in text
    with pytest.raises(mlirnb.Error, match=r"(?s)size -1.*negative.*size 8.*disagrees"):
        mlirnb.scaling(setup, [-1, 8])


@pytest.fixture(autouse=True)
def closing_figures():
    yield
    pyplot.close("all")


def numbers_on(axis):
    axis.figure.draw_without_rendering()
    low, high = sorted(axis.get_view_interval())
    return [tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]


def assert_legible(axes, texts):
    boxes, page = [text.get_window_extent() for text in texts], axes.figure.bbox
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(page.contains(*box.min) and page.contains(*box.max) for box in boxes)


@pytest.mark.parametrize("ratio", [1, 1.01, 1.3, 3, 9, 40, 1e6])
@pytest.mark.parametrize(("least", "flops"), [(9.9e-4, None), (2.1e-6, 3e6)])
def test_a_log_axis_has_numbers_for_any_range(least, flops, ratio):
    times = {1000: least, 2000: least * ratio}
    axes = Scaling({size: mlirnb.Report({"a": [t]}, {}, flops) for size, t in times.items()}).plot()
    numbers = numbers_on(axes.yaxis)
    assert 3 <= len(numbers) == len({number.get_text() for number in numbers})
    assert_legible(axes, numbers)


@pytest.mark.parametrize("sizes", [[64], [0, 8], [1001, 1000], [4, 1000, 1001], range(1000, 41000, 1000)])
def test_sizes_do_not_collide(sizes):
    axes = Scaling({size: mlirnb.Report({"a": [1e-3]}, {}) for size in sizes}).plot()
    numbers = numbers_on(axes.xaxis)
    assert [numbers[0].get_text(), numbers[-1].get_text()] == [f"{min(sizes):,}", f"{max(sizes):,}"]
    assert list(axes.lines[0].get_xdata()) == sorted(sizes)
    assert_legible(axes, numbers + numbers_on(axes.yaxis))


def test_errors_within_a_decade_have_numbers(mlp):
    axes = mlirnb.parse(str(mlp).replace("tosa.erf", "tosa.tanh")).errors(mlp).plot()
    assert len({number.get_text() for number in numbers_on(axes.yaxis)}) >= 3
    assert_legible(axes, numbers_on(axes.xaxis) + numbers_on(axes.yaxis))


@pytest.mark.parametrize(("label", "count"), [("n", 2), ("n", 30), ("linalg-tile{sizes=32,32}," * 9, 3)])
def test_a_bars_number_has_a_column_of_its_own(label, count):
    samples = {f"{label}{i}": [1e-4 * i, 2e-4 * i, 9e-4 * i] for i in range(1, count + 1)}
    axes = mlirnb.Report(samples, {}, failures={"n0": "it went wrong " * 30}).plot()
    labels = numbers_on(axes.yaxis)
    assert [text.get_text() for text in axes.texts[:2]] == ["200 µs", "400 µs"]
    assert len({label.get_text() for label in labels}) == count
    assert all(text.get_window_extent().x1 < axes.bbox.x0 for text in axes.texts)
    assert_legible(axes, [*axes.texts, *labels, *numbers_on(axes.xaxis), axes._left_title])


def test_complex_results_must_agree_in_both_parts():
    with pytest.raises(mlirnb.Error, match="disagrees"):
        mlirnb.benchmark({"same": lambda z: z, "conjugate": np.conj}, np.complex64([1 + 0.01j]), seconds=0.01)
