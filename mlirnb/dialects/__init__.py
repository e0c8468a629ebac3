"""The ops, syntax and verification rules that xDSL lacks."""

from collections.abc import Callable
from functools import cache, partial

from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.ir import Dialect

from mlirnb.dialects import additions, amendments, linalg, standard_rules, subviews, tosa  # noqa: F401 (they register themselves)


def _extended(load: Callable[[], Dialect]) -> Dialect:
    dialect = load()
    added = [op for op in (*additions.ADDED_OPS, *linalg.ADDED_OPS) if op.dialect_name() == dialect.name]
    attributes = [linalg.TypeFunctionAttr] if dialect.name == "linalg" else []
    return (
        Dialect(dialect.name, [*dialect.operations, *added], [*dialect.attributes, *attributes])
        if added
        else dialect
    )


@cache
def _loaders() -> dict[str, Callable[[], Dialect]]:
    return {name: cache(partial(_extended, load)) for name, load in get_all_dialects().items()} | {
        "tosa": lambda: tosa.TOSA
    }


def new_context() -> Context:
    """Knows xDSL's dialects and ours, and takes any other op in generic form."""
    context = Context(allow_unregistered=True)
    for name, load in _loaders().items():
        context.register_dialect(name, load)
    return context
