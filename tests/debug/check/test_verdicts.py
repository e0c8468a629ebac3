"""What `check` finds with no arguments given, and when it says that it does not know."""

import re
from pathlib import Path

import numpy as np
import pytest
from xdsl.dialects import arith

import mlirnb

from helpers.common import function, swapping

pytestmark = pytest.mark.usefixtures("brief_checks")

UNTIL_FOUND = {"seconds": 120}
"""A search ends at its first fault, so this only spares a slow machine."""


def cases(name, verdict=None):
    texts = (Path(__file__).parent / "verdicts" / f"{name}.mlir").read_text().split("\n// -----\n")
    chosen = [text for text in texts if verdict is None or header(text, "verdict") == verdict]
    return pytest.mark.parametrize("text", chosen, ids=lambda text: header(text, "case"))


def header(text, key):
    return re.search(rf"^// {key}: (.*)$", text, re.MULTILINE)[1]


def both(text):
    return [mlirnb.parse(half) for half in text.split("\n// becomes\n")]


@cases("pairs", "wrong")
def test_a_wrong_pair_is_found_and_its_call_shows_it_again(text):
    before, after = both(text)
    verdict = mlirnb.check(before, after, **UNTIL_FOUND)
    assert (verdict.status, verdict.ok, bool(verdict)) == ("wrong", False, False)
    names = {"np": np, "mlirnb": mlirnb, "before": before, "after": after, "verdict": verdict}
    assert list(map(str, eval(verdict.call, names).differences)) == list(map(str, verdict.differences))


@cases("pairs", "right")
def test_a_right_pair_raises_no_alarm(text):
    assert mlirnb.check(*both(text)).status == "tested"


@cases("faults")
def test_a_fault_of_mlir_22_is_found(upstream, text):
    pipeline = mlirnb.external(header(text, "pipeline"), upstream.OPT, refine=False)
    trace = mlirnb.parse(text).trace(pipeline)
    verdict = trace.check(**UNTIL_FOUND)
    assert verdict.status == "wrong"
    assert trace.check(*verdict.arguments).status == "wrong"


def test_a_map_that_overflows_says_nothing(upstream):
    """lower-affine gives its products `nsw`."""
    module = function(
        "(%x: index) -> index", "%y = affine.apply affine_map<(d) -> (d * 5)>(%x)\nreturn %y : index"
    )
    trace = module.trace(mlirnb.external("lower-affine", upstream.OPT))
    assert "nsw" in str(trace.result)
    assert trace.check().ok


def test_nor_does_one_that_a_step_made():
    body = (
        "affine.for %i = 0 to %n {\n%v = affine.load %m[%i] : memref<9xi8>\nvector.print %v : i8\n}\nreturn"
    )
    assert function("(%m: memref<9xi8>, %n: index)", body).trace("affine-loop-unroll{factor=3}").check().ok


def add(name="main", op="addi", visibility=""):
    return f"func.func {visibility} @{name}(%x: i32, %y: i32) -> i32 {{\n%s = arith.{op} %x, %y : i32\nreturn %s : i32\n}}\n"


ADD = mlirnb.parse(add())


def reasons(verdict):
    assert (verdict.status, verdict.ok, bool(verdict), verdict.step) == ("inconclusive", False, False, None)
    assert all(doubt.advice and str(doubt) in repr(verdict) for doubt in verdict.doubts)
    return " ".join(doubt.reason for doubt in verdict.doubts)


@mlirnb.pattern(on=["arith.addi", "arith.subi"])
def crashes(op, rewriter):
    raise KeyError("planted")


def test_a_failed_pipeline_is_inconclusive_unless_a_step_before_is_wrong():
    assert "crashes" in reasons(ADD.trace(crashes).check())
    verdict = ADD.trace([swapping("arith.addi", "arith.subi"), crashes]).check()
    assert (verdict.status, verdict.step.index) == ("wrong", 0)


@pytest.mark.parametrize(
    "after, words",
    [
        (add().replace("arith.addi %x, %y : i32", '"mine.add"(%x, %y) : (i32, i32) -> i32'), "mine.add"),
        (add().replace("%y: i32", "%y: i32, %z: i32"), "other arguments"),
        (add().replace("i32", "i64"), "other arguments"),
        ("func.func private @main(i32, i32) -> i32", "no function with a body"),
        (
            add().replace("arith.addi %x, %y : i32", "call @sum(%x, %y) : (i32, i32) -> i32")
            + "func.func private @sum(i32, i32) -> i32",
            "@sum is declared",
        ),
    ],
)
def test_a_last_state_that_cannot_run_is_inconclusive(after, words):
    assert words in reasons(mlirnb.check(ADD, mlirnb.parse(after)))


