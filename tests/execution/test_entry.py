"""Which function runs."""

import pytest

import mlirnb


def giving(number, head="@main"):
    return f"func.func {head}() -> i32 {{\n %n = arith.constant {number} : i32\n return %n : i32\n}}\n"


def nested(*members):
    return f"module {{\n{''.join(members)}}}\n"


@pytest.mark.parametrize(
    "members, entry",
    [
        ([giving(1), nested(giving(2))], None),
        ([nested(giving(2)), giving(1)], None),
        ([giving(1, "@f"), nested(giving(2))], None),
        ([giving(1, "@f"), nested(giving(2, "@g"))], None),
        ([giving(1, "@f"), giving(2), nested(giving(3, "@f"))], "f"),
        ([nested(giving(1), nested(giving(2)))], None),
        ([giving(2, "private @helper"), nested(giving(1))], None),
        ([giving(2), nested(giving(1, "@f"))], "f"),
    ],
)
def test_the_outermost_function_is_the_entry(members, entry):
    module = mlirnb.parse(nested(*members))
    assert module.run(entry=entry) == module.compile(entry=entry)() == 1


@pytest.mark.parametrize(
    "members, message",
    [
        ([nested(giving(1)), nested(giving(2))], "2 nested modules define @main"),
        ([giving(1, "@f"), giving(2, "@g"), nested(giving(3, "@f"))], "2 public functions.*: f, g$"),
    ],
)
def test_an_unclear_entry_is_not_guessed(members, message):
    with pytest.raises(mlirnb.RunError, match=message):
        mlirnb.parse(nested(*members)).run()
