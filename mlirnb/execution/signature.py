"""Calling an exported function as its Python original was called.

MLIR's functions take and give flat lists. The outlines of the original's arguments and results are attributes
of the function, so they last through passes and files.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import StringAttr

from mlirnb.execution.arrays import as_numpy, is_array
from mlirnb.execution.trees import branches_of, filled, paths, show_path
from mlirnb.ir.types import dtype_of, is_float, is_tensor
from mlirnb.support.errors import RunError, suggestion
from mlirnb.support.text import shortened

ARGUMENTS = "mlirnb.arguments"
"""A dictionary by parameter name. A value that was fixed at the export stands there as its `repr`."""
RESULTS = "mlirnb.results"
CLASSES = "mlirnb.classes"
"""A key of `BUILDERS`, if the results are in more than dictionaries, lists and tuples."""

BUILDERS: dict[str, Callable[[Sequence[Any]], Any]] = {}
"""What puts flat results into a library's own classes. Text cannot hold that, so only this process has it."""

NARROWED = {"float64": "float32", "int64": "int32", "uint64": "uint32"}


def _outline(function: func.FuncOp, name: str, count: int) -> Any:
    """`None` if there is none, or if a pass has since changed the number of arrays."""
    if not isinstance(text := function.attributes.get(name), StringAttr):
        return None
    try:
        outline = ast.literal_eval(text.data)
        return outline if len(paths(outline)) == count else None
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise RunError(f"the attribute {name} of @{function.sym_name.data} is no Python literal") from None


def _listed(keys: Any) -> str:
    return shortened(", ".join(map(repr, keys)), 200) or "nothing"


def _gather(value: Any, outline: Any, found: list[Any]) -> bool:
    """The usual call, at little cost: arrays, in just the outline's containers. False for any other."""
    if (
        type(value) is not type(outline)
        or type(value) not in (dict, list, tuple)
        or len(value) != len(outline)
    ):
        return False
    if type(value) is dict:
        value, outline = map(value.get, outline), outline.values()
    for branch, wanted in zip(value, outline):
        if wanted is ... and (type(branch) is np.ndarray or is_array(branch)):
            found.append(branch)
        elif not _gather(branch, wanted, found):
            return False
    return True


class Signature:
    def __init__(self, function: func.FuncOp) -> None:
        self._name, types = function.sym_name.data, function.function_type
        self._types = [(dtype_of(x), is_float(x)) if is_tensor(x) else (None, False) for x in types.inputs]
        self._parameters = _outline(function, ARGUMENTS, len(types.inputs))
        self._results, self._is_single = (
            _outline(function, RESULTS, len(types.outputs)),
            len(types.outputs) == 1,
        )
        self._builder = BUILDERS.get(getattr(function.attributes.get(CLASSES), "data", ""))
        self.is_exported = isinstance(self._parameters, dict)
        if self.is_exported:
            self._paths, self._in_order = paths(self._parameters), tuple(self._parameters.values())
            self._needed = list(dict.fromkeys(path[0] for path in self._paths))

    def flat(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Sequence[Any]:
        """One array for each argument of the MLIR function. Those themselves are taken too."""
        if not self.is_exported:
            if keywords:
                raise TypeError(
                    f"@{self._name} takes its arguments by position, not as {next(iter(keywords))}="
                )
            return arguments
        if not keywords and _gather(arguments, self._in_order, found := []):
            arguments = found
        elif keywords or len(arguments) != len(self._types) or not self._are_leaves(arguments):
            named, arguments = self._named(arguments, keywords), []
            for name, outline in self._parameters.items():
                if name in named:
                    self._collect(named[name], outline, (name,), arguments)
        return list(map(self._converted, arguments, range(len(arguments))))

    def nested(self, returned: Any) -> Any:
        """From one result, a tuple of several, or `None`."""
        if self._results is None:
            return returned
        results = [returned] if self._is_single else returned or ()
        return self._builder(results) if self._builder else filled(self._results, iter(results))

    @staticmethod
    def _are_leaves(arguments: Sequence[Any]) -> bool:
        return all(is_array(x) or isinstance(x, Number) for x in arguments)

    def _named(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> dict[Any, Any]:
        names = list(self._parameters)
        takes = f"@{self._name} takes ({', '.join(map(str, names))})"
        if len(arguments) == 1 and not keywords and self._holds_keywords(arguments[0]):
            arguments, keywords = (), arguments[0]
        if len(arguments) > len(names):
            raise RunError(f"{takes}, but was given {len(arguments)} arguments")
        if len(arguments) + len(keywords) == len(self._needed) and keywords.keys() <= set(self._needed):
            names = self._needed  # What was fixed is left out.
        named = dict(zip(names, arguments))
        for name in keywords:
            if name in named:
                raise RunError(f"{takes}, but was given {name} twice")
            if name not in self._parameters:
                raise RunError(f"{takes}, and no {name}{suggestion(str(name), map(str, self._parameters))}")
        if missing := [name for name in self._needed if name not in named and name not in keywords]:
            raise RunError(f"{takes}, but was not given {missing[0]}")
        return {**named, **keywords}

    def _holds_keywords(self, value: Any) -> bool:
        """As a tokenizer's result does, or the feeds of ONNX Runtime."""
        if not isinstance(value, Mapping) or not self._needed:
            return False
        first = self._parameters[self._needed[0]]
        return not isinstance(first, dict) or (value.keys() != first.keys() and self._needed[0] in value)

    def _collect(self, value: Any, outline: Any, path: tuple[Any, ...], found: list[Any]) -> None:
        if outline is ...:
            found.append(value)
        elif (wanted := branches_of(outline)) is None:
            if repr(value) != (fixed := outline or "None"):
                given = shortened(repr(value), 80)
                raise RunError(
                    f"{show_path(path)} was fixed as {fixed} by the export, so it cannot be {given}"
                )
        elif (branches := branches_of(value)) is None or branches.keys() != wanted.keys():
            given = f"be a {type(value).__name__}" if branches is None else _listed(branches)
            raise RunError(
                f"{show_path(path)} must hold {_listed(wanted)}, as in the export, and not {given}"
            )
        else:
            for key, branch in wanted.items():
                self._collect(branches[key], branch, (*path, key), found)

    def _converted(self, value: Any, position: int) -> Any:
        """Python's numbers and lists take the declared type, and 64 bits become 32, as in JAX."""
        dtype, takes_floats = self._types[position]
        value = value if type(value) is np.ndarray else as_numpy(value)
        if dtype is None or (type(value) is np.ndarray and value.dtype == dtype):
            return value
        is_untyped = not is_array(value)
        try:
            array = np.asarray(value)
        except ValueError:
            raise RunError(f"the rows of {show_path(self._paths[position])} differ in length") from None
        kinds = "biuf" if takes_floats else "b" if dtype == np.bool_ else "biu"
        if not (array.dtype.kind in kinds if is_untyped else NARROWED.get(array.dtype.name) == dtype.name):
            return array if array.dtype.kind in "biuf" else value  # If it is wrong, the boundary says how.
        with np.errstate(all="ignore"):
            converted = array.astype(dtype)
        if not takes_floats and (lost := converted != array).any():
            raise RunError(
                f"{show_path(self._paths[position])} holds {dtype}, which {array[lost][0]} does not fit"
            )
        return converted
