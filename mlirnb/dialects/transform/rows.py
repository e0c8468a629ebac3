"""`declare` for this dialect, and the signatures and formats that recur in it."""

from typing import Any

from mlirnb.dialects.transform import attributes  # noqa: F401 (the kinds that signatures name)
from mlirnb.dialects.transform.consuming import Consumes
from mlirnb.dialects.transform.syntax import PIECES
from mlirnb.ir.declaring import RegionSlot, declare

ONE_TO_ONE = "target:op -> transformed:op"
FUNCTIONAL = "%target {} : !!"
IN_PLACE = "%target {} : !target"


def row(names: str, signature: str, assembly_format: str, consumes: str = "", **options: Any) -> None:
    """`names` lack the dialect, and one that starts with a dot has the prefix of the one before.

    `consumes` names the operands that no later op may use.
    """
    full_names: list[str] = []
    for name in names.split():
        full_names.append(full_names[-1].rpartition(".")[0] + name if name.startswith(".") else name)
    traits = [*options.pop("traits", ()), *([Consumes(tuple(consumes.split()))] if consumes else ())]
    pieces = PIECES | options.pop("pieces", {})
    declare(
        f"transform.{' '.join(full_names)}",
        signature,
        assembly_format,
        traits,
        pieces=pieces,
        shares_class=False,
        **options,
    )


def flags(names: str) -> str:
    return " ".join(f"#{name}?:flag" for name in names.split())


def body(arguments: str, name: str = "body", ends_in: str = "transform.yield", count: str = "") -> RegionSlot:
    """A region that yields the op's results."""
    return RegionSlot(name, arguments, ends_in, implicit=True, count=count)
