"""The rewrite engine: patterns, the drivers that apply them, pipelines, and the record of what they did."""

from mlirnb.rewrite.choosing import ChoosingPass
from mlirnb.rewrite.passes import ConversionPass, GreedyPass, Pass, SweepPass, register, register_pipeline
from mlirnb.rewrite.pattern import NoMatch, Pattern, pattern
from mlirnb.rewrite.rewriter import Rewriter

__all__ = [
    "ChoosingPass",
    "ConversionPass",
    "GreedyPass",
    "NoMatch",
    "Pass",
    "Pattern",
    "Rewriter",
    "SweepPass",
    "pattern",
    "register",
    "register_pipeline",
]
