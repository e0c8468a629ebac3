"""Passes into, out of and on affine loops."""

from mlirnb.passes.affine import lowering, raising  # noqa: F401 (they register themselves)
