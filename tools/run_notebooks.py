"""Runs notebooks, and stores their static outputs, which is what GitHub shows: run_notebooks.py [NOTEBOOK...]"""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

COURSE = Path(__file__).parent.parent / "notebooks"


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook, record_timing=False, store_widget_state=False, resources={"metadata": {"path": path.parent}}
    ).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # A finished progress bar leaves an empty output behind.
            cell.outputs = [output for output in cell.outputs if any(output.get("data", {0: True}).values())]
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for found in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(COURSE.glob("*.ipynb")):
        refresh(found)
