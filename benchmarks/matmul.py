"""An f32 matmul as plain loops, optimized, and in NumPy, on one thread: matmul.py [SIZE]"""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import mlirnb

size = int(sys.argv[1]) if sys.argv[1:] else 512
matrix = f"memref<{size}x{size}xf32>"
module = mlirnb.parse(f"""func.func @main(%a: {matrix}, %b: {matrix}, %c: {matrix}) {{
  linalg.matmul ins(%a, %b : {matrix}, {matrix}) outs(%c : {matrix})
  return
}}""")
a, b = np.random.default_rng(0).standard_normal((2, size, size), "f")
contenders = {"loops": module, "optimize": module.apply("optimize"), "numpy": np.matmul}
print(mlirnb.benchmark(contenders, a, b, np.zeros_like(a), seconds=5))
