"""Proving one step: on the ops that it touched, then on more and more around them, each with several strategies."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from mlirnb.debug.check.options import Options
from mlirnb.debug.prove import counterexamples
from mlirnb.debug.prove.edits import Edit, Index
from mlirnb.debug.prove.functions import FunctionPair, function_pairs
from mlirnb.debug.prove.growing import changed_functions
from mlirnb.debug.prove.windows import Window, windows_on
from mlirnb.debug.verdict import Verdict
from mlirnb.execution.entries import find_function
from mlirnb.ir.types import index, is_float, is_scalar
from mlirnb.smt.solver import Outcome, Solver
from mlirnb.smt.terms import TRUE, OutOfTime, all_of, until
from mlirnb.symbolic.inputs import SHAPE
from mlirnb.symbolic.questions import Question
from mlirnb.symbolic.runs import Run, Strategy
from mlirnb.symbolic.values import NoEncoding

BOUND = 4
COUNTING = ("affine.", "scf.for", "scf.parallel", "func.call")
"""With these, an `index` is likely to be a position."""
SHARE = 0.6
"""Of the time that is left, for one question."""
QUICK = 1
"""Seconds, for a question that is easy if it is worth asking."""
TIME_RAN_OUT = "the solver's time ran out"
MAY_DIFFER = "the solver found neither a proof nor an input that shows a fault"
FLOATS_MAY_DIFFER = (
    f"{MAY_DIFFER}, as happens if floats round differently, or the value of an exp or the like matters"
)
UNMATCHED = "its loops or reductions match no others, and are too long to unroll"
UP_TO_BOUND = f"it holds where no loop makes more than {BOUND} trips, which is no proof for longer ones"
NEVER_DEFINED = "never defined"

Pair = Window | FunctionPair
Replay = Callable[[str, Sequence[Any]], Verdict | None]
"""Takes a function's name and arguments, and gives a verdict if they show a fault."""


@dataclass(frozen=True)
class Finding:
    reason: str = ""
    """Why there is no proof. Empty if there is one."""
    caveats: frozenset[str] = frozenset()
    fault: Verdict | None = None
    lacks_encoding: bool = False

    @property
    def is_final(self) -> bool:
        return not self.reason or self.fault is not None


def _all_of(findings: Iterator[Finding]) -> Finding:
    """A fault goes before a failure to prove."""
    failure, caveats = None, frozenset[str]()
    for finding in findings:
        if finding.fault is not None:
            return finding
        failure, caveats = failure or (finding if finding.reason else None), caveats | finding.caveats
    return failure or Finding(caveats=caveats)


