"""The geometry of a window that slides over an image whose channels come last."""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import VectorType, i64
from xdsl.ir import Attribute, SSAValue

from mlirnb.ir.elements import dense
from mlirnb.passes.building import Size, Term
from mlirnb.passes.tosa_lowering import Lowering


class Window:
    def __init__(self, b: Lowering, kernel: Sequence[Size]) -> None:
        self.b, self.kernel = b, kernel
        self.strides, self.padding = b.op.integers("stride"), b.op.integers("pad")
        self.dilations = b.op.integers("dilation") if "dilation" in b.op.properties else (1,) * len(kernel)

    @property
    def properties(self) -> dict[str, Attribute]:
        type_ = VectorType(i64, [len(self.kernel)])
        return {"strides": dense(type_, self.strides), "dilations": dense(type_, self.dilations)}

    def padded(self, image: SSAValue, value: Callable[[], Term]) -> SSAValue:
        return self.b.pad(image, [0, *self.padding[::2], 0], [0, *self.padding[1::2], 0], value)

    def positions(self, padded: SSAValue) -> list[Size]:
        """How many times the window fits along each spatial dimension."""
        counts = []
        for d, (taps, stride, dilation) in enumerate(zip(self.kernel, self.strides, self.dilations)):
            room = self.b.size(padded, d + 1) - ((taps - 1) * dilation + 1)
            if not isinstance(room, int):
                fits = (room >= 0) & (room % stride == 0)
                self.b.require(fits, f"the size of dimension {d + 1} does not fit the window and its stride")
            counts.append(room // stride + 1)
        return counts
