"""The scf dialect."""

from typing import Any

from xdsl.dialects import scf
from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.ir import Operation
from xdsl.traits import NoMemoryEffect, Pure, RecursivelySpeculatable, RecursiveMemoryEffect

from mlirnb.dialects.common.control_flow import has_else, show_types
from mlirnb.dialects.common.formats import ENCLOSED_RESULTS, RESULTS, YIELDS, branch
from mlirnb.ir.amendments import peek
from mlirnb.ir.declaring import (
    Adaptor,
    OperationState,
    Piece,
    RegionSlot,
    adaptor_of,
    declare,
    declared_dialect,
    verifies,
)
from mlirnb.ir.declaring.assembly_format import Literal, Mixed, PieceSequence
from mlirnb.ir.elements import constant_int, integers, mixed
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.rules import require
from mlirnb.ir.types import DYNAMIC, bit_width, integer_range, is_tensor

FORALL_RANGES = {"lower": "staticLowerBound", "upper": "staticUpperBound", "step": "staticStep"}


def forall_ranges(op: Operation) -> list[tuple[Any, ...]]:
    """The start, stop and step of each induction variable, as integers or values."""
    return list(zip(*(mixed(op, name, adaptor_of(op)[slot]) for slot, name in FORALL_RANGES.items())))


class Cases(Piece):
    """`case 2 {…} case 5 {…}`"""

    spells = ("cases",)

    def read(self, parser: Any, state: OperationState) -> None:
        values, state.regions["cases"] = [], []
        while parser.parse_optional_keyword("case"):
            values.append(parser.parse_integer())
            state.regions["cases"].append(state.read_region(state.declaration.regions[1]))
        state.properties["cases"] = DenseArrayBase.from_list(i64, values)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        for value, region in zip(integers(adaptor.op, "cases"), adaptor.op.regions[1:]):
            printer.print_string(f"\ncase {value} ")
            printer.print_region(region)
        printer.print_string("\n")


class Ranges(Piece):
    """`in (4, %n)`, which counts from 0 in steps of 1, or `= (…) to (…) step (…)`."""

    spells = tuple(FORALL_RANGES.values())

    @staticmethod
    def _lists(**words: str) -> PieceSequence:
        pieces: list[tuple[bool, Piece]] = []
        for slot, word in words.items():
            pieces += [(bool(pieces), Literal(word)), (True, Literal("("))]
            pieces += [(False, Mixed(slot, FORALL_RANGES[slot])), (False, Literal(")"))]
        return PieceSequence(pieces)

    def read(self, parser: Any, state: OperationState) -> None:
        if peek(parser).text != "in":
            return self._lists(lower="=", upper="to", step="step").read_all(parser, state)
        for name, number in (("staticLowerBound", 0), ("staticStep", 1)):
            state.properties[name] = DenseArrayBase.from_list(i64, [number] * len(state.arguments["ivs"]))
        return self._lists(upper="in").read_all(parser, state)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        lower, steps = integers(adaptor.op, "staticLowerBound"), integers(adaptor.op, "staticStep")
        is_plain = all(bound == 0 for bound in lower) and all(step == 1 for step in steps)
        words = {"upper": "in"} if is_plain else {"lower": "=", "upper": "to", "step": "step"}
        self._lists(**words).write(printer, adaptor)


# fmt: off
declare("scf.yield", "arguments*", YIELDS, [Pure],
        inside="scf.for scf.if scf.while scf.execute_region scf.index_switch")
declare("scf.for", "lb:integer ub=lb step=lb iter_args*=res #unsignedCmp?:flag -> res*",
        "|unsigned#unsignedCmp| &iv = %lb to %ub step %step |iter_args(&carried=%iter_args) -> !((res))| |: !lb| "
        "{body} {}", [RecursiveMemoryEffect],
        regions=[RegionSlot("body", "iv=lb carried*=res", "scf.yield", implicit=True)])
declare("scf.if", "cond:i1 -> res*", f"%cond {ENCLOSED_RESULTS} {{then}} |else {{otherwise}}| {{}}",
        [RecursiveMemoryEffect, RecursivelySpeculatable],
        regions=[branch("then", "scf.yield"), branch("otherwise", "scf.yield", "?")], verifiers=[has_else])
# It may never end, so it does not count as free of effects.
declare("scf.while", "arguments* -> res*", " |(&carried=%arguments)| : !! {before} do {after} |attributes {}|",
        regions=[RegionSlot("before", "carried*=arguments", "scf.condition", ""),
                 RegionSlot("after", "passed*=res", "scf.yield", "=arguments")])
