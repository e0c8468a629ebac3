"""The time of `check` and `run` on a 256×256 matmul in cf and in llvm, over that in scf: branches.py"""

import os
import tempfile
import timeit
from functools import partial

import numpy as np

import mlirnb

SIZE, REPEATS = 256, 5
PIPELINES = {"scf": "lower-to-loops", "cf": "lower-to-loops,convert-scf-to-cf", "llvm": "lower-to-llvm"}


def require_ok(source: mlirnb.Module, lowered: mlirnb.Module, *arguments: np.ndarray) -> None:
    verdict = mlirnb.check(source, lowered, *arguments)
    assert verdict.ok, verdict


def seconds(size: int, pipeline: str) -> dict[str, float]:
    """The first check compiles the kernels, and the best of the later runs does not."""
    source = mlirnb.examples.matmul(size)
    lowered, (a, b) = (
        source.apply(pipeline),
        np.random.default_rng(0).standard_normal((2, size, size), np.float32),
    )
    check, run = partial(require_ok, source, lowered, a, b), partial(lowered.run, a, b)
    return {
        "first check": timeit.timeit(check, number=1),
        "check": min(timeit.repeat(check, number=1, repeat=REPEATS)),
        "run": min(timeit.repeat(run, number=1, repeat=REPEATS)),
    }


with tempfile.TemporaryDirectory() as cache:
    os.environ["MLIRNB_CACHE_DIR"] = cache
    seconds(64, PIPELINES["scf"])  # loads Numba
    times = {form: seconds(SIZE, pipeline) for form, pipeline in PIPELINES.items()}

for form in ("cf", "llvm"):
    for what, taken in times[form].items():
        usual = times["scf"][what]
        print(f"{what}, {form} over scf: {taken / usual:.2f} ({taken:.3f} s over {usual:.3f} s)")
