"""What a verdict says of the trials that were run, and of all that they leave open."""

from collections.abc import Iterator, Sequence

import numpy as np

from mlirnb.debug.check.behaviour import PRINTED_TEXT, Trial
from mlirnb.debug.check.examining import Examination
from mlirnb.debug.check.made_up import CALLS
from mlirnb.debug.check.pasting import as_python
from mlirnb.debug.check.states import States
from mlirnb.debug.verdict import Doubt
from mlirnb.dialects.elements import to_array
from mlirnb.errors import counted
from mlirnb.text import duration, shortened

MOST_NAMED = 4


def listed(names: Sequence[str]) -> str:
    rest = [f"{len(names) - MOST_NAMED} more"] * (len(names) > MOST_NAMED)
    *others, last = [*names[:MOST_NAMED], *rest]
    return f"{', '.join(others)} and {last}" if others else last


def functions(names: Sequence[str]) -> str:
    return listed([f"@{name}" for name in names])


def sentence(text: str) -> str:
    line = shortened(text.partition("\n")[0], 400)
    return line if line.endswith((".", "?", "…")) else f"{line}."


def arguments_text(trial: Trial) -> str:
    texts = as_python(trial.arguments)
    return "*verdict.arguments" if texts is None else ", ".join(texts)


def _state_name(states: States, number: int) -> str:
    if number > states.last:
        return "the compiled code"
    return "the first state" if number == states.start else "the last state"


def _spells_nan(states: States) -> bool:
    """Whether the program has NaN as a constant, and so means it."""
    ops = (op for state in (states.first, states.last_read) for op in state.module.walk())
    constants = (to_array(attribute) for op in ops for attribute in op.properties.values())
    return any(x is not None and x.size and x.flat[0] != x.flat[0] and (x != x).all() for x in constants)


def doubts_about(examination: Examination) -> Iterator[Doubt]:
    states, tally, name = examination.states, examination.tally, f"@{examination.name}"
    ends = [states.start, *states.ends[-1:], *[states.last + 1] * examination.effort.compiled]
    for number in ends:
        state = _state_name(states, number)
        if number in tally.cannot_run:
            advice = "End the pipeline before the ops that mlirnb lacks, or supply a function with library=."
            yield Doubt(f"In {state}, {name} cannot run: {sentence(tally.cannot_run[number])}", advice)
        elif trial := tally.outran.get(number):
            texts = as_python(trial.arguments)
            on = f" on ({shortened(', '.join(texts), 200)})" if texts else ""
            hint = ", where the first state did. It may never end" * (number != states.start)
            reason = (
                f"In {state}, {name} did not end within {duration(examination.effort.seconds)}{on}{hint}."
            )
            yield Doubt(reason, "If it is only slow, allow more with seconds=.")
        elif number in tally.too_large and not tally.compared[number]:
            yield Doubt(
                f"In {state}, {name} cannot run: {sentence(tally.too_large[number])}",
                "Pass smaller arguments.",
            )
        elif number == states.start and examination.first is None:
            reason = f"No made-up arguments suit {name}. The first gave: {sentence(tally.failure)}"
            yield Doubt(reason, "Pass some to check.")
        elif tally.said_nothing[number] > tally.compared[number]:
            reason = f"In {state}, {name} gives other results, but rounding alone could explain nearly any."
            yield Doubt(reason, "Pass arguments on which it is more stable, or set tolerance=.")
        else:
            continue
        return
    is_meant = not examination.is_given and (not examination.first.trial.arguments or _spells_nan(states))  # pyright: ignore
    if tally.inputs and not tally.with_numbers and not is_meant:
        yield Doubt(
            f"All results of {name} were NaN, which would hide nearly any fault.",
            "Pass arguments that give numbers.",
        )


def remarks_about(states: States, examinations: Sequence[Examination]) -> Iterator[str]:
    made_up, tallies = states.setting.made_up, [examination.tally for examination in examinations]
    if names := [*made_up.functions, *made_up.globals]:
        yield f"The behaviour of {functions(names)} was made up. Supply a function with library=."
    if flags := sorted(set().union(*(tally.untracked for tally in tallies))):
        yield f"Long loops ran as native code, where it goes unseen if they break {listed(flags)}."
    if any(tally.assumes_apart for tally in tallies):
        yield "A later state marks arguments llvm.noalias, so buffers that overlap were not compared."
    for examination in examinations:
        arrays = examination.first.behaviour.arrays.items() if examination.first else ()
        if free := [name for name, seen in arrays if seen.undefined is not None and seen.undefined.any()]:
            yield f"In the first state, {listed(free)} of @{examination.name} can be poison or never written. Such elements may become anything."


def _things(examinations: Sequence[Examination]) -> str:
    behaviours = [examination.first.behaviour for examination in examinations if examination.first]
    names = [name for behaviour in behaviours for name in behaviour.arrays]
    counts = {
        "result": sum(name.startswith("result") for name in names),
        "buffer": sum(name.startswith(("argument", "the global")) and " call " not in name for name in names),
    }
    things = [counted(count, noun) for noun, count in counts.items() if count]
    things += ["what is printed"] * any(b.outline[PRINTED_TEXT] != "''" for b in behaviours)
    things += ["the calls of declared functions"] * any(b.outline[CALLS] != "empty" for b in behaviours)
    return listed(things) if things else "only whether it fails"


def summary(states: States, examinations: Sequence[Examination]) -> str:
    if not (ran := [examination for examination in examinations if examination.first]):
        return "Nothing was compared."
    numbers = {states.start}.union(*(examination.tally.compared for examination in ran))
    native = " and the compiled code" * (states.last + 1 in numbers)
    count = f"{len(numbers - {states.last + 1}):,} of {counted(states.last + 1, 'state')}{native}"
    effort, made_up = ran[0].effort, sum(e.tally.inputs for e in ran if not e.is_given)
    inputs = ["the given arguments"] * any(e.is_given for e in ran)
    inputs += [f"{counted(made_up, 'input')} made from seed {effort.seed}"] * bool(made_up)
    error = max(examination.first.largest_error for examination in ran)  # pyright: ignore
    bound = (
        "its own rounding explains"
        if effort.tolerance is None
        else f"a tolerance of {effort.tolerance:g} allows"
    )
    arrays = (seen.values for e in ran for seen in e.first.behaviour.arrays.values())  # pyright: ignore
    floats = f" Floats may differ from the first state's as far as {bound}" * any(
        np.asarray(x).dtype.kind not in "biuO" for x in arrays
    )
    floats += f"; on the first input, those that passed did by up to {error:.2g}" * bool(error) + "." * bool(
        floats
    )
    of = functions([examination.name for examination in ran])
    return f"Compared {_things(ran)} of {of} in {count}, on {listed(inputs)}.{floats}"
