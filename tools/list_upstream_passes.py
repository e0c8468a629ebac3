"""Writes the list of `mlir-opt`'s passes that messages go by. Give it the path of that tool, of MLIR 22."""

import re
import subprocess
import sys

from mlirnb.rewrite.spelling import Item, options_in
from mlirnb.rewrite.upstream import LIST

PASS = re.compile(r"^ {6}--([\w-]+).*((?:\n(?! {6}--).*)*)", re.MULTILINE)
OPTION = re.compile(r"^ {8}--([\w-]+)", re.MULTILINE)
PLAIN_VALUE = re.compile(r"[\w.-]*")


def _printed(*command: str) -> str:
    done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def option_names(tool: str) -> dict[str, list[str]]:
    """Of each pass and each pipeline."""
    listing = _printed(tool, "--help").partition("Compiler passes to run")[2].partition("Generic Options:")[0]
    return {name: OPTION.findall(rest) for name, rest in PASS.findall(listing)}


def described(tool: str, name: str, options: list[str]) -> Item:
    # The first pass fails, so that the second is set up but never runs.
    said = _printed(tool, f"--pass-pipeline=builtin.module(test-pass-failure,{name})", "--dump-pass-pipeline")
    if restricted := re.search(r"restricted to '([\w.]+)'", said):
        anchors = (restricted[1],)
        nested = f"builtin.module(test-pass-failure,{restricted[1]}({name}))"
        said = _printed(tool, f"--pass-pipeline={nested}", "--dump-pass-pipeline")
    else:
        anchors = ("func.func",) if "unable to schedule" in said else ()
    spelt = re.search(rf"^ +{name}\{{(.*)\}}$", said, re.MULTILINE)
    defaults = {key: x for key, x in options_in(spelt[1] if spelt else "") if PLAIN_VALUE.fullmatch(x)}
    return Item(name, " ".join(f"{key}={defaults.get(key, '')}" for key in options), anchors)


def listed(tool: str) -> str:
    return "".join(f"{described(tool, *entry)}\n" for entry in sorted(option_names(tool).items()))


if __name__ == "__main__":
    LIST.write_text(listed(sys.argv[1]), encoding="utf-8")
