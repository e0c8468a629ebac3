"""Timing a kernel beside ONNX Runtime or NumPy, on one thread and from an empty cache. Import this first."""

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from statistics import geometric_mean
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"
folder = tempfile.TemporaryDirectory()
os.environ["MLIRNB_CACHE_DIR"] = folder.name

import onnxruntime

import mlirnb


def by_onnxruntime(model: bytes | str, inputs: Sequence[Any]) -> Callable[[], Any]:
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads, settings.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(model, settings, providers=["CPUExecutionProvider"])
    named = dict(zip((entry.name for entry in session.get_inputs()), inputs))
    return lambda: session.run(None, named)[0]


def ratio(ours: Callable[[], Any], peer: Callable[[], Any], seconds: float) -> float:
    """Of the least times. The caller has compared the results, which may be laid out differently."""

    def quietly(call: Callable[[], Any]) -> Callable[[], None]:
        def run() -> None:
            call()

        return run

    samples = mlirnb.benchmark({"ours": quietly(ours), "peer": quietly(peer)}, seconds=seconds).samples
    return min(samples["ours"]) / min(samples["peer"])


def summarize(groups: Mapping[str, Sequence[float]]) -> None:
    everything = [x for ratios in groups.values() for x in ratios]
    for name, ratios in {**groups, "all": everything}.items():
        print(f"{name:44}{len(ratios):4} cases   mean {geometric_mean(ratios):.2f}   worst {max(ratios):.2f}")
