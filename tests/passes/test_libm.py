"""The calls that `convert-math-to-libm` makes are upstream's, and reach the real libm."""

import ctypes
import ctypes.util

import numpy as np
import pytest

import mlirnb
from mlirnb.dialects.libm import C_NAMES

from helpers.common import assert_agree, each_executor, function, op_counts


def unary(op, t):
    return function(f"(%x: {t}) -> {t}", f"%y = math.{op} %x : {t}\nreturn %y : {t}")


def test_unroll_promote_and_call_are_steps():
    module = unary("tanh", "vector<2xf16>")
    trace = module.trace("convert-math-to-libm")
    assert [step.pattern for step in trace] == ["unroll", *["promote_to_f32", "call_libm"] * 2]
    for step in trace:
        assert_agree(module.run, step.after.compile(), np.array([0.3, -2], "e"), tolerance=1e-3)


@pytest.mark.parametrize("t", ["f32", "f64", "bf16", "vector<f32>", "vector<2x2xf64>"])
def test_it_calls_what_upstream_calls(upstream, t):
    operands = {"math.fma": 3, "math.atan2": 2, "math.powf": 2}
    body = [f"%{i} = {op} {', '.join(['%x'] * operands.get(op, 1))} : {t}" for i, op in enumerate(C_NAMES)]
    results, types = ", ".join(f"%{i}" for i in range(len(body))), ", ".join([t] * len(body))
    module = function(f"(%x: {t}) -> ({types})", "\n".join([*body, f"return {results} : {types}"]))
    ours = module.apply("convert-math-to-libm")
    theirs = mlirnb.parse(upstream.opt(module, "convert-math-to-libm"))
    assert {op.callee for op in ours.op.walk() if op.name == "func.call"} == {
        op.callee for op in theirs.op.walk() if op.name == "func.call"
    }
    assert not any(name.startswith("math.") for name in op_counts(ours))
    upstream.opt(ours)


@each_executor
def test_the_call_reaches_the_real_libm(execute):
    tanf = ctypes.CDLL(ctypes.util.find_library("m")).tanf
    tanf.argtypes, tanf.restype = [ctypes.c_float], ctypes.c_float
    calling = execute(unary("tan", "f32").apply("convert-math-to-libm"))
    assert [calling(x) for x in (0.1, 1.57, 1e9)] == [tanf(x) for x in (0.1, 1.57, 1e9)]


@each_executor
def test_rsqrt_runs_though_libm_lacks_it(execute):
    assert execute(unary("rsqrt", "f32").apply("convert-math-to-libm"))(4) == 0.5
