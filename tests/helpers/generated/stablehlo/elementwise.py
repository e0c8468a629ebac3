"""Elementwise ops on edge values, and ops that move elements."""

from math import prod

import numpy as np

from helpers.generated.stablehlo.writing import DTYPES, FLOATS, INTEGERS, NUMBERS, SIGNED

BITS = INTEGERS | {"i1": None}
EXACT = {
    "abs": (1, FLOATS | SIGNED),
    "sign": (1, FLOATS | SIGNED),
    "negate": (1, NUMBERS),
    "not": (1, BITS),
    **dict.fromkeys(["ceil", "floor", "round_nearest_afz", "round_nearest_even"], (1, FLOATS)),
    **dict.fromkeys(["count_leading_zeros", "popcnt"], (1, INTEGERS)),
    **dict.fromkeys(["add", "multiply", "maximum", "minimum"], (2, DTYPES)),
    **dict.fromkeys(["subtract", "remainder"], (2, NUMBERS)),
    **dict.fromkeys(["and", "or", "xor"], (2, BITS)),
    **dict.fromkeys(["shift_left", "shift_right_arithmetic", "shift_right_logical"], (2, INTEGERS)),
    **dict.fromkeys(["divide", "power", "chlo.mulhi"], (2, INTEGERS)),
    "chlo.next_after": (2, FLOATS),
}
FUNCTIONS = {
    **dict.fromkeys("cbrt cosine exponential exponential_minus_one log log_plus_one logistic".split(), 1),
    **dict.fromkeys("rsqrt sine sqrt tan tanh".split(), 1),
    **dict.fromkeys("atan2 divide power".split(), 2),
    **{f"chlo.{name}": 1 for name in "acos acosh asin asinh atan atanh cosh sinh tan square".split()},
    **{f"chlo.{name}": 1 for name in "bessel_i1e digamma erf erf_inv erfc lgamma".split()},
}


def exact(w):
    name, shape = w.pick(EXACT), w.shape()
    arity, elements = EXACT[name]
    element = w.element(elements)
    if (name, element) == ("add", "i1"):
        w.unlike_xla = "it adds booleans as numbers"
    if name == "power":
        w.unlike_xla = "it looks at only six bits of an exponent"
    return [w.op(name, [w.edgy(shape, element) for _ in range(arity)])]


def function(w):
    name, shape, element, w.rounds = w.pick(FUNCTIONS), w.shape(1), w.element(FLOATS), True
    return [w.op(name, [w.edgy(shape, element) for _ in range(FUNCTIONS[name])])]


def series(w):
    shape, element, w.rounds = w.shape(1), w.element(FLOATS), True
    name, least = w.pick([("chlo.zeta", 1), ("chlo.polygamma", 0)])
    orders = w.given(w.numbers.integers(least, 5, shape), element)
    return [w.op(name, [orders, w.given(w.numbers.choice([0, -1, -2.25, 0.5, 1, 3.5, 20], shape), element)])]


def choices(w):
    shape, element = w.shape(), w.element()
    x, y, z = (w.edgy(shape, element) for _ in range(3))
    order = "TOTALORDER" if element in FLOATS and w.chance(0.5) else None
    holds = w.compare(w.pick("EQ NE GE GT LE LT".split()), x, y, order)
    low, high = (w.edgy((), element) if w.chance(0.5) else bound for bound in (x, y))
    tests = ["is_finite", "chlo.is_inf", "chlo.is_neg_inf", "chlo.is_pos_inf"] if element in FLOATS else []
    return [
        holds,
        w.op("select", [w.small((), "i1") if w.chance(0.3) else holds, y, z]),
        w.op("clamp", [low, z, high], shape),
        *(w.op(name, [x], element="i1") for name in w.some(tests)),
    ]


def conversions(w):
    x = w.edgy(w.shape(), w.element())
    results = [w.op("convert", [x], element=w.element()) for _ in range(3)]
    if x.element in FLOATS:
        bits = {"exponent_bits": f"{w.pick([1, 2, 4, 5, 8, 11])} : i32"}
        results.append(
            w.op("reduce_precision", [x], mantissa_bits=f"{w.pick([0, 1, 3, 7, 10, 23])} : i32", **bits)
        )
    return results


