"""Seeded programs in the style of hand-written ones, and a comparison of all the ways to execute them."""

import random

from helpers.generated.affine_nests import affine_nests
from helpers.generated.index_arithmetic import index_arithmetic
from helpers.generated.linalg_chains import on_memrefs, on_tensors

FAMILIES = [on_tensors, on_memrefs, affine_nests, on_tensors, index_arithmetic]


def program(seed):
    return FAMILIES[seed % len(FAMILIES)](random.Random(seed))
