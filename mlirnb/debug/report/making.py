"""Makes a report of a verdict: finds its fault again, reduces it, and has it demonstrated."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from numbers import Real
from time import perf_counter

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import BaseTrace, Step
from mlirnb.debug.check.options import Options
from mlirnb.debug.report import demonstrating, failures, faults, recipes, reducing
from mlirnb.debug.report.bug_report import BugReport, Run
from mlirnb.debug.report.commands import without_home
from mlirnb.debug.report.demonstrating import Demonstration
from mlirnb.debug.report.faults import Fault, Suspects
from mlirnb.debug.report.upstream import Tools
from mlirnb.debug.verdict import Verdict
from mlirnb.external.passes import external
from mlirnb.external.tool import Tool, command_of
from mlirnb.support.errors import Error, counted

POSITION = re.compile(r" at .*?:\d+:\d+( \([^()]*\))?")
"""In the user's own file, with its layer and its line of Python."""
FAILED_IN_LOG = re.compile(r"the log says that (?:the tool crashed in )?(\S+)(?: failed|$)", re.MULTILINE)
ON_NOTHING = (
    "It fails even on an empty module, so check the tool's path, the pass's name and its options first."
)
LONGEST_ISSUE = 60_000
TOO_LONG = "This is more text than an issue on GitHub can hold, so attach it as a file."
NOT_REDUCED = "The programs are not reduced, since mlirnb cannot make the second from the first."
GIVE_TOOL = (
    "Given the tool, it tries the pass of that name, and writes commands for mlir-opt and mlir-runner."
)


def _assembled(
    shown: Demonstration, culprit: str, deed: str, findings: Sequence[str], *notes: str
) -> BugReport:
    recipe, real, interpreted = shown[:3]
    first, second = (
        Run(
            recipe.titles[i],
            str(recipe.commands[i]),
            real and real[i].text,
            interpreted and interpreted[i].text,
        )
        for i in (0, 1)
    )
    is_long = sum(map(len, recipe.files.values())) > LONGEST_ISSUE
    return BugReport(
        culprit,
        deed,
        [without_home(POSITION.sub("", finding)) for finding in findings],
        recipe.files,
        (first, second),
        shown.shows,
        list(filter(None, [*shown.notes, *notes, TOO_LONG if is_long else ""])),
        [*([recipe.tools.version()] if recipe.tools else []), f"mlirnb {version('mlirnb')}"],
    )


def _reduction(first: BaseModule, last: BaseModule, is_cut_short: bool) -> str:
    old, new = (sum(1 for _ in shared_op(module).walk()) - 1 for module in (first, last))
    if is_cut_short:
        return (
            f"The program went from {counted(old, 'op')} to {new:,} before the time for reducing it ran out."
        )
    return f"The program was reduced from {counted(old, 'op')} to {new:,}." if new < old else ""


def _fault_in(
    step: Step, verdict: Verdict, trace: BaseTrace, options: Options, tool: Tool | None
) -> Fault | None:
    """With its passes, if they can be run again. The steps before `step` count too, as far as none can run."""
    skipped = {step.index for step in verdict.skipped}
    first = next((index + 1 for index in reversed(range(step.index)) if index not in skipped), 0)
    steps, before, after = range(first, step.index + 1), trace.state(first), trace.state(step.index + 1)
    fault = None
    if trace.recording.runs:
        fault = faults.latest_start(trace, steps, options)
    elif tool and step.pass_name:
        passes = external([trace[index].pass_name for index in steps], tool, refine=False)
        fault = faults.caused_by(Suspects(passes), before, options)
    if fault is None and faults.is_callable(before, options.entry):
        fault = faults.between(before, after, options)
    return fault or faults.between(trace.state(0), after, options)


def _fault_of(verdict: Verdict, trace: BaseTrace, options: Options, tool: Tool | None) -> Fault:
    is_compiled = options.compiled and verdict.step is None
    options = Options(
        verdict.arguments, tolerance=options.tolerance, entry=verdict.entry, library=options.library
    )
    if verdict.step:
        # A proof's fault may have been checked on the two states of its step alone.
        fault = _fault_in(trace[0] if len(trace) == 1 else verdict.step, verdict, trace, options, tool)
    elif not is_compiled or not (
        fault := faults.caused_by(Suspects(), trace.state(len(trace)), replace(options, compiled=True))
    ):
        raise Error(f"no pass is at fault, so there is none to report. {verdict.headline}")
    if fault is None:
        raise Error(
            "the fault does not show again on the verdict's arguments alone, so no program can show it"
        )
    return fault


