"""An f32 matmul in its six loop orders, as a library call, optimized, and in NumPy, on one thread: matmul.py [SIZE]"""

import os
import sys
from itertools import permutations

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

import mlirnb

LOOP_NAMES = ["i", "j", "k"]

size = int(sys.argv[1]) if sys.argv[1:] else 512
matrix = f"memref<{size}x{size}xf32>"
module = mlirnb.parse(f"""func.func @main(%a: {matrix}, %b: {matrix}, %c: {matrix}) {{
  linalg.matmul ins(%a, %b : {matrix}, {matrix}) outs(%c : {matrix})
  return
}}""")
a, b = np.random.default_rng(0).standard_normal((2, size, size), "f")
orders = {
    "".join(LOOP_NAMES[loop] for loop in order): module.apply(
        f"linalg-generalize-named-ops,linalg-interchange{{order={','.join(map(str, order))}}}"
    )
    for order in permutations(range(3))
}
fast = {
    "library": module.apply("convert-linalg-to-std"),
    "optimize": module.apply("optimize").compile(threads=1),
    "numpy": np.matmul,
}
# Apart, or the slow orders would leave the others few turns, and cold caches.
for contenders in (orders, fast):
    print(mlirnb.benchmark(contenders, a, b, np.zeros_like(a), seconds=5), end="\n\n")
