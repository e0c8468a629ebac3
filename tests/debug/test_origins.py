"""Where ops come from, following them through a trace, and why a pattern left one alone."""

import re
import subprocess
from collections import Counter
from html import unescape

import pytest
from xdsl.dialects import arith, math
from xdsl.ir import Operation
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriteWalker, RewritePattern

import mlirnb
from mlirnb import examples
from mlirnb.debug.omissions import NO_PATTERN
from mlirnb.debug.search import search_labels
from mlirnb.display.scenes import Scenes
from mlirnb.external.logs.recording import DumpRecording

from helpers.common import function, swapping

T = "tensor<8x16xf32>"
CHAIN = function(
    f"(%x: {T}) -> {T}",
    f"""%a = tosa.exp %x : ({T}) -> {T} loc("Encoder.fc1"("src/net.py":7:0))
    %b = tosa.tanh %a : ({T}) -> {T} loc("Encoder.fc10"("src/net.py":70:0))
    %c = tosa.exp %b : ({T}) -> {T}
    %d = tosa.erf %x : ({T}) -> {T}
    %e = tosa.add %c, %d : ({T}, {T}) -> {T}
    return %e : {T}""",
)
SCALARS = function(
    "(%x: f32, %y: f32) -> f32",
    """%a = arith.mulf %x, %x : f32
    %b = arith.mulf %x, %x : f32
    %c = arith.addf %a, %y : f32
    %d = arith.subf %c, %b : f32
    return %d : f32""",
)
MODELS = {"chain": CHAIN, "mlp": examples.mlp(), "softmax": examples.softmax(16, 32)}
PIPELINES = [
    "lower-tosa,linalg-fuse,linalg-tile{sizes=2},bufferize,convert-linalg-to-loops,cse",
    "simplify-tensors,linalg-vectorize,bufferize,fuse-loops,parallelize,convert-scf-to-cf",
    "lower-tosa,linalg-fuse,lower-to-loops,raise-scf-to-affine,affine-loop-unroll{factor=2},lower-affine",
    "optimize",
]


def every_op(trace):
    return trace.recording.weave.ops


def lines(ops):
    return [int(op.position.split(":")[-2]) for op in ops]


def told(story):
    """Its text, and that of its HTML."""
    return repr(story), unescape(
        re.sub(r"<style.*</style>|<[^>]+>", "", story._repr_html_(), flags=re.DOTALL)
    )


def assert_told(story, sentence):
    for text in told(story):
        assert sentence in text
        assert sentence == NO_PATTERN or NO_PATTERN not in text


def assert_functions_lead_back(trace):
    """In every state, each of these comes from the TOSA op of its own name and line, and from no other."""
    found = [op for op in every_op(trace) if op.name in ("math.erf", "math.exp", "math.tanh")]
    sources = {op for op in every_op(trace) if op.name in ("tosa.erf", "tosa.exp", "tosa.tanh")}
    for op in found:
        source = (story := trace.explain(op)).ancestors[0]
        assert (source.name, source.position) == (op.name.replace("math", "tosa"), op.position)
        assert story.sources == [source]
    assert {op.sources()[0] for op in found} == sources


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("model", MODELS)
def test_every_op_leads_back_to_its_own_source(model, pipeline):
    trace = MODELS[model].trace(pipeline)
    assert trace.error is None
    assert_functions_lead_back(trace)
    for op in every_op(trace):
        assert op.position == op.sources()[0].position
        assert all(origin.exists_in(op.born - 1) for origin in (op.origin, *op.other_origins) if op.born)
    last = trace.recording.weave.ops_in(len(trace))
    printed = [op for op in last if op in trace.recording.weave.printed]
    for source in (op for op in every_op(trace) if op.name.startswith("tosa.")):
        assert trace.explain(source).descendants == [op for op in printed if source in op.sources()]