def test_steps_after_an_input_that_cannot_run_are_still_checked():
    @mlirnb.pattern
    def lower(op, rewriter):
        if getattr(op, "op_name", None):
            rewriter.replace(op, arith.AddiOp(*op.operands))

    module = mlirnb.parse(add().replace("arith.addi %x, %y : i32", '"mine.add"(%x, %y) : (i32, i32) -> i32'))
    assert "the first state" in reasons(module.trace(lower).check())
    assert module.trace([lower, swapping("arith.addi", "arith.subi")]).check().step.index == 1


@pytest.mark.parametrize("text", ["module {}", "func.func private @main()"])
def test_nothing_to_run_is_inconclusive(text):
    assert "no function" in reasons(mlirnb.parse(text).trace("cse").check())


def test_a_program_that_is_never_defined_is_inconclusive():
    body = "%z = arith.subi %x, %x : i32\n%q = arith.divsi %x, %z : i32\nreturn %q : i32"
    assert "division by zero" in reasons(function("(%x: i32) -> i32", body).trace("canonicalize").check())


def test_results_that_are_all_nan_are_inconclusive():
    body = "%r = math.sqrt %x : f32\n%s = arith.addf %r, %x : f32\nreturn %s : f32"
    trace = function("(%x: f32) -> f32", body).trace(swapping("arith.addf", "arith.subf"))
    assert "NaN" in reasons(trace.check(-1.0))
    assert trace.check().status == "wrong"


ENDLESS = {
    "branches": "cf.br ^again\n^again:\ncf.br ^again",
    "a long loop": """%c0 = arith.constant 0 : i64
        %c1 = arith.constant 1 : i64
        %end = arith.constant 4000000000000000000 : i64
        %r = scf.for %i = %c0 to %end step %c1 iter_args(%s = %x) -> i32 : i64 {
          %p = arith.muli %s, %s : i32
          %q = arith.addi %p, %y : i32
          scf.yield %q : i32
        }
        return %r : i32""",
}


@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_a_state_that_outruns_its_budget_is_inconclusive(body):
    endless = function("(%x: i32, %y: i32) -> i32", body)
    assert "the last state, @main did not end" in reasons(mlirnb.check(ADD, endless, seconds=0.5))
    assert "the first state, @main did not end" in reasons(mlirnb.check(endless, ADD, 1, 2, seconds=0.5))


def test_a_slow_program_still_gets_inputs(monkeypatch):
    monkeypatch.setattr("mlirnb.debug.check.options.SMALL_SECONDS", 0.2)
    endless = function("(%x: i32, %y: i32) -> i32", ENDLESS["branches"])
    assert [x.dtype for x in mlirnb.examples.inputs(endless)] == [np.int32] * 2


@pytest.mark.parametrize(
    "signature, body",
    [
        ("()", "%m = memref.alloc() : memref<100000x100000xi8>"),
        ("(%t: tensor<100000x100000x100xf32>)", ""),
        ("(%n: index)", "%k = arith.constant 100000 : index\n%m = memref.alloc(%k, %k) : memref<?x?xi8>"),
    ],
)
def test_a_program_that_is_too_large_is_inconclusive(signature, body, monkeypatch):
    monkeypatch.setattr("mlirnb.debug.check.judging.available_bytes", lambda: 2**34)
    assert "cannot run" in reasons(function(signature, f"{body}\nreturn").trace("cse").check(seconds=1))


def test_every_function_that_changed_is_checked():
    before, after = (mlirnb.parse(add() + add("same") + add("other", op)) for op in ("addi", "xori"))
    for verdict in (mlirnb.check(before, after), mlirnb.check(before, after, 1, 2)):
        assert (verdict.status, verdict.entry) == ("wrong", "other")
    alone = mlirnb.check(before, after, entry="main")
    assert alone.ok and "@other changed too" in repr(alone)
    assert "@other" in reasons(mlirnb.check(before, mlirnb.parse(add() + add("same"))))


def test_a_private_function_is_judged_by_its_callers_unless_they_never_reach_it():
    def module(op, reaches):
        return mlirnb.parse(f"""func.func @main(%x: i32) -> i32 {{
          %zero = arith.constant 0 : i32
          %go = arith.constant {reaches}
          %r = scf.if %go -> i32 {{
            %s = func.call @helper(%x, %zero) : (i32, i32) -> i32
            scf.yield %s : i32
          }} else {{
            scf.yield %x : i32
          }}
          return %r : i32
        }}
        {add("helper", op, "private")}""")

    assert mlirnb.check(module("addi", "true"), module("subi", "true")).ok
    assert "@helper changed, but never ran" in reasons(
        mlirnb.check(module("addi", "false"), module("subi", "false"))
    )


