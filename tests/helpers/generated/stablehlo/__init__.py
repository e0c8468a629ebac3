"""Seeded StableHLO programs of one op or a few, with every attribute varied."""

import numpy as np

from helpers.generated.stablehlo import elementwise, indexing, products, reductions
from helpers.generated.stablehlo.writing import Writer

FAMILIES = [
    *[elementwise.exact, elementwise.function, elementwise.moves] * 2,
    *[products.convolution, indexing.gather, indexing.scatter, reductions.reduce_window] * 2,
    elementwise.series,
    elementwise.choices,
    elementwise.conversions,
    elementwise.bitcast,
    products.dot_general,
    products.older_products,
    products.batch_norm,
    products.triangles,
    indexing.index_select,
    reductions.reduce,
    reductions.select_and_scatter,
    reductions.sort,
    reductions.top_k,
    reductions.control_flow,
]
TOLERANCES = {"float16": 4e-3, "bfloat16": 4e-2, "float32": 3e-5, "float64": 1e-9}


def program(seed, dynamic=False):
    """With `dynamic`, it gives the same results, but many of its sizes are known only when it runs."""
    writer, family = Writer(seed, dynamic), FAMILIES[seed % len(FAMILIES)]
    with np.errstate(all="ignore"):
        return writer.program(family.__name__, family(writer))


def assert_same(program, got, wanted, zeros_have_signs=True):
    got, wanted = (x if isinstance(x, tuple | list) else [x] for x in (got, wanted))
    for ours, theirs in zip(map(np.asarray, got), map(np.asarray, wanted), strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        if ours.dtype.name not in TOLERANCES:
            np.testing.assert_array_equal(ours, theirs)
            continue
        tolerance = TOLERANCES[ours.dtype.name] if program.rounds else 0
        with np.errstate(invalid="ignore"):
            ours, theirs = ours.astype(float), theirs.astype(float)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)
        if zeros_have_signs and not program.rounds:
            np.testing.assert_array_equal(
                np.signbit(ours[ours == 0]), np.signbit(theirs[ours == 0]), "the signs of zeros"
            )
