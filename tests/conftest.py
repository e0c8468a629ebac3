import os
from contextlib import contextmanager

import numpy as np
import pytest

import mlirnb
from mlirnb.debug.check.options import as_series
from mlirnb.ir import registry
from mlirnb.rewrite.passes import PASSES
from mlirnb.smt.solver import Solver

from helpers import lab as jupyterlab
from helpers import oracle
from helpers.logs import IREE_OPT
from helpers.paths import MODELS


def needs(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


@pytest.fixture(scope="session")
def upstream():
    needs(oracle.OPT.exists(), "MLIR 22 (Debian's mlir-22-tools and libmlir-22-dev)")
    return oracle


@pytest.fixture(scope="session")
def iree_opt():
    needs(IREE_OPT, "IREE (iree-base-compiler)")
    return IREE_OPT


@pytest.fixture(scope="module")
def chromium():
    needs(jupyterlab.CHROMIUM, "Chromium")
    with jupyterlab.browser() as browser:
        yield browser


@pytest.fixture(scope="module")
def lab(tmp_path_factory, chromium):
    with jupyterlab.running_lab(tmp_path_factory.mktemp("lab"), chromium) as running:
        yield running


@pytest.fixture(scope="session")
def mlp():
    return mlirnb.load(MODELS / "mlp.mlir")


@pytest.fixture(scope="session")
def mlp_data():
    """An input, and PyTorch's output."""
    stored = np.load(MODELS / "mlp.npz")
    return stored["in0"], stored["out0"]


@pytest.fixture(scope="session")
def mlp_trace(mlp):
    return mlp.trace("lower-tosa,lower-to-loops")


@pytest.fixture
def brief_checks():
    """A search that finds nothing ends after a few hundred inputs."""
    with as_series(is_brief=True):
        yield


@contextmanager
def forgetting_what_is_registered():
    tables = [PASSES, *(table for name, table in vars(registry).items() if name.isupper())]
    copies = [table.copy() for table in tables]
    yield
    for table, before in zip(tables, copies):
        if table != before:
            table.clear()
            table.update(before)


@pytest.fixture(scope="module", autouse=True)
def registry_of_the_file():
    """No test file sees the dialects and passes of another."""
    with forgetting_what_is_registered():
        yield


@pytest.fixture
def private_registry():
    with forgetting_what_is_registered():
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    for name in ("MLIRNB_CACHE_DIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR"):
        os.environ[name] = str(tmp_path_factory.mktemp(name.lower()))


@pytest.fixture(scope="session")
def solver():
    with Solver() as one:
        yield one
