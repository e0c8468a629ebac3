"""A `}` too few or too many. The reader notices only at the end, but the indentation tells which one it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mlirnb.ir.mistakes.scene import BETWEEN_OPS, Edit, Mistake, Scene, inserting

LINE = re.compile(r"^([ \t]*+)[^\s^].*", re.MULTILINE)
"""One with code on it. A block's label is left out, since it stands to the left of its ops."""


@dataclass
class Opening:
    offset: int
    depth: int | None = None
    """The indentation of the first line after it."""

    def is_left_by(self, indentation: int) -> bool:
        return self.depth is not None and indentation < self.depth


def _unclosed(scene: Scene) -> tuple[int, int] | None:
    """The `{` whose lines end without a `}`, and the offset at which they end."""
    stack: list[Opening] = []
    for line in LINE.finditer(scene.code):
        indentation, closes = len(line[1].expandtabs()), line[0].lstrip().startswith("}")
        # A `}` leaves one level. If its indentation leaves two, it is that of the outer one.
        left = stack[-2:-1] if closes else stack[-1:]
        if left and left[0].is_left_by(indentation):
            return stack[-1].offset, scene.end_before(line.start())
        if stack and stack[-1].depth is None:
            stack[-1].depth = indentation
        for brace in re.finditer("[{}]", line[0]):
            if brace[0] == "{":
                stack.append(Opening(line.start() + brace.start()))
            elif stack:
                stack.pop()
    return (stack[-1].offset, scene.end_before(len(scene.code))) if stack else None


def _surplus(scene: Scene) -> Iterator[int]:
    """The first `}` that stands further right than the line of its `{`, and the first that closes nothing."""
    stack, is_found = list[int](), False
    for line in re.finditer(r"^([ \t]*+).+", scene.code, re.MULTILINE):
        indentation = len(line[1])
        for brace in re.finditer("[{}]", line[0]):
            if brace[0] == "{":
                stack.append(indentation)
            elif not stack:
                yield line.start() + brace.start()
                return
            else:
                opening_indentation = stack.pop()
                starts_line = brace.start() == indentation
                if starts_line and indentation > opening_indentation and not is_found:
                    is_found = True
                    yield line.start() + brace.start()


def _end_of_head(scene: Scene, closing: int) -> int | None:
    """Of the last line above a `}` that is indented as it is, if the lines between are indented further."""
    depth, lines = len(scene.indentation(closing)), list(LINE.finditer(scene.code, 0, closing))
    head = next((line for line in reversed(lines) if len(line[1]) <= depth), None)
    if head is None or head is lines[-1] or head[0].rstrip().endswith(("{", "}")):
        return None
    return scene.end_before(head.end())


def unbalanced(scene: Scene) -> Iterator[Mistake]:
    missing = scene.code.count("{") - scene.code.count("}")
    if missing > 0 and (found := _unclosed(scene)):
        opening, end = found
        problem = f"the {{ on line {scene.line_number(opening)} is never closed"
        line_end = scene.line_around(end)[1]
        edit = Edit(line_end, line_end, "\n}")
        yield Mistake(opening, f"{problem}: write a }} after line {scene.line_number(end)}", edit)
        if not scene.code[scene.at :].strip() and scene.message == BETWEEN_OPS:
            yield Mistake(opening, f"{problem}: write a }} where its body ends", is_sure=True)
    elif missing < 0:
        for offset in _surplus(scene):
            if (end := _end_of_head(scene, offset)) is not None:
                problem = f"a `{{` is missing here, for the }} on line {scene.line_number(offset)}"
                yield inserting(end, " {", problem)
            yield Mistake(offset, "this } has no { to close: remove it", Edit(offset, offset + 1, ""))
