"""The difference between two texts that are not parsed. Values may be numbered afresh, but not be swapped."""

from dataclasses import replace

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Operation

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.external.logs.likeness import MNEMONIC, WORD, is_respelled
from mlirnb.external.logs.values import TextLine, Value, lines_of
from mlirnb.ir.records import NEVER, OpRecord
from mlirnb.rewrite.alignment import aligned, gaps
from mlirnb.rewrite.history import Line, Weave
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.session import Application
from mlirnb.support.errors import ParseError


def _line(text: str, born: int, died: int) -> Line:
    return Line(
        text, OpRecord("text", Operation, (), (), {}, {}, UnknownLoc(), (), (), None, born, None, died=died)
    )


def _paired(old: list[TextLine], new: list[TextLine]) -> list[tuple[TextLine, TextLine]]:
    """By all that a line is computed from, then by the lines that it uses, by itself, and by its op's name."""
    wordings = {line: "%".join(line.around) for line in (*old, *new)}
    bare = {wording: MNEMONIC.sub("<", wording) for wording in set(wordings.values())}
    wordings = {line: bare[wording] for line, wording in wordings.items()}
    histories: dict[TextLine | None, int] = {}
    for line in wordings:
        histories[line] = hash((wordings[line], *(histories.get(value.home) for value in line.values)))

    def context(line: TextLine) -> object:
        return wordings[line], *(value.home and wordings[value.home] for value in line.values)

    def op_name(line: TextLine) -> object:
        return (WORD.search(wordings[line]) or [line.around[0]])[0]

    return list(aligned(old, new, [histories.get, context, wordings.get, op_name]))


def _names_for(old: list[TextLine], pairs: list[tuple[TextLine, TextLine]]) -> dict[Value, str]:
    """An old value goes by the name of the new one that it became. If it is gone and its name is taken, it gets a '."""
    became: dict[Value, Value] = {}
    taken, functions = set[Value](), dict[object, object]()
    defined = (pair for gone, made in pairs for pair in zip(gone.defined(), made.defined()))
    used = [
        pair for gone, made in pairs if gone.around == made.around for pair in zip(gone.values, made.values)
    ]
    for value, partner in (*defined, *used):
        are_defined = value.home and partner.home and value.name[0] == partner.name[0]
        is_free = are_defined and value not in became and partner not in taken
        # Two functions use the same names.
        if is_free and functions.setdefault(value.function, partner.function) is partner.function:
            became[value] = partner
            taken.add(partner)
    in_use = {(value.function, partner.name) for value, partner in (*became.items(), *used)}
    gone = (
        value
        for line in old
        for value in line.values
        if (value.function, value.name) in in_use and value.home
    )
    return {value: f"{value.name}'" for value in gone} | {old: new.name for old, new in became.items()}


def text_weave(before: str, after: str) -> Weave:
    old, new = lines_of(before), lines_of(after)
    pairs = _paired(old, new)
    names = _names_for(old, pairs)
    numbers = {line: number for side in (old, new) for number, line in enumerate(side)}
    kept = [(numbers[a], numbers[b]) for a, b in pairs if is_respelled(a.text(names), b.text({}))]
    lines = list[Line]()
    for gone, made in gaps(kept, range(len(old)), range(len(new))):
        lines += (_line(line.text(names), 0, 1) for line in old[gone.start : gone.stop])
        lines += (_line(line.text({}), 1, NEVER) for line in new[made.start : made.stop])
        lines += (_line(line.text({}) + line.comment, 0, NEVER) for line in new[made.stop : made.stop + 1])
    return Weave([], lines)


def plain_weave(text: str) -> Weave:
    return Weave([], [_line(line, 0, NEVER) for line in text.splitlines()])


def difference(before: BaseModule, after: BaseModule, step: Application) -> Recording:
    """A recording of the one step between two states: by their ops if both can be read, and else by their lines."""
    try:
        recording = Recording.between(shared_op(before), shared_op(after), step.pattern)
    except ParseError:
        return Recording(text_weave(str(before), str(after)), [step], [], None)
    return replace(recording, steps=[replace(step, op=recording.steps[0].op) if recording.steps else step])
