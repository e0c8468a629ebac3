"""The course's notebooks, and what they are built from."""

import runpy
from pathlib import Path

import nbformat
import numpy as np
import pytest
from support import assert_same

import mlirnb

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
EXERCISES = runpy.run_path(str(ROOT / "notebooks/exercises.py"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_reads_without_running(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert any(cell.outputs for cell in cells[:2])
    assert any(f"exercises.{name}(answer)" in cells[-1].source for name in EXERCISES)
    assert "widget-view" not in path.read_text()


@pytest.mark.parametrize("name", [name for name in mlirnb.examples.__all__ if name != "inputs"])
def test_examples_run(name):
    module = getattr(mlirnb.examples, name)()
    assert module.trace("lower-tosa").check(*mlirnb.examples.inputs(module)).ok


@pytest.mark.parametrize(
    "formula, shapes", [("ii", [(3, 3)]), ("ij,jk,kl", [(2, 3), (3, 4), (4, 2)]), ("ab, -> ba", [(2, 3), ()])]
)
def test_einsum_is_numpys(rng, formula, shapes):
    arrays = [np.asarray(rng.integers(-9, 9, shape)) for shape in shapes]
    assert_same(mlirnb.from_einsum(formula, *arrays).run(*arrays), np.einsum(formula, *arrays))


@pytest.mark.parametrize(
    "formula, words",
    [
        ("i...,j", "expected letters"),
        ("ij", "for 1 array"),
        ("ij,ij->k", "must be in an input"),
        ("i,ij", "does not fit"),
        ("ij,ji", "both the sizes"),
    ],
)
def test_a_wrong_einsum(formula, words):
    with pytest.raises(mlirnb.Error, match=words):
        mlirnb.from_einsum(formula, *np.ones((2, 2, 3)))