declare("scf.condition", "condition:i1 args*", "(%condition) {} |%args : !args|", [NoMemoryEffect], inside="scf.while")
declare("scf.execute_region", "#no_inline?:flag -> res*", f"{RESULTS} |no_inline#no_inline| {{body}} {{}}",
        [RecursiveMemoryEffect], regions=[RegionSlot("body", "", "scf.yield", count="+")])
declare("scf.index_switch", "arg:index #cases:i64s -> res*", "%arg {} |-> !res|$cases default {default}",
        [RecursiveMemoryEffect], regions=[branch("default", "scf.yield"), branch("cases", "scf.yield", "*")],
        pieces={"cases": Cases()})
declare("scf.parallel", "lower*:index upper*:index step*:index initial*=res -> res*",
        f"|unsigned#unsignedCmp| (&ivs) = (%lower) to (%upper) step (%step) |init (%initial)| {RESULTS} {{body}} {{}}",
        [RecursiveMemoryEffect], regions=[RegionSlot("body", "ivs*:index", "scf.reduce", implicit=True, shown=True)])
declare("scf.reduce", "args*", "|(%args : !args)| {reductions} {}", [RecursiveMemoryEffect], inside="scf.parallel",
        regions=[RegionSlot("reductions", "pair*", "scf.reduce.return", "", count="*")],
        fits_format=lambda op: bool(op.regions) or not op.attributes)
declare("scf.reduce.return", "result", "%result {} : !result", [NoMemoryEffect], inside="scf.reduce")
declare("scf.forall",
        "lower*:index upper*:index step*:index outputs*=res #staticLowerBound:i64s #staticUpperBound:i64s "
        "#staticStep:i64s #mapping?:any -> res*:tensor",
        " (&ivs) $ranges |shared_outs(&shared=%outputs) -> !((res))| {body} {}", [RecursiveMemoryEffect],
        pieces={"ranges": Ranges()},
        regions=[RegionSlot("body", "ivs*:index shared*=res", "scf.forall.in_parallel", "", implicit=True)])
declare("scf.forall.in_parallel", "", "{body} {}", [RecursiveMemoryEffect], regions=[RegionSlot("body")],
        inside="scf.forall")
# fmt: on


def induction_variable_may_wrap(op: scf.ForOp) -> bool:
    """Whether the step after the last iteration may take it past the greatest value of its type."""
    upper, step, width = constant_int(op.ub), constant_int(op.step), bit_width(op.ub)
    if upper is None or step is None:
        return step != 1
    is_unsigned = "unsignedCmp" in op.properties
    if is_unsigned:
        upper, step = upper % 2**width, step % 2**width
    return upper - 1 + step > integer_range(width, unsigned=is_unsigned)[1]


@verifies("scf.while")
def _condition_gives_results(op: scf.WhileOp) -> None:
    passed = op.before_region.block.last_op.operand_types[1:]  # pyright: ignore
    require(
        passed == op.result_types,
        f"its condition must pass on {show_types(op.result_types)}, not {show_types(passed)}",
    )


@verifies("scf.index_switch")
def _one_region_for_each_case(op: Operation) -> None:
    cases = integers(op, "cases")
    require(len(set(cases)) == len(cases) == len(op.regions) - 1, "each case needs a value of its own")


@verifies("scf.parallel")
def _one_range_for_each_induction_variable(op: scf.ParallelOp) -> None:
    counts = {len(op.lowerBound), len(op.upperBound), len(op.step), len(op.body.block.args)}
    require(
        len(counts) == 1 and op.step, "each induction variable needs a lower bound, an upper bound and a step"
    )


@verifies("scf.reduce")
def _one_reduction_for_each_value(op: scf.ReduceOp) -> None:
    require(len(op.args) == len(op.reductions), "it needs a region for each value")
    for value, region in zip(op.args, op.reductions):
        types = [*region.block.arg_types, *region.block.last_op.operand_types]  # pyright: ignore
        require(types == [value.type] * 3, f"its region must combine two {value.type} into one")


@verifies("scf.forall")
def _forall(op: Operation) -> None:
    adaptor, loops = adaptor_of(op), len(op.regions[0].block.args) - len(op.results)
    for slot, name in FORALL_RANGES.items():
        entries = integers(op, name)
        fits = len(entries) == loops and entries.count(DYNAMIC) == len(adaptor[slot])
        require(fits, "each induction variable needs a lower bound, an upper bound and a step")


@verifies("scf.forall.in_parallel")
def _only_inserts(op: Operation) -> None:
    assert op.parent is not None
    shared = list(filter(is_tensor, op.parent.args))
    for inner in op.regions[0].ops:
        inserts = inner.name == "tensor.parallel_insert_slice" and inner.operands[1] in shared
        require(inserts, "it may only hold tensor.parallel_insert_slice ops that write to the shared outputs")


register_dialect(declared_dialect("scf", extends=scf.Scf))
