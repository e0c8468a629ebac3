import re

import ml_dtypes
import numpy as np
import pytest

import mlirnb
from mlirnb.glossary import KEYWORDS, describe_op, describe_type
from mlirnb.glossary.ops import op_sentences
from mlirnb.glossary.tables import table
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.registry import dialect_names, is_built_in


def test_every_op_has_a_sentence_and_every_sentence_an_op():
    assert op_sentences().keys() == DECLARATIONS.keys()
    assert set(filter(is_built_in, dialect_names())) <= table("dialects").keys()


def test_sentences_are_short_and_plain():
    sentences = [*op_sentences().values(), *KEYWORDS.values(), *table("types")["sentences"].values()]
    assert [text for text in sentences if not re.fullmatch(r"[A-Z][^`\n]{10,108}\.", text)] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("return", "Ends the function and gives its results, like Python's return."),
        ("call", "Calls the function with that name, and gives its results."),
        ("module", "Holds a program's functions and globals, as a Python file does."),
        ('"arith.addf"', "Adds floats: a + b."),
        ("scf.reduce.return", "Ends a region of scf.reduce, and gives the combination of its two values."),
        (
            "linalg.conv_2d_nchw_fchw",
            "Adds to outs a 2-D convolution of a (batch, channel, height, width) input with FCHW filters.",
        ),
        (
            "linalg.depthwise_conv_1d_nwc_wc",
            "Adds to outs a 1-D convolution of each channel alone, in a (batch, width, channel) input.",
        ),
        ("linalg.conv_3d_ndhwc_dhwcf_q", "Adds to outs a 3-D convolution of integers, less their zero points."),
        (
            "linalg.pooling_nwc_min_unsigned",
            "The unsigned minimum of each window of a (batch, width, channel) input, starting from outs.",
        ),
        ("gpu.launch", "mlirnb does not know this op. Its dialect, gpu, is for kernels that run on a GPU."),
        ("linalg.conv_9d", "mlirnb does not know this op. Its dialect, linalg, is for loop nests over whole arrays."),
        ('"toy.print"', "mlirnb does not know this op, or its dialect, toy."),
        ("", ""),
        ("arith.", ""),
        ("two words", ""),
    ],
)  # fmt: skip
def test_ops(name, expected):
    assert describe_op(name) == expected


FORMULAS = {name: text.rpartition(": ")[2][:-1] for name, text in op_sentences().items() if ": " in text}
FORMULAS = {name: formula for name, formula in FORMULAS.items() if ".conv_" not in name}
SHAPES = {
    "linalg.dot": [(3,), (3,), ()],
    "linalg.matvec": [(2, 3), (3,), (2,)],
    "linalg.vecmat": [(3,), (3, 2), (2,)],
    "linalg.matmul": [(2, 3), (3, 4), (2, 4)],
    "linalg.batch_matvec": [(5, 2, 3), (5, 3), (5, 2)],
    "linalg.batch_vecmat": [(5, 3), (5, 3, 2), (5, 2)],
    "linalg.batch_matmul": [(5, 2, 3), (5, 3, 4), (5, 2, 4)],
    "linalg.batch_reduce_matmul": [(5, 2, 3), (5, 3, 4), (2, 4)],
}
ON_INTEGERS = re.compile(r"integer|\bbits?\b|ind(ex|ices)")
ELEMENTS = {"float64": "f64", "float32": "f32", "int32": "i32", "int64": "index", "bool": "i1"}


def operand(name, letter, shape, rng):
    """Of the kind that the op's sentence speaks of, with negatives, halves and NaN where they are allowed."""
    sentence = describe_op(name)
    if sentence.startswith("True where") or (name.endswith("select") and letter == "a"):
        return rng.random(shape) < 0.5
    if ON_INTEGERS.search(sentence):
        is_positive = "unsigned" in sentence or (letter == "b" and "Shifts" in sentence)
        numbers = rng.integers(1, 12, shape) * (1 if is_positive else rng.choice([-1, 1], shape))
        return numbers.astype(np.int64 if name.startswith("index.") else np.int32)
    special = [] if name in SHAPES else [np.nan, np.inf]
    return rng.choice([-2.5, -1.5, -0.3, 0.5, 0.7, 2, 2.5, *special], shape).astype(np.float32)


def result_of(name, arrays, like):
    """Runs the op once: on whole arrays, or on one element of each if it takes no others."""

    def type_of(array):
        sizes = "".join(f"{size}x" for size in np.shape(array))
        element = ELEMENTS[array.dtype.name]
        return element if name.startswith("index.") else f"{kind}<{sizes}{element}>"

    kind = "vector" if name.startswith("vector.") else "tensor"
    types, result = [type_of(array) for array in arrays], type_of(like)
    names = [f"%{i}" for i in range(len(arrays))]
    if name.startswith("linalg."):
        op = f"{name} ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) outs({names[-1]} : {result}) -> {result}"
    else:
        op = f'"{name}"({", ".join(names)}) : ({", ".join(types)}) -> {result}'
    parameters = ", ".join(map(": ".join, zip(names, types)))
    module = mlirnb.parse(f"func.func @f({parameters}) -> {result} {{ %r = {op}\n return %r : {result} }}")
    return [module.run(*row) for row in zip(*arrays)] if name.startswith("index.") else module.run(*arrays)


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula_gives_what_its_op_does(name):
    rng, formula = np.random.default_rng(0), FORMULAS[name]
    letters = sorted(set(re.findall(r"(?<![\w',])[abcx]\b(?![',]\w)", formula)))
    letters += ["outs"] if name.startswith("linalg.") else []
    shapes = SHAPES.get(name, [(24,)] * len(letters))
    arrays = {letter: operand(name, letter, shape, rng) for letter, shape in zip(letters, shapes)}
    with np.errstate(all="ignore"):
        expected = np.asarray(eval(formula, {"np": np}, arrays))
    like = expected if expected.dtype == bool else expected.astype(arrays[letters[-1]].dtype)
    np.testing.assert_allclose(result_of(name, list(arrays.values()), like), expected, rtol=1e-5, atol=1e-6)


