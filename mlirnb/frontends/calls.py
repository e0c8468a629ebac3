"""An example call, taken apart into the flat arrays of an MLIR function and all that is around them."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from xdsl.dialects.builtin import ModuleOp, StringAttr

from mlirnb.execution import signature
from mlirnb.execution.entries import find_entry
from mlirnb.execution.trees import OPENERS, Branches, branches_of, paths, plain_key, show_outline, show_path
from mlirnb.ir.labels import Label, set_label
from mlirnb.module import Module
from mlirnb.support.errors import ExportError, suggestion

Axes = Mapping[int, str]
Dynamic = Axes | Mapping[str, Axes]
"""Names for the sizes that may vary, by axis: of every array, or of those in each named argument."""


@dataclass(frozen=True)
class Outliner:
    """Follows a library's own idea of what a container is."""

    branches: Callable[[Any], Branches | None]
    is_array: Callable[[Any], bool]
    classes: set[type] = field(default_factory=set)
    """All that it has met, and that an outline does not keep."""

    def outline(self, tree: Any, arrays: list[Any], fixed: Callable[[Any], Any] = repr) -> Any:
        """The tree's arrays are appended to `arrays`, and `fixed` gives what stands for any other leaf."""
        if tree is None:
            return None
        if (branches := self.branches(tree)) is None:
            if self.is_array(tree):
                arrays.append(tree)
                return ...
            self.classes.add(type(tree))
            return fixed(tree)
        outlines = {key: self.outline(branch, arrays, fixed) for key, branch in branches.items()}
        if type(tree) in (tuple, list):
            return type(tree)(outlines.values())
        if type(tree) is not dict or tree.keys() != branches.keys():
            self.classes.add(type(tree))
        if branches_of(tree) is None:
            OPENERS[type(tree)] = self.branches
        return outlines


def by_key(pairs: Iterable[tuple[Any, Any]]) -> Branches:
    """From the paths of one step and their branches, as JAX and PyTorch both list them."""

    def key(step: Any) -> Any:
        return next(getattr(step, name) for name in ("key", "idx", "name") if hasattr(step, name))

    return {plain_key(key(path[0])): branch for path, branch in pairs}


def name_of_callable(function: Any) -> str:
    function = getattr(function, "func", function)  # a partial
    return getattr(function, "__name__", type(function).__name__)


def positional_names(function: Any) -> list[str]:
    with suppress(ValueError, TypeError):  # Functions written in C have no signature.
        parameters = inspect.signature(function).parameters.values()
        return [x.name for x in parameters if x.kind in (x.POSITIONAL_ONLY, x.POSITIONAL_OR_KEYWORD)]
    return []


def by_name(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The positional arguments first. One that the function has no name for is `arg0`, `arg1` and so on."""
    if not callable(function):
        raise TypeError(f"the first argument must be a function or a model, not a {type(function).__name__}")
    names = positional_names(function)
    named = {names[i] if i < len(names) else f"arg{i}": value for i, value in enumerate(args)}
    if twice := named.keys() & kwargs.keys():
        raise TypeError(f"{name_of_callable(function)} is given {min(twice)} twice")
    return named | dict(kwargs)


def dynamic_axes(dynamic: Dynamic, outline: Mapping[str, Any], shapes: Sequence[Sequence[Any]]) -> list[Axes]:
    """For each array of the arguments."""
    wanted: Any = dynamic
    is_for_all = isinstance(wanted, Mapping) and all(isinstance(key, int) for key in wanted)
    by_argument = dict.fromkeys(outline, wanted) if is_for_all else wanted
    if not isinstance(by_argument, Mapping) or not all(map(_are_axes, by_argument.values())):
        raise TypeError(f'dynamic must look like {{0: "batch"}} or {{"x": {{0: "batch"}}}}, not {dynamic!r}')
    for name in by_argument.keys() - outline.keys():
        hint = suggestion(str(name), outline) or f"; the arguments are {', '.join(outline)}"
        raise ExportError(f"dynamic names {name}, which is no argument{hint}")
    return list(_axes_of_each(by_argument, paths(outline), shapes, must_fit=not is_for_all))


def _are_axes(axes: Any) -> bool:
    return isinstance(axes, Mapping) and all(
        isinstance(axis, int) and isinstance(name, str) and name.isidentifier() for axis, name in axes.items()
    )


def _axes_of_each(
    by_argument: Mapping[Any, Axes], places: Sequence[Any], shapes: Sequence[Sequence[Any]], *, must_fit: bool
) -> Iterator[Axes]:
    sizes: dict[str, tuple[Any, str]] = {}
    for path, shape in zip(places, shapes):
        found, called = {}, show_path(path)
        for axis, name in by_argument.get(path[0], {}).items():
            if -len(shape) <= axis < len(shape):
                found[axis % len(shape)] = name
                size, first = sizes.setdefault(name, (shape[axis], called))
                if size != shape[axis]:
                    raise ExportError(f"the size {name} is {size} in {first}, but {shape[axis]} in {called}")
            elif must_fit:
                raise ExportError(f"{called} has the shape {tuple(shape)}, so it has no axis {axis}")
        yield found


@dataclass(frozen=True)
class Results:
    outline: Any
    classes: str = ""
    """Describes what the outline does not keep, if there is any such thing."""
    build: Callable[[Sequence[Any]], Any] | None = None


def as_module(op: ModuleOp, arguments: Mapping[str, Any], results: Results | None = None) -> Module:
    """Names the arguments of the main function, and notes on it how they and its results are nested."""
    function = find_entry(op, None)
    for value, path in zip(function.args, paths(arguments), strict=True):
        name = re.sub(r"[^\w.]+", "_", ".".join(map(str, path)), flags=re.ASCII)
        set_label(value, Label(name if re.match(r"[A-Za-z_]", name) else f"_{name}", value.type))
    function.attributes[signature.ARGUMENTS] = StringAttr(show_outline(arguments))
    count = len(function.function_type.outputs)
    if results and (results.classes or results.outline != (... if count == 1 else (...,) * count or None)):
        function.attributes[signature.RESULTS] = StringAttr(show_outline(results.outline))
    if results and results.classes and results.build:
        key = sha256(results.classes.encode()).hexdigest()[:8]
        function.attributes[signature.CLASSES] = StringAttr(key)
        signature.BUILDERS[key] = results.build
    return Module(op)


def failure(library: str, name: str, error: Exception, hint: str = "") -> ExportError:
    """The first paragraph of a library's complaint. The rest is in the error's cause."""
    words = str(error).strip().partition("\n\n")[0]
    return ExportError(f"{library} cannot export {name}: {type(error).__name__}: {words}\n{hint}".rstrip())
