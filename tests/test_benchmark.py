"""What `benchmark` does with its contenders. How fast they are is not tested here."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import mlirnb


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
