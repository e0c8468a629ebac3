"""What we rely on in Numba is still there, and only one module relies on it. A new Numba fails here first."""

import ast
import cProfile
import dis
import importlib
import inspect
from pathlib import Path

import pytest
from numba import types

import mlirnb
from mlirnb.native import frontend, numba_internals

SOURCE = Path(numba_internals.__file__)
TREE = ast.parse(SOURCE.read_text("utf-8"))
PUBLIC_MODULES = {"numba", "numba.types", "numba.extending", "llvmlite", "llvmlite.ir", "llvmlite.binding"}

SUBCLASSES = [
    kind
    for kind in vars(numba_internals).values()
    if inspect.isclass(kind) and kind.__module__ == numba_internals.__name__
]
OVERRIDES = [
    (kind, name) for kind in SUBCLASSES for name, member in vars(kind).items() if inspect.isfunction(member)
]


def parameters_of(function):
    return list(inspect.signature(function).parameters)


@pytest.mark.parametrize("kind, name", OVERRIDES, ids=[f"{kind.__name__}.{name}" for kind, name in OVERRIDES])
def test_what_we_override_exists_with_the_same_parameters(kind, name):
    assert parameters_of(getattr(kind, name)) == parameters_of(getattr(kind.__base__, name))


def test_numba_still_calls_what_we_override(monkeypatch):
    """An override that it has stopped calling would silently do nothing."""

    def count(stop: types.int64):
        total = 0
        for i in range(stop):
            total = total + i

    monkeypatch.setattr(numba_internals, "_context", numba_internals._context.__wrapped__)
    with cProfile.Profile() as profile:
        frontend.llvm_of(count)
    called = {entry.code for entry in profile.getstats()}
    assert [name for kind, name in OVERRIDES if getattr(kind, name).__code__ not in called] == []


class Instance:
    """Stands for an object of a class, which may also have the attributes that its methods set."""

    def __init__(self, kind):
        self.kind = kind

    def member(self, name):
        if inspect.isfunction(inspect.getattr_static(self.kind, name, None)):
            return getattr(self.kind, name).__get__(self)
        methods = (m for base in self.kind.__mro__ for m in vars(base).values() if inspect.isfunction(m))
        stored = {i.argval for m in methods for i in dis.get_instructions(m) if i.opname == "STORE_ATTR"}
        assert name in stored or hasattr(self.kind, name), f"{self.kind.__name__} has no {name}"
        return None


def is_numbas(thing):
    if isinstance(thing, Instance):
        return is_numbas(thing.kind)
    if inspect.isclass(thing):
        return any(base.__module__.startswith("numba") for base in thing.__mro__)
    home = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", None)
    return str(home).startswith("numba")


def resolved(node, names):
    """The part of Numba that an expression stands for, or `None` if the annotations do not tell."""
    match node:
        case ast.Name(name) | ast.Call(ast.Name("super" as name)):
            return names[name] if is_numbas(names.get(name)) else None
        case ast.Attribute(value, name):
            owner = resolved(value, names)
            if isinstance(owner, Instance):
                return owner.member(name)
            return None if owner is None else getattr(owner, name)
    return None


def names_in(definition):
    """The globals, and the variables of a top-level function or class that are annotated with Numba's classes."""
    names = dict(vars(numba_internals))
    if isinstance(definition, ast.ClassDef):
        kind = names[definition.name]
        names |= {"self": Instance(kind), "super": Instance(kind.__base__)}
    for node in ast.walk(definition):
        match node:
            case ast.AnnAssign(ast.Name(name), annotation) | ast.arg(name, annotation):
                kind = resolved(annotation, names)
                if kind is not None:
                    names[name] = Instance(kind)
    return names


def test_what_we_use_exists_and_takes_our_arguments():
    calls = []
    for definition in TREE.body:
        names = names_in(definition)
        for node in ast.walk(definition):
            resolved(node, names)  # fails if a name is gone
            if isinstance(node, ast.Call) and callable(resolved(node.func, names)):
                keywords = {keyword.arg: None for keyword in node.keywords}
                inspect.signature(resolved(node.func, names)).bind(*node.args, **keywords)
                calls.append(ast.unparse(node.func))
    # A function, a method and an inherited method: or this would show nothing.
    assert {"compiler.run_frontend", "convention.return_exc", "super().lower_binop"} <= set(calls)


def dotted_names(tree):
    """What a module imports, and the attributes that it takes from that, each by its full name."""
    imported = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.asname or alias.name: alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {alias.asname or alias.name: f"{node.module}.{alias.name}" for alias in node.names}
    yield from imported.values()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in imported and rest.replace(".", "_").isidentifier():
                yield f"{imported[first]}.{rest}"


def is_internal(dotted):
    """Whether it is part of Numba or llvmlite, and neither a public module nor a public name in one."""
    if dotted in PUBLIC_MODULES or dotted.partition(".")[0] not in PUBLIC_MODULES:
        return False
    module = max((name for name in PUBLIC_MODULES if dotted.startswith(f"{name}.")), key=len)
    members = dotted.removeprefix(f"{module}.").split(".")
    if any(name.startswith("_") and name != "__version__" for name in members):
        return True
    first = getattr(importlib.import_module(module), members[0], None)
    is_submodule = first is None or inspect.ismodule(first)
    return is_submodule and not dotted.startswith("numba.extending.models")


def internals_in(text):
    return sorted(filter(is_internal, dotted_names(ast.parse(text))))


def test_no_other_module_uses_internals():
    paths = Path(mlirnb.__file__).parent.rglob("*.py")
    found = {path: internals_in(path.read_text("utf-8")) for path in paths}
    assert {path for path, names in found.items() if names} == {SOURCE}


@pytest.mark.parametrize(
    "text",
    [
        "from numba.core import cgutils",
        "from numba import cpython",
        "import numba.np.arrayobj",
        "import numba as nb\nnb.core.config.OPT",
        "from numba.extending import _Intrinsic",
        "from llvmlite import binding\nbinding.ffi.lib",
    ],
)
def test_a_use_of_internals_is_found(text):
    assert internals_in(text)
