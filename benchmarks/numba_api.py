"""Cold compile over IREE's, through Numba's internals and through its public API: numba_api.py [TOSA_FILE...]

Each compiler starts from a model's text, and ours ends with the first call. Without files, it takes the models of
workloads.py. It needs `pip install iree-base-compiler`.

Every doubt goes to the public API. It gets the least optimization that gives usable code, though those settings
would hold for a user's own Numba code too. Its registries are loaded before the clock starts. A failed check returns
as it does now, where the public API would need a longer kernel. And it makes no plan, which would need a second
entry to each kernel.
"""

import ctypes
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch
from uuid import uuid4

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "NUMBA_OPT": "1", "NUMBA_LOOP_VECTORIZE": "0"}

import numba
import numpy as np
from iree import compiler
from workloads import IREE_FLAGS, MODELS

import mlirnb
from mlirnb.ir.printer import generic_text
from mlirnb.native.functions import Pieces
from mlirnb.native.intrinsics.defining import INTRINSICS, KERNEL_GLOBALS, Intrinsic, IntrinsicCall
from mlirnb.native.nest import Variant

ROUNDS = 3
"""The compilers take turns, and the least time of each counts."""


class Timing(NamedTuple):
    wall: float
    processor: float
    """Of all threads and child processes."""


def clocks() -> Timing:
    spent = os.times()
    return Timing(perf_counter(), spent.user + spent.system + spent.children_user + spent.children_system)


def since(start: Timing) -> Timing:
    return Timing(*np.subtract(clocks(), start))


def public_intrinsic(definition: Intrinsic) -> Any:
    """Numba wants a fixed number of parameters, so those that a call leaves out are `None`."""

    def typed(context: Any, a: Any, b: Any = None, c: Any = None, d: Any = None) -> Any:
        own = definition.signature_for([x for x in (a, b, c, d) if x is not None])
        count = len(own.args)

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return definition.emit(IntrinsicCall(builder, own.args, own.return_type, values[:count]))

        left_out = [numba.types.none] * (4 - count)
        return own.return_type(*own.args, *left_out), generate

    return numba.extending.intrinsic(prefer_literal=True)(typed)


PUBLIC_GLOBALS = KERNEL_GLOBALS | {name: public_intrinsic(entry) for name, entry in INTRINSICS.items()}


@cache
def public_kernel(structure: str) -> Callable[..., None]:
    """`cfunc` does less than `njit`, which adds a wrapper for Python. Numba caches only what comes from a file."""
    path = Path(os.environ["MLIRNB_CACHE_DIR"], f"{uuid4().hex}.py")
    path.write_text(structure)
    namespace = dict(PUBLIC_GLOBALS, __name__="mlirnb")
    exec(compile(structure, path, "exec"), namespace)
    function = namespace["__kernel"]
    signature = numba.types.none(*function.__annotations__.values())
    compiled = numba.cfunc(signature, error_model="numpy", cache=True)(function)
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(signature.args))

    def call(*arguments: Any) -> None:
        numbers = (x.ctypes.data if isinstance(x, np.ndarray) else x for x in arguments)
        prototype(compiled.address)(*numbers)

    return call


def by_internals(text: str, arguments: list[Any]) -> Any:
    return mlirnb.parse(text).apply("optimize").compile(threads=1)(*arguments)


def by_public_api(text: str, arguments: list[Any]) -> Any:
    with (
        patch.multiple(Variant, has_machine_code=lambda _: True, load=lambda x: public_kernel(x.structure)),
        patch.object(Pieces, "_can_be_planned", return_value=False),
    ):
        return by_internals(text, arguments)


def by_iree(text: str, arguments: list[Any]) -> None:
    compiler.compile_str(text, extra_args=[f"--iree-{flag}" for flag in IREE_FLAGS])


ROUTES = {"IREE": by_iree, "internals": by_internals, "public API": by_public_api}


def as_input(module: mlirnb.Module) -> tuple[str, list[Any]]:
    return generic_text(module.op)[0], mlirnb.examples.inputs(module)


def compile_each(route: str, models: dict[str, tuple[str, list[Any]]]) -> dict[str, tuple[Timing, Any]]:
    """The time and the result for each model, from an empty cache. It needs a new process."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MLIRNB_CACHE_DIR"] = folder
        ROUTES[route](*as_input(mlirnb.examples.gelu(64)))  # loads what is loaded once
        for name, model in models.items():
            start = clocks()
            result = ROUTES[route](*model)
            found[name] = since(start), result
    return found


def measure(models: dict[str, tuple[str, list[Any]]]) -> dict[tuple[str, str], Timing]:
    """By route and model."""
    least, results = {}, {}
    for route in list(ROUTES) * ROUNDS:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            for name, (timing, result) in process.submit(compile_each, route, models).result().items():
                least[route, name] = Timing(*map(min, timing, least.get((route, name), timing)))
                results[route, name] = result
    for name in models:
        np.testing.assert_allclose(
            results["public API", name], results["internals", name], 1e-5, err_msg=name
        )
    return least


def main() -> None:
    if sys.argv[1:]:
        models = {Path(path).stem: as_input(mlirnb.load(path)) for path in sys.argv[1:]}
    else:
        models = {name: as_input(make()) for name, make in MODELS.items()}
    least = measure(models)
    for clock in Timing._fields:
        seconds = {key: getattr(timing, clock) for key, timing in least.items()}
        print(f"\n{f'{clock} time over IREE':26}", *(f"{name:>14}" for name in [*models, "geometric mean"]))
        for route in ("internals", "public API"):
            ratios = [seconds[route, name] / seconds["IREE", name] for name in models]
            print(f"{route:26}", *(f"{ratio:14.2f}" for ratio in [*ratios, geometric_mean(ratios)]))
        print(f"{'IREE, in seconds':26}", *(f"{seconds['IREE', name]:14.2f}" for name in models))


if __name__ == "__main__":
    main()
