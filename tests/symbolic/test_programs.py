"""Ops on tensors, buffers and vectors, and control flow, mean to the solver what they mean to the reference.

Sizes and indices are drawn so that some runs are undefined.
"""

from pathlib import Path

import numpy as np
import pytest

import mlirnb
from mlirnb.dialects import linalg
from mlirnb.ir.types import DYNAMIC, dtype_of, index, shape_of
from mlirnb.symbolic.frame import ENCODINGS
from mlirnb.symbolic.ops.scalars import FORMULAS

from helpers.common import op_counts
from helpers.encodings import Reference, assert_encoded_alike

TEXTS = Path(__file__).with_name("programs.mlir").read_text().split("// -----\n")
PROGRAMS = {text.partition("\n")[0].removeprefix("// "): text for text in TEXTS}


def argument(type_, rng):
    if type_ == index:
        return np.array(rng.choice([-1, 0, 0, 1, 1, 2, 2, 3, 4]))
    shape, dtype = (
        [rng.choice([0, 1, 2, 3, 3, 4]) if size == DYNAMIC else size for size in shape_of(type_)],
        dtype_of(type_),
    )
    if dtype.kind == "f":
        return np.asarray(rng.choice([0.0, -0.0, np.inf, *rng.standard_normal(6)], shape), dtype)
    return np.asarray(rng.integers(-(2**31), 2**31, shape) % (2 if dtype.kind == "b" else 2**32)).astype(
        dtype
    )


def trials_for(module, count):
    """As many that are defined as that are not, if there are such."""
    reference, rng, trials = Reference(module), np.random.default_rng(0), {True: [], False: []}
    for _ in range(40 * count):
        arguments = [argument(type_, rng) for type_ in reference.function.function_type.inputs]
        trials[reference.on(arguments) is not None].append(arguments)
        if len(trials[True]) >= count:
            break
    assert trials[True]
    return trials[True] + trials[False][:count]


@pytest.mark.parametrize("count", [1, pytest.param(8, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program(solver, name, count):
    module = mlirnb.parse(PROGRAMS[name])
    for arguments in trials_for(module, count):
        assert_encoded_alike(solver, module, [arguments], is_first=name.endswith("as the first program"))


def test_each_encoding_is_in_a_program():
    """test_scalars.py and test_tosa.py have the rest. All structured ops share one encoding."""
    used = {name for text in TEXTS for name in op_counts(mlirnb.parse(text))}
    elsewhere = {*FORMULAS, *linalg.STRUCTURED, "stablehlo.constant"} - {"tensor.bitcast", "vector.fma"}
    assert {name for name in ENCODINGS.keys() - used - elsewhere if not name.startswith("tosa.")} == set()