@dataclass
class Attempt:
    solver: Solver
    deadline: float
    options: Options
    replay: Replay
    ran_out: bool = field(default=False, init=False)
    """Whether more time might help."""

    def _seconds(self) -> float:
        return SHARE * (self.deadline - perf_counter())

    def _outcome(self, pair: Pair, question: Question, run: Run) -> tuple[Outcome, Verdict | None]:
        """An example is of use only for a whole function, and is likelier to hold once its loops are unrolled."""
        worst: Outcome = "unsat"
        for claim in question.claims:
            violation = question.premise & ~claim
            if (outcome := self.solver.decide(violation, self._seconds())) == "unsat":
                continue
            worst = outcome if worst == "unsat" else worst
            self.ran_out |= outcome == "unknown"
            if isinstance(pair, Window) or ("loop" in run.features and not run.strategy.unrolls):
                break
            for arguments in counterexamples.candidates(
                pair, violation, self.solver, perf_counter() + self._seconds()
            ):
                if (fault := self.replay(pair.name, arguments)) is not None:
                    return "sat", fault
        return worst, None

    def _with(self, pair: Pair, run: Run) -> Finding:
        try:
            with until(perf_counter() + self._seconds()):
                question = pair.question(run)
        except NoEncoding as reason:
            return Finding(next(iter(run.left_unknown), str(reason)), lacks_encoding=True)
        except RecursionError:
            return Finding("its values depend on too long a chain of others")
        except OutOfTime:
            self.ran_out = True
            return Finding(TIME_RAN_OUT)
        if run.left_unknown:  # Either they do not matter, which is quick to see, or there is no hope.
            violation = question.premise & ~all_of(question.claims)
            if self.solver.decide(violation, min(self._seconds(), QUICK)) != "unsat":
                return Finding(run.left_unknown[0], lacks_encoding=True)
        outcome, fault = self._outcome(pair, question, run)
        if outcome == "unknown":
            return Finding(TIME_RAN_OUT)
        if outcome == "sat":
            if "loop" in run.features:
                return Finding(UNMATCHED, fault=fault)
            is_on_floats = isinstance(pair, FunctionPair) and any(map(is_float, pair.types))
            return Finding(FLOATS_MAY_DIFFER if is_on_floats else MAY_DIFFER, fault=fault)
        if any(assumption is not TRUE for assumption in run.assumptions):
            return Finding(UP_TO_BOUND)
        is_vacuous = (
            isinstance(pair, FunctionPair)
            and self.solver.decide(question.premise, min(self._seconds(), QUICK)) == "unsat"
        )
        return Finding(caveats=frozenset([*run.caveats, *([NEVER_DEFINED] if is_vacuous else [])]))

    def on(self, pairs: Iterable[Pair]) -> Finding:
        """The best finding on any of these ways to see one function. Unrolling is slow, so it comes last."""
        findings: list[Finding] = []
        unrolled: list[tuple[Pair, Strategy]] = []
        for pair in pairs:
            unrolled += ((pair, x) for x in self._try(pair, [_first_strategy(pair)], findings))
            if any(finding.is_final for finding in findings) or all(x.lacks_encoding for x in findings):
                break
        for pair, strategy in unrolled:
            if not any(finding.is_final for finding in findings):
                self._try(pair, [strategy], findings)
        return min(findings, key=_rank)

    def _try(self, pair: Pair, strategies: list[Strategy], findings: list[Finding]) -> list[Strategy]:
        """Each strategy shows which others are worth trying. Gives those that unroll, unless the first one does."""
        postponed: list[Strategy] = []
        for strategy in strategies:
            run = Run(strategy, self.options.library or ())
            findings.append(finding := self._with(pair, run))
            if finding.is_final and "overlap" not in finding.caveats:
                break
            for other in _further(run, is_whole=isinstance(pair, FunctionPair), is_proved=finding.is_final):
                if other not in (*strategies, *postponed):
                    (strategies if other.unrolls == strategy.unrolls else postponed).append(other)
        return postponed

    def on_modules(self, before: ModuleOp, after: ModuleOp) -> Finding:
        entry = find_function(before, self.options.entry) if self.options.entry else None
        try:
            return _all_of(self.on([pair]) for pair in function_pairs(before, after, entry))
        except NoEncoding as reason:
            return Finding(str(reason))

    def on_step(self, ops: Index, step: int) -> Finding:
        edit = Edit(ops, step)
        try:
            return _all_of(self.on(windows_on(edit, function)) for function in changed_functions(edit))
        except NoEncoding as reason:
            return Finding(str(reason))


def _rank(finding: Finding) -> tuple[bool, ...]:
    return (
        finding.fault is None,
        bool(finding.reason),
        "overlap" in finding.caveats,
        finding.reason != UP_TO_BOUND,
    )


def _first_strategy(pair: Pair) -> Strategy:
    is_on_scalars = index in pair.types and all(is_scalar(x) and x.name != SHAPE for x in pair.types)
    return Strategy(index_as_bits=is_on_scalars and not any(op.name.startswith(COUNTING) for op in pair.ops))


def _further(run: Run, *, is_whole: bool, is_proved: bool) -> Iterator[Strategy]:
    strategy = run.strategy
    if "linalg" in run.features:
        yield replace(strategy, linalg_as_loops=True)
    if not is_proved and run.features & {"short loop", "small tensor"}:
        yield replace(strategy, unrolls=True)
    if not is_proved and is_whole and "loop" in run.features:
        yield replace(strategy, unrolls=True, bound=BOUND)
