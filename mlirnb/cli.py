"""The command line."""

import argparse
import os
import sys
import zipfile
from collections.abc import Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np

from mlirnb.course import copy_course
from mlirnb.errors import Error
from mlirnb.module import Module, load, parse


def _module(options: argparse.Namespace) -> Module:
    return parse(sys.stdin.read(), "<stdin>") if options.file == "-" else load(options.file)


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


def _inputs(path: Path) -> list[Any]:
    with path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise Error(f"{path} is not an .npz file; make one with numpy.savez(path, in0=…, in1=…)")
    try:
        with np.load(path) as stored:
            arrays = [stored[name] for name in takewhile(stored.__contains__, (f"in{i}" for i in count()))]
            others = stored.files
    except (ValueError, zipfile.BadZipFile) as error:
        raise Error(f"{path} cannot be read: {error}") from None
    if others and not arrays and not any(name.startswith("out") for name in others):
        raise Error(f"{path} holds {', '.join(others)}, but the arguments must be named in0, in1 and so on")
    # NumPy saves bf16, which it does not know, as two bytes of no type.
    return [array.view("bfloat16") if array.dtype == np.dtype("V2") else array for array in arrays]


def _run(options: argparse.Namespace) -> None:
    module, arguments = (
        _module(options).apply(options.pipeline),
        _inputs(options.inputs) if options.inputs else [],
    )
    before = [argument.tobytes() for argument in arguments]
    returned = module.run(*arguments, entry=options.entry)
    results = () if returned is None else returned if isinstance(returned, tuple) else (returned,)
    arrays = {f"out{i}": result for i, result in enumerate(results)}
    arrays |= {f"after{i}": array for i, array in enumerate(arguments) if array.tobytes() != before[i]}
    if options.output:
        with options.output.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
    else:
        sys.stdout.writelines(f"{name} = {array!r}\n" for name, array in arrays.items())


def _lab(options: argparse.Namespace) -> None:
    notebook = copy_course(options.folder)
    os.execv(sys.executable, [sys.executable, "-m", "jupyterlab", str(notebook), *options.passed_on])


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
