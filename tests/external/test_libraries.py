"""Libraries of transform scripts, which one pass of mlir-opt loads and a later one runs."""

from functools import partial

import numpy as np
import pytest

import mlirnb

T = "tensor<8xf32>"
PAYLOAD = f"""func.func @main(%a: {T}) -> {T} {{
  %r = linalg.add ins(%a, %a : {T}, {T}) outs(%a : {T}) -> {T}
  return %r : {T}
}}"""
LIBRARY = """!h = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !h {transform.readonly}) {
    %add = transform.structured.match ops{["linalg.add"]} in %root : (!h) -> !h
    %tile, %loop = transform.structured.tile_using_for %add tile_sizes [4] : (!h) -> (!h, !h)
    transform.yield
  }
}"""
LOAD, RUN = "transform-preload-library{transform-library-paths=tile.mlir}", "transform-interpreter"


@pytest.fixture
def external(upstream, tmp_path, monkeypatch):
    (tmp_path / "tile.mlir").write_text(LIBRARY)
    monkeypatch.chdir(tmp_path)
    return partial(mlirnb.external, tool=upstream.OPT)


def test_a_library_lasts_until_the_pipeline_ends(external):
    module, x = mlirnb.parse(PAYLOAD), np.arange(8, dtype="f")
    tiled = module.apply(external(f"{LOAD},{RUN}"))
    assert "scf.for" in str(tiled)
    assert "transform." not in str(tiled)
    np.testing.assert_array_equal(tiled.run(x), x + x)
    assert str(module.apply(external([LOAD, RUN]))) == str(tiled)
    assert str(module.trace([external(LOAD), "cse", external(RUN)]).result) == str(tiled)
    with pytest.raises(mlirnb.PassError, match="__transform_main"):
        module.apply(external(RUN))


def test_a_missing_library(external):
    with pytest.raises(mlirnb.PassError, match=r"none\.mlir"):
        mlirnb.parse(PAYLOAD).apply(external(f"{LOAD.replace('tile', 'none')},{RUN}"))


def test_threads_that_have_no_tile_run(external):
    """Of 7 threads for 8 elements, the last two get an empty slice that starts past the end."""
    spare = LIBRARY.replace("tile_using_for %add tile_sizes [4]", "tile_using_forall %add num_threads [7]")
    trace, x = mlirnb.parse(PAYLOAD + spare).trace(external(RUN)), np.arange(8, dtype="f")
    assert "in (7)" in str(trace.result)
    for execute in (trace.result.run, trace.result.compile()):
        np.testing.assert_array_equal(execute(x), x + x)
    assert trace.check().ok
