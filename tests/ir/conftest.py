import pytest

from mlirnb.ir import registry


@pytest.fixture
def private_registry():
    """The dialects that a test registers are forgotten after it."""
    tables = [(table, table.copy()) for name, table in vars(registry).items() if name.isupper()]
    yield
    for table, before in tables:
        if table != before:
            table.clear()
            table.update(before)
