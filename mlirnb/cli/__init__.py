"""The command line: its options, and how it reports errors."""

import argparse
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

from mlirnb.cli import commands
from mlirnb.cli.opt import flags
from mlirnb.cli.opt.command import opt
from mlirnb.cli.verdicts import with_options
from mlirnb.support.errors import Error

INPUTS = "an .npz file that holds the arguments as in0, in1…"
FOLDER = "where to keep your copy, if not the one that you are in or mlirnb-notebooks"


def _number(kind: type, is_allowed: Callable[[Any], bool], wanted: str) -> Callable[[str], Any]:
    def read(text: str) -> Any:
        with suppress(ValueError):
            if is_allowed(number := kind(text)):
                return number
        raise argparse.ArgumentTypeError(f"must be {wanted}, not {text!r}")

    return read


def _add_check_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--prove", action="store_true", help="ask a solver about every input, and test what it cannot prove")
    add("--require-proof", action="store_true", help="as --prove, but exit with 3 if it is only tested")
    add("--inputs", type=Path, help=f"{INPUTS}, in place of a search")
    add("--entry", help="check only this function")
    add(
        "--seconds",
        type=_number(float, lambda x: 0 < x < inf, "a positive number"),
        help="search this long; with --prove, the solver's time",
    )
    add("--seed", type=_number(int, lambda x: x >= 0, "a whole number from 0 up"), help="search other inputs")
    add(
        "--tolerance",
        type=_number(float, lambda x: 0 <= x < inf, "a number from 0 up"),
        help="the relative error that floats may have",
    )
    add("--compiled", action="store_true", default=None, help="compare the last state's native code too")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mlirnb", description="Step through MLIR passes, and run every state.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Any, summary: str) -> argparse.ArgumentParser:
        added = subparsers.add_parser(name, help=summary, description=summary)
        added.set_defaults(action=action, parser=added)
        return added

    def on_a_file(name: str, action: Any, summary: str, output: str) -> argparse.ArgumentParser:
        added = command(name, action, summary)
        added.add_argument("file", metavar="FILE", help="MLIR text, or - for standard input")
        added.add_argument(
            "-p", "--pipeline", default="", help='passes to apply, such as "lower-tosa,lower-to-loops"'
        )
        added.add_argument("-o", "--output", type=Path, help=output)
        return added

    # Only JupyterLab knows which of its options take a value, so `lab` finds its own path among them.
    lab = command("lab", commands.lab, "open the course, or a notebook, in JupyterLab")
    lab.usage = "%(prog)s [DIR | NOTEBOOK] [OPTION ...]"
    lab.epilog = f"DIR is {FOLDER}. Options such as --port 8890 go to JupyterLab, and --help-all lists them."
    course = command("course", commands.course, "copy or update the course, never over your edits")
    course.add_argument("folder", metavar="DIR", nargs="?", type=Path, help=FOLDER)
    course.add_argument(
        "--reset",
        metavar="NOTEBOOK",
        action="append",
        default=[],
        help="get a fresh copy of this file, and keep yours beside it",
    )
    flags.add_to(command("opt", opt, "apply passes and print the result, with mlir-opt's flags"))
    trace = on_a_file(
        "trace", commands.trace, "save every step as one HTML page", "the page, if not FILE's name with .html"
    )
    trace.add_argument(
        "--check",
        action="store_true",
        help="find the first wrong step; exit with 1 if there is one, 3 if inconclusive",
    )
    _add_check_options(trace)
    check = command("check", commands.check, "compare two programs; exit with 1 if wrong, 3 if inconclusive")
    check.add_argument("before", metavar="BEFORE", help="MLIR text, or - for standard input")
    check.add_argument("after", metavar="AFTER", nargs="?", help="likewise; -p and --compiled do not need it")
    check.add_argument("-p", "--pipeline", help="check these passes on BEFORE, in place of a second file")
    check.add_argument(
        "--tool", help="a program like mlir-opt, to run the passes and for a report's commands"
    )
    check.add_argument("--report", type=Path, help="write a bug report of a fault to this Markdown file")
    check.add_argument("-o", "--output", type=Path, help="save the arguments that show a fault in this .npz")
    _add_check_options(check)
    run = on_a_file(
        "run",
        commands.run,
        "apply passes and run the result",
        "save the results in this .npz, as out0, out1…",
    )
    run.add_argument("--inputs", type=Path, help=INPUTS)
    run.add_argument("--entry", help="the function to run, if not main or the only public one")
    return parser


def _mistake_in(options: argparse.Namespace) -> str | None:
    """One that argparse cannot see."""
    if options.passed_on and options.action is not commands.lab:
        return f"unrecognized arguments: {' '.join(options.passed_on)}"
    if options.action is commands.check and not (options.after or options.pipeline or options.compiled):
        return "give a second file, passes with -p, or --compiled to compare the first with its native code"
    if options.action is commands.check and options.after and options.pipeline:
        return "give a second file or -p, but not both"
    if options.action is commands.check and options.tool and not (options.pipeline or options.report):
        return "--tool needs -p or --report"
    if options.action is commands.check and options.before == options.after == "-":
        return "only one of the two files can be standard input"
    if options.action in (commands.check, commands.trace) and options.require_proof and options.compiled:
        return "--require-proof cannot go with --compiled, since native code is only ever tested"
    if options.action is commands.trace and not (options.check or commands.wants_proof(options)):
        given = list(commands.check_options(options))
        if options.inputs:
            given.append("inputs")
        return f"--{given[0]} needs --check or --prove" if given else None
    return None


def _options(arguments: Sequence[str]) -> argparse.Namespace:
    if list(arguments[:1]) == ["opt"]:
        # argparse would read -one-shot-bufferize as -o with a file.
        return flags.parse(_parser().parse_args(["opt"]).parser, arguments[1:])
    options, unknown = _parser().parse_known_args(arguments)
    options.passed_on = unknown
    files = [word for word in options.passed_on if word == "-" or not word.startswith("-")]
    if options.action is commands.check and not options.after and files:
        # argparse gives up on an optional file once an option comes before it.
        options.after = files[0]
        options.passed_on.remove(files[0])
    if mistake := _mistake_in(options):
        options.parser.error(mistake)
    return options


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # On Windows, a pipe or a file would get a legacy code page.
    options = _options(sys.argv[1:] if arguments is None else arguments)
    try:
        status = options.action(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # As after `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (Error, OSError, UnicodeError) as error:
        message = with_options(str(error))
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print(f"mlirnb: {message}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status or 0
