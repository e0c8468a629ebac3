"""Keeping Python's garbage collector out of the way of work that makes many small objects."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """By default it searches the whole heap so often that it takes a sixth of a pipeline's time."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], 50_000), max(usual[1], 200), usual[2])
    try:
        yield
    finally:
        gc.set_threshold(*usual)
