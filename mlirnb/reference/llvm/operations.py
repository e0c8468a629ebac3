"""Importing this gives every op its meaning. The package cannot, since the interpreter imports its pointers."""

from mlirnb.reference.llvm import aggregates, arithmetic, control, facade, memory, symbols, vectors  # noqa: F401
