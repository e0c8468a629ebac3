"""The command line."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mlirnb.course import copy_course
from mlirnb.errors import Error
from mlirnb.execution import npz
from mlirnb.execution.boundary import find_entry
from mlirnb.module import Module, load, parse


def _module(options: argparse.Namespace) -> Module:
    if options.file != "-":
        return load(options.file)
    return parse(io.TextIOWrapper(sys.stdin.buffer, "utf-8").read(), "<stdin>")  # whatever the locale


def _opt(options: argparse.Namespace) -> None:
    text = str(_module(options).apply(options.pipeline))
    if options.output:
        options.output.write_text(text, encoding="utf-8")
    else:
        sys.stdout.write(text)


def _trace(options: argparse.Namespace) -> None:
    trace = _module(options).trace(options.pipeline)
    verdict = trace.check() if options.check else None
    trace.save(options.output or Path(options.file).with_suffix(".html").name)
    if trace.error or (verdict is not None and not verdict.ok):
        raise trace.error or Error(repr(verdict))


def _run(options: argparse.Namespace) -> None:
    module = _module(options).apply(options.pipeline)
    types = find_entry(module._op, options.entry).function_type.inputs.data
    arguments = npz.load_arguments(options.inputs, types) if options.inputs else []
    before = [argument.tobytes() for argument in arguments]
    returned = module.run(*arguments, entry=options.entry)
    results = () if returned is None else returned if isinstance(returned, tuple) else (returned,)
    arrays = {f"out{i}": result for i, result in enumerate(results)}
    arrays |= {f"after{i}": array for i, array in enumerate(arguments) if array.tobytes() != before[i]}
    if options.output:
        npz.save(options.output, arrays)
    else:
        sys.stdout.writelines(f"{name} = {array!r}\n" for name, array in arrays.items())


def _lab(options: argparse.Namespace) -> None:
    from jupyterlab.labapp import LabApp

    # In this process, so that Ctrl-C and the exit status are JupyterLab's own on every system.
    LabApp.launch_instance([str(copy_course(options.folder)), *options.passed_on])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mlirnb", description="Step through MLIR passes, and run every state.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(action=action)
        return added

    def on_a_file(name: str, action: Any, summary: str, output: str) -> argparse.ArgumentParser:
        added = command(name, action, summary)
        added.add_argument("file", metavar="FILE", help="MLIR text, or - for standard input")
        added.add_argument(
            "-p", "--pipeline", default="", help='passes to apply, such as "lower-tosa,lower-to-loops"'
        )
        added.add_argument("-o", "--output", type=Path, help=output)
        return added

    lab = command(
        "lab", _lab, "open the course in JupyterLab; options such as --port=8890 are passed on to it"
    )
    course = command(
        "course", lambda options: print(copy_course(options.folder)), "copy the course, never over your edits"
    )
    for copying in (lab, course):
        copying.add_argument(
            "folder", nargs="?", type=Path, default=Path("mlirnb-notebooks"), help="where to keep your copy"
        )
    on_a_file("opt", _opt, "apply passes and print the result", "write here instead of printing")
    trace = on_a_file(
        "trace", _trace, "save every step as one HTML page", "the page, if not FILE's name with .html"
    )
    trace.add_argument(
        "--check", action="store_true", help="mark the first step that changes the program's results"
    )
    run = on_a_file(
        "run", _run, "apply passes and run the result", "save the results in this .npz, as out0, out1…"
    )
    run.add_argument("--inputs", type=Path, help="an .npz file that holds the arguments as in0, in1…")
    run.add_argument("--entry", help="the function to run, if not main or the only public one")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # On Windows, a pipe or a file would get a legacy code page.
    parser = _parser()
    options, options.passed_on = parser.parse_known_args(arguments)
    if options.passed_on and options.action is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(options.passed_on)}")
    try:
        options.action(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # As after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (Error, OSError, UnicodeError) as error:
        named = isinstance(error, OSError) and error.filename
        print(f"mlirnb: {f'{error.filename}: {error.strerror}' if named else error}", file=sys.stderr)  # pyright: ignore
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
