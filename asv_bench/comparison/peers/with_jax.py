"""JAX: each job under `jit`, with scalars as constants, waited for."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from benchmarks.workload import Call

from .common import (
    Operand,
    Unsupported,
    Weights,
    interleaved,
    progression,
    require_plain,
    traced_sum,
    working_dtype,
)

jax.config.update("jax_enable_x64", True)

Arrays = list[np.ndarray]

_MAX_OPERANDS = 1000  # compiling a function of more takes minutes


def _jit(function: Callable[[list[Any]], Any], arrays: Arrays) -> Call:
    if len(arrays) > _MAX_OPERANDS:
        raise Unsupported("too many operands")
    require_plain(arrays)
    compiled, operands = jax.jit(function), jax.device_put(arrays)
    return lambda: compiled(operands).block_until_ready()


def add_n(
    arrays: Arrays, dtype: np.dtype, weights: Weights = None, scale: float | None = None
) -> Call:
    working = working_dtype(dtype, bool(weights or scale))

    def total(operands: list[Any]) -> Any:
        return traced_sum([x.astype(working) for x in operands], weights, scale).astype(dtype)

    return _jit(total, arrays)


def power(base: Operand, exponent: Operand, dtype: np.dtype) -> Call:
    if not np.ndim(base):
        return _jit(lambda x: base ** x[0].astype(dtype), [exponent])
    if np.ndim(exponent):
        return _jit(lambda x: x[0].astype(dtype) ** x[1].astype(dtype), [base, exponent])
    if (image := interleaved(base)) is not None:
        return _jit(lambda x: x[0][..., 0].astype(dtype) ** exponent, [image])
    return _jit(lambda x: x[0].astype(dtype) ** exponent, [base])


def arange(*bounds: float, dtype: np.dtype) -> Call:
    start, step, length = progression(bounds)
    # The start is an argument, or the compiler could keep the whole result as a constant.
    return _jit(lambda x: x[0] + jnp.arange(length, dtype=dtype) * step, [np.array(start, dtype)])


def concatenate(arrays: Arrays, axis: int = 0) -> Call:
    return _jit(lambda x: jnp.concatenate(x, axis), arrays)


def stack(arrays: Arrays, axis: int = 0) -> Call:
    return _jit(lambda x: jnp.stack(x, axis), arrays)
