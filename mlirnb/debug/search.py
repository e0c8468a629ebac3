"""Searching a trace's steps by words. The stepper's filter box repeats `matcher` in JavaScript, on the same labels."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

from mlirnb.ir.locations import given_places, show_place, source_position
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.records import OpRecord
from mlirnb.ir.sites import Site
from mlirnb.rewrite.recording import Recording


def _closed(text: str) -> str:
    """A mark after each number keeps `%1` from being found in `%12`."""
    return re.sub(r"[0-9]+", r"\g<0>;", text.lower())


def matcher(query: str) -> Callable[[str], bool]:
    """Whether a label holds every word. Only a word with a colon is sought among the places, on its second line."""
    without_columns = re.sub(r"(:[0-9]+):[0-9]+", r"\1", query.lower())
    words = _closed(re.sub(r"(^|\s)(line\s+|:)(?=[0-9])", " line:", without_columns)).split()
    return lambda label: all(word in (label if ":" in word else label.split("\n")[0]) for word in words)


def _words(source: OpRecord) -> tuple[list[str], list[str]]:
    """Its names, and its places. These stay apart, or `matmul` would find every step of `matmul.mlir`."""
    names, places = [source.name], []
    if position := source_position(source.location):
        places += [show_place(position), f"line:{position.line.data}"]
    for place in given_places(source.location):
        if isinstance(place, str):
            names.append(Site(place).op)
        else:
            names.append(PurePath(place.filename.data).name)
            places.append(show_place(place))
            places += [short] if not places[-1].endswith(short := str(PythonLine.at(place))) else []
    return _closed(" ".join(names)).split(), _closed(" ".join(places)).split()


def _rewritten(recording: Recording) -> list[list[OpRecord]]:
    """For each step: the op that it matched, those that it removed, and those that it made others of."""
    found = [[step.op] if step.op else [] for step in recording.steps]
    kept = {op.origin for op in recording.weave.ops if op.is_revision}
    for op in recording.weave.ops:
        if op.died <= len(found) and op not in kept:
            found[op.died - 1].append(op)
        if op.born and op.origin:
            found[op.born - 1] += op.other_origins if op.is_revision else (op.origin, *op.other_origins)
    return found


def search_labels(recording: Recording) -> list[str]:
    """For each step, its pass, pattern and op, and the ops of the source behind all that it rewrote or that
    asked for it, in a transform script.

    A log of dumps has only its passes' names, since reading every dump would take long.
    """
    labels, words_of = [], cache(_words)
    for state, (step, ops) in enumerate(zip(recording.steps, _rewritten(recording))):
        sources = dict.fromkeys(source for op in dict.fromkeys(ops) for source in op.sources(state))
        sources |= dict.fromkeys(place.op for place in (step.place.stack() if step.place else ()))
        names = dict.fromkeys(word for source in sources for word in words_of(source)[0])
        # Not those of the sources, among which is any op of the layer before whose result was only reshaped.
        layers = dict.fromkeys(
            f"{site.layer}/{site.op}" for op in ops for site in op.sites(state) if site.path
        )
        names |= dict.fromkeys(_closed(" ".join(layers)).split())
        places = dict.fromkeys(word for source in sources for word in words_of(source)[1])
        labels.append(f"{' '.join([*_closed(step.label).split(), *names])}\n{' '.join(places)}")
    return labels
