"""Compiling for narrower vectors than this processor's, within one process."""

import os
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from functools import cache
from unittest.mock import patch

from mlirnb.native import cache as kernel_cache
from mlirnb.native import machine, nest
from mlirnb.target import host
from mlirnb.target.targets import Target

NARROWER_PROCESSORS = {256: "haswell", 128: "x86-64-v2"}
WIDTHS = [
    Target.named().vector_bits,
    *(bits for bits in NARROWER_PROCESSORS if bits < Target.named().vector_bits),
]
"""In bits, those that this processor can run."""

_kernels = defaultdict(dict)


@cache
def _processor(bits):
    with patch.dict(os.environ, NUMBA_CPU_NAME=NARROWER_PROCESSORS[bits], NUMBA_CPU_FEATURES=""):
        return host.processor.__wrapped__()


@contextmanager
def vectors_of(bits):
    with ExitStack() as stack:
        if bits != WIDTHS[0]:
            chosen = _processor(bits)
            for module in (host, machine, kernel_cache):
                stack.enter_context(patch.object(module, "processor", lambda: chosen))
            stack.enter_context(patch.object(nest, "_compiled", _kernels[bits]))
            stack.callback(kernel_cache._circumstances.cache_clear)
            kernel_cache._circumstances.cache_clear()
        assert Target.named().vector_bits == bits
        yield
