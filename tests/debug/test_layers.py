"""Layers and lines of Python through rewrites, and in the tools."""

import re
from collections import Counter

import numpy as np
import pytest

import mlirnb
from mlirnb.ir.locations import MOST_FUSED
from mlirnb.ir.sites import site_of, sites_of

from helpers.common import function
from helpers.named_models import named_model, tokens
from helpers.oracle import OPT


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return named_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def trace(model):
    return model.trace("optimize")


def layers_of(module, name):
    return [[site.layer for site in sites_of(op.location)] for op in module.op.walk() if op.name == name]


def results(module, pipeline):
    return module.apply(pipeline), module.trace(pipeline).result


@pytest.mark.parametrize("pipeline", ["lower-tosa", "lower-tosa,linalg-fuse,bufferize,lower-to-loops"])
def test_each_op_keeps_its_own_layer_and_line(model, pipeline):
    for result in results(model, pipeline):
        found = Counter((op.name, str(site_of(op.location))) for op in result.op.walk())
        assert found["math.exp", "head, net.py:8"] == 1
        assert [found["math.tanh", f"encoder/block.{i}/act, net.py:3"] for i in range(3)] == [1, 1, 1]


def test_each_call_of_an_outlined_layer_has_its_own_name(model, trace):
    for result in (model.apply("optimize"), trace.result):
        calls = layers_of(result, "func.call")
        assert [[f"encoder/block.{i}/up", f"encoder/block.{i}/act"] for i in range(3)] == calls[::2]
        shared = next(iter(result.op.body.ops))
        assert {str(site_of(op.location)) for op in shared.walk()} == {"net.py:2", "net.py:3"}


def test_a_fused_location_does_not_grow_without_end():
    t = "tensor<8xf32>"
    ops = (f'%v{i + 1} = tosa.exp %v{i} : ({t}) -> {t} loc("l{i}/exp")' for i in range(20))
    module = function(f"(%v0: {t}) -> {t}", "\n".join([*ops, f"return %v20 : {t}"]))
    for result in results(module, "lower-tosa,linalg-fuse"):
        (layers,) = layers_of(result, "linalg.generic")
        assert layers[0] == "l19" and len(set(layers)) == len(layers) == MOST_FUSED
        assert layers_of(result, "math.exp") == [[f"l{i}"] for i in range(20)]


def test_an_op_that_only_moves_data_lends_no_name():
    t = "tensor<4x4xf32>"
    module = function(
        f"(%x: {t}) -> {t}",
        f"""%t = tosa.transpose %x {{perms = array<i32: 1, 0>}} : ({t}) -> {t} loc("before/t")
        %e = tosa.exp %t : ({t}) -> {t} loc("own/exp")
        return %e : {t}""",
    )
    assert layers_of(module.apply("lower-tosa,linalg-fuse,dce"), "linalg.generic") == [["own"]]
    unnamed = mlirnb.parse(f"{module:loc}".replace("own/exp", "exp")).trace("lower-tosa,linalg-fuse,dce")
    assert unnamed.explain("%e").layer is None


T = "tensor<64xi32>"
CALLS = mlirnb.parse(f"""
func.func private @inner(%x: {T}, %y: {T}) -> {T} {{
  %q = arith.divsi %x, %y : {T} loc("scale/div")
  return %q : {T}
}}
func.func private @outer(%x: {T}, %y: {T}) -> {T} {{
  %q = call @inner(%x, %y) : ({T}, {T}) -> {T} loc("jit(_divide)"("net.py":2:0))
  return %q : {T}
}}
func.func @main(%x: {T}, %y: {T}, %z: {T}) -> {T} {{
  %a = call @outer(%x, %y) : ({T}, {T}) -> {T} loc("jit(f)/first/jit(norm)"("net.py":10:0))
  %b = call @outer(%a, %z) : ({T}, {T}) -> {T} loc("jit(f)/second/jit(norm)"("net.py":11:0))
  return %b : {T}
}}""")


