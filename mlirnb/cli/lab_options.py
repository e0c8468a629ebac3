"""Telling JupyterLab's options from the folder or notebook that is named among them."""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from jupyterlab.labapp import LabApp
from traitlets.config import Config

from mlirnb.support.errors import suggestion

QUESTIONS = {"--help-all", "--version", "-V", "--generate-config", "--show-config", "--show-config-json"}
"""JupyterLab answers these, and starts no server."""

ServerApp = LabApp.serverapp_class
APPS = "ServerApp", "LabApp"


def _dashed(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}"


def split(words: Sequence[str], parser: ArgumentParser) -> tuple[Path | None, list[str]]:
    """Gives the path, and the options, each as one word. JupyterLab would only warn of a misspelt one."""
    flags = {*map(_dashed, LabApp.flags), *QUESTIONS}
    traits = [*ServerApp.class_trait_names(config=True), *LabApp.class_trait_names(config=True)]
    known = {*flags, *map(_dashed, ServerApp().aliases | LabApp.aliases)}
    known |= {f"--{app}.{trait}" for app in APPS for trait in traits}
    paths: list[str] = []
    options: list[str] = []
    remaining = iter(words)
    for word in remaining:
        name, equals, _ = word.partition("=")
        owner, dot, _ = name.lstrip("-").partition(".")
        is_of_another_class = dot and owner[:1].isupper() and owner not in APPS  # Extensions add classes.
        if word == "--":
            paths += remaining
        elif not word.startswith("-"):
            paths.append(word)
        elif name not in known and not is_of_another_class:
            parser.error(f"JupyterLab has no option {name}{suggestion(name, known)}")
        elif equals or name in flags:
            options.append(word)
        elif (value := next(remaining, "--")).startswith("--"):
            parser.error(f"{name} needs a value")
        else:
            options.append(f"{name}={value}")
    if len(paths) > 1:
        parser.error(f"give one folder or notebook, not {' and '.join(paths)}")
    return Path(paths[0]) if paths else None, options


def configuration(options: list[str]) -> Config:
    """What the options set. A bad value ends the program here, with JupyterLab's message."""
    server = ServerApp()
    server.aliases.update(LabApp.aliases)
    server.parse_command_line(options)
    return server.config
