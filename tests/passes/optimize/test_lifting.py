"""Large contractions on buffers are packed, as those on tensors are."""

import numpy as np
import pytest

import mlirnb

from helpers.common import function, op_counts, reasons

SQUARE = "memref<260x260xf32>"


def matmul(a=SQUARE, b=SQUARE, c=SQUARE, before="", after=""):
    return function(
        f"(%a: {a}, %b: {b}, %c: {c})",
        f"{before} linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) {after}\nreturn",
    )


def whole_numbers(rng, dtype, *shape):
    """Their sums are exact in any order."""
    return rng.integers(-3, 4, shape).astype(dtype)


@pytest.mark.parametrize(
    "factor, total, dtypes",
    [
        (SQUARE, SQUARE, "ff"),
        ("memref<?x?xf32>", "memref<?x?xf32>", "ff"),
        ("memref<260x260xi8>", "memref<260x260xi32>", "bi"),
        ("memref<260x260xf64, 1>", "memref<260x260xf64, 1>", "dd"),
        ("memref<260x260xf32, strided<[?, ?], offset: ?>>", SQUARE, "ff"),
    ],
)
def test_a_large_product_is_packed_and_added_to_its_buffer(rng, factor, total, dtypes):
    trace = matmul(factor, factor, total).trace("optimize{target=avx2}")
    assert {"compute_on_tensors", "pack_into_panels"} <= {step.pattern for step in trace}
    (a, b), c = whole_numbers(rng, dtypes[0], 2, 260, 260), whole_numbers(rng, dtypes[1], 260, 260)
    expected = c + a.astype("d") @ b
    trace.result.compile()(a, b, c)
    np.testing.assert_array_equal(c, expected)


def test_a_later_product_reads_what_an_earlier_one_wrote_into_a_part_of_a_buffer(rng):
    whole, part = "memref<260x300xf32>", "memref<260x260xf32, strided<[300, 1], offset: 7>>"
    module = function(
        f"(%a: {SQUARE}, %c: {whole})",
        f"""%part = memref.subview %c[0, 7] [260, 260] [1, 1] : {whole} to {part}
        %copy = memref.alloc() : {SQUARE}
        memref.copy %a, %copy : {SQUARE} to {SQUARE}
        linalg.matmul ins(%copy, %copy : {SQUARE}, {SQUARE}) outs(%part : {part})
        linalg.matmul ins(%part, %copy : {part}, {SQUARE}) outs(%a : {SQUARE})
        memref.dealloc %copy : {SQUARE}
        return""",
    )
    assert op_counts(module.apply("contractions-to-tensors"))["bufferization.materialize_in_destination"] == 2
    a, c = whole_numbers(rng, "f", 260, 260), whole_numbers(rng, "f", 260, 300)
    expected_c = c.copy()
    expected_c[:, 7:267] += a @ a
    expected_a = a + expected_c[:, 7:267] @ a
    module.apply("optimize").compile()(a, c)
    np.testing.assert_array_equal(c, expected_c)
    np.testing.assert_array_equal(a, expected_a)


def test_overlapping_arguments_give_what_the_plain_loops_do(rng):
    module = matmul(*["memref<?x?xi32>"] * 3)
    a, b = whole_numbers(rng, "i", 2, 9, 9)
    expected = a.copy()
    module.run(expected, b, expected)
    module.apply("optimize").compile()(a, b, a)
    np.testing.assert_array_equal(a, expected)


def test_sizes_that_do_not_agree_are_still_an_error():
    kernel = matmul(*["memref<?x?xf32>"] * 3).apply("optimize").compile()
    with pytest.raises(mlirnb.RunError):
        kernel(np.ones((4, 9), "f"), np.ones((5, 4), "f"), np.ones((4, 4), "f"))


@pytest.mark.parametrize(
    "module, reason",
    [
        (matmul(*["memref<64x64xf32>"] * 3), "small enough"),
        (matmul("memref<4096x8xf32>", "memref<8x4096xf32>", "memref<4096x4096xf32>"), "too short a sum"),
        (matmul(before="affine.for %i = 0 to 2 {", after="}"), "within a loop"),
        (
            function(
                f"(%a: {SQUARE})",
                f"linalg.matmul ins(%a, %a : {SQUARE}, {SQUARE}) outs(%a : {SQUARE})\nreturn",
            ),
            "may share memory",
        ),
    ],
)
def test_any_other_stays_on_its_buffers(module, reason):
    trace = module.trace("contractions-to-tensors")
    (given,) = reasons(trace)
    assert len(trace) == 0 and reason in given
