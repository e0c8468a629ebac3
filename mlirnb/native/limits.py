"""What a kernel cannot hold."""

MAX_DEPTH = 18
"""Python refuses more than 20 nested blocks."""

MOST_SCOPES = 64
"""Of calls and regions within each other, each of which the writer recurses into."""

MOST_LANES = 4096
MOST_MEMBERS = 256
"""Of a struct or an array, with those of its members."""
MOST_OPS, MOST_LINES, MOST_LINES_WITH_CHECKS = 20_000, 5000, 20_000


class NotNative(Exception):
    """The nest holds something that no kernel can. Its outer loop is interpreted instead.

    This is the only exception that leads to the interpreter. Any other is a fault of ours, and is passed on.
    """
