"""`report-leftovers`: says which ops `optimize` knows nothing of, and so leaves as they are."""

import warnings
from collections import Counter

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Operation

from mlirnb.ir.locations import describe
from mlirnb.ir.names import op_name
from mlirnb.ir.registry import is_built_in
from mlirnb.rewrite import Pass, register
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import counted

MOST_KINDS_LISTED = 5


def _is_foreign(op: Operation) -> bool:
    return isinstance(op, UnregisteredOp) or not is_built_in(op.dialect_name())


@register
class ReportLeftovers(Pass):
    """Changes nothing, and warns of ops from dialects that have no lowering. No pass makes those any faster."""

    name = "report-leftovers"

    def run(self, session: Session) -> None:
        if left := list(filter(_is_foreign, session.scope.walk())):
            kinds = Counter(map(op_name, left))
            listed = ", ".join(name for name, _ in kinds.most_common(MOST_KINDS_LISTED))
            warnings.warn(
                f"{counted(len(left), 'op')} could not be lowered, and so not optimized: {listed}"
                f"{', …' * (len(kinds) > MOST_KINDS_LISTED)}. The first is {describe(left[0])}. "
                "A dialect gets a lowering by register_dialect(dialect, lowering=…)",
                stacklevel=1,
            )
