"""The front ends' libraries, for tests that need them."""

import os
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest

from mlirnb.execution.arrays import as_numpy
from mlirnb.execution.trees import leaves


def needing(*names):
    """Marks for a test. Where .ci/run has installed the extras, it runs and fails if one is missing after all."""
    missing = [name for name in names if find_spec(name) is None and not os.environ.get("WITH_EXTRAS")]
    return [
        pytest.mark.long,
        pytest.mark.skipif(bool(missing), reason=f"{', '.join(missing)} is not installed"),
    ]


def needs_jax(test):
    """For one test among others, which takes JAX's own StableHLO or XLA for its oracle. .ci/run runs `-m jax`."""
    for mark in (*needing("jax"), pytest.mark.jax):
        test = mark(test)
    return test


class Library:
    """Stands for a module, and imports it when it is first used, so that collecting tests loads none."""

    def __init__(self, name):
        self._name = name

    def __getattr__(self, attribute):
        if attribute.startswith(("_", "pytest")):
            raise AttributeError(attribute)
        return getattr(import_module(self._name), attribute)


def assert_close(got, wanted, tolerance=1e-4):
    assert len(leaves(got)) == len(leaves(wanted)) > 0
    for ours, theirs in zip(leaves(got), leaves(wanted)):
        ours, theirs = np.asarray(ours), np.asarray(as_numpy(theirs))
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        np.testing.assert_allclose(ours.astype(float), theirs.astype(float), tolerance, tolerance)
