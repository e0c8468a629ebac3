"""Parts of signatures and assembly formats that recur."""

from xdsl.ir import Operation

from mlirnb.ir.declaring import RegionSlot

CONVERTS = "{} : !source to !result"
YIELDS = "{} |%arguments : !arguments|"
RESULTS, ENCLOSED_RESULTS = "|-> !(res)|", "|-> !((res))|"
FAST, FAST_TEXT = "#fastmath:fastmath", "|fastmath#fastmath|"
CALL_ATTRIBUTES = "#arg_attrs?:dictionaries #res_attrs?:dictionaries"
HINTS = "#nontemporal?:bool #alignment?:i64"
PREFETCH = "#isWrite:access #localityHint:i32 #isDataCache:cache"
PREFETCH_TEXT = "#isWrite, locality<#localityHint>, #isDataCache {}"


def has_no_attributes(op: Operation) -> bool:
    """For the `fits_format` of an op whose `{…}` MLIR prints, and cannot read back."""
    return not op.attributes


def branch(name: str, ends_in: str, count: str = "") -> RegionSlot:
    """A region with no arguments, which yields the op's results."""
    return RegionSlot(name, "", ends_in, implicit=True, count=count)
