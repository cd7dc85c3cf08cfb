"""Slow and plain statements of the right answers. Nothing here calls arraykit."""

import functools
import math
import operator
from fractions import Fraction

import ml_dtypes
import numpy as np
from awkward import is_integral


def spacing(values, dtype):
    """Give the unit in the last place of `dtype` at each float64 value."""
    info = ml_dtypes.finfo(dtype)
    binade = np.frexp(np.maximum(np.abs(values), 2.0**info.minexp))[1] - 1
    return np.ldexp(1.0, np.minimum(binade, info.maxexp - 1) - info.nmant)


def round_once(values, dtype):
    """Round float64 or complex128 values to `dtype`, to nearest and ties to even."""
    values, dtype = np.asarray(values), np.dtype(dtype)
    with np.errstate(all="ignore"):
        if is_integral(dtype):
            values = np.rint(values)
        elif dtype.itemsize == 2:
            # A plain cast may go through float32, and so round twice.
            unit = spacing(values, dtype)
            values = np.rint(values / unit) * unit
        return np.asarray(values).astype(dtype)


def _add_up(terms):
    return functools.reduce(operator.add, terms)


def float_sum(arrays, dtype, weights=None, mean=False):
    """Add from left to right in float64, real and imaginary parts apart, and round once."""
    weights = [1.0] * len(arrays) if weights is None else [float(w) for w in weights]
    divisor = _add_up(weights) if mean else 1.0

    def total(part):
        parts = (np.asarray(part(array)).astype("f8") for array in arrays)
        # A real operand is weighed before it is given an imaginary part.
        factors = (
            w if part is np.real or np.iscomplexobj(a) else 1
            for a, w in zip(arrays, weights, strict=True)
        )
        with np.errstate(all="ignore"):
            return _add_up(map(operator.mul, parts, factors)) / divisor

    result = np.asarray(total(np.real))
    if np.dtype(dtype).kind == "c":
        result = result.astype("c16")
        result.imag = total(np.imag)
    return round_once(result, dtype)


def python_ints(array):
    array = np.asarray(array)
    return (array.astype("u1") if array.dtype.kind == "b" else array).astype(object)


def integer_sum(arrays):
    return np.asarray(sum(map(python_ints, arrays)), object)


def integer_power(base, exponent):
    return np.asarray(python_ints(base) ** python_ints(exponent), object)


def fits(exact, dtype):
    info = np.iinfo(dtype)
    return all(info.min <= value <= info.max for value in exact.flat)


def wrapped(exact, dtype):
    """Reduce Python integers modulo 2**bits."""
    return np.asarray(exact % 2**64, object).astype("u8").astype(dtype)


def sum_dtype(dtypes):
    """Give the dtype of an unweighted sum."""
    common = np.result_type(*dtypes)
    if all(map(is_integral, dtypes)) and common.kind in "bf":
        return np.dtype("i8")
    return common


def power_dtype(base, exponent):
    common = np.result_type(base, exponent)
    if common.kind == "b":
        return np.dtype("i1")
    if is_integral(base) and is_integral(exponent) and common.kind == "f":
        return np.dtype(f"{base.kind}8")
    return common


def plain_sum(arrays):
    """Give the unweighted sum of operands whose total is known to fit."""
    dtype = sum_dtype([array.dtype for array in arrays])
    if is_integral(dtype):
        # Modulo 2**64, and so exact for a total that fits; far quicker than Python integers.
        with np.errstate(over="ignore"):
            return np.asarray(_add_up(array.astype("u8") for array in arrays)).astype(dtype)
    return float_sum(arrays, dtype)


def float_range_length(start, stop, step, endpoint=False):
    """Apply the documented length rule in rational arithmetic."""
    floating = [type(x) for x in (start, stop, step) if not isinstance(x, int)]
    eps = Fraction(max(float(ml_dtypes.finfo(kind).eps) for kind in floating))
    start, stop, step = (Fraction(float(x)) for x in (start, stop, step))
    steps = (stop - start) / step
    nearest = round(steps)
    tolerance = 2 * eps * max(abs(start), abs(stop)) / abs(step)
    on_grid = nearest >= 1 and abs(steps - nearest) <= tolerance < Fraction(1, 64)
    if on_grid or steps == nearest:
        return max(nearest + endpoint, 0)
    return max(math.ceil(steps), 0)


def float_range(start, step, length, dtype="f8"):
    return round_once(float(start) + np.arange(length, dtype="f8") * float(step), dtype)
