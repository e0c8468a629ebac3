"""The graph of a model with layers."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import pytest

import mlirnb

from helpers.common import function
from helpers.named_models import named_model


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return named_model(tmp_path_factory.mktemp("model"), blocks=8)


def edges(graph):
    source = graph.dot.source
    labels = dict(re.findall(r'^\s*(\w+) \[label="(.*?)(?:\\n|")', source, re.MULTILINE))
    return [(labels[tail], labels[head]) for tail, head in re.findall(r"(\w+) -> (\w+)", source)]


def chain(names):
    ops = [f'%v{i + 1} = math.exp %v{i} : f32 loc("{name}")' for i, name in enumerate(names)]
    return function("(%v0: f32) -> f32", "\n".join([*ops, f"return %v{len(names)} : f32"]))


def test_a_model_folds_into_the_chain_of_its_layers(model):
    names = ["argument", *(f"block.{i}" for i in range(8)), "head", "func.return"]
    assert edges(model.graph()) == list(pairwise(names))
    assert "4 ops, 1x16x32xf32" in model.graph().svg and "tokens" in model.graph().svg


def test_the_user_chooses_what_is_open(model):
    assert model.graph(fold=1).closed == ["encoder", "head"]
    assert len(model.graph(fold=3).closed) == 8 * 3
    opened = edges(model.graph(open=["block.3/up", "head"]))
    assert {("block.2", "tosa.matmul"), ("tosa.const", "tosa.matmul"), ("tosa.matmul", "act")} <= set(opened)
    assert ("block.7", "tosa.exp") in opened and opened.count(("tosa.const", "tosa.matmul")) == 2
    assert edges(model.graph(fold=False)) == edges(mlirnb.parse(str(model)).graph())


def test_a_click_opens_a_layer_and_another_closes_it(model):
    opened = model.graph().toggled("encoder/block.1")
    assert "encoder/block.1/act" in opened.closed
    assert edges(opened.toggled("encoder/block.1")) == edges(model.graph())


def test_ops_between_layers_fold_too():
    module = chain(["a/exp"] * 15 + ["exp"] * 5 + ["b/exp"] * 15)
    assert ("a", "5 ops, f32") in edges(module.graph())
    assert edges(module.graph(open="")).count(("math.exp", "math.exp")) == 4


def test_a_small_module_is_all_open():
    graph = chain(["a/b/exp", "a/exp", "c/exp"]).graph()
    assert graph.closed == [] and graph.dot.source.count("subgraph") == 4


def test_a_thousand_ops_fold_into_a_few_boxes():
    graph = chain([f"net/block.{i // 100}/part.{i // 20}/exp" for i in range(1200)]).graph()
    assert graph.closed == [f"net/block.{i}" for i in range(12)] and graph.svg.count("100 ops") == 12


def test_a_called_function_shows_only_with_a_call_of_it(model):
    optimized = model.apply("optimize")
    assert "@layer" not in optimized.graph().svg + str(optimized.graph().closed)
    assert "@layer" in optimized.graph(open="block.0/up").closed
    assert "scf.for" in optimized.graph(open="@layer").svg


def test_layers_inside_a_loop_are_seen():
    module = function(
        "(%x: f32, %n: index) -> f32",
        """%r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 {
          %b = math.exp %a : f32 loc("rnn/gate/exp")
          %c = math.tanh %b : f32 loc("rnn/cell/tanh")
          scf.yield %c : f32
        } loc("rnn/while")
        return %r : f32""",
    )
    assert ("gate", "cell") in edges(module.graph(fold=2))


def test_a_layers_name_stays_text():
    name = "<b x='&'>\\\"\\01"
    graph = chain([f"{name}/a/exp", f"{name}/b/exp"]).graph(fold=2)
    assert "<b x='&'>\"" in "".join(ElementTree.fromstring(graph.svg).itertext())
    assert "<b x" not in graph._repr_html_()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"open": "block.9"}, "there is no layer block.9; did you mean"),
        ({"open": "up"}, "up could be any of 8 layers"),
        ({"open": "@f"}, "no closed function is named @f"),
        ({"fold": 0}, "fold must be True, False or a number"),
        ({"fold": False, "open": "head"}, "no layers to open"),
    ],
)
def test_a_wrong_option_is_explained(model, options, message):
    with pytest.raises((mlirnb.Error, ValueError), match=message):
        model.graph(**options)


def test_a_module_without_layers_has_none_to_open():
    with pytest.raises(mlirnb.Error, match="no op here has a layer"):
        mlirnb.examples.add().graph(open="a")
