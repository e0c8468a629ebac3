"""Ops with regions: reductions, windows, sorts and control flow."""

import numpy as np

from helpers.generated.stablehlo.products import WIDER, sliding
from helpers.generated.stablehlo.writing import DTYPES, FLOATS, NUMBERS, pairs_of

IN_ORDER = "it may combine in any order, and with any number of initial values"


def _identity(name, element):
    if name not in ("maximum", "minimum", "and"):
        return int(name == "multiply")
    if element == "i1":
        return int(name != "maximum")
    least, greatest = (
        (-np.inf, np.inf)
        if element in FLOATS
        else (np.iinfo(DTYPES[element]).min, np.iinfo(DTYPES[element]).max)
    )
    return least if name == "maximum" else -1 if name == "and" and least else greatest


def combiner(w, element):
    """A function of the total and the next element that gives the next total, and the total to start with."""
    names = ["maximum", "minimum"] + ["add", "add"] * (element != "i1")
    name = w.pick(names + ([] if element in FLOATS else ["and", "or", "xor", "multiply"]))
    initial, style = _identity(name, element), w.pick(["plain"] * 4 + ["swapped", "called", "odd", "start"])
    w.rounds |= name == "add" and element == "bf16"
    if style == "start":
        w.unlike_xla, initial = IN_ORDER, 1
    if style == "odd" and element != "i1":
        w.unlike_xla, captured, w.rounds = IN_ORDER, w.small((), element), w.rounds or element == "bf16"
        return lambda a, b: [w.op("subtract", [w.op("minimum", [b, captured]), a])], w.constant(2, element)

    def plain(a, b):
        return [w.op(name, [b, a] if style == "swapped" else [a, b])]

    return (lambda a, b: w.call([a, b], plain)) if style == "called" else plain, w.constant(initial, element)


def _argmax(w):
    def body(best, at, rival, place):
        is_earlier = w.op("and", [w.compare("EQ", best, rival), w.compare("LT", at, place)])
        stays = w.op("or", [w.compare("GT", best, rival), is_earlier])
        return [w.op("select", [stays, best, rival]), w.op("select", [stays, at, place])]

    return body


def _reduction(w, shape):
    """The operands, the region, and the element types of the results."""
    x = w.small(shape, element := w.element())
    if w.chance(0.25):
        initial = [w.constant(_identity("maximum", element), element), w.constant(2**31 - 1, "i32")]
        return (
            [x, w.small(shape, "i32", 99), *initial],
            w.region([element, "i32"] * 2, _argmax(w)),
            [element, "i32"],
        )
    if element in WIDER and w.chance(0.1):
        w.unlike_xla, wide = "it does not promote", WIDER[element]
        return [x, w.constant(0, element)], w.region([wide] * 2, lambda *pair: [w.op("add", pair)]), [wide]
    body, initial = combiner(w, element)
    return [x, initial], w.region([element] * 2, body), [element]


def reduce(w):
    shape = w.shape()
    dimensions, (operands, region, elements) = w.some(range(len(shape))), _reduction(w, shape)
    kept = [size for d, size in enumerate(shape) if d not in dimensions]
    return w.ops(
        "reduce", operands, [w.value(kept, element) for element in elements], [region], dimensions=dimensions
    )


def reduce_window(w):
    shape = w.shape(1)
    sizes, strides, bases, spacings, padding, counts = sliding(w, shape, dilates=w.chance(0.5))
    if w.chance(0.2) and shape[-1]:  # A running total.
        strides = bases = spacings = [1] * len(shape)
        sizes, counts = [*strides[1:], shape[-1]], shape
        padding = [(0, 0)] * (len(shape) - 1) + [w.shuffled([shape[-1] - 1, 0])]
    operands, region, elements = _reduction(w, shape)
    return w.ops(
        "reduce_window",
        operands,
        [w.value(counts, element) for element in elements],
        [region],
        window_dimensions=sizes,
        window_strides=strides,
        base_dilations=bases,
        window_dilations=spacings,
        padding=pairs_of(padding),
    )


