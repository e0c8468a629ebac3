"""What `benchmark` does with its contenders. How fast they are is not tested here."""

import csv
import io

import numpy as np
import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect

import mlirnb
from mlirnb.display.tables import Table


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


def test_a_profile_names_the_models_own_ops(mlp, mlp_data):
    profile = mlp.profile(mlp_data[0], seconds=0)
    assert sum(row.op.startswith("tosa.matmul at mlp.mlir:") for row in profile) == 3
    assert sum(row.share for row in profile) == pytest.approx(1)


def test_the_scheduler_in_jupyterlab(lab):
    setup = "import mlirnb\nm = mlirnb.examples.matmul(64)\nscheduler = m.schedule(*mlirnb.examples.inputs(m))\nscheduler"
    page = lab.open([setup, "print(scheduler.pipeline)"])
    widget = lab.run(page, 0).locator(".m-scheduler")
    widget.get_by_label("Move d2 outwards").click()
    widget.get_by_label("Tile size of d2").fill("16")
    widget.locator("select").select_option("8")
    widget.get_by_role("button", name="Try").click()
    expect(widget.locator(".m-tries")).to_contain_text("d0 d2/16 d1, width 8", timeout=60_000)
    expect(widget.locator(".m-listing")).to_contain_text("vector<8xf32>")
    for tab, text in (("Python", "@kernel"), ("LLVM", "<8 x float>"), ("Assembly", "run_kernel:")):
        widget.get_by_role("button", name=tab).click()
        expect(widget.locator(".m-listing")).to_contain_text(text, timeout=30_000)
    expect(lab.run(page, 1)).to_contain_text(
        "linalg-interchange{order=0,2,1 op=1},linalg-tile{sizes=0,16,0 op=1}"
    )
