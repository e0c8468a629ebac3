"""`Module.errors`: runs a module and its variant on the same arguments, each in its own types."""

from collections.abc import Sequence
from typing import Any

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.debug.values.accuracy import Errors
from mlirnb.debug.values.arguments import Quantization, converted
from mlirnb.debug.values.collecting import values
from mlirnb.execution.boundary import Boundary
from mlirnb.execution.entries import find_entry
from mlirnb.execution.library import Functions
from mlirnb.support.errors import RunError


def errors(
    variant: BaseModule,
    original: BaseModule,
    arguments: Sequence[Any],
    entry: str | None,
    library: Functions | None,
    quantization: Quantization,
) -> Errors:
    if not isinstance(original, BaseModule):
        raise TypeError(f"errors takes the original Module first, not a {type(original).__name__}")
    wanted = values(original, arguments, entry, library)
    if wanted.error:
        raise RunError(f"the original does not run to its end: {wanted.error}")
    parameters = Boundary(find_entry(shared_op(original), entry)).parameters
    arrays = [parameter.accept(given) for parameter, given in zip(parameters, wanted.arguments)]
    own, notes = converted(arrays, find_entry(shared_op(variant), entry), quantization)
    # A tensor that is accepted is read-only, but the variant may take it as a buffer to work in.
    own = [given if new is old else new for given, old, new in zip(wanted.arguments, arrays, own)]
    made_up = wanted.notes[:1] if own and not arguments else []
    return Errors(wanted, values(variant, own, entry, library), [*made_up, *notes])
