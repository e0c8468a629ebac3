"""The linalg ops that are no loop nest over indexing maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.dialects.linalg.unstructured import outer_order
from mlirnb.ir.elements import Array, integers, mixed
from mlirnb.reference.allocation import require_room, zeros
from mlirnb.reference.memory import writable
from mlirnb.reference.numbers import rounded
from mlirnb.reference.semantics import expect, grouped, semantics


@semantics("linalg.softmax", reads_buffer=True)
def softmax(op: Any, source: Array, output: Array) -> Array:
    expect(source.shape == output.shape, f"the shapes {source.shape} and {output.shape} differ")
    require_room(source.shape, 24)
    axis, wide = op.dimension.value.data, source.astype(np.float64)
    powers = np.exp(wide - wide.max(axis, initial=-np.inf, keepdims=True))
    result = rounded(powers / powers.sum(axis, keepdims=True), op.output)
    if not op.results:
        writable(output)[...] = result
    return result


def _packed_places(op: Operation, plain: Array, packed: Array, dynamic: Sequence[Any]) -> tuple[Any, ...]:
    """Where in the packed tensor each element of the plain one goes."""
    tiles = dict(zip(integers(op, "inner_dims_pos"), map(int, mixed(op, "static_inner_tiles", dynamic))))
    expect(min(tiles.values(), default=1) > 0, "its tiles must be positive")
    grid, order = np.indices(plain.shape, sparse=True), outer_order(op, plain.ndim)
    wanted = (*(-(-plain.shape[d] // tiles.get(d, 1)) for d in order), *tiles.values())
    expect(packed.shape == wanted, f"the packed shape is {wanted}, not {packed.shape}")
    return *(grid[d] // tiles.get(d, 1) for d in order), *(grid[d] % tile for d, tile in tiles.items())


@semantics("linalg.pack")
def pack(op: Operation, *operands: Any) -> Array:
    (plain,), (destination,), padding, dynamic = grouped(op, operands)
    expect(
        bool(padding) or plain.size == destination.size,
        "tiles that do not divide the sizes need a padding_value",
    )
    packed = zeros(destination.shape, plain.dtype)
    packed[...] = padding[0] if padding else 0
    packed[_packed_places(op, plain, packed, dynamic)] = plain
    return packed


@semantics("linalg.unpack")
def unpack(op: Operation, packed: Array, destination: Array, *dynamic: Any) -> Array:
    require_room(destination.shape, packed.itemsize)
    return packed[_packed_places(op, destination, packed, dynamic)]