def bitcast(w):
    shape, old, new = w.shape(), w.element(NUMBERS), w.element(NUMBERS)
    sizes = [np.dtype(DTYPES[element]).itemsize for element in (old, new)]
    x = w.small(
        shape + (sizes[1] // sizes[0],) * (sizes[1] > sizes[0]), old, 100, static=sizes[0] != sizes[1]
    )
    parts = (sizes[0] // sizes[1],) * (sizes[0] > sizes[1])
    return [w.op("bitcast_convert", [x], shape + parts, new, static=sizes[0] != sizes[1])]


def _broadcast(w, x):
    rank = len(x.shape) + w.pick([0, 1, 2])
    shape, dimensions = [w.size() for _ in range(rank)], w.rng.sample(range(rank), len(x.shape))
    for size, d in zip(x.shape, dimensions):
        shape[d] = shape[d] if size == 1 else size
    if w.dynamic:
        operands = [x, w.sizes(shape)]
        return w.op("dynamic_broadcast_in_dim", operands, shape, x.element, broadcast_dimensions=dimensions)
    return w.op("broadcast_in_dim", [x], shape, broadcast_dimensions=dimensions)


def _repeat(w, x):
    sizes = w.shape(0, 2)
    return w.op("broadcast", [x], sizes + x.shape, broadcast_sizes=sizes)


def _reshape(w, x):
    sizes = w.shuffled([*x.shape, *[1] * w.pick([0, 1])])
    cut = w.rng.randint(0, len(sizes))
    shape = [prod(sizes[:cut]), *sizes[cut:]] if cut else sizes
    if w.dynamic:
        return w.op("dynamic_reshape", [x, w.sizes(shape)], shape, x.element)
    return w.op("reshape", [x], shape)


def _transpose(w, x):
    order = w.shuffled(range(len(x.shape)))
    return w.op("transpose", [x], [x.shape[d] for d in order], permutation=order)


def _reverse(w, x):
    return w.op("reverse", [x], dimensions=w.some(range(len(x.shape))))


def _concatenate(w, x):
    if not x.shape:
        return x
    d = w.rng.randrange(len(x.shape))
    others = [
        w.small((*x.shape[:d], w.size(), *x.shape[d + 1 :]), x.element, 99) for _ in range(w.pick([0, 1, 2]))
    ]
    shape = (*x.shape[:d], sum(part.shape[d] for part in (x, *others)), *x.shape[d + 1 :])
    return w.op("concatenate", w.shuffled([x, *others]), shape, dimension=d)


def _slice(w, x):
    starts = [w.rng.randint(0, size // 2) for size in x.shape]
    limits = [w.rng.randint(min(start + w.chance(0.95), size), size) for start, size in zip(starts, x.shape)]
    strides = [w.pick([1, 1, 2, 3]) for _ in x.shape]
    shape = [len(range(*bounds)) for bounds in zip(starts, limits, strides)]
    if w.chance(0.5) and w.dynamic:
        settings = [
            w.given(np.array(numbers, int), "i64", static=True) for numbers in (starts, limits, strides)
        ]
        return w.op("real_dynamic_slice", [x, *settings], shape, x.element)
    return w.op("slice", [x], shape, start_indices=starts, limit_indices=limits, strides=strides)


def _pad(w, x):
    interiors = [w.pick([0, 0, 1, 2]) for _ in x.shape]
    spans = [size + max(size - 1, 0) * interior for size, interior in zip(x.shape, interiors)]
    lows = [max(w.rng.randint(-2, 3), -span) for span in spans]
    highs = [max(w.rng.randint(-2, 3), -span - low, -span) for span, low in zip(spans, lows)]
    shape, value = list(map(sum, zip(spans, lows, highs))), w.small((), x.element, 99)
    if w.chance(0.5) and w.dynamic:
        settings = [
            w.given(np.array(numbers, int), "i32", static=True) for numbers in (lows, highs, interiors)
        ]
        return w.op("dynamic_pad", [x, value, *settings], shape, x.element)
    return w.op(
        "pad", [x, value], shape, edge_padding_low=lows, edge_padding_high=highs, interior_padding=interiors
    )


def _starts(w, x):
    element = w.element(INTEGERS)
    return [w.edgy((), element) if w.chance(0.2) else w.small((), element, 5) for _ in x.shape]


def _dynamic_slice(w, x):
    sizes = [w.rng.randint(min(size, 1), size) for size in x.shape]
    return w.op("dynamic_slice", [x, *_starts(w, x)], sizes, x.element, static=True, slice_sizes=sizes)


def _dynamic_update_slice(w, x):
    update = w.small([w.rng.randint(min(size, w.chance(0.9)), size) for size in x.shape], x.element, 99)
    return w.op("dynamic_update_slice", [x, update, *_starts(w, x)], x.shape, x.element)


def _add_iota(w, x):
    if not x.shape or x.element == "i1":
        return x
    along = w.rng.randrange(len(x.shape))
    sizes = [w.sizes(x.shape)] if w.dynamic else []
    counted = w.op("dynamic_iota" if sizes else "iota", sizes, x.shape, x.element, iota_dimension=along)
    return w.op("add", [x, counted])


MOVES = [_broadcast, _repeat, _reshape, _transpose, _reverse, _concatenate, _slice, _pad]
MOVES += [_dynamic_slice, _dynamic_update_slice, _add_iota]


def moves(w):
    x = w.small(w.shape(), w.element(), 99)
    for _ in range(w.pick([1, 1, 2, 3])):
        x = w.pick(MOVES)(w, x) if prod(x.shape) < 2000 and len(x.shape) < 5 else x
    sizes = [w.op("get_dimension_size", [x], (), "i32", dimension=0)] if x.shape and w.chance(0.2) else []
    return [x, *sizes]