def select_and_scatter(w):
    x = w.small(w.shape(1), w.element())
    sizes, strides, _, _, padding, counts = sliding(w, x.shape, dilates=False, least_padding=0)
    direction, (body, initial) = w.pick(["GE", "LE", "GT", "LT"]), combiner(w, x.element)
    if any(map(any, padding)):
        w.unlike_xla = "it may select the padding"
    regions = [
        w.region([x.element] * 2, lambda a, b: [w.compare(direction, a, b)]),
        w.region([x.element] * 2, body),
    ]
    operands = [x, w.small(counts, x.element), initial]
    settings = {"window_dimensions": sizes, "window_strides": strides, "padding": pairs_of(padding)}
    return [w.op("select_and_scatter", operands, x.shape, regions=regions, **settings)]


def sort(w):
    shape = w.shape(1) if w.chance(0.8) else (w.pick([17, 33, 100]),)
    keys = w.pick([w.edgy, w.small])(shape, w.element())
    inputs = [keys, *(w.small(shape, w.element(), 9) for _ in range(w.pick([0, 1, 2])))]
    direction, by_two = w.pick(["LT", "GT"]), w.chance(0.5) and len(inputs) > 1
    order = "TOTALORDER" if keys.element in FLOATS else None

    def comparator(a, b, *others):
        first = w.compare(direction, a, b, order)
        if not by_two:
            return [first]
        return [
            w.op("or", [first, w.op("and", [w.compare("EQ", a, b, order), w.compare("LT", *others[:2])])])
        ]

    region = w.region([x.element for x in inputs for _ in range(2)], comparator)
    if (along := w.rng.randrange(-len(shape), len(shape))) < 0:
        w.unlike_xla = "now and then, it drops a sort along a negative dimension"
    return w.ops("sort", inputs, list(map(w.like, inputs)), [region], dimension=along, is_stable=True)


def top_k(w):
    x = w.pick([w.edgy, w.small])(w.shape(1, least=1), w.element())
    shape = (*x.shape[:-1], w.rng.randint(1, x.shape[-1]))
    results = [w.value(shape, x.element), w.value(shape, "i32")]
    if w.chance(0.5) and w.dynamic:
        operands = [x, w.given(shape[-1], "i32")]
        return w.ops("custom_call", operands, results, call_target_name='"stablehlo.dynamic_top_k"')
    return w.ops("chlo.top_k", [x], results, k=shape[-1])


def _step(w, x, y):
    return w.ops(w.pick(["add", "subtract", "maximum"]), [x, y], [w.like(x)])[0]


def _branch(w, x, y):
    return w.region([], lambda: [x if w.chance(0.2) else _step(w, x, y), y])


def control_flow(w):
    shape, element = w.shape(), w.element(NUMBERS)
    x, y = w.small(shape, element), w.small(shape, element)
    kind, results = (
        w.pick(["if", "case", "while", "while", "composite", "map", "barrier"]),
        [w.like(x), w.like(y)],
    )
    if kind == "if":
        return w.ops("if", [w.small((), "i1")], results, [_branch(w, x, y) for _ in range(2)])
    if kind == "case":
        return w.ops(
            "case", [w.small((), "i32")], results, [_branch(w, x, y) for _ in range(w.pick([1, 2, 3]))]
        )
    if kind == "composite":
        symbol, _ = w.function([x, y], lambda a, b: [_step(w, a, b), b])
        return w.ops("composite", [x, y], results, name='"my.step"', decomposition=symbol)
    if kind == "barrier":
        return w.ops("optimization_barrier", [x, y], results)
    if kind == "map":
        region = w.region([element] * 2, combiner(w, element)[0])
        if w.functions:
            w.unlike_xla = "it fails on a call in a map"
        return [w.op("map", [x, y], regions=[region], dimensions=list(range(len(shape))))]
    counter = w.element(NUMBERS)
    carried, limit, swaps = (
        [w.constant(0, counter), x, w.ops("negate", [x], [w.like(x)])[0]],
        w.small((), counter, 4),
        w.chance(0.5),
    )

    def body(count, a, b):
        pair = [
            w.call([a, y], lambda p, q: [_step(w, p, q)])[0] if w.chance(0.3) else _step(w, a, b),
            a if swaps else b,
        ]
        return [w.op("add", [count, w.constant(1, counter)]), *pair]

    regions = [w.region(carried, lambda count, *_: [w.compare("LT", count, limit)]), w.region(carried, body)]
    return [*w.ops("while", carried, list(map(w.like, carried)), regions), x]
