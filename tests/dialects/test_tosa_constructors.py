"""A TOSA op that is built from plain values is the one that its text gives."""

import inspect
import re

import ml_dtypes
import numpy as np
import pytest
from xdsl.builder import ImplicitBuilder
from xdsl.dialects import func
from xdsl.dialects.builtin import IntegerAttr, IntegerType, ModuleOp, TensorType, f32, i8, i32
from xdsl.ir import Block, Region

import mlirnb
from mlirnb.dialects import op_type, tosa
from mlirnb.dialects.tosa.ops import OPS, OpaqueOp

from helpers.common import assert_same, function

ARGUMENTS = {
    "f": "tensor<2x3xf32>", "row": "tensor<1x3xf32>", "n": "tensor<2x3xi32>", "b": "tensor<2x3xi1>",
    "q": "tensor<2x3xi8>", "h": "tensor<2x3xi16>", "some": "tensor<?x3xf32>", "any": "tensor<*xf32>",
    "zf": "tensor<1xf32>", "z8": "tensor<1xi8>", "z32": "tensor<1xi32>", "k": "i32", "k8": "i8",
    "image": "tensor<1x4x4x2xf32>", "qimage": "tensor<1x4x4x2xi8>", "pixel": "tensor<1x1x1x2xf32>",
    "w": "tensor<3x2x2x2xf32>", "qw": "tensor<3x2x2x2xi8>", "dw": "tensor<2x2x2x3xf32>",
    "cube": "tensor<1x4x4x4x2xf32>", "w3": "tensor<3x2x2x2x2xf32>",
    "m": "tensor<2x4x4xf32>", "qm": "tensor<2x4x4xi8>", "at": "tensor<2x4xi32>",
    "t8": "tensor<256xi8>", "t16": "tensor<513xi16>",
}  # fmt: skip
SHAPES = {"s32": [3, 2], "s11": [1, 1], "s12": [1, 2], "s00": [0, 0], "s2121": [2, 1, 2, 1]}
PAD, STEPS = "pad = array<i64: 0, 0, 0, 0>", "stride = array<i64: 1, 1>"
CONV = {"pad": [0] * 4, "stride": (1, 1), "dilation": np.ones(2, int)}
CONV_TEXT = f"{PAD}, {STEPS}, dilation = array<i64: 1, 1>"
POOL, POOL_TEXT = (
    {"kernel": [2, 2], "stride": [1, 1], "pad": [0] * 4},
    f"{PAD}, {STEPS}, kernel = array<i64: 2, 2>",
)
AXIS = {"axis": 1}, "axis = 1 : i32"
FLAGS = {"scale32": True, "per_channel": False, "input_unsigned": False, "output_unsigned": False}
FLAGS_TEXT = ", ".join(f"{name} = {str(flag).lower()}" for name, flag in FLAGS.items())

