"""Small programs and comparisons that many tests use."""

import signal
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest

import mlirnb
from mlirnb.dialects import op_type
from mlirnb.execution.comparison import Outcome

from helpers.paths import PROGRAM_FILES

PROGRAMS = {
    f"{path.stem}: {text.split(chr(10))[0][3:]}": text
    for path in PROGRAM_FILES
    for text in path.read_text().split("\n// -----\n")
}
ELEMENTS = {"bool": "i1", "bfloat16": "bf16"}
EXECUTORS = {
    "run": lambda module: module.run,
    "compile": lambda module: module.compile(),
    "optimize": lambda module: module.apply("optimize").compile(),
}
each_executor = pytest.mark.parametrize("execute", EXECUTORS.values(), ids=EXECUTORS)


def element(dtype):
    dtype = np.dtype(dtype)
    return ELEMENTS.get(dtype.name) or f"{dtype.kind.replace('u', 'ui')}{8 * dtype.itemsize}"


def type_of(array, kind="tensor", dynamic=False):
    sizes = "".join("?x" if dynamic else f"{size}x" for size in array.shape)
    return f"{kind}<{sizes}{element(array.dtype)}>"


def function(signature, body):
    return mlirnb.parse(f"func.func @main{signature} {{\n{body}\n}}")


def op_counts(module):
    return Counter(op.name for op in module.op.walk())


def reasons(trace):
    return [refusal.reason for refusal in trace.refusals]


def assert_same(actual, expected, tolerance=1e-5):
    """Integers exactly. Takes what `run` returns: one result or several."""
    actual, expected = (x if isinstance(x, (tuple, list)) else [x] for x in (actual, expected))
    for got, want in zip(map(np.asarray, actual), map(np.asarray, expected), strict=True):
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        if want.dtype.kind in "biu":
            np.testing.assert_array_equal(got, want)
        else:
            got, want = got.astype(float), want.astype(float)
            scale = np.abs(want[np.isfinite(want)]).mean() if np.isfinite(want).any() else 0
            np.testing.assert_allclose(got, want, tolerance, tolerance * scale)


def assert_agree(first, second, *arguments, tolerance=1e-5):
    """Two functions return the same, and write the same into their arguments."""
    one, other = Outcome.of(first, arguments), Outcome.of(second, arguments)
    assert_same([*one.results, *one.arguments], [*other.results, *other.arguments], tolerance)


def swapping(old, new):
    """A planted miscompile: a pattern that puts one op in another's place."""

    @mlirnb.pattern(on=[old])
    def swap(op, rewriter):
        rewriter.replace(op, op_type(new).create(operands=op.operands, result_types=op.result_types))

    return swap


def assert_interruptible(setup, endless):
    """In a process of its own, Ctrl-C stops the statement `endless`."""
    script = f"""import signal, mlirnb
signal.signal(signal.SIGINT, signal.default_int_handler)
{setup}
try:
    print(flush=True)
    {endless}
except KeyboardInterrupt:
    raise SystemExit(42)"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(1)
        child.send_signal(signal.SIGINT)
        try:
            assert child.wait(20) == 42
        finally:
            child.kill()


def sampled(cases, every):
    """As parameters of a test. `make test` takes one in so many, and the others are long."""
    return [pytest.param(case, marks=[pytest.mark.long] * bool(i % every)) for i, case in enumerate(cases)]