def test_a_fused_op_tells_all_its_sources():
    trace = CHAIN.trace("lower-tosa,linalg-fuse")
    fused = trace.explain("%e")
    assert (lines(fused.sources[:1]), sorted(lines(fused.sources))) == ([6], [2, 3, 4, 5, 6])
    assert_told(fused, "also from %d = tosa.erf")
    became = Counter(op.name for op in trace.explain("tosa.erf").descendants)
    assert (became["linalg.generic"], became["math.erf"], became["math.exp"]) == (1, 1, 0)


def test_an_op_that_is_only_read_through_lives_on_in_its_reader():
    module = function(
        "(%x: tensor<4x4xf32>) -> tensor<4x4xf32>",
        """%t = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<4x4xf32>) -> tensor<4x4xf32>
        %e = tosa.exp %t : (tensor<4x4xf32>) -> tensor<4x4xf32>
        return %e : tensor<4x4xf32>""",
    )
    assert lines(module.trace("lower-tosa,linalg-fuse").explain("%e").sources) == [3, 2]


def test_weights_become_the_constant_that_they_are_folded_into(mlp):
    trace = mlp.trace("optimize")
    assert "memref.global" in {op.name for op in trace.explain("%7", step=0).descendants}


def test_the_body_of_a_named_op_comes_from_that_op():
    m = "memref<4x4xf32>"
    module = function(f"(%a: {m}, %c: {m})", f"linalg.matmul ins(%a, %a : {m}, {m}) outs(%c : {m})\nreturn")
    story = module.trace("linalg-generalize-named-ops,convert-linalg-to-loops").explain("arith.mulf")
    assert (story.ancestors[0].name, story.op.position) == ("linalg.matmul", "<text>:2:1")
    assert all("it implies" in text for text in told(story))


def test_interchanged_loops_keep_their_own_lines():
    module = function(
        "(%m: memref<4x8xf32>, %x: f32)",
        """affine.for %i = 0 to 4 {
        affine.for %j = 0 to 8 {
        affine.store %x, %m[%i, %j] : memref<4x8xf32>
        }
        }
        return""",
    )
    (step,) = module.trace("affine-loop-interchange{order=1,0}")
    assert lines(op.origin for op in step.added if op.name == "affine.for") == [3, 2]


def test_a_duplicate_becomes_the_op_that_it_is_merged_into():
    trace = SCALARS.trace(["cse", swapping("arith.mulf", "arith.divf")])
    assert [repr(op) for op in trace.explain("%b").descendants] == ["%a = arith.divf"]
    assert lines(trace.explain("%a").sources) == [2, 3]
    assert_told(trace.explain("%b"), "into %a = arith.mulf")
    assert_told(trace.explain("%a", step=0), "merged %b = arith.mulf into it")
    assert [step.index for step in trace.find("line 3")] == [0, 1]


def test_an_op_that_changes_nothing_does_not_become_its_operand():
    module = function(
        "(%x: i32) -> i32",
        """%zero = arith.constant 0 : i32
        %a = arith.addi %x, %x : i32
        %b = arith.addi %a, %zero : i32
        return %b : i32""",
    )
    assert module.trace("canonicalize").explain("%b").descendants == []


@mlirnb.pattern
def recompute(op: arith.SubfOp, rewriter):
    if op.rhs.owner.next_op is op:
        raise mlirnb.NoMatch("it is computed right here")
    rewriter.replace(op, [copy := op.rhs.owner.clone(), arith.SubfOp(op.lhs, copy)])


@mlirnb.pattern
def contract(op: arith.AddfOp, rewriter):
    operands = [*op.lhs.owner.operands, op.rhs]
    rewriter.replace(op, math.FmaOp.create(operands=operands, result_types=op.result_types))


@mlirnb.pattern
def change_the_producer(op: arith.AddfOp, rewriter):
    if isinstance(product := op.lhs.owner, arith.MulfOp):
        rewriter.replace(product, arith.DivfOp(*product.operands))


def test_a_users_pattern_need_not_say_where_its_ops_come_from():
    (step,) = SCALARS.trace(recompute)
    assert [repr(op.origin) for op in step.added] == ["%b = arith.mulf", "%d = arith.subf"]
    assert lines(SCALARS.trace([contract, "dce"]).explain("math.fma").sources) == [4, 2]
    assert lines(SCALARS.trace(change_the_producer).explain("arith.divf").sources) == [2]