# Ops, their operands, their results, and their properties in Python and in text.
CASES = [
    ("abs ceil cos exp floor log reciprocal rsqrt sin erf sigmoid tanh identity", "f", "2x3xf32"),
    ("bitwise_not clz", "n", "2x3xi32"),
    ("logical_not", "b", "2x3xi1"),
    ("add sub pow maximum minimum", "row f", "2x3xf32"),
    ("add", "some row", "?x3xf32"),
    ("add", "any f", "*xf32"),
    ("maximum", "f f", "2x3xf32", {"nan_mode": "IGNORE"}, "nan_mode = IGNORE"),
    ("intdiv bitwise_and bitwise_or bitwise_xor logical_left_shift logical_right_shift", "n n", "2x3xi32"),
    ("logical_and logical_or logical_xor", "b b", "2x3xi1"),
    ("equal greater greater_equal", "f row", "2x3xi1"),
    ("arithmetic_right_shift", "n n", "2x3xi32", {"round": True}, "round = true"),
    ("mul", "f row z8", "2x3xf32"),
    ("mul", "q q z8", "2x3xi32"),
    ("mul", "q q z8", "2x3xi8", {"result_type": i8}, ""),
    ("negate", "q z8 z8", "2x3xi8"),
    ("select", "b f row", "2x3xf32"),
    ("clamp", "f", "2x3xf32", {"min_val": 0.0, "max_val": 6}, "min_val = 0.0 : f32, max_val = 6.0 : f32"),
    ("clamp", "q", "2x3xi8", {"min_val": -5, "max_val": np.int8(5)}, "min_val = -5 : i8, max_val = 5 : i8"),
    ("cast", "f", "2x3xi8", {"result_type": i8}, ""),
    ("cast", "f", "?x3xi8", {"result_type": TensorType(i8, [-(2**63), 3])}, ""),
    ("reduce_sum reduce_product reduce_max reduce_min", "f", "2x1xf32", *AXIS),
    ("reduce_sum", "f", "1x3xf32", {"axis": IntegerAttr(0, i32)}, "axis = 0 : i32"),
    ("reduce_all reduce_any", "b", "2x1xi1", *AXIS),
    ("argmax", "f", "2xi32", *AXIS),
    ("reverse", "f", "2x3xf32", *AXIS),
    ("concat", "f f f", "2x9xf32", *AXIS),
    ("transpose", "f", "3x2xf32", {"perms": [1, 0]}, "perms = array<i32: 1, 0>"),
    ("reshape", "f s32", "3x2xf32"),
    ("tile", "f s32", "6x6xf32"),
    ("slice", "f s11 s12", "1x2xf32"),
    ("pad", "f s2121 zf", "5x6xf32"),
    ("gather", "m at", "2x4x4xf32"),
    ("scatter", "m at m", "2x4x4xf32"),
    ("table", "q t8", "2x3xi8"),
    ("table", "h t16", "2x3xi32"),
    ("matmul", "m m zf zf", "2x4x4xf32"),
    ("matmul", "qm qm z8 z8", "2x4x4xi32"),
    ("conv2d", "image w zf zf zf", "1x3x3x3xf32", CONV | {"acc_type": f32}, f"{CONV_TEXT}, acc_type = f32"),
    ("conv2d", "qimage qw z32 z8 z8", "1x3x3x3xi32", CONV | {"acc_type": i32, "local_bound": True}, f"{CONV_TEXT}, acc_type = i32, local_bound = true"),
    ("depthwise_conv2d", "image dw zf zf zf", "1x3x3x6xf32", CONV | {"acc_type": f32}, f"{CONV_TEXT}, acc_type = f32"),
    ("transpose_conv2d", "image w zf zf zf", "1x5x5x3xf32", {"out_pad": [0] * 4, "stride": [1, 1], "acc_type": f32}, f"out_{PAD}, {STEPS}, acc_type = f32"),
    ("conv3d", "cube w3 zf zf zf", "1x3x3x3x3xf32", {"pad": [0] * 6, "stride": [1] * 3, "dilation": [1] * 3, "acc_type": f32},
     "pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>, acc_type = f32"),
    ("max_pool2d", "image", "1x3x3x2xf32", POOL, POOL_TEXT),
    ("avg_pool2d", "image zf zf", "1x3x3x2xf32", POOL | {"acc_type": f32}, f"{POOL_TEXT}, acc_type = f32"),
    ("fft2d", "m m", "2x4x4xf32 2x4x4xf32", {"inverse": False}, "inverse = false"),
    ("rfft2d", "m", "2x4x3xf32 2x4x3xf32"),
    ("resize", "image s2121 s00 s00", "1x7x7x2xf32", {"mode": "BILINEAR"}, "mode = BILINEAR"),
    ("resize", "qimage s2121 s00 s00", "1x7x7x2xi32", {"mode": "BILINEAR"}, "mode = BILINEAR"),
    ("resize", "pixel s2121 s00 s11", "1x2x2x2xf32", {"mode": "NEAREST_NEIGHBOR"}, "mode = NEAREST_NEIGHBOR"),
    ("rescale", "n z32 z8 z32 z8", "2x3xi8", FLAGS | {"rounding_mode": "DOUBLE_ROUND", "result_type": i8}, f"{FLAGS_TEXT}, rounding_mode = DOUBLE_ROUND"),
    ("apply_scale", "k k k8", "i32", {"rounding_mode": "SINGLE_ROUND"}, "rounding_mode = SINGLE_ROUND"),
    ("const", "", "2xf32", {"values": np.float32([1, 2])}, "values = dense<[1.0, 2.0]> : tensor<2xf32>"),
    ("const", "", "2xi48", {"values": [1, -2], "result_type": IntegerType(48)}, "values = dense<[1, -2]> : tensor<2xi48>"),
    ("const_shape", "", "<2>", {"values": [2, -1]}, "values = dense<[2, -1]> : tensor<2xindex>"),
    ("const_shape", "", "<0>", {"values": []}, "values = dense<> : tensor<0xindex>"),
    ("dim", "f", "<1>", *AXIS),
    ("exp2_shape log2_ceil_shape log2_floor_shape", "s32", "<2>"),
    ("add_shape sub_shape mul_shape max_shape min_shape div_ceil_shape div_floor_shape mod_shape", "s32 s12", "<2>"),
    ("concat_shape", "s32 s2121", "<6>"),
    ("slice_shape", "s2121 two two", "<2>"),
    ("custom", "f n", "2xf32", {"operator_name": "a", "domain_name": "b", "implementation_attrs": "", "result_type": TensorType(f32, [2])},
     'operator_name = "a", domain_name = "b", implementation_attrs = ""'),
]  # fmt: skip
EACH_CASE = [(name, *rest, {}, "")[:5] for names, *rest in CASES for name in names.split()]
TYPES = (
    ARGUMENTS
    | {name: f"!tosa.shape<{len(sizes)}>" for name, sizes in SHAPES.items()}
    | {"two": "tensor<1xi32>"}
)
CONSTANTS = [
    *(
        f"%{name} = tosa.const_shape {{values = dense<{sizes}> : tensor<{len(sizes)}xindex>}} : () -> {TYPES[name]}"
        for name, sizes in SHAPES.items()
    ),
    '%two = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>',
]


