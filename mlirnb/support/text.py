"""Text as users see it."""

from math import inf
from typing import Any


class Text(str):
    """A string that a notebook shows as it is, without quotes and escapes."""

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def duration(seconds: float) -> str:
    if seconds >= 1000:
        return f"{seconds:.0f} s"
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale * 0.9995:  # From there on, three digits round up to 1.
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def times(ratio: float) -> str:
    if ratio < 0.1:
        return f"{ratio:.2g}×"
    if ratio < 10:
        return f"{ratio:.2f}×"
    return f"{ratio:.1f}×" if ratio < 100 else f"{ratio:,.0f}×"


def rate(gflops: float) -> str:
    return f"{gflops:.3g}" if gflops < 999 else f"{gflops:,.0f}"


def relative_error(error: float) -> str:
    return f"{error:.1e}" if 0 < error < inf else f"{error:g}"
