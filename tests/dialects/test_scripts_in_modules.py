"""A script beside a program is no part of it: tools and passes leave it alone."""

import numpy as np
import pytest

import mlirnb

T, H = "tensor<8x8xf32>", "!transform.any_op"
PAYLOAD = f"""func.func @f(%a: {T}, %c: {T}) -> {T} {{
  %r = linalg.matmul ins(%a, %a : {T}, {T}) outs(%c : {T}) -> {T}
  return %r : {T}
}}"""
REDUNDANT = f"""%once = transform.structured.match ops{{["linalg.matmul"]}} in %root : ({H}) -> {H} loc("a.py":1:2)
  %twice = transform.structured.match ops{{["linalg.matmul"]}} in %root : ({H}) -> {H}
  transform.foreach %once : {H} {{ ^bb0(%x: {H}): %four = transform.param.constant 4 -> !transform.param<i64> }}
  transform.apply_patterns to %root {{
    transform.apply_patterns.canonicalization transform.apply_patterns.canonicalization
  }} : {H}
  transform.yield"""
NAMED = f"transform.named_sequence private @unused(%root: {H} {{transform.readonly}}) {{ {REDUNDANT} }}"
HOLDER = "module attributes {transform.with_named_sequence}"
TEXTS = {
    "nested": f"{PAYLOAD}\n{HOLDER} {{ {NAMED} }}",
    "beside": f"{HOLDER} {{ {NAMED}\n{PAYLOAD} }}",
    "unnamed": f"{PAYLOAD}\ntransform.sequence failures(propagate) {{ ^bb0(%root: {H}): {REDUNDANT} }}",
}


def script_in(module):
    return [line for line in str(module).splitlines() if "transform." in line]


@pytest.mark.parametrize("name", TEXTS)
def test_the_program_runs_and_the_script_stays(name):
    module = mlirnb.parse(TEXTS[name])
    a, c = mlirnb.examples.inputs(module)
    optimized = module.apply("dce,cse,canonicalize,licm,optimize")
    assert script_in(optimized) == script_in(module)
    for execute in (module.run, optimized.run):
        np.testing.assert_allclose(execute(a, c), a @ a + c, atol=1e-5)


@pytest.mark.parametrize("name", TEXTS)
def test_a_graph_shows_the_program_alone(name):
    assert repr(mlirnb.parse(TEXTS[name]).graph()) == repr(mlirnb.parse(PAYLOAD).graph())


def test_a_script_without_a_program_has_a_graph():
    assert "structured.match" in mlirnb.parse(f"{HOLDER} {{ {NAMED} }}").graph().dot.source
