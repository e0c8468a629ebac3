"""What each command does. Those that check a program give an exit status."""

import io
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from mlirnb.cli import verdicts
from mlirnb.core.module import shared_op
from mlirnb.debug.check import pairs
from mlirnb.debug.verdict import Verdict
from mlirnb.execution import npz
from mlirnb.execution.entries import find_entry
from mlirnb.execution.trees import leaves
from mlirnb.external.passes import external
from mlirnb.ir.elements import Array
from mlirnb.ir.source import Source
from mlirnb.module import Module, from_source, load, source_of
from mlirnb.support.errors import Error
from mlirnb.trace import Trace

CHECK_OPTIONS = "entry", "seconds", "seed", "tolerance", "compiled"
"""The command line and `check` have the same names for these."""


def source_in(file: str) -> Source:
    if file != "-":
        return source_of(file)
    return Source(io.TextIOWrapper(sys.stdin.buffer, "utf-8").read(), "<stdin>")  # whatever the locale


def _module(file: str) -> Module:
    return from_source(source_in(file)) if file == "-" else load(file)


def _arguments(module: Module, options: Namespace) -> list[Array]:
    if not options.inputs:
        return []
    types = find_entry(shared_op(module), options.entry).function_type.inputs.data
    if not (arguments := npz.load_arguments(options.inputs, types)) and types:
        raise Error(f"{options.inputs} holds no arguments, which must be named in0, in1 and so on")
    return arguments


def check_options(options: Namespace) -> dict[str, Any]:
    """Those that were given."""
    return {name: value for name in CHECK_OPTIONS if (value := getattr(options, name)) is not None}


def wants_proof(options: Namespace) -> bool:
    return options.prove or options.require_proof


def _verdict_on(traced: Trace, arguments: list[Array], options: Namespace) -> Verdict:
    judge = traced.prove if wants_proof(options) else traced.check
    return judge(*arguments, **check_options(options))


def _exit_status(verdict: Verdict, options: Namespace) -> int:
    if options.require_proof and verdict.status == "tested":
        print("mlirnb: a proof is required, and this is only tested", file=sys.stderr)
        return verdicts.EXIT_STATUS["inconclusive"]
    return verdicts.EXIT_STATUS[verdict.status]


def trace(options: Namespace) -> int:
    module = _module(options.file)
    arguments, traced = _arguments(module, options), module.trace(options.pipeline)
    verdict = _verdict_on(traced, arguments, options) if options.check or wants_proof(options) else None
    traced.save(options.output or Path(options.file).with_suffix(".html").name)
    if verdict is not None:
        print(verdicts.report(verdict))
    if traced.error:
        print(f"mlirnb: {traced.error}", file=sys.stderr)
    if verdict is not None:
        return _exit_status(verdict, options)
    return 1 if traced.error else 0


def check(options: Namespace) -> int:
    files, given = [options.before, *filter(None, [options.after])], check_options(options)
    modules = [_module(file) for file in files]
    arguments, error, needs_solver = _arguments(modules[0], options), None, False
    if options.pipeline:
        traced = modules[0].trace(
            external(options.pipeline, options.tool) if options.tool else options.pipeline
        )
        verdict, error = _verdict_on(traced, arguments, options), traced.error
        # A step may be wrong in a way that its pass as a whole hides. No arguments show that to a check.
        needs_solver = bool(verdict.checked) and verdict.checked[0] is not traced
        given |= {"pipeline": options.pipeline, "tool": options.tool}
    else:
        judge = pairs.prove if wants_proof(options) else pairs.check
        verdict = judge(modules[0], modules[-1], *arguments, **given)
    print(verdicts.report(verdict))
    if verdict.status == "wrong" and options.output:
        npz.save_arguments(options.output, verdict.arguments)
        given |= {
            "entry": verdict.entry or options.entry,
            "inputs": options.output,
            "prove": needs_solver or None,
        }
        print(f"To see it again: {verdicts.command(files, given)}")
        if not all(array.flags.c_contiguous for array in verdict.arguments):
            print("An argument has strides, which the file does not keep. The fault may need them.")
    elif verdict.call and verdict.arguments:
        given |= {"inputs": options.inputs, "prove": wants_proof(options) or None, "output": "found.npz"}
        print(f"To save them: {verdicts.command(files, given)}")
    if options.report and (verdict.status == "wrong" or error):
        shows = verdict.report(options.report, tool=options.tool).is_reproduced
        print(
            f"Wrote {options.report}{'' if shows else ', whose notes say why its commands do not show the fault'}."
        )
    return _exit_status(verdict, options)


def run(options: Namespace) -> None:
    module = _module(options.file).apply(options.pipeline)
    arguments = _arguments(module, options)
    before = [argument.tobytes() for argument in arguments]
    results = leaves(module.run(*arguments, entry=options.entry))
    arrays = {f"out{i}": result for i, result in enumerate(results)}
    arrays |= {f"after{i}": array for i, array in enumerate(arguments) if array.tobytes() != before[i]}
    if options.output:
        npz.save(options.output, arrays)
    else:
        sys.stdout.writelines(f"{name} = {array!r}\n" for name, array in arrays.items())


def lab(options: Namespace) -> None:
    from mlirnb.cli.lab import launch  # Jupyter is slow to load, and the commands above do without it.

    launch(options.passed_on, options.parser)


def course(options: Namespace) -> None:
    from mlirnb.cli.course import copy

    copy(options.folder, options.reset)
