"""The interpreter of transform scripts: handles, errors and limits, and its results beside MLIR's."""

import re

import pytest

import mlirnb
from mlirnb.passes.transform import interpreter

from helpers.common import assert_agree
from helpers.generated.scripts import scheduled_program, skeleton
from helpers.scripts import TILED, match, scripted, sequence


def run(*lines, library=""):
    return mlirnb.parse(scripted(*lines, library=library), "s.mlir").trace("transform-interpreter")


@pytest.mark.parametrize("seed", range(8))
def test_a_random_script_gives_mlirs_loops_and_the_same_values_in_every_state(upstream, seed):
    text, arguments = scheduled_program(seed)
    module = mlirnb.parse(text)
    trace = module.trace("transform-interpreter")
    assert skeleton(upstream, trace.result) == skeleton(upstream, upstream.opt(text, "transform-interpreter"))
    for step in trace:
        assert_agree(module.run, step.after.run, *arguments)


@pytest.mark.parametrize("inner", ["tile_using_for", "tile_using_forall", "fuse"])
def test_a_tile_of_a_ragged_tile_has_mlirs_type(upstream, inner):
    again = f"%small, %loop = transform.structured.{inner} %tile tile_sizes [2] : (ANY) -> (ANY, ANY)"
    text = scripted(TILED[0], TILED[1].replace("[4, 2]", "[6, 2]"), again)
    ours = mlirnb.parse(text).apply("transform-interpreter")
    assert skeleton(upstream, ours) == skeleton(upstream, upstream.opt(text, "transform-interpreter"))


QUERIES = [
    "%found = transform.structured.match interface{LoopLikeInterface} in %root : (ANY) -> ANY",
    "%found = transform.structured.match interface{TilingInterface} in %root : (ANY) -> ANY",
    "%found = transform.structured.match filter_result_type = tensor<8x8xf32> in %root : (ANY) -> ANY",
    "%found = transform.structured.match interface{LinalgOp} filter_operand_types = [tensor<8x8xf32>] in %root : (ANY) -> ANY",
    "%found = transform.get_parent_op %tile {nth_parent = 2} : (ANY) -> ANY",
    "%found = transform.get_parent_op %tile {isolated_from_above} : (ANY) -> ANY",
    '%found = transform.get_parent_op %tile {op_name = "scf.if", allow_empty_results} : (ANY) -> ANY',
    "%found = transform.get_producer_of_operand %outer[3] : (ANY) -> ANY",
    "%found = transform.get_consumers_of_result %outer[0] : (ANY) -> ANY",
    "%v = transform.get_operand %outer[-1] : (ANY) -> !transform.any_value\n"
    "%found = transform.get_defining_op %v : (!transform.any_value) -> ANY",
    "%v = transform.get_result %tile[all] : (ANY) -> !transform.any_value\n"
    "%found = transform.get_defining_op %v : (!transform.any_value) -> ANY",
    "%all = transform.merge_handles deduplicate %tile, %inner, %tile, %outer : ANY\n"
    "%first, %found = transform.split_handle %all {overflow_result = 1} : (ANY) -> (ANY, ANY)",
    '%all = transform.merge_handles %tile, %inner : ANY\n%found = transform.select "scf.for" in %all : (ANY) -> ANY',
    "%found = transform.get_parent_op %tile {nth_parent = 4} : (ANY) -> ANY",
    "%found = transform.collect_matching @is_loop in %root : (ANY) -> ANY",
]
IS_LOOP = """transform.named_sequence @is_loop(%op: ANY {transform.readonly}) -> ANY {
  transform.match.operation_name %op ["scf.for"] : ANY
  transform.yield %op : ANY
}"""


@pytest.mark.parametrize("query", QUERIES)
def test_a_query_finds_what_mlir_finds(upstream, query):
    def marked(text):
        lines = upstream.opt(text, "test-transform-dialect-erase-schedule").splitlines()
        kinds = (
            re.search(r"module|func\.func|linalg\.\w+|tensor\.insert_slice|^ *\}", line)
            for line in lines
            if "found" in line
        )
        return [kind[0] for kind in kinds]

    text = scripted(*TILED, query, 'transform.annotate %found "my.found" : ANY', library=IS_LOOP)
    ours = mlirnb.parse(text).apply("transform-interpreter")
    assert marked(ours) == marked(upstream.opt(text, "transform-interpreter"))


def test_a_consumed_handle_names_itself_its_consumer_and_its_op():
    trace = run(*TILED, "transform.print %matmul : ANY")
    assert len(trace) == 1
    assert str(trace.error).splitlines() == [
        "s.mlir:12:5: transform.print failed: %matmul was consumed by transform.structured.tile_using_for at s.mlir:11:5",
        "  12 | transform.print %matmul : !transform.any_op",
        "It held %product = linalg.matmul at s.mlir:4:3. Use a handle that the transform gave back, or match again.",
    ]


@pytest.mark.parametrize("name", ["linalg.matmul", "arith.mulf"])
def test_an_alias_and_a_handle_into_a_consumed_op_are_invalid(name):
    error = run(match("other", name), *TILED, "transform.print %other : ANY").error
    assert "%other is no longer valid, since %matmul was consumed" in str(error)


