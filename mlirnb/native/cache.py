"""Machine code on disk, by the structure of its kernel. The folder can be deleted or shared at any time."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import llvmlite
import numba
from platformdirs import user_cache_path

from mlirnb.target.host import processor

SOURCES = Path(__file__).parent

LARGEST = 2**28
"""In bytes. Past it, the entries that were written longest ago go."""


@cache
def _circumstances() -> bytes:
    """All else that decides a kernel's code, so that a stale entry is never even looked for."""
    sources = b"".join(path.read_bytes() for path in sorted(SOURCES.rglob("*.py")))
    return sha256(
        repr((sys.version, numba.__version__, llvmlite.__version__, processor())).encode() + sources
    ).digest()


@cache
def _trim(folder: Path) -> None:
    room = LARGEST
    for entry in sorted(folder.glob("*.kernel"), key=lambda path: -path.stat().st_mtime):
        room -= entry.stat().st_size
        if room < 0:
            entry.unlink()


def _key(structure: str) -> bytes:
    return sha256(_circumstances() + structure.encode()).digest()


def _path(key: bytes) -> Path:
    return Path(os.environ.get("MLIRNB_CACHE_DIR") or user_cache_path("mlirnb")) / f"{key.hex()}.kernel"


def is_cached(structure: str) -> bool:
    """Whether there is an entry, which may yet turn out to be damaged."""
    return os.path.exists(_path(_key(structure)))  # noqa: PTH110 (Path raises for a folder it may not read)


def cached(structure: str, make: Callable[[], bytes]) -> bytes:
    """An entry starts with a checksum of its key and its code, which a damaged or misplaced one fails."""
    key = _key(structure)
    path = _path(key)
    with suppress(OSError):
        stored = path.read_bytes()
        checksum, code = stored[: len(key)], stored[len(key) :]
        if checksum == sha256(key + code).digest():
            return code
    code = make()
    with suppress(OSError):  # A cache that cannot be written only costs time.
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_stem(uuid4().hex)
        unfinished.write_bytes(sha256(key + code).digest() + code)
        unfinished.replace(path)
        _trim(path.parent)
    return code
