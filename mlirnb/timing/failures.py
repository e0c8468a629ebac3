"""What a study says about the values that it could not time."""

from collections.abc import Iterator, Mapping

from mlirnb.support.errors import Error, PassError, RunError
from mlirnb.support.text import shortened

LONGEST_REASON = 300


def reason_of(error: Exception) -> str:
    message = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    return "\n".join([message, *getattr(error, "__notes__", ())])


def remarks(reasons: Mapping[str, str], what: str) -> Iterator[str]:
    """A line for each reason, which names the labels that share it."""
    labels: dict[str, list[str]] = {}
    for label, reason in reasons.items():
        labels.setdefault(reason, []).append(label)
    for reason, sharing in labels.items():
        # On one line, a caret would point at nothing.
        text = shortened(" ".join(word for word in reason.split() if word != "^"), LONGEST_REASON)
        yield f"{what} ({', '.join(sharing)}): {text}{'' if text.endswith(('.', '?', '…')) else '.'}"


def nothing_timed(errors: Mapping[str, Exception]) -> Error:
    shared = (kind for kind in (PassError, RunError) if all(isinstance(x, kind) for x in errors.values()))
    lines = remarks({label: reason_of(error) for label, error in errors.items()}, "Not timed")
    return next(shared, Error)("\n".join(["nothing could be timed.", *lines]))
