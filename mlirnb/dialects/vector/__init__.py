"""The vector dialect."""

from mlirnb.dialects.vector import ops, rules  # noqa: F401 (they register themselves)
