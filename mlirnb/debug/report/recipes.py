"""The ways to show a fault in a shell, the most direct first: files, and a command without the pass and with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.debug.report.commands import Command
from mlirnb.debug.report.faults import Suspects
from mlirnb.debug.report.scripts import pipeline_text, script_text
from mlirnb.debug.report.upstream import Tools, lowering_of
from mlirnb.external.passes import ExternalPass
from mlirnb.ir.names import op_name
from mlirnb.ir.registry import dialect_names
from mlirnb.rewrite.passes import Pass

PROGRAM, SCRIPT, BEFORE, AFTER = "bug.mlir", "bug.py", "before.mlir", "after.mlir"
DETOURS = {
    "--convert-math-to-libm": "calls the C library for math ops",
    "--inline --canonicalize": "folds the call to constants",
}
"""Flags that may take the first command around a fault that the lowering has too, and what they do."""
NO_SCRIPT = "The pass could not be copied into a script, so the second file is what it made of the first."


@dataclass(frozen=True)
class Recipe:
    files: dict[str, str]
    commands: tuple[Command, Command]
    titles: tuple[str, str] = "Without the pass", "With the pass"
    tools: Tools | None = None
    """`None` if the commands need only mlirnb."""
    note: str = ""
    is_detour: bool = False


def tools_of(passes: Sequence[Pass]) -> Tools | None:
    """If one external tool runs them all."""
    commands = {tuple(pass_.command) if isinstance(pass_, ExternalPass) else () for pass_ in passes}
    return Tools.beside(command) if len(commands) == 1 and (command := commands.pop()) else None


def _applying(tools: Tools, passes: Sequence[Pass], module: BaseModule) -> list[str]:
    pipelines = [pass_.nested_pipeline for pass_ in passes if isinstance(pass_, ExternalPass)]
    is_foreign = any(op_name(op).partition(".")[0] not in dialect_names() for op in shared_op(module).walk())
    return [*tools.applying(",".join(pipelines)), *["--allow-unregistered-dialect"] * is_foreign]


def _running(tools: Tools, states: Sequence[BaseModule]) -> list[list[str]]:
    prints_memrefs = any(name in str(state) for state in states for name in ("@printMemref", "@verifyMemRef"))
    return tools.running(lowering_of(map(shared_op, states)), prints_memrefs=prints_memrefs)


def _with_detours(recipe: Recipe, tools: Tools) -> Iterator[Recipe]:
    yield recipe
    right, wrong = recipe.commands
    *setup, lowering, runner = right.stages
    for flags, deed in DETOURS.items():
        detour = replace(right, stages=[*setup, [lowering[0], *flags.split(), *lowering[1:]], runner])
        note = f"The usual lowering has the same fault, so the first command {deed}."
        yield replace(recipe, commands=(detour, wrong), note=note, is_detour=True)


def of_two_programs(states: Sequence[BaseModule], tools: Tools | None) -> Iterator[Recipe]:
    files = {BEFORE: str(states[0]), AFTER: str(states[1])}
    first, second = (
        Command(_running(tools, states), file) if tools else Command([["mlirnb", "run", file]])
        for file in files
    )
    recipe = Recipe(files, (first, second), ("Before", "After"), tools)
    yield from _with_detours(recipe, tools) if tools else [recipe]


def of_compiling(program: BaseModule) -> Recipe:
    codes = (f'import mlirnb; mlirnb.load("{PROGRAM}").{how}()' for how in ("run", "compile()"))
    first, second = (Command([["python", "-c", code]]) for code in codes)
    return Recipe({PROGRAM: str(program)}, (first, second), ("Interpreted", "Compiled"))


def _in_mlirnb(program: BaseModule, suspects: Suspects, action: str) -> Iterator[Recipe]:
    files, texts = {PROGRAM: str(program)}, [pipeline_text(x) for x in (suspects.setup, suspects.passes)]
    if None not in texts:
        first, second = (Command([["mlirnb", action, PROGRAM, *(["-p", x] if x else [])]]) for x in texts)
        yield Recipe(files, (first, second))
    elif script := script_text(suspects.setup, suspects.faulty, PROGRAM, runs=action == "run"):
        first, second = (Command([["python", SCRIPT, word]]) for word in ("without", "with"))
        yield Recipe(files | {SCRIPT: script}, (first, second))


def of_wrong_passes(
    program: BaseModule, states: Sequence[BaseModule], suspects: Suspects, given: Tools | None
) -> Iterator[Recipe]:
    """`states` are the program without the faulty passes, and with them."""
    if (tools := tools_of(suspects.passes)) is None:
        if given:
            yield from of_two_programs(states, given)
        else:
            yield from _in_mlirnb(program, suspects, "run")
            yield replace(next(of_two_programs(states, None)), note=NO_SCRIPT)
        return
    running = _running(tools, states)
    setup = [_applying(tools, suspects.setup, program)] if suspects.setup else []
    wrong = Command([_applying(tools, suspects.passes, program), *running], PROGRAM)
    recipe = Recipe({PROGRAM: str(program)}, (Command([*setup, *running], PROGRAM), wrong), tools=tools)
    yield from _with_detours(recipe, tools)


def of_failing_passes(program: BaseModule, suspects: Suspects) -> Iterator[Recipe]:
    if (tools := tools_of(suspects.passes)) is None:
        yield from _in_mlirnb(program, suspects, "opt")
        return
    first, second = (
        Command([_applying(tools, x, program)], PROGRAM) for x in (suspects.setup, suspects.passes)
    )
    yield Recipe({PROGRAM: str(program)}, (first, second), tools=tools)
