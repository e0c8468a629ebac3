"""Running a module with all its loops interpreted, or with all of them as native code."""

import re
from unittest.mock import patch

import numpy as np

import mlirnb
from mlirnb.execution import program

from helpers import oracle

BEFORE_BRANCHES = """convert-elementwise-to-linalg, one-shot-bufferize{bufferize-function-boundaries
    allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map},
    convert-bufferization-to-memref, convert-linalg-to-loops, convert-vector-to-scf, expand-strided-metadata,
    lower-affine, scf-forall-to-for"""
TO_THE_END = """convert-scf-to-cf convert-math-to-llvm convert-vector-to-llvm arith-expand finalize-memref-to-llvm
    convert-arith-to-llvm convert-index-to-llvm convert-ub-to-llvm convert-cf-to-llvm convert-func-to-llvm
    reconcile-unrealized-casts""".split()


def lowered_by_upstream(module, passes=TO_THE_END):
    return mlirnb.parse(oracle.opt(module, ",".join([BEFORE_BRANCHES, *passes])))


def interpreted(module):
    def run(*arguments):
        with patch.object(program.Program, "shortcut", lambda *_: None):
            return module.run(*arguments)

    return run


def loop_by_loop(module):
    def run(*arguments):
        with patch.object(program, "WORTH_COMPILING", 0):
            return module.run(*arguments)

    return run


def why_not_native(module):
    return re.findall("not native: (.*)", module.compile().source)


def _outcome(function, arguments):
    copies = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
    try:
        returned = function(*copies)
    except mlirnb.RunError as error:
        return str(error)
    arrays = [*(returned if isinstance(returned, tuple) else [returned]), *copies]
    return [np.asarray(x).tobytes() for x in arrays if x is not None]


def same_natively(module, *arguments):
    """Its loops have kernels, which give the interpreter's bits or its error. Gives that error, if there is one."""
    assert why_not_native(module) == []
    expected = _outcome(interpreted(module), arguments)
    assert _outcome(loop_by_loop(module), arguments) == expected
    assert _outcome(module.compile(), arguments) == expected
    return expected if isinstance(expected, str) else None
