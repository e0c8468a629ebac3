"""The sentences, which are kept in the TOML files beside this one."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files("mlirnb.glossary") / f"{name}.toml").read_text("utf-8"))
