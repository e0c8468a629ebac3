"""Copying the course, and bringing a copy up to date without losing what its user wrote."""

import os
from collections.abc import Iterator
from enum import Enum, auto
from itertools import count
from pathlib import Path

from mlirnb.course import course_files
from mlirnb.course.fingerprints import Fingerprint, fingerprint
from mlirnb.course.folders import is_original
from mlirnb.course.record import RECORD, RELEASE, UNRECORDED, Record
from mlirnb.support.errors import Error, suggestion


class FileState(Enum):
    """Of a file in the user's folder, beside ours."""

    MISSING = auto()
    CURRENT = auto()
    OUTDATED = auto()
    EDITED = auto()
    EDITED_AND_OUTDATED = auto()
    UNREADABLE = auto()


def _state(copy: Path, ours: Fingerprint, given: list[Fingerprint]) -> FileState:
    """`given` are the versions that we have shipped, ending with the one that the copy started from."""
    if not os.path.lexists(copy):
        return FileState.MISSING
    if (theirs := fingerprint(copy)) is None:
        return FileState.UNREADABLE
    is_replaceable = not copy.is_symlink()
    if theirs.source == ours.source:
        # Newer outputs take the place of our own, but not of those from the user's run.
        return (
            FileState.OUTDATED if theirs != ours and theirs in given and is_replaceable else FileState.CURRENT
        )
    if theirs.source in (version.source for version in given) and is_replaceable:
        return FileState.OUTDATED
    return FileState.EDITED if given and given[-1].source == ours.source else FileState.EDITED_AND_OUTDATED


def _write(file: Path, content: bytes) -> None:
    """All of it or nothing, since half a file would pass for an edit."""
    if file.is_file() and file.read_bytes() == content:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def why_left_alone(folder: Path) -> str | None:
    if is_original(folder):
        return f"{folder.resolve()} is the course's source, so it is left as it is"
    if Record.read(folder / RECORD).is_newer:
        return f"{folder.resolve()} is from a later mlirnb than {RELEASE}, so it is left as it is"
    return None


def update(folder: Path) -> dict[str, FileState]:
    """Copies the files that are missing or outdated, and gives the state in which it found each."""
    if why_left_alone(folder):
        return {}
    files, record, unrecorded = course_files(), Record.read(folder / RECORD), Record.read(UNRECORDED)
    states: dict[str, FileState] = {}
    for name, file in files.items():
        if (ours := fingerprint(file)) is None:
            raise Error(f"{file} is damaged; install mlirnb again")
        given = [*unrecorded.files.get(name, []), *record.files.get(name, [])]
        states[name] = _state(folder / name, ours, given)
        if states[name] in (FileState.MISSING, FileState.OUTDATED, FileState.CURRENT):
            record.add(name, ours)
    # The record goes first. Wherever the copying stops, it then knows both the old files and the new.
    _write(folder / RECORD, record.encode())
    for name, state in states.items():
        if state in (FileState.MISSING, FileState.OUTDATED):
            _write(folder / name, files[name].read_bytes())
    return states


def course_name(word: str) -> str:
    """The file of the course that a path, a name without its suffix, or a notebook's number stands for."""
    names, wanted = list(course_files()), Path(word).name
    for name in names:
        if wanted == Path(name).name or name == f"{wanted}.ipynb" or name.startswith(f"{wanted:0>2}-"):
            return name
    raise Error(f"the course has no file {word}{suggestion(wanted, names)}")


def _names_beside(file: Path) -> Iterator[Path]:
    yield file.with_stem(f"{file.stem}-mine")
    yield from (file.with_stem(f"{file.stem}-mine-{number}") for number in count(2))


def set_aside(folder: Path, name: str) -> Path | None:
    """Renames the user's version, if they have one, so that `update` copies ours. Gives its new path."""
    if reason := why_left_alone(folder):
        raise Error(reason)
    copy = folder / name
    if not os.path.lexists(copy):
        return None
    if fingerprint(copy) and copy.read_bytes() == course_files()[name].read_bytes():
        return None
    return copy.rename(next(path for path in _names_beside(copy) if not os.path.lexists(path)))
