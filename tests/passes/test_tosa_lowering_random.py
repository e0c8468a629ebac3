"""Random TOSA programs mean the same as they stand, halfway down, as native code, and to upstream MLIR."""

import numpy as np
import pytest

from helpers.common import assert_same
from helpers.tosa_programs import Program

SHAPE_OPS = ["transpose", "reverse", "reshape", "tile", "slice", "pad", "concat", "reduce", "cast", "select"]
OPS = {
    "f": [*SHAPE_OPS, "add", "sub", "maximum", "mul", "tanh", "abs", "sigmoid", "matmul"],
    "i": [*SHAPE_OPS, "add", "sub", "minimum", "mul", "abs", "bitwise_xor", "bitwise_not", "rescale"],
}


def random_array(rng, shape, dtype):
    return rng.integers(-12, 12, shape).astype(dtype)


def extend(program, rng, x):
    """Adds one random op on `x`."""
    a = x.example
    name, axis = rng.choice(OPS[a.dtype.kind]), rng.integers(a.ndim)
    along, zero = f"axis = {axis} : i32", a.dtype.type(0)

    def partner():
        return random_array(rng, [rng.choice([1, n]) for n in a.shape], a.dtype)

    match name:
        case "transpose":
            order = rng.permutation(a.ndim)
            return program.op(
                name, [x], a.transpose(order), f"perms = array<i32: {', '.join(map(str, order))}>"
            )
        case "reverse":
            return program.op(name, [x], a, along)
        case "reshape":
            shape = list(rng.permutation([a.shape[0] * a.shape[1], a.shape[2], 1]))
            return program.op(name, [x, shape], a.reshape(shape))
        case "tile":
            counts = list(rng.integers(1, 3, a.ndim))
            return program.op(name, [x, counts], np.tile(a, counts))
        case "slice":
            starts = [rng.integers(n) // 2 for n in a.shape]
            part = a[tuple(slice(start, None) for start in starts)]
            return program.op(name, [x, starts, list(part.shape)], part)
        case "pad":
            widths = rng.integers(0, 2, (a.ndim, 2))
            return program.op(name, [x, list(widths.flat), zero + 3], np.pad(a, widths))
        case "concat":
            return program.op(name, [x, x], np.concatenate([a, a], axis), along)
        case "reduce":
            return program.op(
                f"reduce_{rng.choice(['sum', 'max', 'min'])}", [x], a.max(axis, keepdims=True), along
            )
        case "cast":
            # A float that lies near a half could round either way, so floats are not cast.
            return program.op(name, [x], a.astype("f"))
        case "select":
            return program.op(name, [partner() > 0, x, partner()], a)
        case "matmul":
            right = random_array(rng, (a.shape[0], a.shape[2], rng.integers(1, 20)), a.dtype)
            return program.op(name, [x, right, zero, zero], a @ right)
        case "rescale":
            scale = [np.int32(rng.integers(2**30, 2**31)), np.int8(rng.integers(30, 35)), zero, zero]
            flags = "scale32 = true, per_channel = false, input_unsigned = false, output_unsigned = false"
            return program.op(name, [x, *scale], a, f"{flags}, rounding_mode = DOUBLE_ROUND")
        case "tanh" | "abs" | "sigmoid" | "bitwise_not":
            return program.op(name, [x], a)
        case "mul":
            return program.op(name, [x, partner(), np.int8(0)], a)
    return program.op(name, [x, partner()], a)


def random_program(seed, dynamic):
    rng, program = np.random.default_rng(seed), Program(dynamic)
    values = [program.value(random_array(rng, rng.integers(1, 5, 3), rng.choice(["f", "i"])))]
    for _ in range(7):
        values.append(extend(program, rng, values[-rng.integers(1, min(len(values), 2) + 1)]))
    return program.module(values[-1], values[rng.integers(1, 7)]), program.inputs


@pytest.mark.parametrize("seed", range(16))
def test_every_way_to_run_agrees(seed):
    module, inputs = random_program(seed, dynamic=seed % 4 == 3)
    trace = module.trace("optimize" if seed % 2 else "lower-tosa,lower-to-loops")
    state = trace[np.random.default_rng(seed).integers(len(trace))].after
    for execute in (state.run, trace.result.compile()):
        assert_same(execute(*inputs), module.run(*inputs), 1e-4)


@pytest.mark.parametrize("seed", range(16))
def test_upstream_agrees(upstream, seed):
    module, inputs = random_program(seed, dynamic=False)
    for program in (module, module.apply("lower-tosa")):
        assert_same(upstream.run(program, *inputs), module.run(*inputs), 1e-4)
