"""Keeps the layers and lines of the ops that a step takes away, in the locations of the ops that it makes.

Every pattern gets this, a user's too, without a word about locations.
"""

from collections.abc import Iterator

from xdsl.dialects.builtin import CallSiteLoc, LocationAttr

from mlirnb.ir.locations import computes, flattened, fused, source_position, working
from mlirnb.ir.records import OpRecord
from mlirnb.ir.sites import sites_of
from mlirnb.ir.tracker import Edits, Node, StateDifference


def _relocate(node: Node, location: LocationAttr) -> Node:
    node.op.location = node.record.location = location
    return node


def _is_call(op: OpRecord) -> bool:
    return "callee" in op.properties


def add_call_sites(change: StateDifference, matched: OpRecord) -> None:
    """Ops from elsewhere that take the place of a call were inlined."""
    call = _is_call(matched) and next((node.op for node in change.removed if node.record is matched), None)
    if not call:
        return
    for node in change.placed:
        own = node.op.location
        nearest = own.caller if isinstance(own, CallSiteLoc) else own
        if not node.record.is_revision and source_position(nearest) != source_position(call.location):
            _relocate(node, CallSiteLoc(own, call.location))


def fuse_locations(change: StateDifference, edits: Edits, matched: OpRecord) -> Iterator[Node]:
    """Gives the ops whose location it changes."""
    location = matched.location
    # A rewrite of a whole function fuses nothing in particular.
    if not (matched.block is None or "sym_name" in matched.properties or _is_call(matched)):
        location = fused(location, [*working(edits.absorbed), *_lost(change)])
    for node in (*change.placed, *change.revised):
        op = node.record
        is_fused = location is not matched.location and _is_made_of(node, matched)
        new = location if is_fused else flattened(op.location)
        if new is not op.location:
            yield _relocate(node, new)


def _is_made_of(node: Node, matched: OpRecord) -> bool:
    """In the body of a fused linalg op, each op still stands for one alone."""
    op = node.record
    if node.parent and node.parent.record.name.startswith("linalg.") and node.parent.record.born == op.born:
        return False
    return op.origin is matched if op.is_revision else op.location is matched.location


def _computes(node: Node) -> bool:
    return computes(node.record.name) or any(map(_computes, node.children))


def _lost(change: StateDifference) -> list[LocationAttr]:
    """Of the ops that computed something and went along with the matched one, unless a new op stands for them."""
    if len(change.removed) < 2 or not change.placed:
        return []
    kept = {site for node in change.placed for site in sites_of(node.record.location)}
    gone = (node.record for node in change.removed if node.record.operands and _computes(node))
    return [op.location for op in gone if not kept.issuperset(sites_of(op.location))]
