"""The ops of a script that run whole passes."""

from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import FloatAttr
from xdsl.ir import Operation

from mlirnb.dialects.transform.attributes import ParamOperandAttr
from mlirnb.ir.printer import attribute_text
from mlirnb.passes.registering import UsersPass
from mlirnb.passes.transform.calls import Call, plain
from mlirnb.passes.transform.failures import ASK_UPSTREAM
from mlirnb.passes.transform.registry import Results, transform_each
from mlirnb.rewrite.foreign import XdslPass
from mlirnb.rewrite.passes import PASSES, Pass
from mlirnb.rewrite.pipeline import resolve, run_pass
from mlirnb.support.errors import PassError

OUR_NAMES = {
    "linalg-fuse-elementwise-ops": "linalg-fuse",
    "linalg-fold-unit-extent-dims": "linalg-drop-unit-dims",
}
"""In a script, these names stand for the passes that `optimize` uses."""


def run_on(call: Call, target: Operation, pipeline: str) -> list[Operation]:
    """Gives the target, or what has replaced it."""
    session, followed = call.session, call.interpreter.handles.follower_of(target)
    for pass_ in resolve(pipeline):
        if followed.op is None:
            break
        if isinstance(pass_, XdslPass) and followed.op is not session.module:
            raise PassError(f"{pass_.name} is one of xDSL's passes, which run only on the whole module")
        name = session.pass_name
        try:
            with session.confined_to(followed.op):
                run_pass(session, pass_)
        finally:
            session.pass_name = name  # lower-dialects goes by the names of the passes that it runs.
    return [followed.op] if followed.op else []


def _spelt(value: Any) -> Iterator[str]:
    """As in a pipeline."""
    if isinstance(value, list):
        yield from (word for entry in value for word in _spelt(entry))
    elif isinstance(value, int | str):
        yield str(value).lower() if isinstance(value, bool) else str(value)
    elif isinstance(value, FloatAttr):
        yield str(value.value.data)
    else:
        yield attribute_text(value)


def _options(call: Call) -> Iterator[tuple[str, str]]:
    options = call.option("options")
    for key, value in options.data.items() if options else ():
        if isinstance(value, ParamOperandAttr):
            entries = list(map(plain, call.payload(1 + plain(value.index))))
        else:
            entries = [plain(value)]
        yield key, ",".join(_spelt(entries))


@transform_each("apply_registered_pass")
def apply_registered_pass(call: Call, target: Operation) -> Results:
    """Runs a pass or a pipeline, with its options, inside the target."""
    given: str = call.option("pass_name")
    name = given if issubclass(PASSES.get(given, Pass), UsersPass) else OUR_NAMES.get(given, given)
    options = " ".join(f'{key}="{text}"' for key, text in _options(call))
    try:
        resolve(name)
    except PassError as error:
        if str(error).startswith("there is no pass"):
            raise PassError(f"{str(error).splitlines()[0]}\n{ASK_UPSTREAM}") from None
    return [run_on(call, target, f"{name}{{{options}}}" if options else name)]
