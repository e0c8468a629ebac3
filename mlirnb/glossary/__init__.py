"""What each op, type and keyword of a listing is, in a sentence of plain text for someone who knows NumPy."""

from mlirnb.glossary.ops import describe_op
from mlirnb.glossary.tables import table
from mlirnb.glossary.types import describe_type

KEYWORDS: dict[str, str] = table("keywords") | table("stablehlo")["keywords"]

__all__ = ["KEYWORDS", "describe_op", "describe_type"]
