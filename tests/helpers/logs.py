"""Logs of IR dumps: from real tools, and made up."""

import shutil
import subprocess
import sys
from pathlib import Path

IREE_OPT, IREE_COMPILE = (
    shutil.which(name, path=Path(sys.executable).parent) for name in ("iree-opt", "iree-compile")
)


def logged(folder, command, text, flags="after-all", *more):
    """Where the log is, and what the tool made. `flags` are those that start with --mlir-print-ir-."""
    command = [*command, *(f"--mlir-print-ir-{flag}" for flag in flags.split()), *more]
    threads = [] if "--mlir-disable-threading=false" in more else ["--mlir-disable-threading"]
    done = subprocess.run([*command, *threads], input=str(text), capture_output=True, text=True, cwd=folder)
    (folder / "log").write_text(done.stderr)
    return folder / ("tree" if "tree-dir" in flags else "log"), done.stdout


def made_up(folder, **dumps):
    """Of the text after each pass."""
    parts = (f"// -----// IR Dump After Mine ({name}) //----- //\n{text}\n\n" for name, text in dumps.items())
    (folder / "log").write_text("".join(parts))
    return folder / "log"


def changed_lines(diff):
    return [line for line in diff.splitlines()[2:] if line[0] in "+-"]
