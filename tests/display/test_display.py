"""Static views, the magic, and the stepper's Python side."""

import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

import mlirnb
from mlirnb.display.layout import lay_out

from helpers.common import function

LOOP = function(
    "(%n: index, %x: f32) -> f32",
    """%c1 = arith.constant 1 : index
    %sum = scf.for %i = %c1 to %n step %c1 iter_args(%acc = %x) -> (f32) {
      %next = arith.addf %acc, %x : f32
      scf.yield %next : f32
    }
    return %sum : f32""",
)


def test_a_listing_folds_regions_and_elides_constants(mlp):
    assert LOOP._repr_mimebundle_()["text/html"].count("<details open>") == 3
    shown = mlp._repr_mimebundle_()
    assert len(shown["text/plain"]) < len(str(mlp)) / 4
    assert re.search('<span class="m-op"[^>]*>tosa.matmul</span>', shown["text/html"])


def test_a_graph_has_def_use_edges_and_a_cluster_for_each_region():
    source = LOOP.graph().dot.source
    names = {label: name for name, label in re.findall(r'(\w+) \[label="?([\w.]+)', source)}
    assert f"{names['arith.addf']} -> {names['scf.yield']}" in source
    assert f"{names['scf.yield']} -> {names['func.return']}" in source
    assert source.count("subgraph cluster_") == 2
    assert LOOP.graph(depth=0).dot.source.count("subgraph cluster_") == 1


def test_a_graph_needs_no_dot_program(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "arith.addf" in "".join(ElementTree.fromstring(LOOP.graph().svg).itertext())


def test_layout_recovers_from_a_failure():
    with pytest.raises(mlirnb.Error, match="Graphviz"):
        lay_out("digraph {")
    assert [node["name"] for node in lay_out("digraph { a -> b }")["objects"]] == ["a", "b"]


def test_every_step_draws(mlp_trace):
    for step in mlp_trace:
        html = unquote(step._repr_html_())
        assert step.pattern in html
        assert re.search(r'<g class="m-(node|cluster) m-(added|removed|modified)"', html), step


def test_the_stepper_moves_from_python_and_has_a_static_view(mlp):
    trace = mlp.trace("lower-tosa")
    trace.stepper.index = -1
    assert trace.stepper.step == trace[-1]
    with pytest.raises(IndexError):
        trace.stepper.index = len(trace)
    data, _ = trace._repr_mimebundle_()
    assert "application/vnd.jupyter.widget-view+json" in data
    assert f"This is step {len(trace) - 1}" in data["text/html"]


@pytest.fixture
def shell():
    shell = InteractiveShell()
    mlirnb.load_ipython_extension(shell)
    return shell


def test_the_magic_keeps_the_module(shell):
    shell.run_cell_magic("mlir", "loop", str(LOOP))
    assert shell.user_ns["loop"].run(4, 1.5) == 6
    with pytest.raises(UsageError, match="name of a variable"):
        shell.run_cell_magic("mlir", "a b", str(LOOP))


def test_the_magic_points_at_the_line_of_the_cell(shell):
    with pytest.raises(mlirnb.ParseError) as caught:
        shell.run_cell_magic("mlir", "m", "func.func @f() {\n  retrun\n}")
    assert str(caught.value).startswith("m:3:3: unknown operation retrun")
    assert str(caught.value).endswith("   3 |   retrun\n     |   ^")
