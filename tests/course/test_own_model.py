"""Notebook 9, with its libraries. `make test` runs it without."""

import re
import runpy

import nbformat
import pytest
from nbclient import NotebookClient

import mlirnb

from helpers.extras import assert_close, needing
from helpers.paths import MODELS, ROOT

NOTEBOOK = ROOT / "notebooks/09-your-own-model.ipynb"


def printed(notebook, cell_id):
    (cell,) = (cell for cell in notebook.cells if cell.id == cell_id)
    return "".join(output.get("text", "") for output in cell.outputs)


def assert_answers(notebook):
    assert "skipped" not in printed(notebook, "pretrained"), printed(notebook, "pretrained")
    answer = printed(notebook, "answer")
    assert re.search(r"(?s)tides\?\s+The Moon.*code\?\s+A debugger.*flat\?\s+Bread", answer), answer
    assert float(re.search(r"at most (\S+)\.", answer)[1]) < 1e-5


def test_the_stored_outputs_have_the_answers_and_no_path():
    assert_answers(nbformat.read(NOTEBOOK, 4))
    for path in NOTEBOOK, MODELS / "gradient.mlir":
        assert not re.search(
            r"site-packages|ipykernel_\d|/(?:tmp|home|root|Users)/\w+[/.]", path.read_text("utf-8")
        )


class TestWithJax:
    pytestmark = needing("jax")

    def test_the_stored_gradient_is_the_notebooks(self, monkeypatch, rng):
        monkeypatch.syspath_prepend(NOTEBOOK.parent)
        fresh = mlirnb.parse(runpy.run_path(str(ROOT / "tools/export_gradient.py"))["exported"]())
        arguments = [rng.normal(size=shape) for shape in [(1, 16), (1, 16), (16, 1), (64, 1), (64, 1)]]
        assert_close(mlirnb.load(MODELS / "gradient.mlir").run(*arguments), fresh.run(*arguments))


class TestWithAll:
    pytestmark = needing("jax", "torch", "torch_mlir", "transformers")

    @pytest.mark.timeout(600)
    def test_the_pretrained_model_answers(self):
        """Its kernel also holds JAX's, torch-mlir's and Numba's LLVM at once."""
        notebook = nbformat.read(NOTEBOOK, 4)
        NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOK.parent}}).execute()
        assert_answers(notebook)
