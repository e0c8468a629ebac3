"""How a result shows itself, without knowing how it is drawn.

Each function here chooses its body by the class of its first argument. `display/views.py` registers the bodies.
"""

from functools import singledispatch
from typing import Any


@singledispatch
def html(result: object) -> str:
    raise NotImplementedError(f"a {type(result).__name__} has no view in HTML")


@singledispatch
def plot(result: object, axes: Any, **options: Any) -> Any:
    """Draws on matplotlib's `axes`, or on new ones if that is `None`, and gives them."""
    raise NotImplementedError(f"a {type(result).__name__} has no plot")


@singledispatch
def graph(result: object, depth: int | None, fold: int | bool, opening: Any) -> Any:
    raise NotImplementedError(f"a {type(result).__name__} has no graph")


@singledispatch
def live(result: object) -> Any:
    """A widget. `module.py` registers these, since the rooms may not import the widgets."""
    raise NotImplementedError(f"a {type(result).__name__} has no widget")
