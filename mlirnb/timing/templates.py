"""The pipelines of a sweep: a template, with each `$name` in it set to a value."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

from mlirnb.core.trace import BaseTrace
from mlirnb.rewrite.pipeline import resolve
from mlirnb.support.errors import Error

PLACEHOLDER = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
ITEM = re.compile(r"""(?:\$\{\w+\}|[\w.$-])++\s*+(?:\{(?:\$\{\w+\}|"[^"]*"|[^{}])*+\})?+(?!\()""")
"""A pass with its options, but no anchor such as `func.func(`."""

Choice = dict[str, str]
"""A value for each placeholder, as a pipeline spells it."""


def choices(template: str, grid: Mapping[str, Iterable[Any]]) -> dict[str, Choice]:
    """Every combination, by its label."""
    names = {plain or braced for plain, braced in PLACEHOLDER.findall(template)}
    if names != grid.keys() or not names:
        raise Error(f"the template has the placeholders {sorted(names)}, but the grid has {sorted(grid)}")
    spelt = [
        [",".join(map(str, x)) if isinstance(x, tuple | list) else str(x) for x in values]
        for values in grid.values()
    ]
    if empty := [name for name, values in zip(grid, spelt) if not values]:
        raise Error(f"the grid has no values for {empty[0]}")
    combinations = (dict(zip(grid, values)) for values in product(*spelt))
    return {" ".join(map("=".join, choice.items())): choice for choice in combinations}


def filled(template: str, choice: Choice) -> str:
    return PLACEHOLDER.sub(lambda name: choice[name[1] or name[2]], template)


def idle_passes(template: str, choice: Choice, trace: BaseTrace) -> Iterator[str]:
    """A sentence for each pass that has a placeholder, and made no step of `trace`."""
    pass_numbers, end = [step.pass_number for step in trace.recording.steps], 0
    for item in ITEM.findall(template):
        # A named pipeline stands for several passes, and an empty value for none.
        text = filled(item, choice).strip(", ")
        passes = resolve(text)
        start, end = end, end + len(passes)
        if "$" not in item or not passes or any(start <= number < end for number in pass_numbers):
            continue
        state, names = sum(number < start for number in pass_numbers), {pass_.name for pass_ in passes}
        refusals = [x for x in trace.refusals if x.state == state and x.pass_name in names]
        name = text.partition("{")[0].strip()
        if refusals:
            # A matmul's reason matters more than that of the fill before it.
            main = max(refusals, key=lambda refusal: len(refusal.op.operands))
            yield f"{name} declined {main.op.name}: {main.reason}"
        else:
            yield f"{name} found no op to change"
