"""Tracebacks in IPython. For a user's mistake, or Stop, they hold the user's own lines, and none of ours."""

import dis
import os
import sys
from functools import partial, wraps
from itertools import dropwhile
from pathlib import Path
from types import TracebackType
from typing import Any

from mlirnb.support.errors import Error

OURS = {"mlirnb", "mlirnb_widgets"}
MACHINERY = OURS | {"xdsl", "numba", "IPython"} | sys.stdlib_module_names
BAD_ARGUMENT = (TypeError, ValueError, LookupError, OSError)
"""What Python's conventions ask for in place of an `Error`."""


def _entries(error: BaseException) -> list[TracebackType]:
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    return entries


def _module(entry: TracebackType) -> str:
    # The code that `compile` writes belongs to no module.
    return entry.tb_frame.f_globals.get("__name__", "mlirnb")


def _is_ours(entry: TracebackType) -> bool:
    return _module(entry).partition(".")[0] in OURS


def _is_users(entry: TracebackType) -> bool:
    return _module(entry).partition(".")[0] not in MACHINERY


def _raised_on_purpose(error: BaseException) -> bool:
    """Whether a `raise` of ours made it. A bug fails in an operation, a call or an assertion instead."""
    entries = _entries(error)
    if not entries or not _is_ours(last := entries[-1]) or isinstance(error, AssertionError):
        return False
    return dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def _is_about_a_given_file(error: BaseException) -> bool:
    call = next(filter(_is_ours, _entries(error)), None)
    if call is None or not isinstance(error, OSError) or not isinstance(error.filename, str | os.PathLike):
        return False
    given = (value for value in call.tb_frame.f_locals.values() if isinstance(value, str | os.PathLike))
    return any(Path(path) == Path(error.filename) for path in given)


def is_users_doing(error: BaseException) -> bool:
    is_refusal = isinstance(error, BAD_ARGUMENT) and _raised_on_purpose(error)
    is_stop = isinstance(error, KeyboardInterrupt) and any(map(_is_ours, _entries(error)))
    return isinstance(error, Error) or is_refusal or is_stop or _is_about_a_given_file(error)


def _format(shell: Any, kind: type, error: BaseException, entries: list[TracebackType]) -> list[str]:
    if not entries:
        return shell.InteractiveTB.get_exception_only(kind, error)
    linked = None
    for entry in reversed(entries):
        linked = TracebackType(linked, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return shell.InteractiveTB.structured_traceback(kind, error, linked, tb_offset=0)


def _cause(shell: Any, cause: BaseException | None) -> list[str]:
    if cause is None:
        return []
    entries = _entries(cause)
    from_users_code = list(dropwhile(lambda entry: not _is_users(entry), entries))
    if not from_users_code and _raised_on_purpose(cause):
        return _cause(shell, cause.__cause__)  # Our error says what this one said.
    if is_users_doing(cause):
        shown = _short(shell, cause)
    else:
        # With no line of the user's in it, it may be a bug of ours, so all of it is shown.
        shown = _format(shell, type(cause), cause, from_users_code or entries)
    return [*shown, "\nThat caused this error:\n"]


def _short(shell: Any, error: BaseException) -> list[str]:
    entries = _entries(error)
    # The Python that IPython makes of a `%%mlir` cell is no line of the user's.
    is_magic = any(_module(entry) == "mlirnb.frontends.magic" for entry in entries)
    # IPython would add the whole traceback of a cause, so it is given a stand-in that has none.
    alone = Exception(str(error))
    for note in getattr(error, "__notes__", ()):
        alone.add_note(note)
    users = [] if is_magic else list(filter(_is_users, entries))
    return _cause(shell, error.__cause__) + _format(shell, type(error), alone, users)


def shorten_tracebacks(shell: Any) -> None:
    """Any other error is shown just as before, and so are ours after `%xmode Verbose`."""
    show = shell.showtraceback

    # `set_custom_exc` holds one handler, which is the user's to choose.
    @wraps(show)
    def showtraceback(exc_tuple: Any = None, *args: Any, **options: Any) -> Any:
        error: Any = exc_tuple[1] if exc_tuple else sys.exception()
        if error is None or not is_users_doing(error) or shell.InteractiveTB.mode == "Verbose":
            return show(exc_tuple, *args, **options)
        error._render_traceback_ = partial(_short, shell, error)
        try:
            return show(exc_tuple, *args, **options)
        finally:
            del error._render_traceback_

    shell.showtraceback = showtraceback
