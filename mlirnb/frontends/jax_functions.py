"""A JAX function as StableHLO."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from inspect import Parameter, Signature
from numbers import Number
from typing import Any

import numpy as np
from xdsl.dialects.builtin import CallSiteLoc, FileLineColLoc, FusedLoc, NameLoc, NoneAttr

from mlirnb.execution.arrays import as_numpy, is_array
from mlirnb.execution.entries import find_entry
from mlirnb.execution.trees import Branches, paths, show_path
from mlirnb.external.objects import text_of
from mlirnb.frontends import calls
from mlirnb.ir.reading import read
from mlirnb.ir.source import Source
from mlirnb.module import Module
from mlirnb.support.errors import ExportError, suggestion
from mlirnb.support.sequences import listed

jax: Any = import_module("jax")

JITTED = type(jax.jit(abs))
CALLS_LAPACK = re.compile(r'(?:custom_call @|call_target_name = ")lapack_')
NEEDS_A_VALUE = (jax.errors.ConcretizationTypeError, jax.errors.TracerIntegerConversionError)
HINT = "If that is an argument, fix it with static_argnums= or static_argnames=."


def _branches(node: Any) -> Branches | None:
    pairs, structure = jax.tree_util.tree_flatten_with_path(node, is_leaf=lambda x: x is not node)
    if structure.node_data() is None:
        return None
    return calls.by_key(pairs)


def _is_traced(leaf: Any) -> bool:
    return is_array(leaf) or isinstance(leaf, Number | jax.ShapeDtypeStruct)


def _static_names(f: Any, names: list[str], count: int, numbers: Any, given: Any) -> set[str]:
    """`count` of the names are those of positional arguments."""
    for number in listed(numbers):
        if not -count <= number < count:
            raise ExportError(f"static_argnums has {number}, but the call has {count} positional arguments")
    for name in set(listed(given)) - {*names, *calls.positional_names(f)}:
        raise ExportError(f"static_argnames has {name}, which is no argument{suggestion(name, names)}")
    if type(f) is JITTED:
        own = f._jit_info  # noqa: SLF001 (JAX has no public way to ask)
        numbers = [*listed(numbers), *(number for number in own.static_argnums if -count <= number < count)]
        given = [*listed(given), *own.static_argnames]
    return {names[:count][number] for number in listed(numbers)} | set(listed(given))


def _is_key(leaf: Any) -> bool:
    return isinstance(leaf, jax.Array) and jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def _bits(leaf: Any) -> Any:
    """A random key as the integers that it is made of."""
    return jax.random.key_data(leaf) if _is_key(leaf) else leaf


def _like(example: Any, tracer: Any) -> Any:
    return jax.random.wrap_key_data(tracer, impl=jax.random.key_impl(example)) if _is_key(example) else tracer


def _abstract(array: Any, axes: calls.Axes, scope: Any) -> Any:
    """Its shape and type, without the devices that it lies on."""
    if isinstance(array, Number):
        return array
    array = _bits(array) if isinstance(array, jax.Array) else as_numpy(array)
    shape = [
        jax.export.symbolic_shape(axes[axis], scope=scope)[0] if axis in axes else size
        for axis, size in enumerate(array.shape)
    ]
    return jax.ShapeDtypeStruct(shape, array.dtype, weak_type=getattr(array, "weak_type", False))


def _stablehlo(function: Any, examples: Sequence[Any]) -> str:
    def lowered_for(platform: str) -> Any:
        if any(jax.export.is_symbolic_dim(size) for x in examples for size in np.shape(x)):
            # Only an export works out the sizes in `main`. A lowering takes them as further arguments.
            return text_of(jax.export.export(function, platforms=[platform])(*examples))
        return text_of(function.trace(*examples).lower(lowering_platforms=(platform,)))

    if CALLS_LAPACK.search(text := lowered_for("cpu")):
        # For a platform that it does not know, JAX spells out solves, inverses and the like.
        with suppress(NotImplementedError):
            return lowered_for("mlirnb")
    return text


def _disguise(flat: Any, original: Any, names: Sequence[str]) -> None:
    """So that JAX's locations and errors speak of the user's function and arguments."""
    flat.__name__, flat.__wrapped__ = calls.name_of_callable(original), original
    names = [re.sub(r"\W+", "_", name).strip("_") for name in names]
    with suppress(ValueError):  # Two have the same name, or one is no identifier.
        flat.__signature__ = Signature([Parameter(name, Parameter.POSITIONAL_ONLY) for name in names])
        return
    del flat.__wrapped__


def _is_here(frame: Any) -> bool:
    place = frame.location if isinstance(frame, NameLoc) else frame
    return isinstance(place, FileLineColLoc) and place.filename.data == __file__


def _without_callers(location: Any, done: dict[int, Any]) -> Any:
    """Without this file and the frames that called it, which are the same for every op. `None` if no more is left."""
    if id(location) not in done:
        kept = location
        if _is_here(location) and isinstance(location, FileLineColLoc):
            kept = None
        elif isinstance(location, CallSiteLoc):
            callee = None if _is_here(location.callee) else _without_callers(location.callee, done)
            caller = None if _is_here(location.caller) else _without_callers(location.caller, done)
            kept = CallSiteLoc(callee, caller) if callee and caller else callee
        elif isinstance(location, NameLoc):
            inner = None if _is_here(location.location) else _without_callers(location.location, done)
            kept = NameLoc(location.desc, inner or NoneAttr())
        elif isinstance(location, FusedLoc):
            parts: Any = location.locations
            kept = FusedLoc(tuple(filter(None, (_without_callers(x, done) for x in parts))), NoneAttr())
        done[id(location)] = location, kept  # The location is kept alive, so that no other gets its id.
    return done[id(location)][1]


def export(
    f: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    static_argnums: int | Sequence[int],
    static_argnames: str | Sequence[str],
    dynamic: calls.Dynamic,
) -> Module:
    named, name = calls.by_name(f, args, kwargs), calls.name_of_callable(f)
    static = _static_names(f, list(named), len(args), static_argnums, static_argnames)
    original: Any = f.__wrapped__ if type(f) is JITTED else f  # pyright: ignore
    arrays: list[Any] = []
    outliner = calls.Outliner(_branches, _is_traced)
    outline = {key: repr(x) if key in static else outliner.outline(x, arrays) for key, x in named.items()}
    axes = calls.dynamic_axes(dynamic, outline, list(map(np.shape, arrays)))
    results: list[calls.Results] = []

    def flat(*tracers: Any) -> list[Any]:
        remaining = map(_like, arrays, tracers)
        values = [
            tree if key in static else jax.tree.map(lambda x: next(remaining) if _is_traced(x) else x, tree)
            for key, tree in named.items()
        ]
        returned = original(*values[: len(args)], **dict(zip(kwargs, values[len(args) :])))
        leaves, structure = jax.tree.flatten(returned)
        of_results = calls.Outliner(_branches, lambda _: True)
        nesting = of_results.outline(returned, [])
        results.append(
            calls.Results(nesting, str(structure) if of_results.classes else "", structure.unflatten)
        )
        return list(map(_bits, leaves))

    _disguise(flat, original, list(map(show_path, paths(outline))))
    try:
        scope = jax.export.SymbolicScope()
        examples = [_abstract(array, named_axes, scope) for array, named_axes in zip(arrays, axes)]
        text = _stablehlo(jax.jit(flat, keep_unused=True), examples)
    except Exception as error:
        raise calls.failure("JAX", name, error, HINT if isinstance(error, NEEDS_A_VALUE) else "") from error
    module, done = read(Source(text, name)), {}
    for op in module.walk():
        op.location = _without_callers(op.location, done) or op.location
    find_entry(module, None).res_attrs = None  # JAX's names for the flat results say less than their outline.
    return calls.as_module(module, outline, results[-1])
