"""Dot products, convolutions, normalizations and triangular matrices."""

import numpy as np

from helpers.generated.stablehlo.writing import DTYPES, FLOATS, NUMBERS, pairs_of, record

WIDER = {"f16": "f32", "bf16": "f32", "f32": "f64", "i8": "i32", "ui8": "ui32", "i16": "i64", "i32": "i64"}


def _elements(w, choices=NUMBERS):
    element = w.element(choices)
    return element, WIDER.get(element, element) if w.chance(0.3) else element


def _factor(w, shape, element):
    return w.edgy(shape, element) if element not in FLOATS and w.chance(0.3) else w.small(shape, element, 2)


def _letters(w):
    """Of the batch, the contraction, and each side's own dimensions, with their sizes."""
    groups = [
        group[: w.pick(counts)]
        for group, counts in zip(["ab", "kl", "mn", "pq"], [[0, 0, 1, 2], *[[0, 1, 1, 2]] * 3])
    ]
    batch, summed, rows, columns = groups
    sides = [w.shuffled(batch + summed + own) for own in (rows, columns)]
    return batch, summed, sides, {letter: min(w.size(), 5) for letter in "".join(groups)}


def dot_general(w):
    (batch, summed, sides, sizes), (element, result) = _letters(w), _elements(w, DTYPES)
    if element == "i1":
        w.unlike_xla = "it adds booleans as numbers"
    operands = [_factor(w, [sizes[letter] for letter in side], element) for side in sides]
    fields = {
        f"{name}_{kind}_dimensions": [side.index(letter) for letter in letters]
        for kind, letters in (("batching", batch), ("contracting", summed))
        for name, side in zip(("lhs", "rhs"), sides)
    }
    free = [letter for side in sides for letter in side if letter not in batch + summed]
    shape = [sizes[letter] for letter in (*batch, *free)]
    return [w.op("dot_general", operands, shape, result, dot_dimension_numbers=record("dot", **fields))]


def older_products(w):
    (_, summed, sides, sizes), element = _letters(w), w.element(NUMBERS)
    if w.chance(0.5):
        rows, inner, columns = w.shape(0, 1), w.shape(1, 1), w.shape(0, 1)
        return [
            w.op(
                "dot",
                [_factor(w, rows + inner, element), _factor(w, inner + columns, element)],
                rows + columns,
            )
        ]
    w.unlike_xla = "it has no einsum"
    operands = [_factor(w, [sizes[letter] for letter in side], element) for side in sides]
    kept = w.shuffled([letter for letter in sizes if letter not in summed])
    formula = f'"{",".join(map("".join, sides))}->{"".join(kept)}"'
    return [w.op("einsum", operands, [sizes[letter] for letter in kept], einsum_config=formula)]


def sliding(w, sizes, dilates=True, least_padding=-1):
    """For each size: the window's size, its stride, both dilations, the padding, and how many windows there are."""
    rows = []
    for size in sizes:
        taps, stride = w.pick([1, 2, 2, 3]), w.pick([1, 1, 2, 3])
        base, spacing = (w.pick([1, 1, 1, 2, 3]) if dilates else 1 for _ in range(2))
        length, span = size and (size - 1) * base + 1, (taps - 1) * spacing + 1
        low, high = (w.pick([0, 0, 1, 2, least_padding if length > 2 else 0]) for _ in range(2))
        high += max(span - length - low - high, 0) if w.chance(0.9) else 0
        rows.append(
            (taps, stride, base, spacing, (low, high), max((length + low + high - span) // stride + 1, 0))
        )
    return [list(column) for column in zip(*rows)] or [[]] * 6


def convolution(w):
    spatial, (element, result) = w.shape(w.chance(0.95), w.pick([1, 2, 2, 3])), _elements(w)
    taps, strides, bases, spacings, padding, counts = sliding(w, spatial)
    feature_groups, batch_groups = w.pick([(1, 1), (1, 1), (2, 1), (3, 1), (1, 2), (1, 3)])
    batch, features, outputs = (
        w.pick([1, 2, 3]),
        w.pick([1, 1, 2, 3]),
        w.pick([1, 2]) * feature_groups * batch_groups,
    )
    digits = [str(d) for d in range(len(spatial))]
    tensors = [
        {"b": batch * batch_groups, **dict(zip(digits, spatial)), "f": features * feature_groups},
        {**dict(zip(digits, taps)), "i": features, "o": outputs},
        {"b": batch, **dict(zip(digits, counts)), "f": outputs},
    ]
    layouts = [w.shuffled(tensor) if w.chance(0.6) else list(tensor) for tensor in tensors]
    lhs, rhs, shape = ([tensor[letter] for letter in layout] for tensor, layout in zip(tensors, layouts))
    flags = ", ".join(str(w.chance(0.5)).lower() for _ in spatial)
    operands, is_dynamic = (
        [_factor(w, lhs, element), _factor(w, rhs, element)],
        w.chance(0.3) and w.dynamic and spatial,
    )
    settings = {
        "window_strides": strides,
        "lhs_dilation": bases,
        "rhs_dilation": spacings,
        "window_reversal": f"array<i1: {flags}>" if w.chance(0.3) and spatial else None,
        "dimension_numbers": "#stablehlo.conv<[{}]x[{}]->[{}]>".format(*map(", ".join, layouts)),
        "feature_group_count": feature_groups,
        "batch_group_count": batch_groups,
    }
    if is_dynamic:
        return [w.op("dynamic_conv", [*operands, w.sizes(padding)], shape, result, **settings)]
    return [w.op("convolution", operands, shape, result, padding=pairs_of(padding), **settings)]


def batch_norm(w):
    shape, element, w.rounds = w.shape(1, least=2), w.pick(["f32", "f64"]), True
    along = w.rng.randrange(len(shape))
    x, incoming = (w.given(w.numbers.normal(0, 1, shape), element) for _ in range(2))
    scale, offset, mean, variance = (
        w.given(w.numbers.uniform(0.5, 2, shape[along]), element) for _ in range(4)
    )
    name, operands = w.pick(
        [
            ("inference", [x, scale, offset, mean, variance]),
            ("training", [x, scale, offset]),
            ("grad", [x, scale, mean, variance, incoming]),
        ]
    )
    results = [w.like(x)] + [w.like(scale) for _ in range(0 if name == "inference" else 2)]
    return w.ops(f"batch_norm_{name}", operands, results, epsilon="0.125 : f32", feature_index=along)


def triangles(w):
    batch, size, element, w.rounds = w.shape(0, 2, least=1), w.size(1), w.pick(["f32", "f64"]), True
    matrices = w.numbers.uniform(-0.4, 0.4, (*batch, size, size)) + 4 * np.eye(size)
    a, lower = w.given(matrices, element), w.chance(0.5)
    if w.chance(0.3):
        w.unlike_xla = "the other triangle is left open"
        return [w.op("cholesky", [a], lower=lower)]
    left, other = w.chance(0.5), w.size()
    b = w.small((*batch, size, other) if left else (*batch, other, size), element)
    turned = f"#stablehlo<transpose {w.pick(['NO_TRANSPOSE', 'TRANSPOSE', 'ADJOINT'])}>"
    return [
        w.op(
            "triangular_solve",
            [a, b],
            left_side=left,
            lower=lower,
            unit_diagonal=w.chance(0.3),
            transpose_a=turned,
        )
    ]
