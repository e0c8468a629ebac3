"""A cast back to a user's type gives their semantics the kind of object that the first state gave them."""

import pytest

import mlirnb

from helpers.own_dialect import define

CAST = "builtin.unrealized_conversion_cast"


def squaring(number, lowered=None):
    """With `lowered`, the object passes through a value of that type."""
    casts = f"%n = {CAST} %a : !own.thing to {lowered}  %b = {CAST} %n : {lowered} to !own.thing"
    return mlirnb.parse(f"""func.func @main(%x: {number}) -> {number} {{
      %a = "own.unary"(%x) : ({number}) -> !own.thing
      {casts if lowered else ""}
      %r = "own.op"({"%b" if lowered else "%a"}) : (!own.thing) -> {number}
      return %r : {number}
    }}""")


@pytest.mark.parametrize(
    ("number", "lowered", "make", "square"),
    [
        ("i32", "i32", int, lambda a: a * a % 1001),
        ("i32", "tensor<2xi32>", lambda x: (int(x), 1001), lambda a: a[0] * a[0] % a[1]),
        ("i32", "tensor<1xi32>", lambda x: [int(x)], lambda a: len(a + a)),
        ("f32", "tensor<2xf32>", lambda x: complex(x, x), lambda a: (a * a).real),
    ],
)
def test_an_object_comes_back_in_its_own_class(private_registry, number, lowered, make, square):
    own = define()
    mlirnb.semantics(own.Unary)(lambda op, x: make(x))
    mlirnb.semantics(own.Op)(lambda op, a: square(a))
    assert mlirnb.check(squaring(number), squaring(number, lowered), 100_000).status == "tested"


def test_a_buffer_stays_the_same_object(private_registry):
    own = define()
    mlirnb.semantics(own.Unary)(lambda op, x: [0])
    mlirnb.semantics(own.Effect)(lambda op, cell: cell.__setitem__(0, 5))
    mlirnb.semantics(own.Op)(lambda op, cell: cell[0])
    text = """func.func @main(%x: i32) -> i32 {{
      {}
      "own.effect"(%a) : (!own.thing) -> ()
      {}
      return %r : i32
    }}"""
    before = text.format(
        '%a = "own.unary"(%x) : (i32) -> !own.thing', '%r = "own.op"(%a) : (!own.thing) -> i32'
    )
    after = text.format(
        f"""%c0 = arith.constant 0 : index
        %m = memref.alloc() : memref<1xi32>
        memref.store %x, %m[%c0] : memref<1xi32>
        %a = {CAST} %m : memref<1xi32> to !own.thing""",
        "%r = memref.load %m[%c0] : memref<1xi32>",
    )
    assert mlirnb.check(mlirnb.parse(before), mlirnb.parse(after), 1).status == "tested"
