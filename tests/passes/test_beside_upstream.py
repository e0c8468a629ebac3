"""The passes that have `mlir-opt`'s names leave the same ops as it does, nested alike, in their own cases."""

from collections import Counter

import pytest
from passes.filecheck.runner import traced
from passes.filecheck.test_cases import CASES

import mlirnb
from mlirnb.ir.names import op_name

FILES = """affine-loop-tile canonicalize.arith canonicalize.branches convert-linalg-to-affine-loops inline
    linalg-fuse-elementwise-ops loop-invariant-code-motion sccp symbol-dce""".split()
COMPARED = [
    case
    for name in FILES
    for case in CASES[name]
    if not (case.errors or "Unlike in MLIR" in case.title or "{sizes=" in case.pipeline)
]
PLACED_FREELY = ("arith.constant", "func.constant", "tensor.empty")


def outline(module):
    """How often each op occurs inside which others."""

    def path(op):
        own = (op_name(op), str(op.properties.get("sym_name", "")), str(op.properties.get("step", "")))
        return (*path(op.parent_op()), "".join(own)) if op.parent else ()

    return Counter(path(op) for op in module.op.walk() if op.name not in PLACED_FREELY)


@pytest.mark.parametrize("case", COMPARED, ids=str)
def test_the_result_has_upstreams_outline(upstream, case):
    assert outline(traced(case).result) == outline(mlirnb.parse(upstream.opt(case.text, case.pipeline)))
