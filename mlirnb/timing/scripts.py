"""A schedule as a transform script, which mlirnb and mlir-opt both run.

The schedule's passes run on a copy of its op alone, and each step that tiles, splits or vectorizes becomes a line.
"""

from dataclasses import replace
from textwrap import wrap

from xdsl.dialects import arith, func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, Region, SSAValue

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.provenance import Provenance
from mlirnb.dialects import linalg
from mlirnb.ir.tracker import StateDifference
from mlirnb.rewrite import Pattern
from mlirnb.rewrite.pipeline import resolve, run_passes
from mlirnb.rewrite.session import Session
from mlirnb.timing.schedules import LOWERING, PREPARATION, Schedule, generics
from mlirnb.timing.script_writer import ScriptWriter

ONE_OP = (
    "The try's width was for every op, and it may have fused some. This script is for the chosen op alone."
)
LOWER_FIRST = f'The op does not exist until the module is lowered: append this to module.apply("{LOWERING}").'


def _alone(op: Operation) -> ModuleOp:
    """A function of nothing but the op, and the constants that it uses."""
    used = dict.fromkeys(x for inner in op.walk() for x in inner.operands if not op.is_ancestor(x.owner))
    block, copies = Block(), dict[SSAValue, SSAValue]()
    for value in used:
        if isinstance(value.owner, arith.ConstantOp):
            block.add_op(value.owner.clone(copies))
        else:
            copies[value] = block.insert_arg(value.type, len(block.args))
    copy = op.clone(copies)
    block.add_ops([copy, func.ReturnOp(*copy.results)])
    return ModuleOp([func.FuncOp("alone", (block.arg_types, copy.result_types), Region(block))])


class _Watched(Session):
    """It tells a writer of each step on the op, or on a part of it."""

    def __init__(self, module: ModuleOp, handle: str, writer: ScriptWriter) -> None:
        super().__init__(module, record=False)
        self._writer = writer
        writer.handles[next(op for op in self.module.walk() if isinstance(op, linalg.GenericOp))] = handle

    def attempt(self, pattern: Pattern, op: Operation) -> StateDifference | None:
        before = self._writer.facts_of(op)
        change = super().attempt(pattern, op)
        if change and before:
            self._writer.write_step(pattern, before, self.outcome)
        return change


def _source(module: BaseModule, number: int) -> tuple[Operation, list[Operation]] | None:
    """The linalg op of `module` that becomes this generic one, if it has one, and all ops of that name."""
    trace = BaseTrace.record(module, PREPARATION)
    story = Provenance(trace.recording).story(generics(trace, len(trace))[number])
    ops = dict(zip(trace.recording.weave.ops_in(0), shared_op(module).walk()))
    source = ops.get(story.ancestors[0])
    if not isinstance(source, linalg.StructuredOp):
        return None
    return source, [op for op in shared_op(module).walk(region_first=True) if op.name == source.name]


def payload_for(module: BaseModule, schedule: Schedule) -> BaseModule:
    """What the script is to run on: the module itself, unless the op comes from lowering it."""
    return module if _source(module, schedule.op.number) else module.apply(LOWERING)


def script_for(module: BaseModule, prepared: BaseModule, schedule: Schedule) -> str:
    in_module = _source(module, schedule.op.number)
    found = in_module or _source(module.apply(LOWERING), schedule.op.number)
    assert found, "lowering gives linalg ops, and the rest of the preparation only generalizes them"
    source, namesakes = found
    all_generics = [op for op in shared_op(prepared).walk() if isinstance(op, linalg.GenericOp)]
    writer = ScriptWriter()
    handle = writer.find(source.name, namesakes.index(source), len(namesakes))
    function = writer.function_around(handle) if schedule.width else ""
    if not isinstance(source, linalg.GenericOp) and schedule.passes:
        handle = writer.generalize(handle)
    if "linalg-interchange" in schedule.passes:
        handle = writer.interchange(handle, schedule.order)
    session = _Watched(_alone(all_generics[schedule.op.number]), handle, writer)
    run_passes(session, resolve(replace(schedule, op=replace(schedule.op, number=0)).pipeline))
    writer.lower_vectors(function)
    notes = [
        *([] if in_module else [LOWER_FIRST]),
        *([ONE_OP] if schedule.width and len(all_generics) > 1 else []),
        *writer.omissions,
    ]
    comments = [f"// {line}" for note in notes for line in wrap(note, 110)]
    return "\n".join([*comments, writer.text()])
