"""Runs a fault's program in the interpreter and by its commands, and says only what that showed."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from typing import NamedTuple

from mlirnb.core.module import BaseModule
from mlirnb.debug.report import recipes
from mlirnb.debug.report.commands import SECONDS, Outcome, clipped, without_home
from mlirnb.debug.report.failures import is_told_in
from mlirnb.debug.report.faults import Fault
from mlirnb.debug.report.harness import with_main
from mlirnb.debug.report.recipes import AFTER, BEFORE, PROGRAM, Recipe
from mlirnb.debug.report.upstream import Tools
from mlirnb.execution.library import Functions
from mlirnb.reference.budget import OutOfTime, within
from mlirnb.support.errors import PassError, RunError

Outcomes = tuple[Outcome, Outcome]
"""Without the faulty pass, and with it."""

VARYING = re.compile(r"-?nan bits=-?\d+|base@ = \S+")
"""All NaNs are alike, and so are all addresses."""
BITS = re.compile(r" bits=-?\d+")

REPRODUCED = "Both commands were run, and the outputs are theirs."
NOT_SHOWN = "Both commands were run, and the fault does not show in their outputs."
BROKEN = "Both commands were run, but one fails for another reason, so they do not show the fault."
NOT_RUN = (
    "The commands were not run, since mlir-opt, mlir-runner and their libraries were not found beside the tool. "
    "Set LLVM_ROOT to the folder that holds their bin and lib."
)
UNDEFINED = "The fault adds undefined behaviour or poison, which a machine may turn into the right numbers."
IN_LOWERING = "The interpreter shows it, so the lowering may have the same fault, or may hide it."
GONE = "With a main around the function, the interpreter does not show it either."
MAIN_DISTURBS = (
    "The pass does otherwise once there is a main, so that was added to its input and to its output."
)


class Demonstration(NamedTuple):
    recipe: Recipe
    real: Outcomes | None
    """Of its commands, if they were run."""
    interpreted: Outcomes | None
    shows: bool
    notes: list[str]


def _interpreted(module: BaseModule, library: Functions | None) -> Outcome:
    with redirect_stdout(io.StringIO()) as printed:
        try:
            with within(SECONDS):
                module.run(entry="main", library=library)
        except (RunError, OutOfTime) as error:
            message = without_home(str(error)) or f"it was stopped after {SECONDS} s"
            return Outcome(f"{clipped(printed.getvalue())}\nerror: {message}".lstrip(), 0)
    return Outcome(clipped(printed.getvalue()))


def _differing(outcomes: Outcomes) -> set[int]:
    """The positions of the words that differ, or -1 if they do not line up."""
    first, second = (VARYING.sub("any any", outcome.text).split() for outcome in outcomes)
    return {i for i, (a, b) in enumerate(zip(first, second)) if a != b} if len(first) == len(second) else {-1}


def _is_broken(recipe: Recipe, real: Outcomes, interpreted: Outcomes) -> bool:
    """Whether a command failed other than by running the faulty program."""
    if real[0].has_failed or not real[1].has_failed:
        return real[0].has_failed
    is_at_the_end = real[1].failed_stage == len(recipe.commands[1].stages) - 1
    is_expected = real[1].has_crashed or (interpreted[1].has_failed and recipe.tools is None)
    return not (is_at_the_end and is_expected)


def _shows(recipe: Recipe, real: Outcomes, interpreted: Outcomes) -> bool:
    """Two lowerings may also differ in a last bit that has nothing to do with the fault."""
    found, wanted = _differing(real), _differing(interpreted)
    is_elsewhere = bool(wanted) and -1 not in found | wanted and not found & wanted
    is_astray = recipe.is_detour and BITS.sub("", real[0].text) != BITS.sub("", interpreted[0].text)
    return bool(found) and not (is_elsewhere or is_astray or _is_broken(recipe, real, interpreted))


def _first_that(
    shows: Callable[[Recipe, Outcomes], bool], ways: Sequence[Recipe]
) -> tuple[Recipe, Outcomes, bool]:
    """If none does, the very first."""
    tried = []
    for recipe in ways:
        real = recipe.commands[0].run(recipe.files), recipe.commands[1].run(recipe.files)
        if shows(recipe, real):
            return recipe, real, True
        tried.append((recipe, real, False))
    return tried[0]


def _of_two_programs(fault: Fault, tools: Tools | None) -> Demonstration:
    states = [with_main(fault.before, fault, BEFORE), with_main(fault.after, fault, AFTER)]
    return _demonstrated(fault, states, list(recipes.of_two_programs(states, tools)))


def of_fault(fault: Fault, tools: Tools | None) -> Demonstration:
    """`tools` are for a fault whose passes name none."""
    if not fault.can_shrink:
        return _of_two_programs(fault, tools)
    program, suspects = with_main(fault.before, fault, PROGRAM), fault.suspects
    if fault.options.compiled:
        shown = _demonstrated(fault, [program, program], [recipes.of_compiling(program)])
        return shown._replace(
            interpreted=None, notes=shown.notes[:1]
        )  # The first command is the interpreter.
    with suppress(PassError):
        states = [program.apply(list(passes)) for passes in (suspects.setup, suspects.passes)]
        shown = _demonstrated(fault, states, list(recipes.of_wrong_passes(program, states, suspects, tools)))
        if GONE not in shown.notes:
            return shown
    shown = _of_two_programs(fault, recipes.tools_of(suspects.passes) or tools)
    return shown._replace(notes=[*shown.notes, MAIN_DISTURBS])


def _demonstrated(fault: Fault, states: Sequence[BaseModule], ways: Sequence[Recipe]) -> Demonstration:
    interpreted = (
        _interpreted(states[0], fault.options.library),
        _interpreted(states[1], fault.options.library),
    )
    recipe, real, shows, status = ways[0], None, False, NOT_RUN
    if not recipe.tools or recipe.tools.folder:
        recipe, real, shows = _first_that(lambda way, real: _shows(way, real, interpreted), ways)
        status = REPRODUCED if shows else BROKEN if _is_broken(recipe, real, interpreted) else NOT_SHOWN
    if fault.is_undefined:
        reason = UNDEFINED
    elif not shows and not _differing(interpreted):
        reason = GONE
    else:
        reason = IN_LOWERING if status == NOT_SHOWN else ""
    return Demonstration(recipe, real, None if shows else interpreted, shows, [status, reason, recipe.note])


def of_failure(ways: Sequence[Recipe], error: PassError) -> Demonstration:
    def fails_alike(_: Recipe, real: Outcomes) -> bool:
        return not real[0].has_failed and real[1].has_failed and is_told_in(error, real[1].text)

    recipe, real, shows = _first_that(fails_alike, ways)
    has_failed = real[0].has_failed or real[1].has_failed
    return Demonstration(
        recipe, real, None, shows, [REPRODUCED if shows else BROKEN if has_failed else NOT_SHOWN]
    )
