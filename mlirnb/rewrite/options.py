"""From the options in a pipeline's text to the fields of a pass."""

from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields
from typing import Any, get_type_hints

from mlirnb.rewrite.passes import Pass
from mlirnb.rewrite.spelling import Item, options_in
from mlirnb.rewrite.upstream import how_to_run_upstream, upstream_options
from mlirnb.support.errors import PassError, suggestion

BOOLEANS = {"true": True, "1": True, "": True, "false": False, "0": False}
OPTION_READERS: dict[Any, tuple[str, Callable[[str], Any]]] = {
    int: ("an integer", int),
    bool: ("true or false", lambda text: BOOLEANS[text.lower()]),
    float: ("a number", float),
    str: ("text", str),
    tuple[int, ...]: ("a list of integers", lambda text: tuple(map(int, text.split(","))) if text else ()),
}


def _says_the_same(text: str, default: str) -> bool:
    return (
        BOOLEANS.get(text.lower()) == BOOLEANS[default] if default in ("true", "false") else text == default
    )


def require_nothing_asked(item: Item, key: str, text: str, known: Iterable[str]) -> None:
    """For an option that our pass lacks. One of `mlir-opt`'s is let through at its default, as that tool prints it."""
    theirs = upstream_options(item.name)
    if key not in theirs:
        hint = suggestion(key, [*known, *theirs]) or f"; it has {', '.join(known) or 'none'}"
        raise PassError(f"{item.name} has no option {key}{hint}")
    if not _says_the_same(text, theirs[key]):
        raise PassError(f"mlirnb's {item.name} lacks the option {key}.{how_to_run_upstream(item)}")


def configured(pass_type: type[Pass], item: Item) -> Pass:
    """A field's metadata may give an `alias`, its `choices`, and as `only_upstream` the further ones of `mlir-opt`."""
    known = {field.name.replace("_", "-"): field for field in fields(pass_type)}
    known |= {field.metadata["alias"]: field for field in known.values() if "alias" in field.metadata}
    types, values = get_type_hints(pass_type), {}
    for key, text in options_in(item.options):
        if (field := known.get(key.replace("_", "-"))) is None:
            require_nothing_asked(item, key, text, known)
            continue
        description, read = OPTION_READERS[types[field.name]]
        try:
            value = read(text)
        except (ValueError, KeyError):
            raise PassError(f"the option {key} of {item.name} must be {description}, not {text!r}") from None
        if value in field.metadata.get("only_upstream", ()):
            raise PassError(f"mlirnb's {item.name} lacks {key}={text}.{how_to_run_upstream(item)}")
        if value not in (choices := field.metadata.get("choices", [value])):
            raise PassError(
                f"the option {key} of {item.name} must be one of {', '.join(choices)}, not {text!r}"
            )
        # As in MLIR, a list that is given again goes on.
        values[field.name] = values.get(field.name, ()) + value if isinstance(value, tuple) else value
    for key, field in known.items():
        if field.name not in values and field.default is MISSING and field.default_factory is MISSING:
            raise PassError(f"{item.name} needs the option {key}, as in {item.name}{{{key}=…}}")
    return pass_type(**values)
