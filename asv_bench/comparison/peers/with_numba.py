"""Numba: one fused loop, written out for the job's operand count and shapes.

NumPy allocates the results, because it asks for huge pages and Numba's allocator does not.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np

from benchmarks.workload import Call

from .common import (
    Operand,
    Unsupported,
    Weights,
    is_plain,
    progression,
    require_plain,
    sum_expression,
)

Arrays = list[np.ndarray]
Out = np.ndarray | None

_MAX_UNROLLED = 32  # operands; compile time grows quickly beyond
_MAX_SERIAL = 1 << 18  # elements; threads always pay beyond
_BLOCK = 2048  # elements of a sum that stay in the first-level cache


def _compile(
    body: Sequence[str],
    operands: Sequence[Any],
    shape: tuple[int, ...],
    dtype: np.dtype,
    out: Out = None,
) -> list[Call]:
    """Compile lines over `out`, the operands `x0`, `x1`... and `cast`, the result's scalar type."""
    if any(
        array.dtype.name in ("float16", "bfloat16") for array in (np.empty(0, dtype), *operands)
    ):
        raise Unsupported("16-bit floats")
    parameters = "".join(f", x{index}" for index in range(len(operands)))
    namespace = {"prange": numba.prange, "uint64": np.uint64, "cast": dtype.type}
    exec("\n ".join([f"def kernel(out{parameters}):", *body]), namespace)

    def variant(parallel: bool) -> Call:
        kernel = numba.njit(parallel=parallel, error_model="numpy")(namespace["kernel"])

        def call() -> np.ndarray:
            result = np.empty(shape, dtype) if out is None else out
            kernel(result, *operands)
            return result

        return call

    return [variant(True), variant(False)] if math.prod(shape) <= _MAX_SERIAL else [variant(True)]


def _elementwise(
    formula: Callable[[list[str]], str], arrays: Arrays, dtype: np.dtype, out: Out
) -> list[Call]:
    shape = np.broadcast_shapes(*(array.shape for array in arrays))
    if all(array.shape == shape and is_plain(array) for array in arrays):
        arrays = [array.reshape(-1) for array in arrays]
        body = ["flat = out.reshape(-1)", "for i0 in prange(flat.size):"]
        rank, target = 1, "flat[i0]"
    else:
        rank = len(shape)
        target = f"out[{', '.join(f'i{axis}' for axis in range(rank))}]"
        body = [
            f"{' ' * axis}for i{axis} in {'range' if axis else 'prange'}({length}):"
            for axis, length in enumerate(shape)
        ]

    def element(index: int, array: np.ndarray) -> str:
        axes = enumerate(array.shape, rank - array.ndim)
        return f"cast(x{index}[{', '.join(f'i{axis}' if n > 1 else '0' for axis, n in axes)}])"

    terms = list(itertools.starmap(element, enumerate(arrays)))
    return _compile([*body, f"{' ' * rank}{target} = {formula(terms)}"], arrays, shape, dtype, out)


@numba.njit(parallel=True)
def _add_many(out: np.ndarray, arrays: Arrays) -> None:
    for block in numba.prange((out.size + _BLOCK - 1) // _BLOCK):
        start = block * _BLOCK
        total = out[start : start + _BLOCK]
        total[:] = 0
        for array in arrays:
            part = array[start : start + _BLOCK]
            for index in range(total.size):
                total[index] += part[index]


def add_n(
    arrays: Arrays,
    dtype: np.dtype,
    weights: Weights = None,
    scale: float | None = None,
    out: Out = None,
) -> Call | list[Call]:
    if len(arrays) <= _MAX_UNROLLED:
        return _elementwise(lambda x: sum_expression(x, weights, scale, "cast"), arrays, dtype, out)
    shape = arrays[0].shape
    if weights or scale or out is not None or any(array.shape != shape for array in arrays):
        raise Unsupported("too many operands")
    require_plain(arrays)
    operands = numba.typed.List(array.reshape(-1) for array in arrays)

    def call() -> np.ndarray:
        result = np.empty(shape, dtype)
        _add_many(result.reshape(-1), operands)
        return result

    return call


def power(base: Operand, exponent: Operand, dtype: np.dtype, out: Out = None) -> list[Call]:
    def formula(terms: list[str]) -> str:
        left = terms[0] if np.ndim(base) else f"cast({base})"
        if isinstance(exponent, int):
            return f"{left} ** {exponent}"  # a literal becomes multiplications
        return f"{left} ** {terms[-1] if np.ndim(exponent) else f'cast({exponent})'}"

    return _elementwise(formula, [x for x in (base, exponent) if np.ndim(x)], dtype, out)


def arange(*bounds: float, dtype: np.dtype, out: Out = None) -> list[Call]:
    start, step, length = progression(bounds)
    body = ["for i in prange(out.size):", f" out[i] = {start} + i * {step}"]
    return _compile(body, [], (length,), dtype, out)


@numba.njit(parallel=True)
def _fill_ranges(out: np.ndarray, counts: np.ndarray, ends: np.ndarray) -> None:
    for row in numba.prange(counts.size):
        part = out[ends[row] - counts[row] : ends[row]]
        for index in range(part.size):
            part[index] = index


def ragged_arange(counts: np.ndarray, dtype: np.dtype) -> Call:
    def call() -> np.ndarray:
        ends = counts.cumsum()
        result = np.empty(ends[-1], dtype)
        _fill_ranges(result, counts, ends)
        return result

    return call


def concatenate(arrays: Arrays, axis: int = 0, out: Out = None) -> list[Call]:
    if len(arrays) > _MAX_UNROLLED:
        raise Unsupported("too many operands")
    require_plain(arrays)
    shape = list(arrays[0].shape)
    shape[axis] = sum(array.shape[axis] for array in arrays)
    rows = math.prod(shape[:axis])
    pieces = [array.reshape(-1) for array in arrays]
    row_width = math.prod(shape) // rows

    # Threads take rows where there are several, and otherwise share each piece.
    outer, inner = ("prange", "range") if rows > 1 else ("range", "prange")
    body, offset = ["flat = out.reshape(-1)", f"for i in {outer}({rows}):"], 0
    for index, piece in enumerate(pieces):
        width = piece.size // rows
        # Unsigned indices spare the test for negative ones, which prevents vectorising.
        target = f"flat[uint64(i * {row_width} + {offset} + j)]"
        body.append(f" for j in {inner}({width}): {target} = x{index}[uint64(i * {width} + j)]")
        offset += width
    return _compile(body, pieces, tuple(shape), arrays[0].dtype, out)


def stack(arrays: Arrays, axis: int = 0, out: Out = None) -> list[Call]:
    return concatenate([np.expand_dims(array, axis) for array in arrays], axis, out)