@pytest.mark.parametrize("refine", [False, True])
def test_origins_survive_an_external_tool(upstream, refine):
    pipeline = """func.func(tosa-to-linalg,linalg-fuse-elementwise-ops),\
one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops"""
    trace = CHAIN.trace(mlirnb.external(pipeline, upstream.OPT, refine))
    assert_functions_lead_back(trace)
    assert sorted(lines(trace.explain("scf.for").sources)) == [2, 3, 4, 5, 6]
    assert [op.name for op in trace.explain("%c", step=0).descendants].count("math.exp") == 1


def test_an_external_cse_merges_too(upstream):
    trace = SCALARS.trace(mlirnb.external("cse", upstream.OPT))
    assert lines(trace.explain("arith.mulf", step=1).sources) == [2, 3]
    assert_told(trace.explain("%c"), "cse may have tried it")


def test_find_follows_a_source_op(mlp):
    trace = mlp.trace("lower-tosa,linalg-fuse,lower-to-loops")
    first, second = (op for op in every_op(trace) if op.name == "tosa.erf")
    (line,) = lines([first])
    found = trace.find(f"line {line}")
    copying = [
        step for step in trace if any(op.name == "math.erf" and op.sources() == (first,) for op in step.added)
    ]
    assert len(copying) > 3
    assert set(copying) < set(found) < set(trace.find("TOSA.erf"))
    assert not any(second in op.sources() for step in found for op in step.added)
    for spelling in (f":{line}", f"mlp.mlir:{line}", f"Line  {line}", first.position):
        assert trace.find(spelling) == found
    assert {step.pattern for step in trace.find(f"fuse line {line}")} == {"fuse_producer"}
    assert trace.find("mlp") == []


def test_find_takes_numbers_whole(mlp_trace):
    assert {repr(step.op).split()[0] for step in mlp_trace.find("%1")} == {"%1"}
    assert set(lines(step.op for step in mlp_trace.find("line 4"))) == {4}


def test_find_looks_in_locations():
    trace = CHAIN.trace("lower-tosa,lower-to-loops")
    assert trace.find("encoder.fc1") == trace.find("net.py:7") == trace.find("line 2") != []
    assert trace.find("fc10") == trace.find("src/net.py:70") == trace.find("line 3") != trace.find("line 2")
    assert trace.find("line 70") == []


def test_a_log_is_searched_unread_and_explained_by_the_step(upstream, tmp_path, monkeypatch):
    command = [upstream.OPT, "--pass-pipeline=builtin.module(func.func(tosa-to-linalg))"]
    flags = ["--mlir-print-ir-before-all", "--mlir-print-ir-after-all"]
    log = subprocess.run(
        [*command, *flags], input=str(CHAIN), capture_output=True, text=True, check=True
    ).stderr
    (path := tmp_path / "log").write_text(log)
    trace = mlirnb.load_dumps(path)
    with monkeypatch.context() as patch:
        patch.setattr(DumpRecording, "around", None)
        assert len(search_labels(trace.recording)) == len(trace.find("to-linalg")) == 1
    assert_told(trace.explain("math.tanh", step=1), "does not say from which op")
    assert_told(trace.explain(trace[0].op), "is not recorded")
    with pytest.raises(mlirnb.Error, match="step=0"):
        trace.explain("math.tanh")


@mlirnb.pattern
def raises(op: arith.AddfOp, rewriter):
    rewriter.replace(op, arith.MaximumfOp(*op.operands))
    raise ValueError("a < b")


@mlirnb.pattern
def breaks(op: arith.AddfOp, rewriter):
    rewriter.replace(op, [wrong := arith.MaximumfOp(*op.operands), arith.AddiOp(wrong, wrong)])


@mlirnb.pattern
def cycles(op: arith.AddfOp, rewriter):
    rewriter.replace(op, arith.AddfOp(op.rhs, op.lhs))


