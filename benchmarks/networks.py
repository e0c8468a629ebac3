"""Whole networks beside ONNX Runtime: networks.py FOLDER

It times each NAME.*.mlir there against NAME.onnx, on the `in0`, `in1`, … of NAME.npz. exporting.py writes such a
folder. It needs `pip install onnxruntime`.
"""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from peers import by_onnxruntime, ratio, summarize  # isort: skip

import numpy as np

import mlirnb

FROM_COLD = """import os, resource, sys, tempfile, time, numpy, mlirnb
with tempfile.TemporaryDirectory() as os.environ["MLIRNB_CACHE_DIR"]:
    start, stored = time.perf_counter(), numpy.load(sys.argv[2])
    mlirnb.load(sys.argv[1]).apply("optimize").compile(threads=1)(*(stored[x] for x in stored if x[:2] == "in"))
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000)"""


def files_of(path: Path) -> tuple[Path, Path]:
    stem = path.with_name(path.name.partition(".")[0])
    return stem.with_suffix(".npz"), stem.with_suffix(".onnx")


paths, ratios = sorted(Path(sys.argv[1]).glob("*.mlir")), defaultdict(list)
# A new process starts with the peak of its parent, so these go first.
starts = [
    subprocess.check_output([sys.executable, "-c", FROM_COLD, x, files_of(x)[0]]).split() for x in paths
]
for path, (seconds, megabytes) in zip(paths, starts):
    arrays, model = files_of(path)
    inputs = [array for name, array in np.load(arrays).items() if name.startswith("in")]
    kernel, peer = mlirnb.load(path).apply("optimize").compile(threads=1), by_onnxruntime(str(model), inputs)
    np.testing.assert_allclose(kernel(*inputs), peer(), atol=1e-3 * abs(peer()).max())
    ratios[arrays.stem].append(ratio(lambda kernel=kernel, inputs=inputs: kernel(*inputs), peer, 2))
    print(
        f"{path.stem:28}{ratios[arrays.stem][-1]:.2f}   ready in {float(seconds):4.1f} s   "
        f"{float(megabytes):4.0f} MB for {model.stat().st_size / 1e6:.0f} MB of weights",
        flush=True,
    )
summarize(ratios)
