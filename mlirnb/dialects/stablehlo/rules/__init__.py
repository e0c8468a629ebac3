"""What makes a StableHLO op valid. A message ends in the label that the specification gives the rule.

A dynamic size fits any other, so the reference checks sizes again as it runs. Quantized types all count as one.
"""

# The kinds of an op's operands come first, since its other rules rely on them.
# isort: off
from mlirnb.dialects.stablehlo.rules import kinds  # noqa: F401
from mlirnb.dialects.stablehlo.rules import elementwise, layout, dynamic, indexing  # noqa: F401
from mlirnb.dialects.stablehlo.rules import products, windows, reductions, control, devices  # noqa: F401
