"""TensorFlow's own kernels, in eager mode."""

from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks.workload import Call, bind

from .common import (
    Operand,
    Unsupported,
    Weights,
    interleaved,
    require_plain,
    traced_sum,
    working_dtype,
)

Arrays = list[np.ndarray]


def _tensors(arrays: Arrays) -> list[Any]:
    require_plain(arrays)
    return [tf.constant(array) for array in arrays]


def _pieces(arrays: Arrays) -> list[Any]:
    if len(arrays) == 1:
        raise Unsupported("a single operand is returned, not copied")
    return _tensors(arrays)


def add_n(
    arrays: Arrays, dtype: np.dtype, weights: Weights = None, scale: float | None = None
) -> Call:
    tensors, working = _pieces(arrays), working_dtype(dtype, bool(weights or scale))
    if not (weights or scale) and {(x.shape, x.dtype) for x in arrays} == {
        (arrays[0].shape, dtype)
    }:
        return bind(tf.raw_ops.AddN, inputs=tensors)

    @tf.function(jit_compile=True, autograph=False)
    def fused(operands: list[Any]) -> Any:
        return tf.cast(traced_sum([tf.cast(x, working) for x in operands], weights, scale), dtype)

    return bind(fused, tensors)


def power(base: Operand, exponent: Operand, dtype: np.dtype) -> Call:
    image = interleaved(base)
    operands = (base if image is None else image, exponent)
    x, y = _tensors([x if np.ndim(x) else np.array(x, dtype) for x in operands])
    if image is not None:
        return lambda: tf.pow(tf.cast(x[..., 0], dtype), y)
    return bind(tf.pow, x, y) if x.dtype == dtype else lambda: tf.pow(tf.cast(x, dtype), y)


def arange(*bounds: float, dtype: np.dtype) -> Call:
    return bind(tf.range, *(tf.constant(bound, dtype) for bound in bounds), dtype=dtype)


def ragged_arange(counts: np.ndarray, dtype: np.dtype) -> Call:
    (limits,) = _tensors([counts])
    return lambda: tf.cast(tf.ragged.range(limits).flat_values, dtype)


def concat_offset(arrays: Arrays, axis: int = 0) -> Call:
    tensors = _tensors(arrays)
    return lambda: tf.stack(
        tf.raw_ops.ConcatOffset(concat_dim=axis, shape=tf.shape_n(tensors, tf.int64))
    )


def concatenate(arrays: Arrays, axis: int = 0) -> Call:
    return bind(tf.concat, _pieces(arrays), axis)


def stack(arrays: Arrays, axis: int = 0) -> Call:
    return bind(tf.stack, _pieces(arrays), axis)
