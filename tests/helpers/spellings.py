"""Many texts through one run of a tool, and texts compared apart from their names."""

import re
import subprocess

from helpers.oracle import OPT

SEPARATOR = "// -----\n"
GENERIC = "--mlir-print-op-generic"


def pieces_of(path):
    return path.read_text().split(SEPARATOR)


def reprinted(texts, *flags, tool=OPT):
    """Without aliases. A text that the tool refuses gives an empty one."""
    command = [tool, "--split-input-file", "--allow-unregistered-dialect", "--mlir-print-local-scope", *flags]
    given = f"\n{SEPARATOR}".join(map(str, texts))
    printed = subprocess.run(command, input=given, capture_output=True, text=True).stdout.split(SEPARATOR)
    assert len(printed) == len(texts)
    return [text.strip() for text in printed]


def without_names(text):
    """Its words and signs in order, with the blanks between them, but no comments and no line ends."""
    text = re.sub(r"\^\w+", "^", re.sub(r"%[\w.#$-]+(:\d+)?", "%", re.sub(r"  // .*", "", str(text))))
    text = re.sub(r"(?m)^\s*%(, %)* =", "% =", text)
    return " ".join(text.split()).replace("{ indexing_maps", "{indexing_maps").replace("{ doc", "{doc")
