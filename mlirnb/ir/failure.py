"""Why a text could not be read, and what was known by then."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xdsl.ir import Attribute, Operation


@dataclass(eq=False)
class Failure(Exception):
    offset: int
    message: str
    reached: int
    """The first token that was not read. For invalid IR, the end of the text."""
    op_start: int = 0
    """Of the op that was begun last."""
    op_name: str = ""
    """Of the innermost op that was not finished."""
    types: Mapping[str, Attribute] = field(default_factory=dict)
    """Of the values in scope, by names such as `%x`."""
    invalid: Operation | None = None
    """The op that the verifier refused."""
    note: str = ""
    """A last line for the message, whichever mistake is found."""
    is_certain: bool = False
    """Whether the message names the mistake, so that no guess should take its place."""

    @property
    def is_syntax(self) -> bool:
        """Whether a token was unexpected. Other failures point back at something that was read."""
        return self.offset >= self.reached
