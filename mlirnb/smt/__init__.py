"""Formulas, and the solver that decides them. Nothing here knows MLIR. terms.py is the place to start reading."""
