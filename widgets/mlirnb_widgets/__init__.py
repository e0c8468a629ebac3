"""mlirnb's live widgets. Each is a class, a script and a stylesheet."""

from importlib.resources import files


def asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")
