"""Says what is wrong with a text that could not be read, and how to write it.

Where the reader stops is often not where the mistake is. So each rule looks at the failure and names the mistakes
that could explain it, each with the edit that would mend it. A guess is believed only if the edited text reads.
"""

from collections import deque
from collections.abc import Callable, Iterator

from xdsl.irdl import IRDLOperation

from mlirnb.ir.failure import Failure
from mlirnb.ir.mistakes import braces, habits, names, omissions, operands, spellings, terminators
from mlirnb.ir.mistakes.scene import BETWEEN_OPS, Edit, Mistake, Scene
from mlirnb.ir.mistakes.wording import plainly
from mlirnb.ir.registry import op_types
from mlirnb.ir.source import WIDEST_EXCERPT, Source
from mlirnb.ir.user_code import is_users
from mlirnb.support.errors import ParseError

RULES: list[Callable[[Scene], Iterator[Mistake]]] = [
    names.without_percent,
    spellings.misspelt,
    spellings.comment_without_space,
    spellings.shaped_type,
    spellings.infinity,
    habits.operator,
    habits.subscript,
    habits.read_by_another_op,
    habits.assigned_element,
    names.for_another_type,
    names.abbreviated,
    names.of_another_dialect,
    names.predicate,
    names.undefined,
    operands.number_as_operand,
    operands.wrong_type,
    omissions.type_of_op,
    omissions.types_of_list,
    omissions.no_result,
    omissions.carried_types,
    omissions.step,
    omissions.result_of_function,
    omissions.other_type,
    terminators.forgotten,
    terminators.misplaced_return,
    braces.unbalanced,
    habits.foreign,
    omissions.punctuation,
]
"""Of two mistakes that explain a failure equally well, the earlier is reported."""

MOST_TRIALS = 30
MOST_REREAD = 300_000
"""Characters, over all trials. Of a longer text, only what is sure gets said."""

Attempt = Callable[[Source], object]
"""Reads a text. It gives a `Failure` if it cannot."""


def explain(source: Source, failure: Failure, attempt: Attempt) -> str:
    if failure.is_certain:
        return source.point_at(failure.offset, failure.message)
    scene = Scene(source, failure)
    if chain := _mend(scene, attempt):
        mistake, advice = chain[0], _mended_line(scene, chain)
    elif sure := next((mistake for mistake in _suspects(scene) if mistake.is_sure), None):
        mistake, advice = sure, ""
    else:
        mistake, advice = plainly(scene), _users_format(failure)
    note = f"\n{failure.note}" if failure.note else ""
    return source.point_at(mistake.offset, mistake.message + advice + note)


def _users_format(failure: Failure) -> str:
    op_type = op_types().get(failure.op_name)
    if op_type is None or not is_users(op_type) or not issubclass(op_type, IRDLOperation):
        return ""
    assembly_format = op_type.get_irdl_definition().assembly_format
    is_in_its_syntax = failure.is_syntax and failure.message != BETWEEN_OPS
    return f"\nIts assembly format is: {assembly_format}" if assembly_format and is_in_its_syntax else ""


def _suspects(scene: Scene) -> Iterator[Mistake]:
    return (mistake for rule in RULES for mistake in rule(scene))


def _mend(first: Scene, attempt: Attempt) -> list[Mistake]:
    """The fewest mistakes, one after another, whose edits make the text valid.

    It is also enough if they get the reader to a later op, and that has a syntax error of its own.
    """
    trials = min(MOST_TRIALS, MOST_REREAD // (len(first.text) + 1))
    queue, tried, enough = deque([(first, list[Mistake]())]), {first.text}, list[Mistake]()
    while queue and not enough:
        scene, earlier = queue.popleft()
        for mistake in _suspects(scene):
            if (edit := mistake.edit) is None or (text := edit.applied(scene.text)) in tried:
                continue
            if len(tried) > trials:
                return enough
            tried.add(text)
            chain, source = [*earlier, mistake], scene.source.with_text(text)
            try:
                failure = attempt(source)
            except ParseError:
                continue  # A user's `parse` broke on a text that they never wrote.
            if not isinstance(failure, Failure):
                return chain
            after, got_further = Scene(source, failure), _got_further(scene.failure, edit, failure)
            # Further guesses could make up for one that unpairs brackets, to no purpose.
            if not mistake.is_sure and after.unpaired > scene.unpaired:
                continue
            if got_further and after.is_later_slip(edit.start + len(edit.text)):
                enough = enough or chain
            elif got_further or mistake.is_sure:
                queue.append((after, chain))
    return enough


def _got_further(before: Failure, edit: Edit, after: Failure) -> bool:
    is_behind_edit = after.offset >= edit.moved(edit.end) and after.offset > edit.moved(before.offset)
    return is_behind_edit or after.reached > edit.moved(before.reached)


def _mended_line(scene: Scene, chain: list[Mistake]) -> str:
    """What to write in place of the line that the message shows, if that is all there is to do."""
    text, (start, end) = scene.text, scene.line_around(chain[0].offset)
    for position, edit in enumerate(mistake.edit for mistake in chain if mistake.edit):
        if start <= edit.start and edit.end <= end:
            text, end = edit.applied(text), edit.moved(end)
        elif position == 0 or (edit.start <= end and edit.end >= start):
            return ""
        else:
            text, start, end = edit.applied(text), edit.moved(start), edit.moved(end)
    lines = text[start:end].replace("\t", " ").splitlines()
    if not "".join(lines).strip() or max(map(len, lines)) > 2 * WIDEST_EXCERPT:
        return ""
    return "".join(f"\n try | {line.rstrip()}" for line in lines)
