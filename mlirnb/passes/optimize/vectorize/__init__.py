"""`linalg-vectorize`: each linalg op becomes loops over vectors. An op on tensors gets buffers on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.passes.optimize.vectorize.elementwise import (
    copy_before_padding,
    vectorize_elementwise,
    vectorize_transpose,
)
from mlirnb.passes.optimize.vectorize.reductions import vectorize_reduction
from mlirnb.passes.optimize.vectorize.tiles import vectorize_in_register_tiles
from mlirnb.rewrite import ChoosingPass, Pattern, drivers, register
from mlirnb.rewrite.choosing import require_at_least
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError

WIDEST, TALLEST = 256, 32


@register
@dataclass(frozen=True)
class LinalgVectorize(ChoosingPass):
    """Turns linalg ops into loops over vectors, sized for this processor.

    Reductions go first, and take their neighbours along.
    """

    name = "linalg-vectorize"
    width: int = field(
        default=0, metadata={"doc": f"Elements in a vector, up to {WIDEST}. 0 fills a few registers."}
    )
    rows: int = field(
        default=0, metadata={"doc": f"Rows in a register tile, up to {TALLEST}. 0 takes as many as fit."}
    )

    def patterns(self) -> Sequence[Pattern]:
        require_at_least(0, self.name, width=self.width, rows=self.rows)
        if self.width > WIDEST or self.rows > TALLEST:
            raise PassError(f"{self.name} takes a width of up to {WIDEST}, and up to {TALLEST} rows")
        tiles = vectorize_in_register_tiles.using(width=self.width, rows=self.rows)
        doc = (
            "The same, for when nothing better fits: short rows, or a vector put together from single loads."
        )
        return [
            copy_before_padding,
            tiles,
            vectorize_reduction.using(width=self.width),
            replace(tiles.using(gathers=True), name="vectorize_with_gathers", doc=doc),
            vectorize_transpose.using(width=self.width),
            vectorize_elementwise.using(width=self.width),
        ]

    def is_for(self, op: Operation) -> bool:
        return isinstance(op, linalg.StructuredOp)

    def run(self, session: Session) -> None:
        patterns = self.patterns_for(session.module)
        reductions, elementwise = patterns[:4], patterns[4:]
        for phase in (reductions, elementwise):
            drivers.sweep(session, phase)
