"""Compiling a program's kernels in two stages, so that LLVM works on one while Numba works on the next."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from mlirnb.native.nest import Variant

SWITCH_INTERVAL = 0.0002
"""In seconds."""


@contextmanager
def _switching_often() -> Iterator[None]:
    """After each of its many short calls, LLVM's thread would wait 5 ms for the interpreter's lock."""
    with ExitStack() as restoring:
        # A compile in another thread may have set it already, and will then restore it.
        if (usual := sys.getswitchinterval()) > SWITCH_INTERVAL:
            restoring.callback(sys.setswitchinterval, usual)
            sys.setswitchinterval(SWITCH_INTERVAL)
        yield


@_switching_often()
def compile_all(variants: Sequence[Variant]) -> None:
    """Now, so that no call pays for it."""
    missing = [variant for variant in variants if not variant.has_machine_code()]
    numba, llvm = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    try:
        list(llvm.map(Variant.load, missing, numba.map(Variant.llvm_text, missing)))
    finally:
        for stage in (numba, llvm):
            stage.shutdown(cancel_futures=True)
    for variant in variants:
        variant.load()
