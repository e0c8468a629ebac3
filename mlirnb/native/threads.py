"""Running one kernel on several threads. Each walks the parallel loop, and takes the turns that no other has."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.native.words import FAULT

STOPPED = -1
"""The number of the fault with which a thread leaves when another has failed."""


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has none of its parent's threads. They start as they are needed."""
    return ThreadPoolExecutor(256, "mlirnb")


def new_team() -> Array:
    """The next turn to take, and whether to stop."""
    return np.zeros(2, np.int64)


def run_together(calls: list[Callable[[], None]], team: Array) -> None:
    def work(call: Callable[[], None]) -> None:
        try:
            call()
        except BaseException as error:
            team[:] = 2**62, 1
            if not (isinstance(error, FAULT) and error.args[0] == STOPPED):
                raise

    helpers = []
    try:
        for call in calls[1:]:
            helpers.append(_pool(os.getpid()).submit(work, call))
        work(calls[0])
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    except BaseException:
        team[:] = 2**62, 1
        wait(helpers)
        raise
