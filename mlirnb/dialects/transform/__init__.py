"""The transform dialect: scripts that say how to rewrite other IR, which is called their payload."""

# Rows come before the rules that are added to them.
# isort: off
from mlirnb.dialects.transform import core, structured, extensions, matchers, patterns  # noqa: F401
from mlirnb.dialects.transform import rules, sequences  # noqa: F401

# isort: on
from mlirnb.dialects.transform.attributes import ATTRIBUTES
from mlirnb.dialects.transform.consuming import consumed_operands
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import leave_open, register_dialect

__all__ = ["consumed_operands"]

register_dialect(declared_dialect("transform", ATTRIBUTES))
leave_open("transform")
