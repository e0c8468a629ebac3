"""What ir/amendments.py takes for granted about xDSL still holds, and no other module takes any of it for granted.

The private names are found in the source, so a new amendment is tested without being listed here.
"""

import ast
import inspect
import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
import xdsl
from xdsl.context import Context
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, TensorType, i32
from xdsl.ir import Block, Dialect, Operation
from xdsl.parser import AttrParser, Parser
from xdsl.pattern_rewriter import PatternRewriteWalker, RewritePattern, op_type_rewrite_pattern
from xdsl.printer import Printer

import mlirnb
from mlirnb.ir import amendments

ROOT = Path(mlirnb.__file__).parent.parent
AMENDMENTS = Path(amendments.__file__)
OTHER_FILES = sorted({*ROOT.glob("mlirnb/**/*.py"), *ROOT.glob("widgets/**/*.py")} - {AMENDMENTS})

EXAMPLES = {
    AttrParser: Parser(Context(), ""),
    Parser: Parser(Context(), ""),
    Printer: Printer(),
    Dialect: Dialect("example"),
}
"""Of the classes that set private attributes on their instances."""

EVERY_HOOK = """func.func @main(%m: memref<4xf32>) attributes {flags = #arith.fastmath<fast>, text = "a\\nb"} {
  %c = arith.constant dense_resource<blob> : tensor<1xi8> loc("model.py":1:2)
  %d = arith.constant dense<1> : tensor<1xi8>
  return
}
{-# dialect_resources: {builtin: {blob: "0x0100000007"}}, external_resources: {} #-}"""
"""Reading this must lead xDSL through each override."""


def is_private(name):
    return re.fullmatch(r"_[A-Za-z]\w*", name) is not None


