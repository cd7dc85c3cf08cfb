"""Evenly spaced values."""

import operator
import sys
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from arraykit._dtypes import (
    FLOAT,
    FLOAT64,
    INT64,
    INTEGER,
    UINT64,
    DType,
    does_not_fit,
    epsilon_of,
    integer_limits,
    is_supported,
    level_of,
    requested,
)
from arraykit._interop import adapted
from arraykit._kernels.kernels import add_floats, count_steps, fill_float_range, fill_integer_range
from arraykit._kernels.memory import empty_vector
from arraykit._kernels.status import report_events
from arraykit._operands import Array, as_array, as_float
from arraykit._results import check_out, check_out_shape
from arraykit._times import as_ticks, involves_time

Number = int | float

_DOUBLE_EPSILON = sys.float_info.epsilon
_UNSHRINK = 2.0**400
_LONGEST = 2**59  # elements of 16 bytes that fill the address space
_INT64_MIN, _INT64_MAX = -(2**63), 2**63 - 1


@adapted
def arange(
    start_or_stop: Any = None,
    /,
    stop: Any = None,
    step: Any = None,
    dtype: DTypeLike | Any = None,
    *,
    start: Any = None,
    num: int | None = None,
    endpoint: bool = False,
    out: Any = None,
) -> Any:
    """Return evenly spaced values: ``arange([start,] stop[, step])``.

    Integers give exactly Python's `range`. With floats, element ``i`` is ``start + i * step`` in
    float64, rounded to the dtype; and a `stop` that is within rounding error of the grid counts
    as on it, so it is left out. datetime64 and timedelta64 work as in NumPy.

    Parameters
    ----------
    start_or_stop : number
        The start, or the stop if neither `stop` nor `num` is given. Bounds may also be 0-d or
        one-element arrays.
    stop : number, optional
        The end, which is left out.
    step : number, default 1
        A step of the wrong sign gives an empty array.
    dtype : dtype, optional
        By default that of `out`; or float64 if any argument is a float; or else int64, or uint64
        where only that holds the values. An integer dtype needs a whole start and step.
    start : number, default 0
        The first value, by keyword.
    num : int, optional
        The exact number of elements, in place of `stop`.
    endpoint : bool, default False
        Include `stop` if it lies on the grid.
    out : array, optional
        Where to write the result.

    Returns
    -------
    array
        One-dimensional; `out` if given.

    Raises
    ------
    OverflowError
        If a value does not fit an integer dtype.
    ValueError
        If a bound is NaN or infinite, or the length is impossible.
    ZeroDivisionError
        If the step is zero.

    Notes
    -----
    Let ``q = (stop - start) / step`` exactly, ``k`` be the nearest integer, and
    ``tol = 2 * eps * max(|start|, |stop|) / |step|``, with the ``eps`` of the least precise
    floating argument. If ``k >= 1``, ``|q - k| <= tol`` and ``tol < 1/64``, `stop` lies on the grid
    and the length is ``k``; otherwise it is ``ceil(q)``. `endpoint` adds an element where `stop`
    lies on the grid or ``q`` is exactly a whole number.

    Examples
    --------
    >>> ak.arange(4)
    array([0, 1, 2, 3])
    >>> ak.arange(1, 1.6, 0.1)
    array([1. , 1.1, 1.2, 1.3, 1.4, 1.5])
    >>> ak.arange(0, 1, 0.25, endpoint=True)
    array([0.  , 0.25, 0.5 , 0.75, 1.  ])
    >>> ak.arange(10, step=-3, num=3)
    array([10,  7,  4])
    """
    if start_or_stop is not None:
        if start is not None:
            raise TypeError("start is given twice, by position and by keyword")
        if stop is None and num is None:
            stop = start_or_stop
        else:
            start = start_or_stop
    if (stop is None) == (num is None):
        raise TypeError("arange needs either stop or num, and not both")
    if out is not None:
        check_out(out)
    if dtype is not None:
        dtype = np.dtype(dtype)
    if involves_time(start, stop, step, dtype, out):
        return _time_range(start, stop, step, dtype, num, endpoint, out)
    chosen = None if dtype is None and out is None else requested(dtype, out)

    epsilon = 0.0
    start = 0 if start is None else start
    step = 1 if step is None else step
    if type(start) is not int:
        start, epsilon = _as_number(start, "start", epsilon)
    if type(step) is not int:
        step, epsilon = _as_number(step, "step", epsilon)
    if type(stop) is not int and stop is not None:
        stop, epsilon = _as_number(stop, "stop", epsilon)
    length = _length(start, stop, step, num, endpoint, epsilon)

    if chosen is None and epsilon:
        chosen = FLOAT64
    if chosen is None or level_of(chosen) <= INTEGER:
        if epsilon:
            start, step = _whole(start, "start", chosen), _whole(step, "step", chosen)
        return _integer_range(start, step, length, chosen, out)
    return _float_range(start, step, length, chosen, out)


