"""What tells an edited file from one that was only run, or saved with other line ends.

Users' folders store fingerprints, so to compute them differently is to change the record's format.
"""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import nbformat


class Fingerprint(NamedTuple):
    source: str
    """Of all that a person writes."""
    outputs: str = ""
    """Of what running a notebook leaves in it."""


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _of_notebook(text: str) -> Fingerprint:
    cells = nbformat.v4.reads(text).cells
    # JupyterLab adds an empty cell when the last one is run.
    while cells and not cells[-1].source.strip() and not cells[-1].get("attachments"):
        cells.pop()
    source = [
        [cell.cell_type, cell.source.replace("\r\n", "\n"), cell.get("attachments") or {}] for cell in cells
    ]
    outputs = [cell.get("outputs", []) for cell in cells]
    return Fingerprint(*(_digest(json.dumps(part, sort_keys=True).encode()) for part in (source, outputs)))


def fingerprint(file: Path) -> Fingerprint | None:
    """None if it cannot be read, as a damaged notebook cannot."""
    try:
        content = file.read_bytes()
        if file.suffix == ".ipynb":
            return _of_notebook(content.decode("utf-8-sig"))
    except (OSError, ValueError, LookupError, AttributeError, TypeError):
        return None
    with suppress(UnicodeDecodeError):  # What is not text has no line ends.
        content = content.decode("utf-8-sig").replace("\r\n", "\n").encode()
    return Fingerprint(_digest(content))
