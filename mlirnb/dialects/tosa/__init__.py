"""The TOSA 1.0 dialect. Every op's class is here under its name in camel case: `tosa.ReduceSumOp(x, axis=1)`."""

from mlirnb.dialects.tosa import ops, verify  # noqa: F401 (they fill in the rows)
from mlirnb.dialects.tosa.attributes import ATTRIBUTES
from mlirnb.dialects.tosa.constructors import constructor_for
from mlirnb.ir.declaring import DECLARATIONS, declared_dialect
from mlirnb.ir.registry import register_dialect

__getattr__ = ops.__getattr__


def __dir__() -> list[str]:
    return sorted(op_type.__name__ for op_type in ops.OPS.values())


for _name, _op_type in ops.OPS.items():
    _op_type.__init__ = constructor_for(DECLARATIONS[_name])

register_dialect(declared_dialect("tosa", ATTRIBUTES), lowering="lower-tosa")
