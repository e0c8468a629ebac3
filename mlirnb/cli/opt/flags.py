"""`mlir-opt`'s flags: one dash or two, a value only after `=`, and any other flag is a pass."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from math import inf

from mlirnb.ir.pieces import MARKER
from mlirnb.rewrite.pipeline import resolve
from mlirnb.support.errors import PassError, suggestion

SWITCHES = {
    "keep-names": "print names, maps and lines as a notebook does, as -p does too",
    "mlir-print-op-generic": "print each op in generic form",
    "mlir-print-debuginfo": "print each op's location",
    "mlir-print-local-scope": "print maps and locations in place, without aliases",
    "mlir-print-ir-before-all": "print the module to standard error before each pass",
    "mlir-print-ir-after-all": "and after each",
    "mlir-print-ir-after-change": "of the dumps after a pass, print only those that differ",
    "mlir-print-ir-after-failure": "print the module after a pass that fails",
    "verify-roundtrip": "fail unless the input reads the same once it is printed",
}
WITHOUT_EFFECT = (
    "allow-unregistered-dialect",
    "mlir-disable-diagnostic-notes",
    "mlir-disable-threading",
    "mlir-print-ir-module-scope",
    "mlir-print-op-on-diagnostic",
    "verify-each",
)
BARE_VALUES = {"split-input-file": MARKER, "verify-diagnostics": "all"}
"""What these flags mean without a value."""
WITH_A_VALUE = (
    *("o", "output", "p", "pipeline", "pass-pipeline", "output-split-marker"),
    *("mlir-print-ir-before", "mlir-print-ir-after", "mlir-elide-elementsattrs-if-larger"),
)
LACKING = (
    *("mlir-", "debug", "dump-pass-pipeline", "emit-bytecode", "irdl-file", "list-passes", "load-", "log-"),
    *("no-implicit-module", "remark", "run-reproducer", "show-dialects"),
)
"""How the names of `mlir-opt`'s other flags begin."""
TRUTH = {"true": True, "1": True, "false": False, "0": False}


def add_to(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [FILE] [-PASS[=OPTIONS] ... | -p PIPELINE] [OPTION ...]"
    parser.epilog = (
        'Any other flag is a pass, as in -cse -affine-loop-tile="tile-size=4". Flags take one dash or two. '
        "Ops in generic form are always allowed, and every state is verified, whatever the flags say."
    )
    add = parser.add_argument
    add("file", metavar="FILE", nargs="?", default="-", help="MLIR text, if not standard input")
    add("-o", "--output", default="-", help="write here instead of printing")
    add("-p", "--pipeline", help='passes to apply, such as "lower-tosa,lower-to-loops"')
    add("--pass-pipeline", metavar="PIPELINE", help="likewise, but values are numbered as mlir-opt does it")
    add("--split-input-file", metavar="[=MARKER]", help=f"treat each piece between `{MARKER}` by itself")
    add("--output-split-marker", metavar="MARKER", default=MARKER, help="print this between the pieces")
    add(
        "--verify-diagnostics",
        choices=("all", "only-expected", "lines"),
        help="hold errors and remarks to the expected-error comments; with =lines, in any words",
    )
    for name, summary in SWITCHES.items():
        add(f"--{name}", action="store_true", help=summary)
    for when in ("before", "after"):
        names = {"metavar": "PASSES", "action": "extend", "type": lambda text: text.split(",")}
        add(f"--mlir-print-ir-{when}", **names, default=[], help=f"print the module {when} these passes")
    add(
        "--mlir-elide-elementsattrs-if-larger", metavar="N", type=int, default=inf, help="leave out constants"
    )


def _pass(parser: ArgumentParser, name: str, options: str) -> str:
    item = f"{name}{{{options}}}" if options else name
    try:
        resolve(item)
    except PassError as error:
        if name.startswith(LACKING):
            hint = suggestion(name, [*SWITCHES, *WITHOUT_EFFECT, *WITH_A_VALUE], 0.9)
            parser.error(f"mlirnb lacks the flag --{name}{hint or '; --help lists those that it has'}")
        hint = suggestion(name, [*SWITCHES, *WITHOUT_EFFECT, *BARE_VALUES, *WITH_A_VALUE], 0.8)
        parser.error(f"there is no flag --{name}{hint}" if hint else str(error))
    return item


def parse(parser: ArgumentParser, words: Sequence[str]) -> Namespace:
    """Its `passes` is the pipeline, however it was given."""
    flags, files, passes, rest = list[str](), list[str](), list[str](), iter(words)
    for word in rest:
        name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
        if word == "--":
            files += rest
        elif word == "-" or not word.startswith("-"):
            files.append(word)
        elif name in (*SWITCHES, *WITHOUT_EFFECT, "h", "help"):
            if equals and value.lower() not in TRUTH:
                parser.error(f"--{name} must be true or false, not {value!r}")
            flags += [f"--{name}"] if name not in WITHOUT_EFFECT and TRUTH.get(value.lower(), True) else []
        elif name in BARE_VALUES:
            flags.append(f"--{name}={value or BARE_VALUES[name]}")
        elif name in WITH_A_VALUE:
            if not equals and (value := next(rest, None)) is None:
                parser.error(f"{word} needs a value")
            flags.append(f"--{ {'o': 'output', 'p': 'pipeline'}.get(name, name) }={value}")
        else:
            passes.append(_pass(parser, name, value))
    if len(files) > 1:
        parser.error(f"give one file, not {' and '.join(files)}. A flag's value follows a `=`")
    options = parser.parse_args([*flags, *(["--", *files] if files else [])])
    given = [x for x in (options.pipeline, options.pass_pipeline, ",".join(passes) or None) if x is not None]
    if len(given) > 1:
        parser.error("give the passes in one way: as flags, with --pass-pipeline, or with -p")
    options.passes = "".join(given)
    options.keep_names |= options.pipeline is not None
    return options
