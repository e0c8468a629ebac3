"""Dropping a loop of one iteration must not change the size of another."""

import numpy as np
import pytest

from helpers.common import function


@pytest.mark.parametrize("length", [3, 5, "?"])
def test_a_single_window_need_not_fill_its_input(length):
    types = f"tensor<{length}xi32>, tensor<3xi32>"
    module = function(
        f"(%a: tensor<{length}xi32>, %k: tensor<3xi32>, %o: tensor<1xi32>) -> tensor<1xi32>",
        f"%r = linalg.conv_1d ins(%a, %k : {types}) outs(%o : tensor<1xi32>) -> tensor<1xi32>\nreturn %r : tensor<1xi32>",
    )
    signal = np.arange(3 if length == 3 else 5, dtype="i")
    assert module.apply("optimize").compile()(signal, np.int32([1, 10, 100]), np.int32([5])) == 215
