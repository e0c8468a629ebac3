"""Declaring an op in one row, from which come its class, its syntax, its traits and most of its verification.

    declare("memref.load", "base:memref indices*:index -> result=element(base)", "%base[%indices] {} : !base",
            [MemoryReadEffect])

signature.py explains the second string, assembly_format.py the third, and ir/traits.py the list. A dialect's module
ends with `register_dialect(declared_dialect("memref"))`.
"""

from mlirnb.ir.declaring.adaptor import Adaptor, adaptor_of
from mlirnb.ir.declaring.assembly_format import Piece
from mlirnb.ir.declaring.declaration import DECLARATIONS, Declaration, Syntax, declare, refers, verifies
from mlirnb.ir.declaring.dialect import class_finder, declared_dialect
from mlirnb.ir.declaring.operation_state import OperationState
from mlirnb.ir.declaring.signature import RegionSlot

__all__ = [
    "DECLARATIONS",
    "Adaptor",
    "Declaration",
    "OperationState",
    "Piece",
    "RegionSlot",
    "Syntax",
    "adaptor_of",
    "class_finder",
    "declare",
    "declared_dialect",
    "refers",
    "verifies",
]