@cache
def tree_of(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def xdsl_base(kind):
    return next((base for base in kind.__mro__ if base.__module__.startswith("xdsl.")), None)


def xdsl_has(kind, name):
    return hasattr(EXAMPLES.get(kind, kind), name)


def private_uses():
    """Each `owner._name` in the module, as xDSL's class of the owner and the name."""
    for definition in tree_of(AMENDMENTS).body:
        for node in ast.walk(definition):
            if isinstance(node, ast.Attribute) and is_private(node.attr):
                defined, owner = getattr(amendments, definition.name), ast.unparse(node.value)
                if inspect.isclass(defined):
                    yield xdsl_base(defined), node.attr
                else:
                    yield inspect.get_annotations(defined)[owner], node.attr


def overrides():
    for kind in vars(amendments).values():
        if inspect.isclass(kind) and kind.__module__ == amendments.__name__ and xdsl_base(kind):
            yield from ((kind, name) for name in vars(kind) if is_private(name) and name != "_abc_impl")


def each(pairs):
    by_id = {f"{kind.__name__}.{name}": (kind, name) for kind, name in pairs}
    assert by_id
    return pytest.mark.parametrize(("kind", "name"), by_id.values(), ids=by_id)


@each(private_uses())
def test_xdsl_has_each_private_name_that_is_used(kind, name):
    assert xdsl_has(kind, name)


@each(overrides())
def test_an_override_is_like_what_it_overrides(kind, name):
    ours, theirs = getattr(kind, name), getattr(xdsl_base(kind), name)
    assert type(ours) is type(theirs)
    if callable(ours):
        assert list(inspect.signature(ours).parameters) == list(inspect.signature(theirs).parameters)


@each(overrides())
def test_xdsl_reaches_each_override(kind, name, monkeypatch):
    override, readers = vars(kind)[name], set()

    def spy(instance):
        readers.add(sys._getframe(1).f_globals["__name__"].partition(".")[0])
        return override.__get__(instance) if callable(override) else override

    monkeypatch.setattr(kind, name, property(spy))
    mlirnb.parse(EVERY_HOOK)
    assert "xdsl" in readers


def test_xdsl_still_copies_its_scope_for_each_region(monkeypatch):
    copied = []
    monkeypatch.setattr(amendments.SharedScope, "copy", lambda scope: copied.append(scope) or scope)
    mlirnb.parse(EVERY_HOOK)
    assert len(copied) == 1


def test_a_tag_hides_nothing_and_is_not_cloned():
    module = mlirnb.parse(EVERY_HOOK).op
    fresh = Block(arg_types=[i32])
    assert not any(hasattr(holder, amendments.TAG) for holder in (fresh, *fresh.args))
    assert amendments.tag_of(module.body.block) == "bb0"
    assert amendments.tag_of(module.clone().body.block) is None


def test_dense_elements_print_without_their_keyword(capsys):
    attribute = DenseIntOrFPElementsAttr.from_list(TensorType(i32, [2, 1]), [3, 4])
    amendments.print_dense_element(attribute, 5, Printer())
    assert capsys.readouterr().out == "5"


def test_a_dialects_interfaces_are_listed():
    interface = object()
    assert amendments.interfaces_of(Dialect("example", [], [], [interface])) == [interface]


class Collect(RewritePattern):
    def __init__(self):
        self.names = []

    def match_and_rewrite(self, op, rewriter):
        self.names.append(op.name)


def test_a_decorated_pattern_gives_up_its_method():
    def match_and_rewrite(self, op: Operation, rewriter):
        pass

    assert amendments.undecorated(op_type_rewrite_pattern(match_and_rewrite)) is match_and_rewrite
    assert amendments.undecorated(Collect.match_and_rewrite) is Collect.match_and_rewrite


def test_walkers_are_patched_only_for_one_module_and_for_the_time():
    watched, other = (mlirnb.parse("func.func private @f()").op for _ in range(2))
    own, wrapper, original = Collect(), Collect(), PatternRewriteWalker.rewrite_region
    with pytest.raises(KeyError), amendments.wrapping_patterns(watched, lambda pattern: wrapper):
        walker = PatternRewriteWalker(own)
        walker.rewrite_module(watched)
        assert (own.names, wrapper.names) == ([], ["func.func"])
        walker.rewrite_module(other)
        raise KeyError
    assert own.names == wrapper.names == ["func.func"]
    assert PatternRewriteWalker.rewrite_region is original


def members(node):
    """The private names that classes under `node` define, or use on their own instances."""
    for kind in ast.walk(node):
        if isinstance(kind, ast.ClassDef):
            for statement in kind.body:
                targets = getattr(statement, "targets", None) or [getattr(statement, "target", statement)]
                names = (getattr(target, "id", getattr(target, "name", "")) for target in targets)
                yield from filter(is_private, names)
            for inner in ast.walk(kind):
                if isinstance(inner, ast.Attribute) and is_private(inner.attr) and is_on_self(inner):
                    yield inner.attr


def is_on_self(attribute):
    return ast.unparse(attribute.value) in ("self", "cls", "super()")


@cache
def names_in_xdsl():
    """The private attributes and methods that its source mentions."""
    texts = (path.read_text(encoding="utf-8") for path in Path(xdsl.__file__).parent.rglob("*.py"))
    return {name for text in texts for name in re.findall(r"(?:\.|def )(_[A-Za-z]\w*)", text)}


@cache
def names_of_ours():
    return {name for path in OTHER_FILES for name in members(tree_of(path))}


def trespasses(path):
    only_theirs = names_in_xdsl() - names_of_ours() - {"_replace", "_fields", "_asdict"}
    for node in ast.walk(tree_of(path)):
        match node:
            case ast.Attribute(attr=name) if name in only_theirs:
                yield name
            case ast.Call(ast.Name("getattr" | "setattr" | "hasattr"), [_, ast.Constant(name), *_]):
                yield from only_theirs & {name}
            case ast.ImportFrom(module=str(module)) if module.startswith("xdsl"):
                yield from filter(is_private, [*module.split("."), *(alias.name for alias in node.names)])
            case ast.ClassDef(bases=[_, *_]) if own := set(members(node)) & names_in_xdsl():
                module = import_module(module_name(path))
                for base in (eval(ast.unparse(base), vars(module)) for base in node.bases):
                    theirs = inspect.isclass(base) and xdsl_base(base)
                    yield from (name for name in own if theirs and name in names_of_class(theirs))


def names_of_class(kind):
    """With those that only its instances have."""
    sources = (inspect.getsource(base) for base in kind.__mro__ if base.__module__.startswith("xdsl."))
    return {name for source in sources for name in members(ast.parse(source))}


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(part for part in parts if part not in ("widgets", "__init__"))


def test_no_other_module_uses_a_private_name_of_xdsl():
    found = {f"{path.relative_to(ROOT)}: {name}" for path in OTHER_FILES for name in trespasses(path)}
    assert found == set()