def test_the_name_of_an_inlined_op_goes_on_from_that_of_its_call():
    for result in results(CALLS, "inline,convert-elementwise-to-linalg"):
        for module in (result, mlirnb.parse(f"{result:loc}")):
            sites = [str(site_of(op.location)) for op in module.op.walk() if op.name == "linalg.generic"]
            assert sites == ["first/norm/scale, net.py:2", "second/norm/scale, net.py:2"]
    trace = CALLS.trace("inline,convert-elementwise-to-linalg")
    lowering = [step for step in trace.find("net.py:11") if step.pass_name != "inline"]
    assert [step.layer for step in lowering] == ["second/norm/scale"]


@pytest.mark.usefixtures("upstream")
def test_an_external_tool_keeps_the_names(model):
    for result in results(CALLS, mlirnb.external("inline", OPT)):
        assert layers_of(result, "arith.divsi") == [["first/norm/scale"], ["second/norm/scale"]]
    for result in results(model, mlirnb.external("func.func(tosa-to-linalg-named,tosa-to-linalg)", OPT)):
        assert layers_of(result, "math.tanh") == [[f"encoder/block.{i}/act"] for i in range(3)]


@pytest.mark.parametrize("how", ["run", "compile", "optimize"])
@pytest.mark.parametrize("zero, layer", [(1, "first"), (2, "second")])
def test_a_fault_names_the_layer_of_its_call(how, zero, layer):
    arguments = np.ones((3, 64), np.int32)
    arguments[zero, 5] = 0
    run = CALLS.run if how == "run" else (CALLS.apply("optimize") if how == "optimize" else CALLS).compile()
    with pytest.raises(mlirnb.RunError, match=rf"at <text>:3:3 \({layer}/norm/scale, net.py:2\): "):
        run(*arguments)


def test_a_fault_in_an_outlined_layer_names_the_right_one_and_shows_its_line(tmp_path):
    (file := tmp_path / "net.py").write_text("a = x // y\nb = a // z\n")
    t, maps = "tensor<64x64xi32>", ", ".join(["affine_map<(i, j) -> (i, j)>"] * 3)

    def layer(number, x, y):
        at = f'loc("layer.{number}/div"("{file.as_posix()}":{number + 1}:0))'
        return f"""%e{number} = tensor.empty() : {t}
        %r{number} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
            ins({x}, {y} : {t}, {t}) outs(%e{number} : {t}) {{
          ^bb0(%a: i32, %b: i32, %o: i32):
            %q = arith.divsi %a, %b : i32 {at}
            linalg.yield %q : i32
        }} -> {t} {at}
        """

    body = layer(0, "%x", "%y") + layer(1, "%x", "%z") + f"return %r0, %r1 : {t}, {t}"
    optimized = function(f"(%x: {t}, %y: {t}, %z: {t}) -> ({t}, {t})", body).apply("optimize")
    assert str(optimized).count("call @layer") == 2
    ones = np.ones((64, 64), np.int32)
    for run in (optimized.run, optimized.compile()):
        with pytest.raises(mlirnb.RunError, match=r"\(layer.1, net.py:2\): .*\n  net.py:2 \| b = a // z$"):
            run(ones, ones, 0 * ones)


def test_a_step_says_where_it_is_from(trace):
    step = next(step for step in trace if step.op.name == "tosa.exp")
    assert (step.layer, str(step.python_line), step.python_line.text) == ("head", "net.py:8", "return exp(x)")
    assert "(head, net.py:8)" in repr(step) and ">exp(x)</span>" in step._repr_html_()
    shared = next(step for step in trace if step.pass_name == "linalg-vectorize" and len(step.op.layers) > 2)
    assert {"encoder/block.0/up", "encoder/block.2/up"} <= set(shared.op.layers)


def test_steps_are_found_by_layer_and_by_line(trace):
    def sources(words):
        return sorted(
            repr(step.op).split()[0] for step in trace.find(words) if step.op.name.startswith("tosa.")
        )

    assert sources("block.1") == ["%act1", "%down1", "%up1", "%x1"]
    assert sources("net.py:3") == ["%act0", "%act1", "%act2"]
    assert sources("encoder/block.2/act net.py:7") == ["%act2"]
    assert trace.find("block.1/up linalg-vectorize") and not trace.find("block.0 head")


