"""Declaring an op in one row, from which come its class, its syntax and most of its verification.

    declare("memref.load", "memref:memref indices*:index -> res=element(memref)", "%memref[%indices] {} : !memref")

signature.py explains the second string, and notation.py the third.
"""

from mlirnb.ir.declaring.assembly_format import Piece
from mlirnb.ir.declaring.declaration import DECLARATIONS, Adaptor, Body, Declaration, adaptor_of, declare
from mlirnb.ir.declaring.operation_state import OperationState

__all__ = [
    "DECLARATIONS",
    "Adaptor",
    "Body",
    "Declaration",
    "OperationState",
    "Piece",
    "adaptor_of",
    "declare",
]