def parsed(line=""):
    """The last op of a function that ends in `line`, and the values before it."""
    signature = ", ".join(f"%{name}: {type_}" for name, type_ in ARGUMENTS.items())
    module = function(f"({signature})", "\n".join([*CONSTANTS, line, "return"])).op
    block = module.ops.first.body.block
    values = [*block.args, *(result for op in block.ops for result in op.results)]
    return block.last_op.prev_op, dict(zip(TYPES, values))


@pytest.fixture(scope="module")
def values():
    return parsed()[1]


def spelt(result):
    if result.startswith("<"):
        return f"!tosa.shape{result}"
    return f"tensor<{result}>" if "x" in result else result


def contents(op):
    return type(op), list(op.operands), list(op.result_types), op.properties, op.attributes


@pytest.mark.parametrize(("name", "operands", "results", "keywords", "text"), EACH_CASE)
def test_it_is_the_op_that_is_parsed(name, operands, results, keywords, text):
    names, kind = operands.split(), op_type(f"tosa.{name}")
    types = f"({', '.join(map(TYPES.get, names))}) -> ({', '.join(map(spelt, results.split()))})"
    wanted, values = parsed(f"tosa.{name} {', '.join(f'%{x}' for x in names)} {{{text}}} : {types}")
    given = [values[x] for x in names]
    if name in ("concat", "concat_shape", "custom"):
        given = [given]
    by_name = dict(zip(inspect.signature(kind).parameters, given))
    assert contents(kind(*given, **keywords)) == contents(kind(**by_name, **keywords)) == contents(wanted)


def test_every_op_that_runs_is_built():
    untested = {name for name, kind in OPS.items() if not issubclass(kind, OpaqueOp)}
    untested -= {f"tosa.{name}" for name, *_ in EACH_CASE}
    assert untested == {"tosa.cond_if", "tosa.while_loop", "tosa.yield"}


def module_of(block):
    signature = block.arg_types, block.last_op.operand_types
    return mlirnb.Module(ModuleOp([func.FuncOp("main", signature, Region(block))]))


def test_control_flow():
    number = TensorType(i32, [])
    main, test, body, if_odd, if_even = (Block(arg_types=[number]) for _ in range(5))
    with ImplicitBuilder(test) as (x,):
        tosa.YieldOp([tosa.GreaterOp(tosa.ConstOp(np.int32(20)), x)])
    with ImplicitBuilder(if_odd) as (x,):
        tosa.YieldOp([tosa.AddOp(x, x)])
    with ImplicitBuilder(if_even) as (x,):
        tosa.YieldOp([tosa.AddOp(x, tosa.ConstOp(np.int32(1)))])
    with ImplicitBuilder(body) as (x,):
        is_odd = tosa.CastOp(tosa.BitwiseAndOp(x, tosa.ConstOp(np.int32(1))), result_type=IntegerType(1))
        tosa.YieldOp([tosa.CondIfOp(is_odd, [x], then_graph=if_odd, else_graph=Region(if_even))])
    with ImplicitBuilder(main) as (x,):
        func.ReturnOp(tosa.WhileLoopOp([x], cond_graph=test, body_graph=body))
    assert module_of(main).run(np.array(1, "i")) == 30  # 1 2 3 6 7 14 15 30


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8, np.int64, np.float16, ml_dtypes.bfloat16, float])
def test_a_constant_gives_its_array(dtype):
    array = np.arange(6).reshape(2, 3).T.astype(dtype)
    with ImplicitBuilder(block := Block()):
        func.ReturnOp(tosa.ReshapeOp(tosa.ConstOp(array), tosa.ConstShapeOp([-1])))
    assert_same(module_of(block).run(), array.ravel())


