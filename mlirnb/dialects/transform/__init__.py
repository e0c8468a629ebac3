"""The transform dialect: scripts that say how to rewrite other IR, which is called their payload."""

from mlirnb.dialects.transform import core, extensions, matchers, patterns, structured  # noqa: F401
from mlirnb.dialects.transform.attributes import ATTRIBUTES
from mlirnb.dialects.transform.consuming import consumed_operands
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import leave_open, register_dialect

__all__ = ["consumed_operands"]

register_dialect(declared_dialect("transform", ATTRIBUTES))
leave_open("transform")
