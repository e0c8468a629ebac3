"""In the graph of a module, every use has an arrow, and it starts at a box that names the value."""

import re

import pytest

from helpers.common import function

PROGRAMS = {
    "a loop": (
        """%r = scf.for %i = %n to %n step %n iter_args(%sum = %n) -> index {
          %twice = arith.muli %i, %i : index
          %next = arith.addi %sum, %twice : index
          scf.yield %next : index
        }""",
        [("%i", "arith.muli"), ("%sum", "arith.addi"), ("%r", "func.return")],
    ),
    "a branch": (
        """%r = scf.if %c -> index { scf.yield %n : index } else { scf.yield %n : index }""",
        [("%r", "func.return"), ("%r", "func.return")],
    ),
    "a while loop": (
        """%r = scf.while (%a = %n) : (index) -> index { scf.condition(%c) %a : index } do {
        ^bb0(%b: index):
          %less = arith.subi %b, %n : index
          scf.yield %less : index
        }""",
        [
            ("%a", "scf.condition"),
            ("%b", "arith.subi"),
            ("scf.condition", "func.return"),
            ("%r", "func.return"),
        ],
    ),
}


@pytest.mark.parametrize("ops, wanted", PROGRAMS.values(), ids=PROGRAMS)
def test_an_arrow_starts_at_the_name_of_its_value(ops, wanted):
    source = function("(%n: index, %c: i1) -> index", f"{ops}\nreturn %r : index").graph().dot.source
    words = {
        name: re.split(r"\\n| ", label) for name, label in re.findall(r'(\w+) \[label="([^"]*)"', source)
    }
    arrows = re.findall(r"(\w+) -> (\w+)", source)
    for value, user in wanted:
        found = sum(value in words[tail] and user in words[head] for tail, head in arrows)
        assert found == wanted.count((value, user)), (value, user)