def test_signatures():
    assert (
        str(inspect.signature(tosa.ReduceMaxOp)) == "(input, *, axis, nan_mode='PROPAGATE', result_type=None)"
    )
    assert str(inspect.signature(tosa.CastOp)) == "(input, *, result_type)"
    assert str(inspect.signature(tosa.ConstOp)) == "(values, *, result_type=None)"
    assert "MulOp" in dir(tosa)


def test_xdsls_ways_of_making_an_op(values):
    x = values["f"]
    parts = {"operands": [x], "result_types": [x.type], "properties": {"axis": IntegerAttr(1, i32)}}
    for make in (tosa.ReverseOp, tosa.ReverseOp.build, tosa.ReverseOp.create):
        assert contents(make(**parts)) == contents(tosa.ReverseOp(x, axis=1))


@pytest.mark.parametrize(
    ("name", "operands", "keywords", "error", "message"),
    [
        ("add", "f", {}, TypeError, "AddOp(input1, input2, *, result_type=None): missing a required argument: 'input2'"),
        ("add", "f f f", {}, TypeError, "too many positional arguments"),
        ("add", "f", {"input2": 1.0}, TypeError, "input2 must be a value of the IR, not float. tosa.ConstOp makes"),
        ("add", "f f", {"result_types": []}, TypeError, "no argument result_types; did you mean result_type?"),
        ("add", "f f", {"result_type": np.float32}, TypeError, "result_type must be a type of xDSL's"),
        ("reshape", "f", {"shape": [3, 2]}, TypeError, "not list. tosa.ConstShapeOp makes a constant"),
        ("concat", "f", {"axis": 0}, TypeError, "input1 must be a list of values"),
        ("cast", "f", {}, TypeError, "missing a required argument: 'result_type'"),
        ("cast", "f", {"result_type": None}, TypeError, "result_type is needed"),
        ("reduce_sum", "f", {"axis": 1.0}, TypeError, "axis must be an integer, not 1.0"),
        ("reduce_sum", "f", {"axis": IntegerAttr(1, i8)}, TypeError, "axis must be an integer of type i32, not 1 : i8"),
        ("transpose", "f", {"perms": 1}, TypeError, "perms must be a list of integers, not 1"),
        ("maximum", "f f", {"nan_mode": "ignore"}, TypeError, "not 'ignore'; did you mean IGNORE?"),
        ("arithmetic_right_shift", "n n", {"round": "no"}, TypeError, "round must be True or False"),
        ("clamp", "q", {"min_val": 0, "max_val": 200}, TypeError, "max_val must be from -128 to 127, to fit i8"),
        ("clamp", "q", {"min_val": 0.5, "max_val": 2}, TypeError, "min_val must be an integer, not 0.5"),
        ("avg_pool2d", "image zf zf", POOL | {"acc_type": "f32"}, TypeError, "acc_type must be a type of xDSL's"),
        ("const", "", {"values": ["a"]}, TypeError, "values must hold booleans, integers or floats"),
        ("const", "", {"values": [300], "result_type": i8}, TypeError, "values must be from -128 to 127"),
        ("const_shape", "", {"values": [1.5]}, TypeError, "values must be integers"),
        ("add", "f n", {}, mlirnb.Error, "tosa.add is invalid: its element types must be the same, not f32 and i32"),
        ("add", "f m", {}, mlirnb.Error, "its operands must have equal ranks"),
        ("add", "f f", {"result_type": TensorType(f32, [3])}, mlirnb.Error, "its result must have the shape 2x3"),
        ("reduce_sum", "f", {"axis": 2}, mlirnb.Error, "axis 2 is out of range for an input of rank 2"),
        ("matmul", "f f zf zf", {}, mlirnb.Error, "a must have rank 3, not 2"),
        ("reshape", "f f", {}, mlirnb.Error, "shape must be a !tosa.shape"),
        ("concat", "", {"input1": [], "axis": 0}, mlirnb.Error, "it needs one or more inputs"),
    ],
)  # fmt: skip
def test_a_mistake_is_named_and_leaves_nothing_behind(values, name, operands, keywords, error, message):
    uses = values["f"].uses.get_length()
    with ImplicitBuilder(block := Block()), pytest.raises(error, match=re.escape(message)):
        op_type(f"tosa.{name}")(*map(values.get, operands.split()), **keywords)
    assert (block.is_empty, values["f"].uses.get_length()) == (True, uses)
