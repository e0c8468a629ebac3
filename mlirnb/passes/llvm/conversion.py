"""What the conversions to the llvm dialect share."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar

from xdsl.ir import Operation

from mlirnb.passes.llvm.types import TYPES
from mlirnb.rewrite import ConversionPass, Pattern
from mlirnb.rewrite.conversion_rewriter import converting


class LLVMConversion(ConversionPass):
    """A partial conversion of one dialect. An op that no pattern takes stays, between casts."""

    dialect: ClassVar[str]
    lowerings: ClassVar[Sequence[Pattern]]

    def patterns(self) -> Sequence[Pattern]:
        return list(map(with_llvm_types, self.lowerings))

    def legality(self, op: Operation) -> bool | None:
        return None if op.name.startswith(f"{self.dialect}.") else True


@cache
def with_llvm_types(lowering: Pattern) -> Pattern:
    return converting(lowering, TYPES)
