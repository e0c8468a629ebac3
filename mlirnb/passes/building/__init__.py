"""Helpers that let a pattern's new IR read like the formula that it computes."""

from mlirnb.passes.building.builder import Builder
from mlirnb.passes.building.regions import copy_body, moved_body
from mlirnb.passes.building.scalars import Size, static_shape
from mlirnb.passes.building.term import Term

__all__ = ["Builder", "Size", "Term", "copy_body", "moved_body", "static_shape"]
