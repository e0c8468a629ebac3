"""The course's notebooks, and what they are built from."""

import ast
import re
import runpy

import nbformat
import numpy as np
import pytest

import mlirnb

from helpers.common import assert_same
from helpers.paths import ROOT

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
EXERCISES = runpy.run_path(str(ROOT / "notebooks/exercises.py"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_reads_without_running(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert any(cell.outputs for cell in cells[:2])
    assert any(f"exercises.{name}(answer)" in cells[-1].source for name in EXERCISES)
    assert "widget-view" not in path.read_text()


TERMS = """IR, MLIR, op, pattern, pass, pipeline, dialect, TOSA, tensor, linalg, ins, outs, memref, bufferization, vector,
    register, panel, tile, attribute, SSA, region, block argument, iterator type, indexing map, affine map, reduction,
    zero point, cache, BLAS, libm, stride, ulp, dependence, direction vector, thread, xDSL, rewriter, schedule, greedy,
    assembly format, trait, semantics, canonicalization, builder, conversion target, type converter, adaptor,
    descriptor, calling convention, intrinsic, solver, counterexample"""


@pytest.fixture(scope="module")
def prose():
    """Each Markdown cell of the course, in order, without the headings and links that only announce a subject."""
    cells = (cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells)
    return [
        re.sub(r"(?m)^#.*|\[[^]]*\]\(\S*\)", "", cell.source)
        for cell in cells
        if cell.cell_type == "markdown"
    ]


@pytest.mark.parametrize("term", re.split(r",\s+", TERMS))
def test_a_term_is_explained_where_it_first_appears(prose, term):
    """The course sets a term in bold where it explains it."""
    first = next(text for text in prose if re.search(rf"\b{term}s?\b", text, re.I))
    assert re.search(rf"\*\*`?{term}s?`?\*\*", first, re.I), first


@pytest.mark.parametrize(
    "notebook, name, edits",
    [
        (
            "02-reading-ir",
            "hypotenuse",
            {
                "return %xx": "%yy = arith.mulf %y, %y : f32 %s = arith.addf %xx, %yy : f32 %r = math.sqrt %s : f32 return %r"
            },
        ),
        ("07-raising-to-affine", "triangle", {"= %first": "= %c0", "addi %i, %c1": "subi %c12, %i"}),
    ],
)
def test_a_starter_is_wrong_until_it_is_edited_as_the_exercise_says(notebook, name, edits):
    cells = nbformat.read(ROOT / f"notebooks/{notebook}.ipynb", 4).cells
    (text,) = (cell.source.removeprefix("%%mlir mine") for cell in cells if cell.id == "starter")
    assert not EXERCISES[name](mlirnb.parse(text))
    for old, new in edits.items():
        text = text.replace(old, new)
    assert EXERCISES[name](mlirnb.parse(text))


def code_of(notebook):
    cells = nbformat.read(ROOT / f"notebooks/{notebook}.ipynb", 4).cells
    return ast.parse(
        "\n".join(c.source for c in cells if c.cell_type == "code" and not c.source.startswith("%%"))
    )


def test_the_notebook_on_proofs_says_what_its_cells_find(monkeypatch, brief_checks):
    monkeypatch.syspath_prepend(ROOT / "notebooks")
    cells = {
        cell.id: cell.source for cell in nbformat.read(ROOT / "notebooks/15-proving-a-rewrite.ipynb", 4).cells
    }
    names = {}

    def result_of(cell):
        *statements, last = ast.parse(cells[cell]).body
        exec(compile(ast.Module(statements, []), cell, "exec"), names)
        return eval(ast.unparse(last), names)

    assert [result_of(cell).status for cell in ("pattern", "prove", "mended")] == [
        "tested",
        "wrong",
        "proved",
    ]
    assert result_of("count") == [result_of("unsigned")[0]] == [4 * 998_244_353 - 1]


def test_the_second_notebook_on_dialects_imports_what_the_first_made():
    written = {ast.dump(statement) for statement in code_of("12-your-own-dialect").body}
    _, *statements = ast.parse((ROOT / "notebooks/pix.py").read_text()).body
    assert [ast.unparse(x) for x in statements if ast.dump(x) not in written] == []


@pytest.mark.parametrize("notebook", ["12-your-own-dialect", "13-lowering-your-dialect"])
def test_a_notebook_on_dialects_uses_only_documented_names(notebook):
    manual = "".join((ROOT / "docs" / page).read_text("utf-8") for page in ("api.md", "dialects.md"))
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    nodes = list(ast.walk(code_of(notebook)))
    imported = [
        getattr(x, "module", x.names[0].name) for x in nodes if isinstance(x, ast.Import | ast.ImportFrom)
    ]
    assert [name for name in imported if "mlirnb" in name] == ["mlirnb"]
    attributes = [x for x in nodes if isinstance(x, ast.Attribute)]
    of_the_package = {x.attr for x in attributes if ast.unparse(x.value) == "mlirnb"}
    of_its_objects = {
        x.attr for x in attributes if ast.unparse(x.value) in ("b", "rewriter", "trace", "sketch")
    }
    assert {"pattern", "Builder"} <= of_the_package <= set(mlirnb.__all__)
    assert (of_the_package | of_its_objects) - documented == set()
    assert not any(x.attr.startswith("_") for x in attributes)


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
