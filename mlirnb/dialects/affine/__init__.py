"""The affine dialect: its expressions, its ops, and the rules for what counts as a dimension or a symbol."""

from mlirnb.dialects.affine import ops, validity  # noqa: F401 (they register themselves)
