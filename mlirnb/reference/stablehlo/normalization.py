"""Batch normalization, computed in f64 and rounded once."""

import numpy as np

from mlirnb.dialects.stablehlo import HloOp
from mlirnb.ir.elements import Array
from mlirnb.reference.allocation import require_room
from mlirnb.reference.semantics import expect, semantics
from mlirnb.reference.stablehlo.layout import spread_over
from mlirnb.reference.stablehlo.values import converted, in_double, same_shape


def _in_double(op: HloOp, array: Array, *per_feature: Array) -> list[Array]:
    """The operand, and tensors with a number for each feature, shaped so that they broadcast with it."""
    along = op.setting("feature_index")
    features, given = array.shape[along], same_shape(per_feature)[0]
    expect(given == features, f"its operand has {features} features, but its scale has {given}")
    require_room(array.shape, 48)
    return [in_double(array), *(spread_over(in_double(x), [along], array.ndim) for x in per_feature)]


def _sum(op: HloOp, array: Array) -> Array:
    """For each feature."""
    others = tuple(d for d in range(array.ndim) if d != op.setting("feature_index"))
    return array.sum(others, keepdims=True)


def _mean(op: HloOp, array: Array) -> Array:
    return _sum(op, array) / (array.size // max(array.shape[op.setting("feature_index")], 1))


def _deviation(op: HloOp, variance: Array) -> Array:
    return np.sqrt(variance + op.setting("epsilon"))


def _results(op: HloOp, whole: Array, *per_feature: Array) -> list[Array]:
    return list(map(converted, [whole, *(x.reshape(-1) for x in per_feature)], op.results))


@semantics("stablehlo.batch_norm_inference")
def inference(op: HloOp, *operands: Array) -> list[Array]:
    x, scale, offset, mean, variance = _in_double(op, *operands)
    return _results(op, scale * ((x - mean) / _deviation(op, variance)) + offset)


@semantics("stablehlo.batch_norm_training")
def training(op: HloOp, *operands: Array) -> list[Array]:
    x, scale, offset = _in_double(op, *operands)
    mean = _mean(op, x)
    variance = _mean(op, np.square(x - mean))
    return _results(op, scale * ((x - mean) / _deviation(op, variance)) + offset, mean, variance)


@semantics("stablehlo.batch_norm_grad")
def gradient(op: HloOp, *operands: Array) -> list[Array]:
    """Of `batch_norm_training`, by its operand, its scale and its offset."""
    same_shape([operands[0], operands[-1]])
    x, scale, mean, variance = _in_double(op, *operands[:-1])
    incoming, deviation = in_double(operands[-1]), _deviation(op, variance)
    normalized = (x - mean) / deviation
    # Moving one element also moves the mean and the variance, which takes back part of its effect.
    direct = incoming - _mean(op, incoming) - normalized * _mean(op, incoming * normalized)
    return _results(op, scale / deviation * direct, _sum(op, incoming * normalized), _sum(op, incoming))
