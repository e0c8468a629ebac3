"""Helpers that let a pattern's new IR read like the formula that it computes."""

from mlirnb.passes.building.builder import Builder
from mlirnb.passes.building.regions import moved_body
from mlirnb.passes.building.scalars import Size, static_shape
from mlirnb.passes.building.term import Term

__all__ = ["Builder", "Size", "Term", "moved_body", "static_shape"]
