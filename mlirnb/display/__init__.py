"""Static views: HTML, graphs and plots. None of them needs a script or a running kernel."""

from functools import cache
from importlib.resources import files


@cache
def stylesheet() -> str:
    return files(__name__).joinpath("style.css").read_text(encoding="utf-8")


def styled(html: str) -> str:
    """`html` with the styles that it needs, under the one class that they all hang from."""
    return f'<div class="mlirnb"><style>{stylesheet()}</style>{html}</div>'
