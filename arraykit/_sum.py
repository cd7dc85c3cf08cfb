"""Sums and means of any number of arrays."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from arraykit._dtypes import FLOAT, level_of, wraps
from arraykit._interop import adapted
from arraykit._operands import Names, Shape, broadcast_shape, gather, held_items, name_of
from arraykit._results import check_out_shape
from arraykit._running import RunningSum
from arraykit._summation import (
    checked_divisor,
    large_integer,
    result_dtype,
    unequal_shape,
    write_sum,
)
from arraykit._weights import WeightStream, total_weight, weight_list


@adapted
def add_n(
    arrays: Iterable[Any],
    *,
    weights: Iterable[Any] | None = None,
    dtype: DTypeLike | Any = None,
    out: Any = None,
    broadcast: bool = True,
    skip_empty: bool = False,
    overflow: Literal["raise", "wrap"] = "raise",
) -> Any:
    """Add any number of arrays, element by element, in one pass.

    Floats are added from left to right in float64 and rounded once. Integers are exact: only
    the total has to fit. Bools are counted.

    Parameters
    ----------
    arrays : iterable of array_like
        At least one operand; an array counts as its rows. An iterator is streamed: each item is
        used before the next is fetched, and memory stays in proportion to the result.
    weights : iterable of float, optional
        One real number an operand, used at float64 precision. Weights never widen a floating
        result; integer operands then give float64.
    dtype : dtype, optional
        The result's dtype, not of a lower kind than the operands. By default that of `out`, or
        else the operands' common one; int64 for bools, and for uint64 with a signed type. With
        weights, an integer dtype rounds to nearest, ties to even.
    out : array, optional
        Where to write the result. It may be or overlap any operand.
    broadcast : bool, default True
        If False, all shapes must be equal.
    skip_empty : bool, default False
        Ignore operands that have no elements. If all are empty, so is the result.
    overflow : {"raise", "wrap"}, default "raise"
        Whether an integer total that does not fit is an error or is taken modulo 2**bits.

    Returns
    -------
    array
        `out` if given; a NumPy scalar if all operands are scalars or 0-d.

    Raises
    ------
    OverflowError
        If an integer total does not fit the dtype.
    ValueError
        If there is no operand, if shapes or the number of weights do not match, or if a weighted
        integer result involves a value of 2**53 or more.

    Examples
    --------
    >>> ak.add_n([[1, 2], [10, 20], 100])
    array([111, 122])
    >>> frames = [np.array([200, 7], np.uint8)] * 2
    >>> ak.add_n(frames, dtype=np.uint16)
    array([400,  14], dtype=uint16)
    >>> ak.add_n([[1.0, 2.0], [3.0, 4.0]], weights=[2, -1])
    array([-1.,  0.])
    """
    return sum_of(arrays, weights, dtype, out, broadcast, skip_empty, wraps(overflow), False)


@adapted
def mean_n(
    arrays: Iterable[Any],
    *,
    weights: Iterable[Any] | None = None,
    dtype: DTypeLike | Any = None,
    out: Any = None,
    broadcast: bool = True,
) -> Any:
    """Average any number of arrays, element by element, in one pass.

    The sum of `add_n`, in float64, is divided by the count or by the sum of the weights, and
    then rounded once.

    Parameters
    ----------
    arrays : iterable of array_like
        At least one operand; an array counts as its rows. An iterator is streamed.
    weights : iterable of float, optional
        One real number an operand, of any sign.
    dtype : dtype, optional
        The result's dtype. By default that of `out`, or else the operands' common one; float64
        for integers and bools. For those, an integer dtype rounds to nearest, ties to even.
    out : array, optional
        Where to write the result. It may be or overlap any operand.
    broadcast : bool, default True
        If False, all shapes must be equal.

    Returns
    -------
    array
        `out` if given; a NumPy scalar if all operands are scalars or 0-d.

    Raises
    ------
    ZeroDivisionError
        If the weights sum to zero.
    ValueError
        As for `add_n`.

    Examples
    --------
    >>> ak.mean_n([[0.0, 4.0], [8.0, 8.0]], weights=[3, 1])
    array([2., 5.])
    >>> frames = (np.full(3, level, np.uint16) for level in (10, 11, 13))
    >>> ak.mean_n(frames, dtype=np.uint16)
    array([11, 11, 11], dtype=uint16)
    """
    return sum_of(arrays, weights, dtype, out, broadcast, False, False, True)


def sum_of(
    arrays: Any,
    weights: Any,
    dtype: Any,
    out: Any,
    broadcast: bool,
    skip_empty: bool,
    wrap: bool,
    mean: bool,
) -> Any:
    items = held_items(arrays, "arrays")
    if items is None:
        if out is not None or dtype is not None:
            result_dtype(0, False, dtype, out)  # refuse these before the stream is used up
        return _stream(arrays, weights, broadcast, skip_empty).result(
            mean, dtype, out, wrap, last=True
        )
    if not items:
        raise ValueError("there are no operands: at least one array is needed")
    found = gather(items)
    if weights is not None:
        weights = weight_list(weights, len(items))
    names: Names = 0
    if skip_empty:
        kept = nonempty(found.arrays)
        if len(kept) < len(items):
            names = [f"operand {index}" for index in kept]
            found = gather([items[index] for index in kept], names)
            weights = weights and [weights[index] for index in kept]

    scaled = mean or weights is not None
    chosen = result_dtype(found.types, scaled, dtype, out)
    if not found.complete:
        _convert_large_integers(found.arrays, level_of(chosen) < FLOAT and not scaled)
    shape = found.common_shape()
    if shape is None or (found.has_scalars and not broadcast):
        shape = (broadcast_shape if broadcast else equal_shape)(found.arrays, names)
    if out is not None and not broadcast:
        check_out_shape(out, shape)
    divisor = None
    if mean:
        divisor = len(items) if weights is None else checked_divisor(total_weight(weights))
    return write_sum(found, shape, chosen, out, weights, divisor, wrap, False)


def nonempty(operands: list[Any]) -> list[int]:
    """The indices of the operands that have elements, or else of the first."""
    return [index for index, operand in enumerate(operands) if getattr(operand, "size", 1)] or [0]


def _convert_large_integers(arrays: list[Any], exactly: bool) -> None:
    for index, operand in enumerate(arrays):
        if type(operand) is int:
            arrays[index] = large_integer(operand, index, exactly)


def equal_shape(arrays: list[Any], names: Names = 0) -> Shape:
    shapes: list[Shape] = [getattr(array, "shape", ()) for array in arrays]
    shape = shapes[0]
    for index, other in enumerate(shapes):
        if other != shape:
            raise unequal_shape(name_of(index, names), other, shape)
    return shape


def _stream(arrays: Any, weights: Any, broadcast: bool, skip_empty: bool) -> RunningSum:
    running = RunningSum(broadcast)
    skipped = None  # the first empty operand, in case there is no other kind
    source, index = WeightStream(weights), 0
    for item in arrays:
        weight = source.weight_of(index)
        if not skip_empty or np.size(gather((item,), index).arrays[0]):
            running.add(item, weight, index)
        elif skipped is None:
            skipped = RunningSum(broadcast)
            skipped.add(item, weight, index)
        del item
        index += 1  # `enumerate` would keep the item
    source.check_used_up(index)
    return running if running.count or skipped is None else skipped
