"""Diffs between states that another tool made: of their ops, and of their lines where they cannot be read."""

import random
import re

import pytest

import mlirnb
from mlirnb.external.logs.repeating import RepeatingReader
from mlirnb.external.logs.texts import text_weave
from mlirnb.ir.parser import parse_module
from mlirnb.ir.source import Source
from mlirnb.rewrite import diff
from mlirnb.rewrite.alignment import common
from mlirnb.rewrite.recording import Recording

from helpers.common import PROGRAMS
from helpers.logs import changed_lines, made_up

FOREIGN = """my.func @f(%arg0: f32, %arg1: f32) {
  %0 = my.load "%0" : f32
  %1 = my.load "%0" : f32
  %2 = my.fsub %0, %1
  my.loop %i = %2 {
    %3 = my.fsub %i, %arg0
  }
  my.loop %i = %2 {
    %3 = my.fdiv %arg0, %arg1
    my.use %3
  }
  my.cond_br %2, ^bb1, ^bb2
^bb1:  // pred: ^bb0
  my.return %arg0
^bb2:  // pred: ^bb0
  my.return %arg1
}"""


def renumbered(text):
    return re.sub(r'(?<!")(%|%arg|\^bb)(\d+)', lambda name: f"{name[1]}{int(name[2]) + 1}", text)


def text_diff(before, after):
    return changed_lines(diff.unified(diff.hunks(text_weave(before, after), 0)))


@pytest.mark.parametrize(
    "old, new",
    [
        ("fsub %0, %1", "fsub %1, %0"),
        ("fdiv %arg0, %arg1", "fdiv %arg1, %arg0"),
        ("fsub %i, %arg0", "fsub %i, %arg1"),
        ("my.use %3", "my.use %2"),
        ("%2, ^bb1, ^bb2", "%2, ^bb2, ^bb1"),
        ("my.fsub %0", "my.fadd %0"),
        ('%1 = my.load "%0"', '%1 = my.load "%1"'),
    ],
)
@pytest.mark.parametrize("rename", [str, renumbered])
def test_a_text_diff_shows_the_one_line_that_changed(tmp_path, old, new, rename):
    after = rename(FOREIGN.replace(old, new))
    _, step = mlirnb.load_dumps(made_up(tmp_path, first=FOREIGN, idle=renumbered(FOREIGN), last=after))
    gone, made = changed_lines(step.diff)
    assert step.pass_name == "last" and rename(old) in gone and rename(new) in made


def test_a_number_that_now_means_another_value_is_a_change():
    before = "my.func {\n  %0 = my.a\n  %1 = my.b\n  my.use %0\n  my.keep %1\n}"
    after = "my.func {\n  %0 = my.b\n  my.use %0\n  my.keep %0\n}"
    assert text_diff(before, after) == ["-  %0' = my.a", "-  my.use %0'", "+  my.use %0"]


def test_a_new_op_changes_only_its_user():
    def chain(ops):
        return "".join(f"%{number} = mine.{op} %{number - 1}\n" for number, op in enumerate(ops, 1))

    assert text_diff(chain("bcdefgh"), chain("abcdefgh")) == [
        "-%2 = mine.b %0",
        "+%1 = mine.a %0",
        "+%2 = mine.b %1",
    ]


def test_an_attribute_may_lose_its_name_but_not_change_it():
    line = "my.op layout({}<1>)".format
    assert not text_diff(line("#my.layout"), line(""))
    assert len(text_diff(line("#my.layout"), line("#my.other"))) == 2


def test_long_sequences_are_aligned_in_order():
    rng = random.Random(0)
    for kinds in (2, 30, 3000):
        old = rng.choices(range(kinds), k=1000)
        new = [*old[:300], -1, *old[300:700], *old[701:]]
        assert len(common(old, new)) >= 990
        pairs = common(old, new := rng.choices(range(kinds), k=900))
        assert pairs and all(old[i] == new[j] for i, j in pairs)
        assert all(list(side) == sorted(set(side)) for side in zip(*pairs))


