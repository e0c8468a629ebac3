"""A progress bar."""

from html import escape

from mlirnb.support.progress import Bar


def bar_html(bar: Bar) -> str:
    """It has no stylesheet: each new one makes the browser restyle the whole notebook."""
    return f'<progress max="100" value="{bar.percent}"></progress> {escape(bar.text)}'
