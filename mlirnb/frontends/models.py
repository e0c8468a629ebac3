"""`from_jax`, `from_torch` and `from_onnx`. Each loads its libraries when it is first called."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mlirnb.frontends.calls import Dynamic
from mlirnb.frontends.extras import require
from mlirnb.module import Module


def from_jax(
    f: Callable[..., Any],
    /,
    *args: Any,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    dynamic: Dynamic | None = None,
    **kwargs: Any,
) -> Module:
    """`f(*args, **kwargs)` as StableHLO, for any arguments of those shapes and types.

    Static arguments are fixed, as in `jax.jit`. `dynamic` names the sizes that may vary: `{0: "batch"}` in every
    array, or `{"x": {0: "batch"}}` in one argument.
    """
    require("jax")
    from mlirnb.frontends.jax_functions import export

    return export(f, args, kwargs, static_argnums, static_argnames, dynamic or {})


def from_torch(
    model: Any, /, *args: Any, dynamic: Dynamic | None = None, dialect: str = "linalg", **kwargs: Any
) -> Module:
    """`model(*args, **kwargs)` as in evaluation mode, with its weights as constants. The model stays as it is.

    It may be a plain function too. Arguments that are no tensors are fixed. `dynamic` names the sizes that may vary:
    `{0: "batch"}` in every tensor, or `{"x": {0: "batch"}}` in one argument. `dialect` may also be "tosa" or
    "stablehlo", which cover fewer models.
    """
    require("torch")
    from mlirnb.frontends.torch_models import export

    return export(model, args, kwargs, dynamic or {}, dialect)


def from_onnx(
    path: str | os.PathLike[str] | Any,
    /,
    *args: Any,
    sizes: Mapping[str, int] | None = None,
    dialect: str = "linalg",
    **kwargs: Any,
) -> Module:
    """The model in an ONNX file, or in a `ModelProto`.

    Its symbolic sizes stay dynamic, unless `sizes` fixes them by name, as in `{"batch": 1}`, or example inputs do.
    `dialect` may also be "tosa" or "stablehlo", which cover fewer models.
    """
    require("onnx")
    from mlirnb.frontends.onnx_models import export

    return export(path, args, kwargs, sizes or {}, dialect)
