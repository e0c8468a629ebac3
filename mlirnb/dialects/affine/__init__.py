"""The affine dialect: its expressions, its ops, and the rules for what counts as a dimension or a symbol."""

from xdsl.dialects.affine import Affine

from mlirnb.dialects.affine import ops, validity  # noqa: F401 (they fill in the rows)
from mlirnb.ir.declaring import declared_dialect
from mlirnb.ir.registry import register_dialect

register_dialect(declared_dialect("affine", extends=Affine))
