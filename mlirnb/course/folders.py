"""Which folder holds the user's copy of the course."""

import os
from pathlib import Path

from mlirnb.course import FIRST_NOTEBOOK, course_folder
from mlirnb.course.record import RECORD, UNRECORDED, Record
from mlirnb.support.errors import Error

DEFAULT_NAME = "mlirnb-notebooks"
FIRST_RELEASE = {FIRST_NOTEBOOK, "models/mlp.mlir", "models/mlp.npz"}
FILE_SUFFIXES = {".html", ".ipynb", ".json", ".log", ".md", ".mlir", ".npz", ".py", ".txt"}
"""A name that ends so is a misspelt file, and not a folder to make."""


def is_original(folder: Path) -> bool:
    """Whether it is the course itself, in this mlirnb or in another checkout, and not a copy."""
    folder = folder.resolve()
    in_checkout = folder.name == "notebooks" and (folder.parent / "mlirnb/__init__.py").is_file()
    return in_checkout or folder == course_folder().resolve()


def is_course(folder: Path) -> bool:
    """A few of our notebooks among a user's own files do not make one."""
    released = Record.read(UNRECORDED).files
    # Unlike Path.exists, this does not raise in a folder that we may not enter.
    present = {name for name in [RECORD, *released] if os.access(folder / name, os.F_OK)}
    is_unrecorded_copy = present >= FIRST_RELEASE or len(present) > len(released) / 2
    return RECORD in present or is_unrecorded_copy or is_original(folder)


def course_around(path: Path) -> Path | None:
    """The nearest one that `path` is in."""
    return next(filter(is_course, (path.parent.resolve() / path.name).parents), None)


def choose_folder(named: Path | None, here: Path = Path()) -> Path:
    """The one that was named. Otherwise the copy that is at hand, so that none is made within another."""
    if named is None:
        default = here / DEFAULT_NAME
        if is_course(here):
            return here
        return default if default.is_dir() else course_around(default) or default
    if not named.is_dir() and (named.exists() or named.suffix.lower() in FILE_SUFFIXES):
        raise Error(f"{named} is not a folder")
    if named.resolve() == here.resolve():
        return course_around(named / RECORD) or named
    return named