def _as_number(value: Any, name: str, epsilon: float) -> tuple[Number, float]:
    """A Python number, and the greater of `epsilon` and that of its own type."""
    own = _DOUBLE_EPSILON
    if type(value) is not float:
        if isinstance(value, Integral):
            return int(value), epsilon
        if isinstance(value, np.generic) or not isinstance(value, Real):
            array = as_array(value, name)
            if not is_supported(array.dtype) or level_of(array.dtype) > FLOAT:
                raise TypeError(f"{name} must be a real number, but has dtype {array.dtype}")
            if array.size != 1:
                raise ValueError(f"{name} must be one number, but has shape {array.shape}")
            value = array.item()
            if level_of(array.dtype) <= INTEGER:
                return int(value), epsilon
            own = epsilon_of(array.dtype)
    number = float(value)
    if number - number != 0:
        raise ValueError(f"{name} must be finite, not {value}")
    return number, max(epsilon, own)


def _whole(value: Number, name: str, dtype: DType | None) -> int:
    if value != int(value):
        raise ValueError(f"{name} is {value}, but must be a whole number for dtype {dtype}")
    return int(value)


def _length(start: Any, stop: Any, step: Any, num: Any, endpoint: bool, epsilon: float) -> int:
    if step == 0:
        raise ZeroDivisionError("step must not be zero")
    if num is not None:
        length = operator.index(num)
        if length < 0:
            raise ValueError(f"num must not be negative, but is {length}")
    elif epsilon:
        length = _float_length(start, stop, step, endpoint, epsilon)
    elif endpoint:
        length = (stop - start) // step + 1
    else:
        length = stop - start if step == 1 else -((start - stop) // step)
    if length >= _LONGEST:
        raise ValueError("the range has more elements than any array can hold")
    return length if length > 0 else 0


def _steps_between(start: Number, stop: Number, step: Number) -> tuple[float, float, float]:
    """As `count_steps`, for numbers that doubles would round or overflow."""
    span = Fraction(stop) - Fraction(start)
    steps = round(span / Fraction(step))
    rest = span - steps * Fraction(step)
    return max(-_LONGEST, min(steps, _LONGEST)), float(rest), float(rest - Fraction(float(rest)))


def _float_length(start: Number, stop: Number, step: Number, endpoint: bool, epsilon: float) -> int:
    first, last, stride = as_float(start, "start"), as_float(stop, "stop"), as_float(step, "step")
    largest = max(abs(first), abs(last))
    if 0 < largest < 1 / _UNSHRINK**2 and abs(stride) < 1:  # `slack` would underflow
        scale = _UNSHRINK
        return _float_length(first * scale, last * scale, stride * scale, endpoint, epsilon)
    if max(largest, abs(stride)) < 2.0**53:
        steps, rest, lost = count_steps(start, stop, step)
    else:
        steps, rest, lost = _steps_between(start, stop, step)
    if not abs(steps) < 2.0**59:
        return 0 if steps < 0 else _LONGEST
    slack = 2 * epsilon * largest
    close = abs(rest) < slack or (abs(rest) == slack and (lost == 0 or (lost < 0) != (rest < 0)))
    if rest == 0 or (close and steps >= 1 and 64 * slack < abs(stride)):
        return int(steps) + 1 if endpoint else int(steps)
    return int(steps) + 1 if (rest > 0) == (stride > 0) else int(steps)


def range_result(length: int, dtype: DType, out: Array | None) -> Array:
    if out is None:
        return empty_vector(length, dtype)
    check_out_shape(out, (length,))
    return out


def dtype_holding(lowest: int, highest: int, dtype: DType | None) -> DType:
    """The integer dtype of a range with these extremes: `dtype`, or by default a 64-bit one."""
    if dtype is None:
        if lowest >= _INT64_MIN and highest <= _INT64_MAX:
            return INT64
        dtype = INT64 if lowest < 0 else UINT64
    least, most = integer_limits(dtype)
    if lowest < least or highest > most:
        raise does_not_fit(f"the value {lowest if lowest < least else highest}", dtype)
    return dtype


def _integer_range(start: int, step: int, length: int, dtype: DType | None, out: Any) -> Array:
    if length:
        last = start + (length - 1) * step
        dtype = dtype_holding(start, last, dtype) if step > 0 else dtype_holding(last, start, dtype)
    result = range_result(length, INT64 if dtype is None else dtype, out)
    fill_integer_range(result, start, step)
    return result


def _float_range(start: Number, step: Number, length: int, dtype: DType, out: Any) -> Array:
    start, step = as_float(start, "start"), as_float(step, "step")
    result = range_result(length, dtype, out)
    reach = step * (length - 1)
    if reach - reach != 0:
        # The elements may be finite though `i * step` is not. Halving and doubling are exact.
        halves = _float_range(start / 2, step / 2, length, FLOAT64, None)
        status = add_floats(result, [halves], [2.0], 1.0, 0, 0)
    else:
        status = fill_float_range(result, start, step)
    if status:
        report_events("arange", status)
    return result


def _time_range(
    start: Any, stop: Any, step: Any, dtype: Any, num: Any, endpoint: bool, out: Any
) -> Array:
    start, stop, step, chosen = as_ticks(start, stop, step, dtype, out)
    length = _length(start, stop, step, num, endpoint, 0.0)
    last = start + (length - 1) * step
    if length and not _INT64_MIN < min(start, last) <= max(start, last) <= _INT64_MAX:
        raise does_not_fit("the range", chosen)
    result = range_result(length, chosen, out)
    fill_integer_range(result.view(INT64.newbyteorder(result.dtype.byteorder)), start, step)
    return result
