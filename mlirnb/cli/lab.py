"""`mlirnb lab`: opens the course, or one notebook, in JupyterLab."""

import secrets
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary

from mlirnb.cli import lab_options
from mlirnb.cli.course import report, tell
from mlirnb.cli.environment import put_our_programs_first, writable_data_directory
from mlirnb.course import FIRST_NOTEBOOK, course_files
from mlirnb.course.copying import update
from mlirnb.course.folders import choose_folder, course_around, is_original
from mlirnb.course.signing import SIGNING_ERRORS, sign_course
from mlirnb.support.errors import Error, suggestion


def _locate(path: Path | None, here: Path) -> tuple[Path | None, Path]:
    """The course's folder, unless the notebook is outside any, and the notebook to open."""
    if path is None or path.is_dir() or path.suffix != ".ipynb":
        if path and path.is_file():
            raise Error(f"{path} is neither a folder nor a notebook (.ipynb)")
        folder = choose_folder(path, here).resolve()
        return folder, folder / FIRST_NOTEBOOK
    folder, notebook = course_around(path), path.parent.resolve() / path.name
    is_ours = path.name in course_files()
    if notebook.is_file() or (is_ours and notebook.parent == folder):
        return folder, notebook
    if is_ours and path == Path(path.name):
        folder = choose_folder(None, here).resolve()
        return folder, folder / path
    near = [*course_files(), *(other.name for other in path.parent.glob("*.ipynb"))]
    raise Error(f"there is no notebook {path}{'' if is_ours else suggestion(path.name, near)}")


def _update(folder: Path, notebook: Path) -> list[str]:
    """Gives the news. A copy that cannot be written to can still be read."""
    try:
        news = report(folder, update(folder))
    except OSError as error:
        if not notebook.is_file():
            raise Error(f"cannot copy the course to {folder}: {error.strerror}") from error
        return [f"Cannot update the course in {folder}: {error.strerror}."]
    if not notebook.is_file():
        raise Error(" ".join([f"there is no notebook {notebook}.", *news]))
    return news


def _sign(contents_manager: Any) -> list[str]:
    """With the server's own notary, so that every option and configuration file counts."""
    try:
        sign_course(contents_manager.notary)
    except SIGNING_ERRORS as error:
        # The server would meet the same error on opening any notebook.
        contents_manager.notary = NotebookNotary(db_file=":memory:", secret=secrets.token_bytes())
        sign_course(contents_manager.notary)
        return [f"Cannot store signatures, so they last until JupyterLab stops: {error}"]
    return []


def launch(words: Sequence[str], parser: ArgumentParser) -> None:
    """In this process, so that Ctrl-C and the exit status are JupyterLab's own on every system."""
    path, options = lab_options.split(words, parser)
    if lab_options.QUESTIONS.intersection(options):
        LabApp.launch_instance(options)
        return
    config = lab_options.configuration(options)
    given_root = config.ServerApp.get("root_dir") or config.ServerApp.get("notebook_dir")
    here = Path(given_root or "").expanduser()
    folder, notebook = _locate(path, here)
    root = here.resolve() if given_root else folder or notebook.parent
    if not notebook.is_relative_to(root):
        raise Error(f"{notebook} is outside {root}, the folder that JupyterLab was told to serve")
    if not given_root:
        options.append(f"--ServerApp.root_dir={root}")
    if "default_url" not in config.LabApp:
        address = config.ServerApp.get("default_url")
        address = address or f"/lab/tree/{quote(notebook.relative_to(root).as_posix())}"
        options.append(f"--LabApp.default_url={address}")
    news = _update(folder, notebook) if folder else []
    put_our_programs_first()
    with writable_data_directory():
        server = LabApp.initialize_server(options)
        if folder and not is_original(folder):
            news += _sign(server.contents_manager)
        tell(news)  # Only now, so that it stands beside the address and not above the server's log.
        server.start()
