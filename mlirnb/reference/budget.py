"""Limits on a run's time and memory. `run` has none, but a check tries programs and inputs that may never end."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from time import perf_counter


class Abandoned(Exception):
    """Whoever started the run gives it up, with no verdict on the program."""


class OutOfTime(Abandoned):
    """The run outran its budget. It may be right, and only slow."""


@dataclass
class Budget:
    deadline: float = inf
    most_elements: float = inf
    """In one array."""


UNLIMITED = Budget()
budget = ContextVar("budget", default=UNLIMITED)


@contextmanager
def within(seconds: float, most_elements: float = inf) -> Iterator[None]:
    token = budget.set(Budget(perf_counter() + seconds, most_elements))
    try:
        yield
    finally:
        budget.reset(token)


@contextmanager
def off_the_clock() -> Iterator[None]:
    """For compiling, which is no part of the program's own time."""
    start = perf_counter()
    yield
    budget.get().deadline += perf_counter() - start


def keep_to_time() -> None:
    """The interpreter of a check calls this before each op, and a kernel now and then."""
    if perf_counter() > budget.get().deadline:
        raise OutOfTime
