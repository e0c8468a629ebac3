"""What a verdict says of the trials that were run."""

from collections.abc import Iterator, Sequence

from mlirnb.analysis.effects import effect_of
from mlirnb.debug.check.behaviour import Behaviour
from mlirnb.debug.check.examining import Examination
from mlirnb.debug.check.refinement import Baseline
from mlirnb.ir.elements import holds_integers
from mlirnb.support.errors import counted

MOST_NAMED = 4


def _listed(names: Sequence[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} more"]
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _symbols(names: Sequence[str]) -> str:
    return _listed([f"@{name}" for name in names])


def _about_user_ops(examinations: Sequence[Examination]) -> Iterator[str]:
    ops = examinations[0].states.first.user_ops
    if names := sorted({op.name for op in ops if effect_of(op) != "none"}):
        yield f"Of {_listed(names)}, which may have effects, only results, buffers and printed text were compared."
    reasons = (why for examination in examinations for why in examination.tally.why_nothing.values())
    if ops and (why := next(reasons, None)):
        yield f"Some inputs could not be judged: {why}."


def remarks(examinations: Sequence[Examination], left_out: Sequence[str]) -> Iterator[str]:
    """`left_out` are the changed functions that `entry=` kept from running."""
    states, tallies = examinations[0].states, [examination.tally for examination in examinations]
    if not states.changes.affected and all(tally.compared[states.last] for tally in tallies):
        yield "No function is changed in the end."
    if left_out:
        yield f"{_symbols(left_out)} changed too, and did not run. Leave out entry= to check all that changed."
    if names := [*states.setting.made_up.functions, *states.setting.made_up.globals]:
        yield f"The behaviour of {_symbols(names)} was made up. A function can be supplied with library=."
    if flags := sorted({flag for tally in tallies for flag in tally.untracked}):
        yield f"Long loops ran as native code, where poison from {_listed(flags)} goes unseen."
    if any(tally.assumes_noalias for tally in tallies):
        yield "A later state marks arguments llvm.noalias, so buffers that overlap were not compared."
    yield from _about_user_ops(examinations)
    for examination in examinations:
        arrays = examination.first.behaviour.arrays.items() if examination.first else ()
        if free := [name for name, seen in arrays if seen.undefined is not None and seen.undefined.any()]:
            where = f"{_listed(free)} of @{examination.name}"
            yield f"The first state leaves elements of {where} poison or unwritten, so those may become anything."


def _things(behaviours: Sequence[Behaviour]) -> str:
    counts = {"result": sum(b.results for b in behaviours), "buffer": sum(b.buffers for b in behaviours)}
    things = [counted(count, noun) for noun, count in counts.items() if count]
    if any(b.printed for b in behaviours):
        things.append("what is printed")
    if any(b.calls for b in behaviours):
        things.append("the calls of declared functions")
    return _listed(things) if things else "only whether it fails"


def _closeness(baselines: Sequence[Baseline], has_user_ops: bool) -> str:
    arrays = (seen.values for baseline in baselines for seen in baseline.behaviour.arrays.values())
    if all(map(holds_integers, arrays)):
        return ""
    tolerance, error = baselines[0].tolerance, max(baseline.largest_error for baseline in baselines)
    if tolerance is not None:
        bound = f"a tolerance of {tolerance:g} allows"
    elif has_user_ops:
        bound = "rounding in the first state or in its lowering explains"
    else:
        bound = "the first state's rounding explains"
    if tolerance is None and (stated := baselines[0].stated_error):
        bound += f", or by the stated {stated:g} of the largest element"
    seen = f": on the first input, those that passed were up to {error:.2g} apart" if error else ""
    zeros = " A zero that your op gives may have either sign." if has_user_ops else ""
    return f" Floats may differ as far as {bound}{seen}.{zeros}"


def summary(examinations: Sequence[Examination]) -> str:
    if not (ran := [examination for examination in examinations if examination.first]):
        return "Nothing was compared."
    states, baselines = ran[0].states, [examination.first for examination in ran if examination.first]
    numbers = {states.start, *(number for examination in ran for number in examination.tally.compared)}
    where = f"{len(numbers - {states.last + 1}):,} of {counted(states.last + 1, 'state')}"
    if states.last + 1 in numbers:
        where += " and the compiled code"
    made_up = sum(examination.tally.inputs for examination in ran if not examination.is_given)
    inputs = ["the given arguments"] if ran[0].is_given else []
    if made_up:
        inputs.append(f"{counted(made_up, 'input')} made from seed {ran[0].options.seed}")
    what = f"{_things([baseline.behaviour for baseline in baselines])} of {_symbols([e.name for e in ran])}"
    return f"Compared {what} in {where}, on {_listed(inputs)}.{_closeness(baselines, bool(states.first.user_ops))}"