@mlirnb.pattern
def sneaks(op: arith.AddfOp, rewriter):
    op.parent_op().attributes["seen"] = op.fastmath
    rewriter.replace(op, arith.MaximumfOp(*op.operands))


@mlirnb.pattern
def silent(op: Operation, rewriter):
    pass


FAILURES = {
    raises: "raises raised ValueError: a < b",
    breaks: "breaks made invalid IR",
    cycles: "cycles kept rewriting it",
    sneaks: "behind the rewriter's back",
}


@pytest.mark.parametrize("before", [[], ["cse"]], ids=["first", "later"])
@pytest.mark.parametrize("failing", FAILURES, ids=repr)
def test_a_failed_rewrite_is_told_and_leaves_no_ops(failing, before, tmp_path, monkeypatch):
    monkeypatch.setattr(mlirnb.rewrite.drivers, "LONGEST_CHAIN", 20)
    trace = SCALARS.trace([*before, failing, swapping("arith.subf", "arith.divf")])
    assert_told(trace.explain("%c", step=0), FAILURES[failing])
    assert_told(trace.explain("%c"), FAILURES[failing])
    assert_told(trace.explain("%d"), "swap has a pattern for it, but never ran")
    scenes = Scenes(trace.debugger)
    for number, op in enumerate(every_op(trace)):
        assert "maximumf" not in scenes.story(0, number)
        for step in (None, op.born):
            for name in (op.name, *(f"%{result.name}" for result in op.results)):
                assert "maximumf" not in repr(trace.explain(name, step))
    with pytest.raises(mlirnb.Error, match="no op"):
        trace.explain("arith.maximumf")
    assert trace.find("maximumf") == []
    assert sum(row.applied for row in trace.statistics()) == len(trace.find("")) == len(trace)
    trace.save(tmp_path / "trace.html")


def test_an_xdsl_pass_that_ends_invalid_is_told_at_the_op():
    class Breaks(RewritePattern):
        def match_and_rewrite(self, op, rewriter):
            if isinstance(op, arith.AddfOp):
                breaks.rewrite(op, rewriter)

    class Theirs(ModulePass):
        name = "theirs"

        def apply(self, context, module):
            PatternRewriteWalker(Breaks()).rewrite_module(module)

    assert_told(SCALARS.trace(Theirs()).explain("%c"), "Breaks left invalid IR")


TO_MAXIMUM, FROM_MAXIMUM = swapping("arith.addf", "arith.maximumf"), swapping("arith.maximumf", "arith.divf")


@pytest.mark.parametrize(
    ("module", "pipeline", "op", "sentence"),
    [
        (SCALARS, TO_MAXIMUM, "%d", NO_PATTERN),
        (SCALARS, [FROM_MAXIMUM, TO_MAXIMUM], "%c", "swap has a pattern for it, but ran before it existed"),
        (SCALARS, [silent], "%d", "changed nothing and gave no reason"),
        (SCALARS, "convert-arith-to-varith", "%d", "someone else's pass"),
        (CHAIN, "lower-tosa,linalg-tile{sizes=2 op=0}", "%e", "op=0 chooses another op"),
        (CHAIN, "lower-tosa,bufferize", "linalg.generic", "the conversion target calls it legal"),
        (CHAIN, "lower-tosa,convert-linalg-to-loops", "%e", "failed, as it must convert this op"),
    ],
)
def test_a_story_says_why_an_op_was_left_alone(module, pipeline, op, sentence):
    assert_told(module.trace(pipeline).explain(op), sentence)


def test_a_story_says_when_a_pass_came_too_early_or_too_late():
    @mlirnb.pattern
    def of_equals(op: arith.SubfOp, rewriter):
        raise mlirnb.NoMatch("its operands differ")

    assert_told(SCALARS.trace([of_equals, "cse"]).explain("%d"), "differ (before step 0 changed it)")
    late = SCALARS.trace([change_the_producer, swapping("arith.mulf", "arith.divf")])
    assert_told(late.explain("%a", step=0), "came after it was removed")
