"""The TOSA 1.0 dialect. Every op's class is here under its name in camel case: `tosa.ReduceSumOp`."""

from typing import Any

from xdsl.ir import Dialect

from mlirnb.dialects.tosa import syntax, verify  # noqa: F401 (they register themselves)
from mlirnb.dialects.tosa.attributes import ATTRIBUTES
from mlirnb.dialects.tosa.ops import OPS

TOSA = Dialect("tosa", list(OPS.values()), ATTRIBUTES)


def __getattr__(name: str) -> Any:
    for op_type in OPS.values():
        if op_type.__name__ == name:
            return op_type
    raise AttributeError(f"TOSA has no op class {name}")
