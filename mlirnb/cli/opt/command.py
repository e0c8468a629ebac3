"""Reads each piece of the input, applies the passes and prints the result. One that fails stops no other."""

import io
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path

from xdsl.dialects.builtin import ModuleOp

from mlirnb.cli.commands import source_in
from mlirnb.cli.opt.diagnostics import Diagnostic, mismatches
from mlirnb.cli.opt.printing import Style, module_text
from mlirnb.ir import pieces
from mlirnb.ir.reading import read
from mlirnb.ir.source import Source
from mlirnb.rewrite.pipeline import apply, resolve, run_passes
from mlirnb.rewrite.session import Session
from mlirnb.support.collecting import collecting_rarely
from mlirnb.support.errors import Error, PassError

CLASS_NAMES = {
    "canonicalize": "Canonicalizer",
    "cse": "CSE",
    "inline": "Inliner",
    "sccp": "SCCP",
    "symbol-dce": "SymbolDCE",
}
"""A dump's header names the C++ class. For other passes, that is made of the pass's name."""
REMARK = ": remark: "


def _style(options: Namespace) -> Style:
    return Style(
        options.keep_names,
        options.mlir_print_op_generic,
        options.mlir_print_debuginfo,
        options.mlir_print_local_scope,
        options.mlir_elide_elementsattrs_if_larger,
    )


def _dump(when: str, name: str, text: str, outcome: str = "") -> None:
    title = CLASS_NAMES.get(name, name.title().replace("-", ""))
    print(f"// -----// IR Dump {when} {title}{outcome} ({name}) //----- //\n{text}", file=sys.stderr)


def _apply_with_dumps(module: ModuleOp, options: Namespace) -> ModuleOp:
    session, style = Session(module, record=False), _style(options)
    text = module_text(session.module, style)
    for pass_ in resolve(options.passes):
        is_dumped = options.mlir_print_ir_after_all or pass_.name in options.mlir_print_ir_after
        if options.mlir_print_ir_before_all or pass_.name in options.mlir_print_ir_before:
            _dump("Before", pass_.name, text)
        try:
            run_passes(session, [pass_])
        except PassError:
            if is_dumped or options.mlir_print_ir_after_failure:
                _dump(
                    "After", pass_.name, module_text(session.module, replace(style, generic=True)), " Failed"
                )
            raise
        before, text = text, module_text(session.module, style)
        is_news = text != before or not options.mlir_print_ir_after_change
        if is_dumped and is_news and not options.mlir_print_ir_after_failure:
            _dump("After", pass_.name, text)
    return session.module


def _require_round_trip(module: ModuleOp) -> None:
    generic = Style(generic=True)
    for form, style in (("custom", Style()), ("generic", generic)):
        again = read(Source(module_text(module, style), f"its {form} form"))
        if module_text(again, generic) != module_text(module, generic):
            raise Error(f"the module changes when it is printed in {form} form and read again")


def _result(piece: Source, options: Namespace) -> str:
    module = read(piece)
    if options.verify_roundtrip:
        _require_round_trip(module)
    dumps = any(value for name, value in vars(options).items() if name.startswith("mlir_print_ir_"))
    with collecting_rarely():
        result = _apply_with_dumps(module, options) if dumps else apply(module, options.passes)
    return module_text(result, _style(options))


@contextmanager
def _diagnosing(piece: Source) -> Iterator[list[Diagnostic]]:
    """Afterwards, the list holds the remarks that a script printed, the warnings, and the error if there was one."""
    found, failure = list[Diagnostic](), list[Diagnostic]()
    with warnings.catch_warnings(record=True) as warned, redirect_stdout(io.StringIO()) as printed:
        warnings.simplefilter("always", UserWarning)
        try:
            yield found
        except Error as error:
            failure.append(Diagnostic.about(piece, "error", str(error)))
    for line in printed.getvalue().splitlines():
        subject, is_remark, words = line.partition(REMARK)
        if is_remark:
            found.append(replace(Diagnostic.about(piece, "remark", subject), message=words))
        else:
            print(line)
    found += [*(Diagnostic.about(piece, "warning", str(warning.message)) for warning in warned), *failure]


def _process(piece: Source, options: Namespace) -> tuple[str, bool]:
    """What is to be printed for it, and whether it passed."""
    text = ""
    for offset in pieces.near_misses(piece, options.split_input_file or ""):
        print(Diagnostic.at(piece, offset, "warning", "near miss with file split marker"), file=sys.stderr)
    with _diagnosing(piece) as diagnostics:
        text = _result(piece, options)
    if options.verify_diagnostics:
        diagnostics = list(mismatches(piece, diagnostics, options.verify_diagnostics))
    sys.stderr.writelines(f"{diagnostic}\n" for diagnostic in diagnostics)
    return text, all(diagnostic.severity != "error" for diagnostic in diagnostics)


def opt(options: Namespace) -> int:
    resolve(options.passes)  # A misspelt pipeline is no diagnostic of any piece.
    source, marker = source_in(options.file), options.split_input_file
    output, failures = sys.stdout if options.output == "-" else io.StringIO(), 0
    for position, piece in enumerate(pieces.split(source, marker) if marker else [source]):
        output.write(f"{options.output_split_marker}\n" if position else "")
        output.flush()  # With 2>&1, a piece's diagnostics lie between its markers.
        text, has_passed = _process(piece, options)
        output.write(text)
        failures += not has_passed
    if failures and not marker and (count := len(pieces.split(source))) > 1:
        print(
            f"mlirnb: note: {source.name} has {count} pieces, which --split-input-file separates",
            file=sys.stderr,
        )
    if isinstance(output, io.StringIO) and options.output != "-" and not failures:
        Path(options.output).write_text(output.getvalue(), encoding="utf-8")
    return 1 if failures else 0