def _wrong(
    verdict: Verdict, trace: BaseTrace, options: Options, tool: Tool | None, seconds: float
) -> BugReport:
    whole, tools = _fault_of(verdict, trace, options, tool), Tools.beside(command_of(tool)) if tool else None
    deadline = perf_counter() + seconds
    fault = reducing.smallest(whole, deadline)
    is_cut_short, shown = perf_counter() > deadline, demonstrating.of_fault(fault, tools)

    def shows(candidate: Fault) -> bool:
        with suppress(Error):
            return demonstrating.of_fault(candidate, tools).shows
        return False

    if shown.real and not shown.shows and not is_cut_short and shows(whole):
        # What is undefined may show in one program and not in a smaller one. So the commands judge, which is slow.
        fault = reducing.smallest(whole, deadline, shows)
        is_cut_short, shown = perf_counter() > deadline, demonstrating.of_fault(fault, tools)
    findings, step = list(map(str, fault.found.differences)), verdict.step
    if step and step.pass_name and step.pattern != step.pass_name:
        findings.append(f"In the original program, the first wrong rewrite was {step.pattern}.")
    culprit = str(fault.suspects) or (step.pass_name if step else "")
    if culprit:
        deed = "changes what this program does"
    else:
        deed = "The second program is wrong" if step else "The compiled code is wrong"
    if fault.can_shrink:
        return _assembled(
            shown, culprit, deed, findings, _reduction(whole.before, fault.before, is_cut_short)
        )
    is_log = bool(culprit) and not trace.recording.runs
    return _assembled(shown, culprit, deed, findings, NOT_REDUCED, GIVE_TOOL if is_log and not tool else "")


def _failing_passes(trace: BaseTrace, tool: Tool | None) -> tuple[BaseModule, Suspects]:
    if runs := trace.recording.runs:
        position = next(position for position, run in enumerate(runs) if run.has_failed)
        return trace.state(runs[position].first_state), faults.suspects_among(
            runs, position, position, position
        )
    if not (named := FAILED_IN_LOG.match(str(trace.error))):
        raise Error(f"there is no pass to report: {trace.error}")
    if not tool:
        raise Error(f"to report that {named[1]} failed, mlirnb must run it again, so give it the tool")
    return trace.state(len(trace)), Suspects(external(named[1], tool, refine=False))


def _failed(trace: BaseTrace, tool: Tool | None, seconds: float) -> BugReport:
    (module, suspects), deadline = _failing_passes(trace, tool), perf_counter() + seconds
    if (error := failures.failure_of(module, suspects.passes)) is None:
        raise Error(f"{suspects} does not fail when it is run by itself, so no command can show that")
    program = failures.smallest_failing(module, suspects.passes, error, deadline)
    note = _reduction(module, program, perf_counter() > deadline)
    if not (ways := list(recipes.of_failing_passes(program, suspects))):
        raise Error(
            f"{suspects} cannot be copied into a script. It fails on this reduced program:\n{program}"
        )
    error = failures.failure_of(program, suspects.passes) or error
    shown = demonstrating.of_failure(ways, error)
    is_empty = shared_op(program).body.block.is_empty
    deed = f"{'crashes' if shown.real and shown.real[1].has_crashed else 'fails'} on this program"
    return _assembled(shown, str(suspects), deed, failures.gist(error), note, ON_NOTHING if is_empty else "")


def report(verdict: Verdict, tool: Tool | None, seconds: float) -> BugReport:
    if not (isinstance(seconds, Real) and seconds >= 0):
        raise ValueError(f"seconds must be a number from 0 up, not {seconds!r}")
    if verdict.checked:
        trace, options = verdict.checked
        tool = tool or getattr(trace.recording, "tool", None)
        if verdict.status == "wrong":
            return _wrong(verdict, trace, options, tool, seconds)
        if trace.error:
            return _failed(trace, tool, seconds)
    raise Error(f"there is nothing to report: the verdict is {verdict.status}, and no pass failed")
