"""Pipelines as `mlir-opt` spells them, and what is said of the passes and options that only it has."""

import re
import runpy
from ast import literal_eval

import pytest

import mlirnb
from mlirnb.rewrite.passes import PASSES, PIPELINES
from mlirnb.rewrite.pipeline import resolve
from mlirnb.rewrite.spelling import Item, items_in, options_in
from mlirnb.rewrite.upstream import upstream_options, upstream_passes

from helpers.common import function, op_counts
from helpers.paths import ROOT

LISTER = runpy.run_path(str(ROOT / "tools/list_upstream_passes.py"))


def message(pipeline):
    with pytest.raises(mlirnb.PassError) as error:
        resolve(pipeline)
    return str(error.value)


def external_in(text):
    return literal_eval(re.search(r"mlirnb\.external\((.*)\)\)$", text)[1])


@pytest.mark.parametrize(
    "text, options",
    [
        ("  a=1 flag b=1,2 ", [("a", "1"), ("flag", ""), ("b", "1,2")]),
        ("a = 1, 2 b={3,4}", [("a", "1, 2"), ("b", "3,4")]),
        ("""a='' b="x y" c= d=1 e=""", [("a", ""), ("b", "x y"), ("c", ""), ("d", "1"), ("e", "")]),
        ("a=p{x=1 y=2},q b=f.g(p, q)", [("a", "p{x=1 y=2},q"), ("b", "f.g(p, q)")]),
    ],
)
def test_options(text, options):
    assert list(options_in(text)) == options


def test_anchors_and_nested_braces():
    assert list(items_in("builtin.module( a {p=b{q='}'}}, func.func(c,any(d)),e{})")) == [
        Item("a", "p=b{q='}'}", ("builtin.module",)),
        Item("c", "", ("builtin.module", "func.func")),
        Item("d", "", ("builtin.module", "func.func", "any")),
        Item("e", "", ("builtin.module",)),
    ]


@pytest.mark.parametrize(
    "pipeline, words",
    [
        ("cse{a=1", "'}' after the options"),
        ("cse{a=1)", "'}' after the options"),
        ("cse(a=1)", "options go in braces"),
        ("func.fun(cse)", "did you mean func.func?"),
        ("one-shot-bufferize{function-boundary-type-conversion=dense}", "one of identity-layout-map, infer-"),
        ("inline{default-pipeline=csee}", "did you mean cse?"),
        ("canonicalise", "did you mean canonicalize?"),
        ("affine-loop-fuson", "did you mean affine-loop-fusion?"),
        ("one-shot-bufferize{copy-befor-write}", "did you mean copy-before-write?"),
    ],
)
def test_a_slip_gets_a_suggestion(pipeline, words):
    assert words in message(pipeline) and "external" not in message(pipeline)


@pytest.mark.parametrize(
    "pipeline, shown",
    [
        (
            "cse,builtin.module(affine-loop-fusion{maximal mode=sibling})",
            "affine-loop-fusion{maximal mode=sibling}",
        ),
        (
            "affine-loop-unroll-jam{unroll-jam-factor=2}",
            "func.func(affine-loop-unroll-jam{unroll-jam-factor=2})",
        ),
        ("builtin.module(func.func(mem2reg))", "func.func(mem2reg)"),
        ('symbol-privatize{exclude="main"}', 'symbol-privatize{exclude="main"}'),
        ("canonicalize{region-simplify=aggressive}", "canonicalize{region-simplify=aggressive}"),
        ("gpu.module(cse)", "gpu.module(cse)"),
        ("one-shot-bufferize{copy-before-write}", "one-shot-bufferize{copy-before-write}"),
        ("affine-loop-tile{tile-size=4 separate}", "func.func(affine-loop-tile{tile-size=4 separate})"),
    ],
)
def test_what_only_upstream_has_shows_a_call_that_works(upstream, pipeline, shown):
    assert external_in(message(pipeline)) == shown
    result = function("()", "return").apply(mlirnb.external(shown, tool=upstream.OPT))
    assert op_counts(result)["func.return"] == 1


def test_every_name_of_upstream_runs_or_shows_the_call():
    for name in upstream_passes():
        try:
            assert resolve(name)
        except mlirnb.PassError as error:
            assert name in external_in(str(error))


def test_an_option_under_upstreams_name():
    assert resolve("affine-loop-unroll{unroll-factor=2}") == resolve("affine-loop-unroll{factor=2}")
    assert resolve("affine-loop-tile{tile-sizes=2 tile-sizes={3,4}}")[0].tile_sizes == (2, 3, 4)


def test_upstreams_defaults_are_accepted():
    """`--dump-pass-pipeline` and crash reproducers spell them all out."""
    shared = upstream_passes().keys() & {*PASSES, *PIPELINES}
    assert len(shared) > 20
    for name in shared:
        assert resolve(str(upstream_passes()[name]))


def test_the_list_has_the_names_and_options_of_mlir_opt(upstream):
    ours = {name: list(upstream_options(name)) for name in upstream_passes()}
    assert ours == LISTER["option_names"](str(upstream.OPT)), "run tools/list_upstream_passes.py"


@pytest.mark.long
def test_the_list_has_the_anchors_and_defaults_of_mlir_opt(upstream):
    """Each takes a run of the tool, so this asks for those that we have too, and for every fifth."""
    names = list(upstream_passes())
    for name in {*names[::5], *(PASSES.keys() & names)}:
        described = LISTER["described"](str(upstream.OPT), name, list(upstream_options(name)))
        assert described == upstream_passes()[name], "run tools/list_upstream_passes.py"
