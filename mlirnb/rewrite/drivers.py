"""The orders in which patterns are tried on ops."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from xdsl.ir import Operation

from mlirnb.ir.locations import describe
from mlirnb.ir.tracker import StateDifference
from mlirnb.rewrite.pattern import Pattern
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError, counted

LONGEST_CHAIN = 1000
"""Of rewrites that each act on what the one before made. Past it, the patterns are taken to be in a cycle."""

MOST_OPS_LISTED = 10

Legality = Callable[[Operation], bool | None]
"""Whether an op may stay after a conversion, or `None` if the target does not say."""


@dataclass(frozen=True)
class GreedyConfig:
    """As in MLIR, a limit of -1 is none."""

    top_down: bool = True
    max_iterations: int = -1
    """Of rounds in which every op is tried."""
    max_num_rewrites: int = -1
    """In one round."""


UNLIMITED = GreedyConfig()


def _trying(session: Session, patterns: Sequence[Pattern]) -> Callable[[Operation], StateDifference | None]:
    """A function that applies to an op the first pattern that accepts it."""
    by_benefit = sorted(patterns, key=lambda pattern: -pattern.benefit)

    @cache
    def candidates(op_type: type[Operation]) -> list[Pattern]:
        return [pattern for pattern in by_benefit if issubclass(op_type, pattern.op_types)]

    def first_change(op: Operation) -> StateDifference | None:
        if op in session.tracker.nodes and op is not session.module:
            for pattern in candidates(type(op)):
                if not pattern.is_worth_trying(op):
                    session.pass_over(op, "saw at a glance that it does not apply")
                elif change := session.attempt(pattern, op):
                    return change
        return None

    return first_change


def _ops(session: Session, within: Operation | None, *, inside_out: bool = False) -> list[Operation]:
    """Those that the pass works on, or those inside one op."""
    return [op for op in (within or session.scope).walk(region_first=inside_out) if op is not within]


def sweep(
    session: Session,
    patterns: Sequence[Pattern],
    *,
    inside_out: bool = False,
    within: Operation | None = None,
) -> None:
    """Offers each op that is there now to the patterns once. What they make is left alone."""
    rewrite = _trying(session, patterns)
    for op in _ops(session, within, inside_out=inside_out):
        rewrite(op)


def greedily(
    session: Session,
    patterns: Sequence[Pattern],
    wanted: Callable[[Operation], bool] = lambda _: True,
    *,
    within: Operation | None = None,
    config: GreedyConfig = UNLIMITED,
) -> bool:
    """Applies patterns from the top down until none applies. After a rewrite, what it touched is tried next.

    Gives whether it converged within the limits of `config`.
    """
    rewrite = _trying(session, patterns)
    has_patterns = cache(lambda kind: any(issubclass(kind, pattern.op_types) for pattern in patterns))
    chains: dict[Operation, int] = {}
    limit = max(LONGEST_CHAIN, len(session.tracker.nodes))
    has_changed, rounds = True, 0
    while has_changed and rounds != config.max_iterations:
        has_changed, rounds, rewrites = False, rounds + 1, 0
        ops = _ops(session, within, inside_out=not config.top_down)
        pending = dict.fromkeys(reversed(ops) if config.top_down else ops)
        while pending and rewrites != config.max_num_rewrites:
            op, _ = pending.popitem()
            if not (op in session.tracker.nodes and has_patterns(type(op))):
                continue
            if within is not None and (op is within or not within.is_ancestor(op)):
                continue
            operands = tuple(op.operands)
            if not wanted(op):
                session.pass_over(op, "left it alone, as the conversion target calls it legal")
                continue
            if not (change := rewrite(op)):
                continue
            has_changed, rewrites = True, rewrites + 1
            length = chains[op] = chains.get(op, 0) + 1
            if length > limit:
                raise _cycle(session, op, change)
            chains.update((node.op, length) for node in change.placed)
            pending.update((node.op, None) for node in change.revised if node.op not in pending)
            producers = _operations(operand.owner for operand in operands)
            for touched in reversed([*producers, *(node.op for node in change.placed), op]):
                pending.pop(touched, None)
                pending[touched] = None
    return not has_changed


def _operations(owners: Iterable[object]) -> Iterator[Operation]:
    return (owner for owner in owners if isinstance(owner, Operation))


def _cycle(session: Session, op: Operation, change: StateDifference) -> PassError:
    recent = Counter(application.pattern.name for application in session.applications[-LONGEST_CHAIN // 10 :])
    last, sentence = session.applications[-1], f"{' and '.join(recent)} kept rewriting it, in a cycle"
    # The cycle is part of the story of every op on it, back to the one that the pass found.
    first_state = 1 + sum(step.pass_number != last.pass_number for step in session.applications)
    nodes = [session.tracker.nodes[op]] if op in session.tracker.nodes else change.placed
    for node in nodes:
        record = node.record
        while record.origin and record.born >= first_state:
            session.blame(record, sentence)
            record = record.origin
        session.blame(record, sentence)
    hint = (
        ". Does the pattern forget to replace it?" if op in session.tracker.nodes and len(recent) == 1 else ""
    )
    return PassError(
        f"{session.pass_name} does not converge: {' and '.join(recent)} kept rewriting {describe(op)}, "
        f"more than {LONGEST_CHAIN} times in a row{hint}"
    )


def convert(session: Session, patterns: Sequence[Pattern], legality: Legality, *, full: bool) -> None:
    """Rewrites what is not legal. A full conversion fails if any is left, a partial one if any is illegal."""
    greedily(session, patterns, lambda op: not legality(op))
    ops = filter(session.may_rewrite, session.scope.walk())
    left = [op for op in ops if legality(op) is False or (full and legality(op) is None)]
    if not left:
        return
    for op in left:
        session.blame(
            session.tracker.nodes[op].record, f"{session.pass_name} failed, as it must convert this op"
        )
    lines = [f"{session.pass_name} could not convert {counted(len(left), 'op')}:"]
    for op in left[:MOST_OPS_LISTED]:
        reasons = [f"{refusal.pattern} declined: {refusal.reason}" for refusal in session.refusals_of(op)]
        lines += [
            f"  {describe(op)}",
            *(f"    {reason}" for reason in reasons or ["no pattern handles this op"]),
        ]
    if len(left) > MOST_OPS_LISTED:
        lines.append(f"  and {len(left) - MOST_OPS_LISTED} more")
    raise PassError("\n".join(lines))