def test_explain_says_the_layer_and_the_line(trace):
    story = trace.explain("tosa.tanh", step=0)
    assert (story.layer, story.python_line.number) == ("encoder/block.0/act", 3)
    assert "\n  in encoder/block.0/act\n  at net.py:3: hidden = tanh(hidden)\n" in repr(story)
    assert all(text in story._repr_html_() for text in ("block.0/act", "hidden = tanh", "linear.py:134"))


def test_a_failed_pattern_names_the_layer(model):
    @mlirnb.pattern(on=["tosa.exp"])
    def broken(op, rewriter):
        raise ValueError("no")

    assert "(head, net.py:8), raised ValueError" in str(model.trace(broken).error)


def test_a_verdict_names_the_layer():
    @mlirnb.pattern(on=["math.exp"])
    def dropped(op, rewriter):
        rewriter.replace_with(op, op.operands[0])

    module = function("(%x: f32) -> f32", '%y = math.exp %x : f32 loc("a/exp"("f.py":1:0))\nreturn %y : f32')
    assert module.trace(dropped).check(1.0).headline.endswith("dropped. Its op is from a, f.py:1.")


def test_a_profile_sums_by_layer_and_by_line(model):
    profile = model.profile(tokens(), seconds=0, threads=1)
    rows = {row.layer: row for row in profile}
    assert rows.keys() == {f"encoder/block.{i}/{name}" for i in range(3) for name in ("up", "down")}
    assert rows["encoder/block.1/up"].fused_with == "encoder/block.1/act"
    blocks = {row.name: row.seconds for row in profile.by_layer(2)}
    assert blocks["encoder/block.1"] == pytest.approx(sum(x.seconds for x in profile if "block.1" in x.layer))
    assert [(row.name, row.ops, row.share) for row in profile.by_layer(1)] == [
        ("encoder", 6, pytest.approx(1))
    ]
    assert ("net.py:2", 3, "hidden = x @ up") in [(row.name, row.ops, row.text) for row in profile.by_line()]
    assert "encoder/block.1/up" in profile._repr_html_()
    assert len(re.findall(r"\d [µnm]?s<", profile.graph(fold=2).svg)) == 3
    with pytest.raises(ValueError, match="depth must be a positive integer"):
        profile.by_layer(0)


def test_a_profile_tells_apart_the_inlined_copies_of_one_op():
    profile = CALLS.profile(*np.ones((3, 64), np.int32), pipeline="inline", seconds=0)
    assert sorted(row.layer for row in profile) == ["first/norm/scale", "second/norm/scale"]
    assert len(re.findall(r"\d [µnm]?s\b", profile.graph(fold=1).svg)) == 2


def test_values_are_looked_up_by_layer(model):
    values = model.values(tokens())
    assert list(values.in_layer("block.1")) == ["%up1", "%act1", "%down1", "%x1"]
    assert values["encoder"] is values["%x2"] and values["block.0/act"] is values["%act0"]
    assert list(values.find("net.py:8")) == ["%y"] and list(values.find("tokens")) == ["%arg0"]
    assert (
        values.show("head").place.endswith(", head, net.py:8")
        and "exp(x)" in values.show("head")._repr_html_()
    )
    assert "encoder/block.1/act, net.py:3" in values._repr_html_() and "hed" not in values
    with pytest.raises(KeyError, match=r"act could be any of 3 layers: encoder/block\.0/act, "):
        values["act"]
    with pytest.raises(KeyError, match=r"there is no layer encoder/blok.1; did you mean encoder/block.1\?"):
        values.in_layer("encoder/blok.1")


def test_errors_show_the_layer_where_they_start(model):
    wrong = mlirnb.parse(f"{model:loc}".replace("%act1 = tosa.tanh", "%act1 = tosa.erf"))
    errors = wrong.errors(model, tokens())
    worst = {row.layer: row.worst for row in errors.by_layer(2)}
    assert worst["encoder/block.0"] == 0 < worst["encoder/block.1"]
    assert (errors["block.1"].name, str(errors["block.1"].python_line)) == ("%x1", "net.py:4")
    assert "encoder/block.1, net.py:4" in errors._repr_html_()
    assert errors.graph(fold=2).svg.count("error ") == 5
