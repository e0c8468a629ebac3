"""JupyterLab strips styles and drawings from the outputs of a notebook that has not been signed."""

import sqlite3

import nbformat
from nbformat.sign import NotebookNotary

from mlirnb.course import course_folder

SIGNING_ERRORS = OSError, sqlite3.Error


def sign_course(notary: NotebookNotary) -> None:
    """A signature is of content, so to sign our originals is to trust their exact copies and nothing else."""
    # A checkout may hold stray notebooks beside the numbered ones.
    for notebook in course_folder().glob("[0-9][0-9]-*.ipynb"):
        notary.sign(nbformat.read(notebook, as_version=4))
