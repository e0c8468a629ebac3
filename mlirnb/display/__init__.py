"""Static views: HTML, graphs and plots. None of them needs a running kernel.

Each reads well at three levels. A trusted notebook runs the stylesheets and the graph viewer. An untrusted one
keeps only `style` attributes, so plain.css is written into those. GitHub keeps only the tags, so listings are
`<pre>` and drawings are `<img>`.
"""

import re
from functools import cache
from importlib.resources import files
from urllib.parse import quote

CLASSES = re.compile(r' class="([^"]*)"(?: style="([^"]*)")?')


@cache
def resource(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


@cache
def stylesheet() -> str:
    return re.sub(r"/\*.*?\*/", "", resource("plain.css") + resource("style.css"), flags=re.DOTALL)


@cache
def _plain_style(classes: str) -> str:
    rules = re.findall(r"^\.mlirnb \.([\w-]+) \{ (.*) \}$", resource("plain.css"), re.MULTILINE)
    style = "".join(declarations for name, declarations in rules if name in classes.split())
    return re.sub("([:;]) ", r"\1", style)


def _with_plain_style(tag: re.Match[str]) -> str:
    style = _plain_style(tag[1]) + (tag[2] or "")
    return f' class="{tag[1]}" style="{style}"' if style else tag[0]


def styled(html: str) -> str:
    """`html` with the styles that it needs, under the one class that they all hang from."""
    html = CLASSES.sub(_with_plain_style, html)
    if 'class="m-drawing"' in html:
        html += f"<script>(() => {{{resource('viewer.js')}viewStaticGraphs()}})()</script>"
    return f'<div class="mlirnb"><style>{stylesheet()}</style>{html}</div>'


def svg_address(svg: str) -> str:
    """For the `src` of an `<img>`."""
    return "data:image/svg+xml," + quote(svg, safe=" =:/,;()")
