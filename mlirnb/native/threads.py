"""Running one kernel on several threads. Each walks the parallel loop, and takes the turns that no other has."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

import numpy as np

from mlirnb.ir.elements import Array
from mlirnb.native.intrinsics.checks import STOPPED, Fault


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a fork has none of its parent's threads. They start as they are needed."""
    return ThreadPoolExecutor(256, "mlirnb")


def new_team() -> Array:
    """The next turn to take, and whether to stop."""
    return np.zeros(2, np.int64)


def _stop(team: Array) -> None:
    """The next turn is one that never comes, and a thread that is in a turn leaves at its next poll."""
    team[:] = 2**62, 1


def run_together(calls: list[Callable[[], None]], team: Array) -> None:
    def run(call: Callable[[], None]) -> None:
        try:
            call()
        except BaseException as error:
            _stop(team)
            if not (isinstance(error, Fault) and error.args[0] == STOPPED):
                raise

    helpers = []
    try:
        for call in calls[1:]:
            helpers.append(_pool(os.getpid()).submit(run, call))
        run(calls[0])
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    except BaseException:
        _stop(team)
        wait(helpers)
        raise
