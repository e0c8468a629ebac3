"""How the time of `compile` grows with a program, and what an assert in a linalg body costs `run`: growth.py"""

import os
import tempfile
import timeit
from functools import partial

import numpy as np

import mlirnb

SIZES = (250, 1000)


def functions(count: int) -> str:
    t = f"tensor<{count}xf32>"
    callees = "".join(
        f"""func.func private @f{n}(%x: {t}) -> {t} {{ %c = arith.constant dense<{n}.0> : {t}
        %y = arith.addf %x, %c : {t}  return %y : {t} }}"""
        for n in range(count)
    )
    calls = "\n".join(f"%v{n + 1} = call @f{n}(%v{n}) : ({t}) -> {t}" for n in range(count))
    return f"{callees} func.func @main(%v0: {t}) -> {t} {{ {calls}\nreturn %v{count} : {t} }}"


def elements(count: int) -> str:
    t = f"tensor<{count}xf32>"
    sums = "\n".join(f"%v{n + 1} = arith.addf %v{n}, %v0 : f32" for n in range(count))
    listed = ", ".join(f"%v{n}" for n in range(count))
    return f"func.func @main(%v0: f32) -> {t} {{ {sums}\n%t = tensor.from_elements {listed} : {t}  return %t : {t} }}"


def embedding(check: str) -> mlirnb.Module:
    return mlirnb.parse(f"""
    func.func @main(%table: tensor<1000x256xf32>, %ids: tensor<512xindex>) -> tensor<512x256xf32> {{
      %rows = arith.constant 1000 : index
      %r = tensor.empty() : tensor<512x256xf32>
      %found = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]}} ins(%ids : tensor<512xindex>) outs(%r : tensor<512x256xf32>) {{
      ^bb0(%id: index, %out: f32):
        %j = linalg.index 1 : index
        %fits = arith.cmpi ult, %id, %rows : index
        {check}
        %x = tensor.extract %table[%id, %j] : tensor<1000x256xf32>
        linalg.yield %x : f32
      }} -> tensor<512x256xf32>
      return %found : tensor<512x256xf32>
    }}""")


with tempfile.TemporaryDirectory() as cache:
    os.environ["MLIRNB_CACHE_DIR"] = cache
    mlirnb.parse(elements(2)).compile()  # loads Numba
    for write in (functions, elements):
        small, large = (
            timeit.timeit(mlirnb.parse(write(size)).compile, "gc.enable()", number=1) for size in SIZES
        )
        print(
            f"{write.__name__}, {SIZES[1]} over {SIZES[0]}: {large / small:.1f} ({large:.1f} s over {small:.2f} s)"
        )

table, ids = np.ones((1000, 256), "f"), np.arange(512)
plain, checked = (
    min(timeit.repeat(partial(embedding(check).run, table, ids), number=5))
    for check in ("", 'cf.assert %fits, "id"')
)
print(f"run with an assert over without: {checked / plain:.2f}")
