"""Why a check that found no fault may be inconclusive, and what to do about each."""

from collections.abc import Iterator

from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.examining import Examination
from mlirnb.debug.check.judging import NOT_REPEATABLE
from mlirnb.debug.check.pasting import as_python
from mlirnb.debug.check.search import NOT_MADE_UP
from mlirnb.debug.check.states import States
from mlirnb.debug.check.user_values import NOT_COMPARED, NOT_COPIED
from mlirnb.debug.verdict import Doubt
from mlirnb.ir.elements import to_array
from mlirnb.support.text import duration, shortened

STEADIER = "Pass arguments on which it is more stable, or set tolerance=."
SUPPLY = "Supply a missing function with library=, or check only the passes whose ops mlirnb knows."
ADVICE = {
    ": its semantics ": "Mend them. For operands that the op must not get, raise mlirnb.Undefined.",
    "does not know what it means": "Or check only the passes whose ops mlirnb knows.",
    NOT_MADE_UP: "Pass the arguments to check.",
    NOT_COPIED: "Pass an object that copy.deepcopy can copy.",
    NOT_COMPARED: "Give its class an __eq__ or an __array__, or return a builtin type.",
    NOT_REPEATABLE: "A check needs semantics that keep no state and draw no random numbers.",
    "which cannot become": "A cast needs a number or an array, or an object that has an __array__.",
}
"""By a phrase in the reason why a state cannot run."""
UNSTABLE_EXPECTATION = Doubt(
    "The first state does not give the expected results, but rounding alone could explain nearly any.",
    STEADIER,
)


def _sentence(text: str) -> str:
    line = shortened(text.partition("\n")[0], 400)
    return line if line.endswith((".", "?", "…")) else f"{line}."


def nothing_runs(reason: str) -> Doubt:
    return Doubt(
        f"No state can run: {_sentence(reason)}", "A check needs a func.func or an llvm.func with a body."
    )


def never_ran(name: str, *, can_run: bool) -> Doubt:
    advice = f'Pass arguments that reach it, or check it alone with entry="{name}".'
    return Doubt(
        f"@{name} changed, but never ran.", advice if can_run else "mlirnb runs only func.func and llvm.func."
    )


def about_trace(trace: BaseTrace, start: int) -> Iterator[Doubt]:
    if trace.error:
        advice = "Only the steps before that were compared. Mend it, and check again."
        yield Doubt(f"The pipeline failed: {_sentence(str(trace.error))}", advice)
    if start:
        steps = "Step 0 was" if start == 1 else f"Steps 0 to {start - 1} were"
        reason = f"{steps} not compared, since the input is missing or cannot run."
        yield Doubt(
            reason, "A check needs a function in it. For a log, give it as load_dumps(path, start=module)."
        )


def _state(states: States, number: int) -> str:
    names = {
        states.last + 1: "the compiled code",
        states.last: "the last state",
        states.start: "the first state",
    }
    return names.get(number, f"the state after step {number - 1}")


def _spells_nan(states: States) -> bool:
    """Whether the program has NaN as a constant, and so means it."""
    ops = (op for state in (states.first, states.last_read) for op in state.module.walk())
    constants = (to_array(attribute) for op in ops for attribute in op.properties.values())
    return any(x is not None and x.size and x.flat[0] != x.flat[0] and (x != x).all() for x in constants)


def _about_time(examination: Examination) -> Iterator[Doubt]:
    states, limit = examination.states, duration(examination.judge.seconds)
    for number, trial in sorted(examination.tally.outran.items())[:1]:
        texts = as_python(trial.arguments)
        on = f" on {shortened(', '.join(texts), 200)}" if texts else ""
        reason = f"In {_state(states, number)}, @{examination.name} did not end within {limit}{on}."
        if number != states.start:
            reason += " The first state did."
        yield Doubt(reason, "It may loop for ever. If it is only slow, allow more with seconds=.")


def _about_an_end(examination: Examination, number: int) -> Doubt | None:
    """The states between the first and the last need not run."""
    states, tally = examination.states, examination.tally
    subject = f"In {_state(states, number)}, @{examination.name}"
    if number in tally.cannot_run:
        why = tally.cannot_run[number]
        advice = next((advice for phrase, advice in ADVICE.items() if phrase in why), SUPPLY)
        problem = "cannot be judged" if NOT_COMPARED in why or NOT_REPEATABLE in why else "cannot run"
        return Doubt(f"{subject} {problem}: {_sentence(why)}", advice)
    if number in tally.too_large and not tally.compared[number]:
        return Doubt(
            f"{subject} cannot run: {_sentence(tally.too_large[number])}",
            "Check a smaller program, or pass smaller arguments.",
        )
    if tally.said_nothing[number] > tally.compared[number]:
        if why := tally.why_nothing.get(number):
            return Doubt(f"{subject} cannot be judged: {_sentence(why)}", "Pass arguments that avoid this.")
        return Doubt(f"{subject} gives other results, but rounding alone could explain nearly any.", STEADIER)
    return None


def about(examination: Examination) -> Iterator[Doubt]:
    states, tally, first = examination.states, examination.tally, examination.first
    ends = dict.fromkeys((states.start, states.last, states.last + 1))
    found = [
        *filter(None, (_about_an_end(examination, number) for number in ends)),
        *_about_time(examination),
    ]
    yield from found
    for name in sorted(tally.unseen_effects - states.first.seen_to_act):
        reason = f"{name} has no result, and neither printed nor refused anything, so what it does was not compared."
        yield Doubt(reason, "Let its semantics print what it does, or declare it Pure if it does nothing.")
    if first is None:
        if not found:
            reason = (
                f"No made-up arguments suit @{examination.name}. The first gave: {_sentence(tally.refusal)}"
            )
            yield Doubt(reason, "Pass some to check.")
    elif not tally.with_numbers and (
        examination.is_given or (first.trial.arguments and not _spells_nan(states))
    ):
        reason = f"All results of @{examination.name} were NaN, which would hide nearly any fault."
        yield Doubt(reason, "Pass arguments that give numbers.")
