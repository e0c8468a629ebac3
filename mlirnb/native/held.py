"""Values of any kind as a kernel holds them, and how they pass from block to block."""

from collections.abc import Iterator
from dataclasses import dataclass

from xdsl.ir import SSAValue

from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_memref
from mlirnb.native.bounds import Linear
from mlirnb.native.buffers import Buffer
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import Writer


@dataclass(frozen=True)
class Number:
    """A scalar or a vector."""

    text: str
    form: Linear | None = None


Held = Number | Buffer


def held(w: Writer, value: SSAValue) -> Held:
    if is_memref(value):
        return w.buffer(value)
    return Number(w.text(value), w.facts.of(value))


def hold(w: Writer, value: SSAValue, thing: Held) -> None:
    """Until the end of the current scope. It takes no line."""
    if isinstance(thing, Number):
        w.bind(value, thing.text, thing.form)
    else:
        w.bind_buffer(value, thing)


def variables_like(w: Writer, thing: Held, value: SSAValue) -> Held:
    """New variables for the numbers in `thing`, to hold `value`. Which memory it is in cannot vary."""
    if isinstance(thing, Number):
        return Number(w.code.name(name_of(value)))
    return thing


def assignments(w: Writer, variables: Held, thing: Held) -> Iterator[tuple[str, str]]:
    """Each of the variables, with its text in `thing`."""
    if isinstance(variables, Number) and isinstance(thing, Number):
        yield variables.text, thing.text
    elif variables != thing:
        raise NotNative("a buffer is chosen or carried inside a loop")