def test_the_search_is_seeded_and_its_find_is_shrunk():
    t = "tensor<?x?xi32>"
    module = function(f"(%a: {t}, %b: {t}) -> {t}", f"%r = arith.addi %a, %b : {t}\nreturn %r : {t}")
    trace = module.trace(swapping("arith.addi", "arith.ori"))
    assert [x.tolist() for x in trace.check().arguments] == [[[1]], [[1]]]
    assert trace.check().call == 'trace.check(np.array([[1]], "int32"), np.array([[1]], "int32"))'
    one, again, other = (mlirnb.examples.inputs(module, seed)[0] for seed in (1, 1, 2))
    assert (one == again).all() and (one != other).any()


def test_sizes_are_inferred_from_windows_and_static_operands():
    types = "tensor<?x?x?x?xf32>, tensor<?x3x7x?xf32>", "tensor<2x?x11x?xf32>"
    module = function(
        f"(%a: tensor<?x?x?x?xf32>, %w: tensor<?x3x7x?xf32>, %o: {types[1]}) -> {types[1]}",
        f"""%r = linalg.conv_2d_nhwc_hwcf {{strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}}
            ins(%a, %w : {types[0]}) outs(%o : {types[1]}) -> {types[1]}
        return %r : {types[1]}""",
    )
    assert [x.shape for x in mlirnb.examples.inputs(module)] == [(2, 13, 23, 7), (5, 3, 7, 5), (2, 5, 11, 5)]


def test_buffers_that_overlap_or_have_gaps_are_tried():
    def module(type_, *ops):
        start = "%i = arith.constant 1 : index\n%k = arith.constant 7 : i32\n"
        return function(f"(%a: {type_}, %b: {type_}) -> i32", start + "\n".join(ops) + "\nreturn %v : i32")

    plain = "memref<2xi32>"
    load, store = f"%v = memref.load %a[%i] : {plain}", f"memref.store %k, %b[%i] : {plain}"
    verdict = mlirnb.check(module(plain, load, store), module(plain, store, load), **UNTIL_FOUND)
    assert verdict.arguments[0] is verdict.arguments[1] and "x0 :=" in verdict.call
    free = "memref<2xi32, strided<[?]>>"
    cast = f"%c = memref.cast %a : {free} to {plain}"
    verdict = mlirnb.check(
        module(free, load.replace(plain, free)), module(free, cast, load.replace("%a", "%c")), **UNTIL_FOUND
    )
    assert not verdict.arguments[0].flags.c_contiguous and "[..., ::2]" in verdict.call


def test_an_unranked_argument_gets_several_ranks():
    rank, one = (
        function("(%x: tensor<*xf32>) -> index", f"%n = {op}\nreturn %n : index")
        for op in ("tensor.rank %x : tensor<*xf32>", "arith.constant 1 : index")
    )
    assert mlirnb.check(rank, one, **UNTIL_FOUND).arguments[0].ndim != 1


def test_a_declared_global_gets_contents_and_a_supplied_function_is_used():
    def module(ending):
        return mlirnb.parse(f"""memref.global @cell : memref<i32>
        func.func private @double(i32) -> i32
        func.func @main() -> i32 {{
          %m = memref.get_global @cell : memref<i32>
          %x = memref.load %m[] : memref<i32>
          %r = {ending}
          return %r : i32
        }}""")

    called, added = module("call @double(%x) : (i32) -> i32"), module("arith.addi %x, %x : i32")
    assert mlirnb.check(called, added).status == "wrong"
    verdict = mlirnb.check(called, added, library={"double": lambda x: x + x})
    assert verdict.ok and "@cell was made up" in repr(verdict)


def test_native_code_is_compared_with_the_reference(monkeypatch):
    module = mlirnb.examples.softmax(3, 20)
    verdict = mlirnb.check(module, module.apply("optimize").compile())
    assert verdict.ok and "the compiled code" in verdict.compared
    right = mlirnb.Module.compile
    monkeypatch.setattr(
        mlirnb.Module, "compile", lambda _, *a, **k: right(mlirnb.parse(add(op="subi")), *a, **k)
    )
    verdict = ADD.trace("cse").check(compiled=True)
    assert (verdict.status, verdict.step, verdict.headline) == ("wrong", None, "The compiled code is wrong.")


@pytest.mark.parametrize(
    "arguments, options, words",
    [
        ((ADD, "text"), {}, "two modules, not a str"),
        ((ADD, ADD), {"second": 1}, "did you mean seconds"),
        ((ADD, ADD), {"seconds": 0}, "positive"),
        ((ADD, ADD), {"tolerance": -1}, "from 0 up"),
        ((ADD, ADD), {"seed": 0.5}, "integer"),
    ],
)
def test_a_bad_call_names_its_fault(arguments, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mlirnb.check(*arguments, **options)
