"""Why a run stops. A plain `RunError` is undefined behaviour, and the others are no fault of the program."""

from typing import NoReturn

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Operation

from mlirnb.ir.locations import describe, name_and_position
from mlirnb.ir.names import op_name
from mlirnb.ir.opaque import unknown_properties
from mlirnb.ir.registry import op_types
from mlirnb.ir.sites import Site, site_of, sites_of
from mlirnb.reference.budget import Abandoned
from mlirnb.reference.left_out import why_not_run
from mlirnb.reference.semantics import SEMANTICS, Undefined, Unsupported
from mlirnb.support.errors import Error, RunError
from mlirnb.support.text import shortened

FAULT, CALLS, LONGEST_LINE = "fault", ("func.call", "func.call_indirect", "llvm.call"), 160
OUR_BUG = "This is a bug in mlirnb, and no fault of the program"
NO_BUGS = (Error, Abandoned, RecursionError, OSError)
"""A user's ops can use up Python's stack, and printing can fail."""


class UnsupportedOp(RunError):
    """The program holds an op that mlirnb cannot run."""


class SemanticsError(UnsupportedOp):
    """The semantics that a user gave an op raised an exception, or gave what does not fit."""


class OutOfMemory(RunError):
    """The program needs more than there is."""


class LeftOpen(RunError):
    """A check cannot tell what the program may do on this input."""


def failure(op: Operation, complaint: object) -> RunError:
    kind = UnsupportedOp if isinstance(complaint, Unsupported) else RunError
    error = OutOfMemory() if isinstance(complaint, MemoryError) else kind()
    _place(error, name_and_position(op), str(complaint), site_of(op.location))
    return error


def _place(error: Exception, op: str, complaint: str, site: Site) -> None:
    line = (
        f"\n  {site.line} | {shortened(text, LONGEST_LINE)}" if (text := site.line and site.line.text) else ""
    )
    error.args = (f"{op}{site.aside}: {complaint}{line}",)
    vars(error)[FAULT] = op, complaint, site


def called_at(error: Exception, call: Operation | None) -> Exception:
    """The same error, once it is known that it came up under `call`. Only a call tells the layer of a shared op."""
    if call is not None and FAULT in vars(error) and (sites := sites_of(call.location)):
        op, complaint, own = vars(error)[FAULT]
        # A call of an outlined layer stands for several ops.
        alike = (site for site in sites if site.op == own.op and own.line in (None, site.line))
        _place(error, op, complaint, own.called_at(next(alike, sites[0])))
    return error


def blame(op: Operation, error: Exception) -> NoReturn:
    """Raises what it means that `error` came up while `op` ran. Only `Undefined` is the program's fault."""
    if isinstance(error, Undefined):
        raise failure(op, error) from error.__cause__
    if isinstance(error, MemoryError):
        raise failure(op, error) from error
    if op.name in CALLS:
        called_at(error, op)
    is_noted = any(note.startswith(OUR_BUG) for note in getattr(error, "__notes__", ()))
    if not is_noted and not isinstance(error, NO_BUGS):
        error.add_note(f"{OUR_BUG}. It came up while running {describe(op)}.")
    raise error


def without_semantics(op: Operation) -> UnsupportedOp:
    if reason := why_not_run(op_name(op)):
        return UnsupportedOp(f"{describe(op)} cannot run: {reason}")
    return UnsupportedOp(f"{describe(op)} cannot run: mlirnb does not know what it means. {_advice(op)}")


def _advice(op: Operation) -> str:
    if unknown := unknown_properties(op):
        return f"Its property {unknown[0]} is one that MLIR 22 does not have"
    if isinstance(op, UnregisteredOp):
        return "Define it, call mlirnb.register_dialect and mlirnb.semantics, and parse the module again"
    has_namesake = any(kind.name == op.name for kind in SEMANTICS)
    if op_types().get(op.name, type(op)) is not type(op):
        return "Its dialect was registered again after this module was made, so parse the module again"
    if has_namesake:
        return "Its dialect was registered again, so the cell with its semantics must be run again too"
    return f'Say so with @mlirnb.semantics("{op.name}") on a function f(op, *operands)'
