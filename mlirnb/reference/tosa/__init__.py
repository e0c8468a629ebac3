"""TOSA 1.0, after its specification. Floats are computed in f64 and rounded once; integers in i64."""

from mlirnb.reference.tosa import elementwise, graphs, layout, quantized, resize, windows  # noqa: F401
