"""`sparse<…>` constants, in each form that MLIR reads."""

import re
import tracemalloc

import numpy as np
import pytest

import mlirnb

from helpers.common import each_executor, function

FORMS = {
    "sparse<> : tensor<2xf32>": [0, 0],
    "sparse<[], []> : tensor<2xi32>": [0, 0],
    "sparse<[[0, 2], [1, 0]], [1.5, -4.0]> : tensor<2x3xf32>": [[0, 0, 1.5], [-4, 0, 0]],
    "sparse<[[0, 2], [1, 0]], 6> : tensor<2x3xi16>": [[0, 0, 6], [6, 0, 0]],
    "sparse<1, 2.5> : tensor<2x2xf64>": [[0, 0], [0, 2.5]],
    "sparse<[2, 0], [0x7C00, 0.5]> : tensor<3xf16>": [0.5, 0, np.inf],
    "sparse<[2, 0], [true, false]> : tensor<3xi1>": [False, False, True],
    "sparse<[1], [-9]> : tensor<2xindex>": [0, -9],
    'sparse<[[2], [0]], "0x0100FEFF"> : tensor<3xi16>': [-2, 0, 1],
    'sparse<[0, 2], "0x0000C03F"> : tensor<3xf32>': [1.5, 0, 1.5],
    'sparse<[0, 2], "0x02"> : tensor<3xi1>': [False, False, True],
    "sparse<[1, 0, 1], [3, 4, 5]> : tensor<2xi32>": [4, 3],
    "sparse<[0, // the first\n 2], [3, 4]> : tensor<3xi8>": [3, 0, 4],
}
INVALID = {
    "sparse<[[0, 3]], [1]>": r"index \[0, 3\] lies outside tensor<2x3xi8>",
    "sparse<[[-1, 0]], [1]>": "lies outside",
    f"sparse<[[0, {10**30}]], [1]>": "lies outside",
    "sparse<[[0, 1.0]], [1]>": "must be an integer, not 1.0",
    "sparse<[[0, true]], [1]>": "must be an integer, not true",
    "sparse<[0, 1], [1]>": "needs rows of 2",
    "sparse<[[0, 1, 1, 0]], [1, 2]>": "needs rows of 2",
    "sparse<[[0, 1], [1, 0]], [1]>": r"2 places, but the values have the shape \[1\]",
    "sparse<[[0, 1], [1, 0]], [[1, 2]]>": r"the shape \[1, 2\]",
    'sparse<[[0, 1], [1, 0]], "0x010203">': "takes 2 bytes, but the constant has 3",
    "sparse<[[0, 1]], [300]>": "does not fit in i8",
}


def returning(constant):
    type_ = constant.rpartition(" : ")[2]
    return function(f"() -> {type_}", f"%c = arith.constant {constant}\nreturn %c : {type_}")


@each_executor
@pytest.mark.parametrize("constant", FORMS)
def test_the_values_survive_printing(execute, constant):
    assert execute(mlirnb.parse(str(returning(constant))))().tolist() == FORMS[constant]


@pytest.mark.parametrize("constant", FORMS)
def test_upstream_finds_the_same_values(upstream, constant):
    assert upstream.run(returning(constant)).tolist() == FORMS[constant]


def test_a_constant_of_rank_0_has_its_value():
    assert returning("sparse<[[]], [7]> : tensor<i32>").run() == 7


@pytest.mark.parametrize("literal", INVALID)
def test_an_invalid_constant_is_refused(upstream, literal):
    text = f"%c = arith.constant {literal} : tensor<2x3xi8>"
    with pytest.raises(mlirnb.ParseError, match=INVALID[literal]):
        mlirnb.parse(text)
    with pytest.raises(upstream.Refused):
        upstream.opt(text)


def test_many_values_come_back_from_upstream_in_hexadecimal(upstream):
    module = returning(f"sparse<{list(range(0, 400, 2))}, {list(range(200))}> : tensor<400xi32>")
    assert '"0x' in (theirs := upstream.opt(module))
    assert mlirnb.parse(theirs).run()[::2].tolist() == list(range(200))
    assert "sparse<…200 values" in module.diff(returning("sparse<> : tensor<400xi32>"))


@each_executor
def test_a_global_starts_from_its_sparse_value(execute):
    module = mlirnb.parse("""memref.global "private" @counts : memref<3xi32> = sparse<[1], [40]>
        func.func @main(%i: index, %x: i32) -> i32 {
          %counts = memref.get_global @counts : memref<3xi32>
          %old = memref.atomic_rmw addi %x, %counts[%i] : (i32, memref<3xi32>) -> i32
          %new = memref.load %counts[%i] : memref<3xi32>
          return %new : i32
        }""")
    main = execute(mlirnb.parse(str(module)))
    assert (main(1, 2), main(2, 5)) == (42, 5)


def test_zeros_take_no_memory_to_read_trace_or_print():
    returning("sparse<> : tensor<1xf64>").trace("cse")  # So that imports are not counted.
    tracemalloc.start()
    try:
        str(returning("sparse<[[5, 5]], [1.0]> : tensor<8192x8192xf64>").trace("cse").result)
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()
    with pytest.raises(mlirnb.ParseError, match="at most 67,108,864 elements"):
        returning("sparse<> : tensor<1000000x1000000xf64>")


def test_an_unsigned_constant_turns_signless_when_lowered():
    module = function(
        "() -> tensor<2xui8>",
        """%c = "tosa.const"() {values = sparse<[1], [200]> : tensor<2xui8>} : () -> tensor<2xui8>
        return %c : tensor<2xui8>""",
    ).apply("lower-tosa")
    name = re.search(r"(%\w+) = arith.constant", str(module))[1]
    assert module.constant(name).tolist() == [0, -56]
    assert mlirnb.parse(str(module)).run().tolist() == [0, 200]
