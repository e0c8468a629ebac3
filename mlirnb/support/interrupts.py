"""Keeping Ctrl-C from leaving a job half done that cannot be, and from getting lost."""

import signal
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any


@contextmanager
def holding_interrupts() -> Iterator[None]:
    """An interrupt takes effect at the end. Only the main thread gets any."""
    usual, held = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    signal.signal(signal.SIGINT, lambda *interrupt: held.append(interrupt))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        usual(*held[0])


def dropping(table: dict[int, Any], key: int, owner: Any) -> weakref.ref[Any]:
    """A weak reference to `owner`, whose end removes `key` from `table`.

    Its callback runs no Python code, where an interrupt could land and would be ignored.
    """
    return weakref.ref(owner, partial(table.pop, key))