TENSOR = "An array that never changes, of "
MEMREF = "A buffer in memory, like a NumPy array, of "
VECTOR = "A value for SIMD registers, worked on all at once, of "
TYPES = {
    "tensor<4x?xf32>": TENSOR + "4×? 32-bit floats, where ? is a size known only at run time.",
    "tensor<i32>": TENSOR + "one 32-bit integer, with no axes: its shape is ().",
    "tensor<1xui8>": TENSOR + "one 8-bit unsigned integer.",
    "tensor<0xindex>": TENSOR + "0 index values.",
    "tensor<*xbf16>": TENSOR + "bf16 values, whose rank and sizes are known only at run time.",
    "tensor<2xcomplex<f32>>": TENSOR + "2 complex numbers.",
    "tensor<4x!quant.uniform<u8<1:255>:f32, 0.5:3>>": TENSOR + "4 quantized numbers.",
    "tensor<4xf64, #csr>": TENSOR + "4 64-bit floats. What follows the comma is an encoding, such as a sparse format.",
    "memref<8x8xf32, strided<[?, 1], offset: ?>>": MEMREF + "8×8 32-bit floats. Counted in elements, its strides are [?, 1] and it starts at ?.",
    "memref<8xi8, strided<[-2]>>": MEMREF + "8 8-bit integers. Counted in elements, its strides are [-2] and it starts at 0.",
    "memref<2xf16, affine_map<(d0) -> (d0 + 1)>>": MEMREF + "2 16-bit floats. The map says where in memory each element lies.",
    "memref<2xvector<4xf32>, 3 : i64>": MEMREF + "2 vectors. It is in memory space 3.",
    "vector<16xi1>": VECTOR + "16 booleans.",
    "vector<2x[4]xf32>": VECTOR + "2×[4] 32-bit floats, where a size in [] is multiplied by the processor's vscale.",
    "i1": "One bit, used as a boolean: true or false.",
    "i48": "An integer of 48 bits. It has no sign of its own: each op reads it as signed or as unsigned.",
    "ui8": "An integer of 8 bits, unsigned: from 0 to 255.",
    "si16": "An integer of 16 bits, signed: from -32,768 to 32,767.",
    "ui16777215": "An integer of 16,777,215 bits, unsigned.",
    "index": "An integer for sizes, positions and induction variables, as wide as an address: 64 bits in mlirnb.",
    "bf16": "A 16-bit float with the range of f32, but only 2 to 3 decimal digits.",
    "f8E5M2": "A float of only 8 bits, with 5 for the exponent and 2 for the fraction.",
    "f8E4M3FN": "A float of only 8 bits, with 4 for the exponent and 3 for the fraction. It has no infinity.",
    "complex<f64>": "A complex number whose two parts are 64-bit floats.",
    "(f32) -> f32": "The type of a function: what it takes, then after -> what it gives.",
    "!tosa.shape<3>": "A list of 3 integers that a TOSA op takes as sizes or positions.",
    "!quant.uniform<i8:f32, 5.000000e-01:-3>": "A real number stored as an integer q of type i8. It stands for (q + 3) * 0.5.",
    "!quant.uniform<u8<1:255>:f32,0.25>": "A real number stored as an integer q of type u8. It stands for q * 0.25.",
    "!quant.uniform<i8:f32:0, {0.5, 1.0}>": "A real number stored as an integer q. It stands for (q - zero point) * scale.",
    "!async.token": "mlirnb does not know this type. Its dialect, async, is for work that runs concurrently.",
    "!toy.struct<f32>": "mlirnb does not know this type, or its dialect, toy.",
    "!weights": "A short name for a type that is spelt out elsewhere.",
    "tensor<": "An array that never changes: an op on it gives a new one.",
    "f33": "",
    "i" + "9" * 5000: "",
    "": "",
}  # fmt: skip


@pytest.mark.parametrize("text", TYPES, ids=lambda text: text[:50])
def test_types(text):
    assert describe_type(text) == TYPES[text]


@pytest.mark.parametrize(
    "name",
    "f8E5M2 f8E4M3 f8E3M4 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E8M0FNU f6E2M3FN f6E3M2FN f4E2M1FN".split(),
)
def test_a_small_float_lacks_what_its_sentence_says(name):
    dtype = getattr(ml_dtypes, f"float{name[1]}_{name[2:].lower()}")
    with np.errstate(invalid="ignore"):
        values = np.arange(2 ** int(name[1]), dtype=np.uint8).view(dtype).astype(np.float64)
    has = {"infinity": np.isinf(values), "NaN": np.isnan(values), "sign": values < 0}
    if has["sign"].any():
        has["-0"] = (values == 0) & np.signbit(values)
    assert set(re.findall(r"no ([\w-]+)", describe_type(name))) == {
        what for what in has if not has[what].any()
    }


def test_the_keywords_that_puzzle_a_beginner():
    wanted = "ins outs iter_args indexing_maps iterator_types affine_map dense strided step private fastmath overflow in_bounds"
    assert set(wanted.split()) <= KEYWORDS.keys()
