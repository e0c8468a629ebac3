"""The course's exercises, its delivery, and what it is built from."""

import runpy
from pathlib import Path

import nbformat
import numpy as np
import pytest
from support import assert_same, swapping
from xdsl.dialects import test

import mlirnb
from mlirnb.cli import main
from mlirnb.exercises import Exercise

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
EXERCISES = {
    name: x
    for name, x in runpy.run_path(str(ROOT / "notebooks/exercises.py")).items()
    if isinstance(x, Exercise)
}
WRONG = {
    "first_erf": 0,
    "hypotenuse": "func.func @main(%x: f32, %y: f32) -> f32 { return %x : f32 }",
    "addition_table": mlirnb.examples.add(),
    "fixed_point": (2**30, 36),
    "friendly_order": "linalg-interchange{order=1,2,0}",
    "supply_a_sort": np.sort,
    "triangle": mlirnb.examples.loops(),
    "subtract_itself": swapping("arith.subi", "arith.xori"),
    "convolutions": 3,
    "full_schedule": "linalg-vectorize,pack-operands,parallelize",
    "floor_division": "arith.divsi",
}


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_wrong_answers_fail(name):
    exercise, namespace = EXERCISES[name], {"np": np, "mlirnb": mlirnb}
    exec(exercise.solution, namespace)
    assert exercise(namespace["answer"]).passed
    assert not any(exercise(answer) for answer in (WRONG[name], ..., object()))
    assert "raised" not in exercise(WRONG[name]).comment


def test_an_answer_that_cannot_be_checked_is_not_right():
    @mlirnb.pattern(on=["arith.subi"])
    def opaque(op, rewriter):
        if op.lhs is op.rhs:
            rewriter.replace(op, test.TestOp(result_types=op.result_types))

    mark = EXERCISES["subtract_itself"](opaque)
    assert not mark.passed and "could not be checked" in mark.comment


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_reads_without_running(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert any(cell.outputs for cell in cells[:2])
    assert any(f"exercises.{name}(answer)" in cells[-1].source for name in EXERCISES)
    assert "widget-view" not in path.read_text()


def test_copying_never_overwrites(tmp_path):
    main(["course", str(tmp_path)])
    (tmp_path / NOTEBOOKS[0].name).write_text("mine")
    (tmp_path / NOTEBOOKS[1].name).unlink()
    main(["course", str(tmp_path)])
    assert [(tmp_path / path.name).read_text() for path in NOTEBOOKS[:2]] == [
        "mine",
        NOTEBOOKS[1].read_text(),
    ]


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