def test_an_include_consumes_what_its_sequence_says():
    library = sequence("take", "", mark="consumed")
    lines = match("fill", "linalg.fill"), "transform.include @take failures(propagate) (%fill) : (ANY) -> ()"
    assert "%fill was consumed by transform.include" in str(
        run(*lines, "transform.print %fill : ANY", library=library).error
    )


def test_a_handle_drops_an_erased_op(capsys):
    fuse = "%tile, %loop = transform.structured.fuse %exp tile_sizes [4] : (ANY) -> (ANY, ANY)"
    count = "%n = transform.num_associations %fill : (ANY) -> !transform.param<i64>"
    tell = 'transform.debug.emit_param_as_remark %n, "fills:" : !transform.param<i64>'
    assert run(match("fill", "linalg.fill"), match("exp", "linalg.exp"), fuse, count, tell).error is None
    assert capsys.readouterr().out.endswith("remark: fills: 0 : i64\n")


@pytest.mark.parametrize(
    "line, words",
    [
        (
            "%t, %l = transform.structured.tile_using_forall %tile tile_sizes [0, 0, 2] : (ANY) -> (ANY, ANY)",
            "on %tile = linalg.matmul at s.mlir:4:3, from %tile: tile_using_forall declined: all iterations of d2",
        ),
        (
            '%c = transform.cast %tile : ANY to !transform.op<"scf.for">',
            '%c has the type !transform.op<"scf.for">, but would hold the linalg.matmul at s.mlir:4:3',
        ),
        (
            "%a:2 = transform.split_handle %tile : (ANY) -> (ANY, ANY)",
            "%tile holds 1 op, but is split into 2",
        ),
        (
            "%t, %l = transform.structured.tile_using_for %outer tile_sizes [2] : (ANY) -> (ANY, ANY)",
            "not a structured op",
        ),
        (
            "%i = transform.structured.interchange %tile iterator_interchange = [1, 0, 2] : (ANY) -> ANY",
            "generalize first",
        ),
        ("transform.apply_licm to %tile : ANY", "it is not a loop"),
        (
            '%p = transform.apply_registered_pass "canonicalise" to %outer : (ANY) -> ANY',
            "did you mean canonicalize?",
        ),
        (
            '%p = transform.apply_registered_pass "transform-interpreter" to %outer : (ANY) -> ANY',
            "use transform.include",
        ),
        (
            "%t = transform.structured.winograd_conv2d %tile {fmr = 0 : i32} : (ANY) -> ANY",
            "mlirnb reads transform.structured.winograd_conv2d, but cannot run it",
        ),
    ],
)
def test_a_failure_points_at_its_line_and_keeps_the_steps_so_far(line, words):
    trace = run(*TILED, line)
    assert isinstance(trace.error, mlirnb.PassError) and len(trace) == 1
    assert str(trace.error).startswith("s.mlir:12:5: ") and words in str(trace.error)


def test_an_op_that_cannot_run_is_not_suppressed_and_says_who_can_run_it():
    library = sequence(
        "try", "%t = transform.structured.winograd_conv2d %op {fmr = 0 : i32} : (ANY) -> ANY", "consumed"
    )
    error = run(
        *TILED, "transform.include @try failures(suppress) (%tile) : (ANY) -> ()", library=library
    ).error
    assert 'mlirnb.external("transform-interpreter")' in str(error) and "run by transform.include at" in str(
        error
    )


def test_a_matcher_that_runs_itself_is_an_error():
    again = "%all = transform.collect_matching @again in %op : (ANY) -> ANY"
    library = IS_LOOP.replace("is_loop", "again").replace("  transform.match", f"{again}\ntransform.match")
    assert "cannot run itself" in str(run(again.replace("%op", "%root"), library=library).error)


def chain(length, calls):
    include = "transform.include @s{} failures(propagate) (%op) : (ANY) -> ()\n"
    library = [sequence("s0", ""), *(sequence(f"s{n + 1}", include.format(n) * calls) for n in range(length))]
    return run(include.format(length).replace("%op", "%root"), library="\n".join(library))


def test_a_short_script_cannot_ask_for_endless_work(monkeypatch):
    monkeypatch.setattr(interpreter, "MOST_WORK", 0)
    monkeypatch.setattr(interpreter, "WORK_PER_OP", 10)
    assert "was stopped" in str(chain(40, calls=2).error)
    assert "more than 64 deep" in str(chain(70, calls=1).error)
    doubling = [f"%h{n + 1} = transform.merge_handles %h{n}, %h{n} : ANY" for n in range(40)]
    assert "would hold more than" in str(run(match("h0", "linalg.fill"), *doubling).error)


def test_printing(capsys):
    run(
        *TILED,
        'transform.print %tile {name = "tile"} : ANY',
        'transform.debug.emit_remark_at %inner, "here" : ANY',
    )
    title, op, remark = capsys.readouterr().out.splitlines()
    assert title == "[[[ IR printer: tile ]]]" and op.startswith("%tile = linalg.matmul")
    assert remark == "scf.for at s.mlir:4:3: remark: here"


def test_a_missing_entry_point_lists_the_sequences():
    with pytest.raises(mlirnb.PassError, match="choose from other with the option entry-point"):
        mlirnb.parse(scripted().replace("__transform_main", "other")).apply("transform-interpreter")
