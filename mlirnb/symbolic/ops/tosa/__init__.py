"""TOSA 1.0, after its specification. Halves are summed, and go through longer formulas, in f32."""

from mlirnb.symbolic.ops.tosa import elementwise, graphs, layout, quantized, reductions, resize, windows  # noqa: F401
