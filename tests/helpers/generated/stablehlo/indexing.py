"""Gathers and scatters, with every kind of dimension, and indices that are out of range."""

from typing import NamedTuple

import numpy as np

from helpers.generated.stablehlo.reductions import combiner
from helpers.generated.stablehlo.writing import DTYPES, FLOATS, INTEGERS, UNSIGNED, record


class Indexing(NamedTuple):
    indices: object
    slice_sizes: list
    shape: list
    """Of all slices together."""
    numbers: list
    """In the order of the attribute's fields."""


def _indices(w, shape, static=False):
    element = w.element(INTEGERS)
    limits = np.iinfo(DTYPES[element])
    usual = w.numbers.integers(0 if element in UNSIGNED else -1, 4, shape).astype(limits.dtype)
    far = w.numbers.choice(np.array([limits.min, limits.max, 100], limits.dtype), shape)
    return w.given(np.where(w.numbers.random(shape) < 0.1, far, usual), element, static)


def _indexing(w, whole, whole_windows=False):
    kinds = [w.pick(["sliced", "sliced", "collapsed", "collapsed", "batching"]) for _ in whole]
    sliced, collapsed, batching = (
        [d for d, x in enumerate(kinds) if x == kind] for kind in ("sliced", "collapsed", "batching")
    )
    index_map = w.some(collapsed if whole_windows else sliced + collapsed, 1)
    sizes = [w.rng.randint(1, size) if d in sliced else 1 for d, size in enumerate(whole)]
    # An entry for each dimension of the indices: the operand's dimension that it goes with, or its own size.
    batch = w.shuffled([*((d, whole[d]) for d in batching), *((None, size) for size in w.shape(0, 2))])
    along = w.rng.randint(0, len(batch))
    is_implicit = len(index_map) == 1 and along == len(batch) and w.chance(0.5)
    places = batch if is_implicit else [*batch[:along], (None, len(index_map)), *batch[along:]]
    partners = [[d for d, _ in places].index(d) for d in batching]
    offset_dims = sorted(w.rng.sample(range(rank := len(batch) + len(sliced)), len(sliced)))
    inner, outer = iter(sizes[d] for d in sliced), iter(size for _, size in batch)
    shape = [next(inner if d in offset_dims else outer) for d in range(rank)]
    indices = _indices(w, [size for _, size in places], static=w.chance(0.5))
    return Indexing(indices, sizes, shape, [offset_dims, collapsed, batching, partners, index_map, along])


def gather(w):
    x = w.small(w.shape(1, 4, least=1), w.element(), 99)
    indices, sizes, shape, numbers = _indexing(w, x.shape)
    fields = "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims start_index_map index_vector_dim"
    numbers = record("gather", **dict(zip(fields.split(), numbers)))
    if w.chance(0.5) and w.dynamic:
        return [
            w.op("dynamic_gather", [x, indices, w.sizes(sizes)], shape, x.element, dimension_numbers=numbers)
        ]
    return [w.op("gather", [x, indices], shape, x.element, slice_sizes=sizes, dimension_numbers=numbers)]


def index_select(w):
    x, w.unlike_xla = w.small(w.shape(1, least=1), w.element(), 99), "it has no torch_index_select"
    along = w.rng.randrange(len(x.shape))
    batch, own = w.rng.randint(0, along), w.shape(0, 2)
    shape = (*x.shape[:along], *own, *x.shape[along + 1 :])
    operands = [x, _indices(w, x.shape[:batch] + own)]
    return [w.op("torch_index_select", operands, shape, x.element, dim=along, batch_dims=batch)]


def scatter(w):
    whole, whole_windows = w.shape(1, 4, least=1), w.chance(0.6)
    indices, _, shape, numbers = _indexing(w, whole, whole_windows)
    elements = [w.element() for _ in range(w.pick([1, 1, 1, 2]))]
    bodies = [combiner(w, element)[0] for element in elements]
    if w.chance(0.3):
        bodies[0], w.unlike_xla = (lambda old, new: [new]), "it may update in any order"
    if not whole_windows:
        w.unlike_xla = "it drops a whole window if a part lies outside"
    if len(set(elements) & set(FLOATS)) > 1:
        w.unlike_xla = "it refuses floats of two precisions"
    if 0 in indices.shape:
        w.unlike_xla = "it does nothing if the indices are empty"
    count = len(elements)
    region = w.region(elements * 2, lambda *xs: [f(xs[i], xs[count + i])[0] for i, f in enumerate(bodies)])
    inputs, updates = ([w.small(sizes, element) for element in elements] for sizes in (whole, shape))
    fields = "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims scatter_dims_to_operand_dims index_vector_dim"
    numbers = record("scatter", **dict(zip(fields.split(), numbers)))
    results = w.ops(
        "scatter",
        [*inputs, indices, *updates],
        list(map(w.like, inputs)),
        [region],
        scatter_dimension_numbers=numbers,
    )
    return [*results, inputs[0]]
