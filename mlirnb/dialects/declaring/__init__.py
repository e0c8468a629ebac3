"""Declaring an op in one row, from which come its class, its syntax and most of its verification.

    declare("memref.load", "memref:memref indices*:index -> res=element(memref)", "%memref[%indices] {} : !memref")

signature.py explains the second string, and notation.py the third.
"""

from mlirnb.dialects.declaring.declaration import DECLARATIONS, Body, Declaration, Parts, declare, parts_of
from mlirnb.dialects.declaring.draft import Draft
from mlirnb.dialects.declaring.notation import Piece

__all__ = ["DECLARATIONS", "Body", "Declaration", "Draft", "Parts", "Piece", "declare", "parts_of"]
