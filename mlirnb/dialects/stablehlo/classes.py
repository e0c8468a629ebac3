"""What the classes of StableHLO's and CHLO's ops have in common: their properties as plain Python values."""

from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IntegerAttr,
    SymbolRefAttr,
    i1,
)
from xdsl.ir import Attribute, Data, SSAValue
from xdsl.irdl import IRDLOperation

from mlirnb.dialects.stablehlo.attributes import Dims
from mlirnb.ir.elements import to_array
from mlirnb.ir.integer_arrays import entries_of
from mlirnb.ir.types import rank_of


def _plain(attribute: Attribute | Any) -> Any:
    match attribute:
        case IntegerAttr():
            return bool(attribute.value.data) if attribute.type == i1 else attribute.value.data
        case FloatAttr():
            return attribute.value.data
        case DenseArrayBase():
            return entries_of(attribute)
        case DenseIntOrFPElementsAttr():
            array: Any = to_array(attribute)
            return tuple(map(tuple, array.tolist()) if array.ndim == 2 else array.reshape(-1).tolist())
        case ArrayAttr():
            return tuple(map(_plain, attribute))
        case SymbolRefAttr():
            return attribute.root_reference.data
        case Data():
            return attribute.data
    return attribute


class HloOp(IRDLOperation):
    @property
    def result(self) -> SSAValue:
        return self.results[0]

    def setting(self, name: str, default: Any = None) -> Any:
        """A property as a number, a bool, a string, a tuple, or a record of dimension numbers."""
        return _plain(self.properties[name]) if name in self.properties else default


class ElementwiseOp(HloOp):
    """Computes each element of the result from the same position of its operands. One of rank 0 is broadcast."""


@dataclass(frozen=True)
class Window:
    """How a window slides, with an entry for each dimension that it slides along."""

    strides: Dims
    padding: tuple[tuple[int, int], ...]
    base_dilations: Dims
    window_dilations: Dims
    reversal: tuple[bool, ...]


class WindowOp(HloOp):
    """Slides a window over its first operand."""

    @property
    def window(self) -> Window:
        """With the defaults filled in. `dynamic_conv` has its padding as an operand instead."""
        numbers = self.setting("dimension_numbers")
        rank = len(numbers.input_spatial_dimensions) if numbers else rank_of(self.operands[0])
        ones = (1,) * rank
        return Window(
            self.setting("window_strides") or ones,
            self.setting("padding") or ((0, 0),) * rank,
            self.setting("base_dilations") or self.setting("lhs_dilation") or ones,
            self.setting("window_dilations") or self.setting("rhs_dilation") or ones,
            tuple(map(bool, self.setting("window_reversal") or (0,) * rank)),
        )


class OpaqueOp(HloOp):
    """Reads and prints, but does not run: it needs several devices, or types that have no meaning here."""
