"""Keeps the layers and lines of the ops that a step absorbs, in the locations of the ops that it makes."""

from xdsl.dialects.builtin import LocationAttr

from mlirnb.ir.locations import fused
from mlirnb.ir.records import OpRecord
from mlirnb.ir.sites import sites_of
from mlirnb.ir.tracker import Edits, Node, StateDifference


def fuse_locations(change: StateDifference, edits: Edits, matched: OpRecord) -> list[Node]:
    """Gives the ops whose location it changed: those made of `matched`."""
    if "sym_name" in matched.properties or matched.block is None:
        return []  # A rewrite of a whole function fuses nothing in particular.
    # A constant does no work, and may serve any layer.
    others = [*(op.location for op in edits.absorbed if op.operands), *_lost(change)]
    location = fused(matched.location, others)
    if location is matched.location:
        return []
    nodes = [node for node in (*change.placed, *change.revised) if _is_made_of(node.record, matched)]
    for node in nodes:
        node.op.location = node.record.location = location
    return nodes


def _is_made_of(op: OpRecord, matched: OpRecord) -> bool:
    return op.origin is matched if op.is_revision else op.location is matched.location


def _lost(change: StateDifference) -> list[LocationAttr]:
    """Of the ops that computed something and went along with the matched one, unless a new op stands for them."""
    kept = {site for node in change.placed for site in sites_of(node.record.location)}
    gone = (node.record for node in change.removed if node.record.operands)
    return [op.location for op in gone if not kept.issuperset(sites_of(op.location))]
