"""mlirnb's live widgets. Each is a class, a script and a stylesheet, on top of those named `live`."""

from importlib.resources import files

from mlirnb.display import resource, stylesheet


def asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def script_of(*parts: str) -> str:
    """One module, since a widget's script cannot import its neighbours."""
    return resource("viewer.js") + "".join(asset(f"{part}.js") for part in ("live", "saving", *parts))


def style_of(widget: str) -> str:
    return stylesheet() + asset("live.css") + asset(f"{widget}.css")
