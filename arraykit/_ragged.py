"""Many integer ranges, joined."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from arraykit._dtypes import INT64, INTEGER, UINT64, level_of, requested
from arraykit._interop import adapted
from arraykit._kernels.kernels import fill_ragged_range, measure_ragged_range
from arraykit._kernels.status import report_events
from arraykit._operands import Array, as_integers
from arraykit._range import dtype_holding, range_result
from arraykit._results import check_out


@adapted
def ragged_arange(
    counts: Any, starts: Any = 0, step: int = 1, *, dtype: DTypeLike | Any = None, out: Any = None
) -> Any:
    """Return many integer ranges, one after another.

    Parameters
    ----------
    counts : array_like of int
        The length of each range; one-dimensional.
    starts : int or array_like of int, default 0
        The first value of each range, or of all.
    step : int, default 1
        The step of every range; not zero.
    dtype : dtype, optional
        By default that of `out`; or else int64, or uint64 where only that holds the values.
    out : array, optional
        Where to write the result.

    Returns
    -------
    array
        Of length ``sum(counts)``; `out` if given.

    Raises
    ------
    OverflowError
        If a value does not fit the dtype, or 64 bits.
    ValueError
        If a count is negative, or `starts` has another length than `counts`.

    Examples
    --------
    >>> ak.ragged_arange([3, 0, 2], starts=[10, 20, 30])
    array([10, 11, 12, 30, 31])
    >>> ak.ragged_arange([2, 3])
    array([0, 1, 0, 1, 2])
    """
    counts, starts = as_integers(counts, "counts"), as_integers(starts, "starts")
    step = operator.index(step)
    if counts.ndim != 1:
        raise ValueError(f"counts must be one-dimensional, but has shape {counts.shape}")
    if starts.shape not in ((), (1,), counts.shape):
        raise ValueError(f"starts has shape {starts.shape}, but counts has shape {counts.shape}")
    if step == 0:
        raise ZeroDivisionError("step must not be zero")
    if not -(2**63) <= step < 2**63:
        raise OverflowError(f"step is {step}, which does not fit int64")
    if out is not None:
        check_out(out)
        if np.may_share_memory(out, starts):
            starts = starts.copy()
        if np.may_share_memory(out, counts):
            counts = counts.copy()
    chosen = None if dtype is None and out is None else requested(dtype, out)

    signed = starts.dtype.kind == "i"
    starts = starts.reshape(-1).view(UINT64)
    lengths = counts.view(INT64)
    measured = measure_ragged_range(lengths, starts, signed, step)
    if measured is None:
        raise _bad_counts(counts)
    milestones, total, longest, lowest, highest = measured
    exact = dtype_holding(
        lowest, highest, chosen if chosen is None or level_of(chosen) <= INTEGER else None
    )
    result = range_result(total, exact if chosen is None else chosen, out)
    status = fill_ragged_range(
        result, lengths, starts, milestones, longest, step % 2**64, lowest < 0
    )
    if status:
        report_events("ragged_arange", status)
    return result


def _bad_counts(counts: Array) -> ValueError:
    index = int(counts.argmin())
    if counts[index] < 0:
        return ValueError(f"counts[{index}] is {counts[index]}, but must not be negative")
    return ValueError("the counts add up to more elements than any array can hold")
