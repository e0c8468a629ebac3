"""`mlirnb course`: copies, updates or resets the notebooks, and says what it did."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from jupyter_core.application import JupyterApp
from nbformat.sign import NotebookNotary

from mlirnb.course import FIRST_NOTEBOOK, course_files
from mlirnb.course.copying import FileState, course_name, set_aside, update, why_left_alone
from mlirnb.course.folders import choose_folder, course_around, is_course, is_original
from mlirnb.course.signing import SIGNING_ERRORS, sign_course
from mlirnb.support.errors import Error

NEWS = {
    FileState.OUTDATED: "Updated",
    FileState.EDITED_AND_OUTDATED: "Kept with your edits, although there is a newer version",
    FileState.UNREADABLE: "Kept, although unreadable",
}
CONFIG_FILES = "jupyter_server_config", "jupyter_lab_config"


def report(folder: Path, states: dict[str, FileState]) -> list[str]:
    if reason := why_left_alone(folder):
        return [f"{reason}."]
    lines = [
        f"{news}: {', '.join(names)}"
        for state, news in NEWS.items()
        if (names := [name for name in states if states[name] is state])
    ]
    if kept := [
        name for name in states if states[name] in (FileState.EDITED_AND_OUTDATED, FileState.UNREADABLE)
    ]:
        command = shlex.join(["mlirnb", "course", str(folder.resolve()), "--reset", kept[0]])
        lines.append(f"To get a fresh copy, with yours kept beside it: {command}")
    return lines


def tell(lines: Sequence[str]) -> None:
    """Standard output is for the tour's path alone, which a script may read."""
    sys.stderr.writelines(f"{line}\n" for line in lines)


def _sign() -> None:
    """With the key and the database that JupyterLab's configuration files name."""
    app = JupyterApp(log_level="WARN")
    for name in CONFIG_FILES:
        app.config_file_name = name
        app.load_config_file()
    try:
        data_dir = app.config.NotebookNotary.get("data_dir") or app.data_dir
        notary = NotebookNotary(parent=app, data_dir=data_dir)
        with closing(notary.store):
            sign_course(notary)
    except SIGNING_ERRORS as error:
        tell([f"The notebooks are not signed, so their stored outputs may look plain: {error}"])


def _reset(folder: Path, words: Sequence[str]) -> None:
    names = [*map(course_name, words)]
    if not is_course(folder):
        raise Error(f"there is no copy of the course in {folder}; name the folder that holds yours")
    for name in dict.fromkeys(names):
        kept = set_aside(folder, name)
        tell([f"Reset {name}. Your version is now {kept}" if kept else f"{name} has no changes of yours."])


def copy(named: Path | None, resets: Sequence[str]) -> None:
    if named and named.suffix == ".ipynb" and not named.is_dir():
        raise Error(f"{named} is not a folder; to reset a notebook, put --reset before it")
    # A path, unlike a name within the course, says which copy is meant.
    paths = [Path(word) for word in resets if Path(word).parent.name and word not in course_files()]
    meant = {course_around(path) or path.parent.resolve() for path in paths}
    folder = choose_folder(named or min(meant, default=None))
    if others := meant - {folder.resolve()}:
        raise Error(f"a file to reset is in {min(others)}, but the copy of the course is in {folder}")
    if resets:
        _reset(folder, resets)
    tell(report(folder, update(folder)))
    if not is_original(folder):
        _sign()
    print(folder / FIRST_NOTEBOOK)
