"""Passes as a pipeline's text, or else as a Python script that holds the user's own patterns."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import MISSING, fields
from types import ModuleType
from typing import Any

from mlirnb.passes.registering import UsersConversion, UsersPass
from mlirnb.rewrite.foreign import PatternPass, XdslPass
from mlirnb.rewrite.passes import GreedyPass, Pass
from mlirnb.rewrite.pattern import Pattern
from mlirnb.rewrite.pipeline import resolve
from mlirnb.support.errors import PassError

INSTALLED = {"mlirnb", "xdsl", "numpy", "ml_dtypes", *sys.stdlib_module_names} - {"__main__"}
"""Whoever has mlirnb can import these. Any other code is copied into the script."""
ENDING = """module = mlirnb.load("{file}").apply({setup})
try:
    if sys.argv[1] == "with":
        module = module.apply({faulty})
{running}except mlirnb.Error as error:
    sys.exit(f"error: {{error}}")"""


class NoScript(Exception):
    """A pass needs something that cannot be written as source."""


def _option(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return f'"{value}"' if isinstance(value, str) else str(value).lower()


def _spelling(pass_: Pass) -> str:
    holder: Any = pass_.theirs if isinstance(pass_, XdslPass) else pass_
    given = ((field, getattr(holder, field.name)) for field in fields(holder))
    options = [
        f"{field.name.replace('_', '-')}={_option(value)}"
        for field, value in given
        if field.default is MISSING or value != field.default
    ]
    return f"{pass_.name}{{{' '.join(options)}}}" if options else pass_.name


def pipeline_text(passes: Sequence[Pass]) -> str | None:
    """`None` unless the command line knows them all by name."""
    if not any(isinstance(pass_, PatternPass | UsersPass) for pass_ in passes):
        with suppress(PassError):
            if resolve(text := ",".join(map(_spelling, passes))) == list(passes):
                return text
    return None


def _is_installed(module_name: str) -> bool:
    return module_name.partition(".")[0] in INSTALLED


def _variables_of(definition: Any) -> dict[str, Any]:
    """All that the code of a function, or of a class's methods, can see."""
    if inspect.isclass(definition):
        return vars(sys.modules[definition.__module__])
    return definition.__globals__ | dict(inspect.getclosurevars(definition).nonlocals)


def _source_of(definition: Any) -> tuple[str, ast.FunctionDef | ast.ClassDef]:
    with suppress(OSError, TypeError, SyntaxError):
        source = textwrap.dedent(inspect.getsource(definition)).rstrip()
        if isinstance(tree := ast.parse(source).body[0], ast.FunctionDef | ast.ClassDef):
            return source, tree
    raise NoScript


def _decorator(pattern: Pattern) -> str:
    options = [f"on={[kind.name for kind in pattern.op_types]}"] if pattern.is_by_name else []
    options += [f"benefit={pattern.benefit}"] if pattern.benefit != 1 else []
    return f"@mlirnb.pattern({', '.join(options)})" if options else "@mlirnb.pattern"


class _Script:
    def __init__(self) -> None:
        self.imports, self.definitions = {"import sys", "import mlirnb"}, list[str]()
        self._named: dict[str, object] = {}

    def name(self, name: str, thing: Any) -> str:
        """Sees to it that `name` means `thing` in the script."""
        if name in self._named:
            if self._named[name] is not thing:
                raise NoScript
            return name
        self._named[name] = thing
        definition = thing.definition if isinstance(thing, Pattern) else thing
        own_name, home = getattr(definition, "__name__", ""), getattr(definition, "__module__", "")
        alias = "" if name == own_name else f" as {name}"
        if isinstance(thing, ModuleType) and _is_installed(own_name):
            self.imports.add(f"import {own_name}{alias}")
        elif _is_installed(home) and getattr(sys.modules[home], own_name, None) is thing:
            self.imports.add(f"from {home} import {own_name}{alias}")
        elif _is_installed(home) and getattr(sys.modules[home], name, None) is thing:
            self.imports.add(f"from {home} import {name}")
        elif inspect.isfunction(definition) or inspect.isclass(definition):
            self._copy(name, thing, definition)
        else:
            self._assign(name, thing)
        return name

    def _assign(self, name: str, constant: object) -> None:
        try:
            ast.literal_eval(repr(constant))
        except (ValueError, SyntaxError):
            raise NoScript from None
        self.definitions.append(f"{name} = {constant!r}")

    def _copy(self, name: str, thing: object, definition: Any) -> None:
        source, tree = _source_of(definition)
        if isinstance(thing, Pattern) and inspect.isfunction(definition):
            # What its own decorator was given may be gone by now.
            body = source.splitlines()[tree.lineno - 1 :]
            source, tree.decorator_list = "\n".join([_decorator(thing), *body]), []
        words = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        own = {node.id for node in words if isinstance(node.ctx, ast.Store)}
        own |= {tree.name, *(node.arg for node in ast.walk(tree) if isinstance(node, ast.arg))}
        variables = _variables_of(definition)
        for used in dict.fromkeys(node.id for node in words if node.id in variables and node.id not in own):
            self.name(used, variables[used])
        self.definitions.append(source if name == tree.name else f"{source}\n{name} = {tree.name}")

    def _pattern(self, pattern: Pattern) -> str:
        if inspect.isclass(pattern.definition):
            return f"{self.name(pattern.name, pattern.definition)}()"
        return self.name(pattern.name, pattern)

    def item(self, pass_: Pass) -> str:
        """What stands for it in a pipeline."""
        if isinstance(pass_, PatternPass):
            return self._pattern(pass_.pattern)
        if isinstance(pass_, UsersPass) and not isinstance(pass_, UsersConversion):
            patterns, greedy = ", ".join(map(self._pattern, pass_.given)), isinstance(pass_, GreedyPass)
            self.definitions.append(f"mlirnb.register_pass({pass_.name!r}, [{patterns}], {greedy=})")
            return repr(_spelling(pass_))
        if (text := pipeline_text([pass_])) is None:
            raise NoScript
        return repr(text)


def script_text(setup: Sequence[Pass], faulty: Sequence[Pass], file: str, *, runs: bool) -> str | None:
    """It takes `with` or `without`. `None` if some pass cannot be written down."""
    script = _Script()
    try:
        before, after = (f"[{', '.join(map(script.item, passes))}]" for passes in (setup, faulty))
    except NoScript:
        return None
    ending = ENDING.format(
        file=file, setup=before, faulty=after, running="    module.run()\n" if runs else ""
    )
    imports = "\n".join(sorted(script.imports, key=lambda line: (line.startswith("from"), line)))
    return "\n\n\n".join([imports, *script.definitions, ending.replace(".apply([])", "")]) + "\n"
