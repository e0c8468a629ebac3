"""Stores notebook 9's first export, which the notebook reads where JAX is missing. Run it when that changes."""

import sys
from pathlib import Path

import jax  # noqa: F401 (without it, the notebook would read the very file that this writes)
import nbformat

COURSE = Path(__file__).parent.parent / "notebooks"


def exported() -> str:
    """The cells have the names that they get in a notebook that is run from the top."""
    cells = [x for x in nbformat.read(COURSE / "09-your-own-model.ipynb", 4).cells if x.cell_type == "code"]
    names: dict = {}
    for number, cell in enumerate(cells, 1):
        exec(compile(cell.source, f"In[{number}]", "exec"), names)
        if cell.id == "export":
            break
    return names["gradient"].text(locations=True)


if __name__ == "__main__":
    sys.path.insert(0, str(COURSE))
    (COURSE / "models/gradient.mlir").write_text(exported(), "utf-8")
