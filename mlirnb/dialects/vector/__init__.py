"""The vector dialect."""

from xdsl.dialects.vector import Vector

from mlirnb.dialects.vector import ops, rules  # noqa: F401 (they fill in the rows)
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import register_dialect

register_dialect(declared_dialect("vector", [ops.Punctuation, ops.IteratorKind], extends=Vector))