def test_an_attribute_that_we_lack_equals_itself():
    text = "module attributes {a = #tosa.target_env<level = none>} {}"
    assert not len(Recording.between(mlirnb.parse(text).op, mlirnb.parse(text).op).steps)


BLOCKS = {
    "entry": "%c = arith.cmpi slt, %x, %y : i32\n cf.cond_br %c, ^less, ^more",
    "less": "^less:\n %a = arith.addi %x, %y : i32\n %b = arith.muli %a, %a : i32\n cf.br ^end(%b : i32)",
    "more": "^more:\n %d = arith.subi %x, %y : i32\n cf.br ^end(%d : i32)",
    "end": "^end(%r: i32):\n return %r : i32",
}


def branching(*order, **changed):
    body = "\n".join((BLOCKS | changed)[name] for name in order or BLOCKS)
    return mlirnb.parse(f"func.func @main(%x: i32, %y: i32) -> i32 {{\n{body}\n}}")


def step_between(before, after):
    (step,) = mlirnb.Trace.of(before, Recording.between(before.op, after.op))
    assert [step.after.run(*x) for x in ((2, 5), (5, 2))] == [after.run(*x) for x in ((2, 5), (5, 2))]
    return step


def test_ops_stay_when_blocks_are_split_or_merged(upstream):
    split = branching(less=BLOCKS["less"].replace("%b =", "cf.br ^next\n^next:\n %b ="))
    step = step_between(branching(), mlirnb.parse(upstream.opt(split)))
    assert ([op.name for op in step.added], step.removed) == (["cf.br"], [])
    assert [line[0] for line in changed_lines(step.diff)] == ["+", "+"]
    step = step_between(split, mlirnb.parse(upstream.opt(branching())))
    assert ([op.name for op in step.removed], step.added) == (["cf.br"], [])
    assert [line[0] for line in changed_lines(step.diff)] == ["-", "-"]


def test_ops_stay_when_blocks_are_reordered(upstream):
    step = step_between(branching(), mlirnb.parse(upstream.opt(branching("entry", "more", "less", "end"))))
    assert step.added == step.removed == [] and len(changed_lines(step.diff)) <= 6


def test_swapped_successors_are_one_line():
    step = step_between(branching(), branching(entry=BLOCKS["entry"].replace("^less, ^more", "^more, ^less")))
    assert [line.split()[1] for line in changed_lines(step.diff)] == ["cf.cond_br"] * 2


def test_ops_stay_when_their_function_or_their_loop_is_lowered(upstream):
    loops = mlirnb.examples.matmul(8).apply("lower-tosa,lower-to-loops")
    passes = "one-shot-bufferize{bufferize-function-boundaries}", "convert-scf-to-cf,convert-func-to-llvm"
    first, second = (mlirnb.external(own, upstream.OPT, refine=False) for own in passes)
    trace = loops.apply(first).trace(second)
    removed = [{op.name for op in step.removed} for step in trace]
    assert "scf.for" in removed[0] and "func.func" in removed[1]
    assert not {"memref.alloc", "memref.load", "arith.mulf"} & (removed[0] | removed[1])
    assert not any("mulf" in line for line in changed_lines(trace[1].diff))


def test_one_op_of_a_large_llvm_function_is_one_line(upstream):
    loops = mlirnb.examples.convolution(4, 2).apply("lower-tosa,lower-to-loops")
    text = upstream.opt(
        loops,
        "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-to-llvm",
        "--mlir-print-op-generic",
    )
    before, adds = mlirnb.parse(text), list(re.finditer(r'"llvm.add"', text))
    for add in adds[:: len(adds) // 3]:
        after = f'{text[: add.start()]}"llvm.sub"{text[add.end() :]}'
        assert len(changed_lines(before.diff(mlirnb.parse(after)))) == len(text_diff(text, after)) == 2


@pytest.mark.parametrize("name", PROGRAMS)
def test_copying_repeated_lines_reads_the_same(name):
    module = mlirnb.parse(PROGRAMS[name])
    assert str(mlirnb.Module(parse_module(Source(str(module), name), RepeatingReader))) == str(module)
