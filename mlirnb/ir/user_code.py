"""What the classes of a user's dialect can read and print, and whether an exception is their fault."""

from functools import cache
from inspect import getattr_static
from pathlib import Path
from traceback import walk_tb
from types import FrameType

from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import VerifyException

from mlirnb.ir.registry import is_built_in, registration_of


def is_users(op_type: type[Operation]) -> bool:
    """Whether it came with a dialect that a user registered, now or earlier."""
    registration = registration_of(op_type)
    return registration is not None and not is_built_in(registration.dialect.name)


@cache
def lacks_parse(op_type: type[Operation]) -> bool:
    """Whether it can be read in generic form only. An `assembly_format` gives a class its `parse`."""
    is_inherited = getattr_static(op_type, "parse") is getattr_static(Operation, "parse")
    return is_inherited and not is_built_in(op_type.dialect_name())


@cache
def is_plain_enum(kind: type[Attribute]) -> bool:
    """Whether it is a user's enum with no syntax of its own, which xDSL reads and prints without brackets."""
    if not issubclass(kind, EnumAttribute) or is_built_in(kind.name.partition(".")[0]):
        return False
    methods = ("parse_parameter", "print_parameter")
    return all(getattr_static(kind, name) is getattr_static(EnumAttribute, name) for name in methods)


def _package(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def fault_in_user_code(error: Exception, verb: str) -> str | None:
    """A sentence on `error`, if it came out of a user's method whose name starts with `verb`."""
    frames = list(walk_tb(error.__traceback__))
    is_our_refusal = isinstance(error, ValueError) and _package(frames[-1][0]) == "mlirnb"
    if is_our_refusal or isinstance(error, VerifyException):
        return None
    for frame, line in reversed(frames):
        code = frame.f_code
        if code.co_name == "parse_operation":
            break  # The ops around this one only asked for their regions to be read.
        if code.co_name.startswith(verb) and _package(frame) not in ("mlirnb", "xdsl"):
            method = code.co_qualname.rpartition("<locals>.")[2]
            raised = f"{type(error).__name__}: {error}".removesuffix(": ")
            return f"{method} raised {raised} (at line {line} of {Path(code.co_filename).name})"
    return None
