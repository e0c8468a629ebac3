"""The vector dialect."""

from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.dialects.elements import Array
from mlirnb.dialects.types import shape_of
from mlirnb.reference.memory import writable
from mlirnb.reference.semantics import means
from mlirnb.reference.tensors import checked_indices


def _window(buffer: Array, indices: tuple[Any, ...], shape: tuple[int, ...]) -> Array:
    """The elements that a vector of `shape` covers when it starts at `indices`."""
    spans = (1,) * (buffer.ndim - len(shape)) + shape
    checked_indices(buffer, indices)
    checked_indices(buffer, [index + span - 1 for index, span in zip(indices, spans)])
    return buffer[(*(slice(int(index), int(index) + span) for index, span in zip(indices, spans)), ...)]


@means("vector.load")
def load(op: Operation, buffer: Array, *indices: Any) -> Array:
    shape = shape_of(op.results[0])
    return _window(buffer, indices, shape).reshape(shape).copy()


@means("vector.store")
def store(op: Operation, vector: Array, buffer: Array, *indices: Any) -> None:
    _window(writable(buffer), indices, vector.shape)[...] = vector


@means("vector.broadcast")
def broadcast(op: Operation, value: Any) -> Array:
    return np.broadcast_to(value, shape_of(op.results[0]))
