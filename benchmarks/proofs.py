"""How much of a pipeline `prove` proves, and in what time, beside `check`: proofs.py [MODEL.mlir …]"""

import sys
from pathlib import Path
from time import perf_counter

import mlirnb

models = {Path(path).stem: mlirnb.load(path) for path in sys.argv[1:]}
for name, model in (models or {"mlp": mlirnb.examples.mlp()}).items():
    for pipeline in ("lower-tosa", "lower-tosa,lower-to-loops", "optimize"):
        trace, start = model.trace(pipeline), perf_counter()
        verdict, middle = trace.prove(), perf_counter()
        trace.check()
        share = f"{len(verdict.proved)} of {len(trace)}"
        seconds = f"prove {middle - start:5.1f} s, check {perf_counter() - middle:5.1f} s"
        print(f"{name:12} {pipeline:26} {verdict.status:7} {share:>12}  {seconds}", flush=True)
