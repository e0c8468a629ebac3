"""Where users may give one thing or several."""

from typing import Any


def listed(one_or_several: Any) -> list[Any]:
    return list(one_or_several) if isinstance(one_or_several, list | tuple) else [one_or_several]
