"""The rules that every sum shares, whether its operands come at once or one by one."""

from typing import Any

import numpy as np

from arraykit._dtypes import (
    FLOAT,
    FLOAT64,
    INT64,
    INTEGER,
    WRAP_OPTION,
    DType,
    does_not_fit,
    level_of,
    level_of_types,
    promote,
    requested_for,
    with_advice,
)
from arraykit._kernels.arrays import Survey, near
from arraykit._kernels.kernels import add_floats, add_integers
from arraykit._kernels.status import (
    DRY,
    INTEGER_OVERFLOW,
    TOO_COARSE,
    WATCH,
    report_events,
)
from arraykit._operands import Array, Shape, as_float
from arraykit._results import check_out, check_out_shape, new_result, safe_target

INT128 = np.dtype([("low", "u8"), ("high", "i8")], align=True)
_PYTHON_INT_BITS = 96  # so that 128 bits hold the sum of any number that fits in memory


def natural_dtype(types: int, scaled: bool) -> DType:
    common = promote(types)
    if level_of_types(types) >= FLOAT:
        return common
    if scaled:
        return FLOAT64
    return common if level_of(common) == INTEGER else INT64


def result_dtype(types: int, scaled: bool, dtype: Any, out: Any) -> DType:
    """`scaled` says that there are weights, or a division."""
    if out is not None:
        check_out(out)
    elif dtype is None:
        return natural_dtype(types, scaled)
    return requested_for(types, dtype, out)


def large_integer(value: int, index: int, exactly: bool) -> Array:
    """A Python integer past int64, as an operand."""
    if not exactly:
        return np.array(as_float(value, f"operand {index}"))
    if value.bit_length() > _PYTHON_INT_BITS:
        raise OverflowError(
            f"operand {index} has {value.bit_length()} bits, but an integer sum takes "
            f"{_PYTHON_INT_BITS} at most; write float(x)"
        )
    return np.array((value % 2**64, value >> 64), INT128)


def checked_divisor(total: float) -> float:
    if total == 0:
        raise ZeroDivisionError("the weights sum to zero, so there is no mean")
    return total


def unequal_shape(name: str, shape: Shape, wanted: Shape) -> ValueError:
    return ValueError(f"{name} has shape {shape}, but must have the shape of the first, {wanted}")


def too_coarse(dtype: DType) -> ValueError:
    problem = (
        f"cannot round to {dtype}: a value is not finite or reaches 2**53, where float64 is too "
        "coarse to tell integers apart"
    )
    return with_advice(ValueError, problem, "dtype=float")


def add_to(total: Array, arrays: list[Array], mode: int) -> bool:
    """Add integers in place, where `total` is the first of them. If that overflows, undo it.

    What wrapped around wraps back, which is cheaper than checking every sum first.
    """
    if not add_integers(total, arrays, 0, 0, mode):
        return True
    for array in arrays[1:]:
        np.subtract(total, array, out=total, dtype=total.dtype.type, casting="unsafe")
    return False


def _only_first_is(target: Array, arrays: list[Array]) -> bool:
    if target.dtype != arrays[0].dtype or target.dtype.kind == "b":
        return False
    return near(target, arrays[:1])[0] and not near(target, arrays[1:])[0]


def _add_exactly(target: Array, found: Survey, wrap: bool, in_place: bool) -> None:
    arrays = found.arrays
    is_a_copy = len(arrays) == 1 and arrays[0].dtype is target.dtype
    if is_a_copy or (wrap and target.dtype.kind != "b"):
        add_integers(target, arrays, 0, 0, 0)
        return
    if in_place and found.complete and _only_first_is(target, arrays) and add_to(target, arrays, 0):
        return
    # The narrowest totals are the fastest, and only a partial sum may be what does not fit.
    for itemsize in (0, 8, 16):
        if not add_integers(target, arrays, itemsize, INTEGER_OVERFLOW, DRY * in_place):
            break
    else:
        raise does_not_fit("the sum", target.dtype, WRAP_OPTION)
    if in_place:
        add_integers(target, arrays, itemsize, 0, 0)


def _add_and_round(
    target: Array,
    arrays: list[Array],
    weights: list[float] | None,
    divisor: float | None,
    wrap: bool,
    in_place: bool,
    mode: int,
) -> int:
    fatal = TOO_COARSE if wrap and target.dtype.kind != "b" else TOO_COARSE | INTEGER_OVERFLOW
    for dry in (DRY, 0) if in_place else (0,):
        status = add_floats(target, arrays, weights, divisor or 1.0, fatal, mode | dry)
        if status & TOO_COARSE:
            raise too_coarse(target.dtype)
        if status & fatal:
            if divisor is None:
                raise does_not_fit("the sum", target.dtype, WRAP_OPTION)
            raise does_not_fit("the mean", target.dtype)
    return status


def write_sum(
    found: Survey,
    shape: Shape,
    dtype: DType,
    out: Array | None,
    weights: list[float] | None,
    divisor: float | None,
    wrap: bool,
    streamed: bool,
) -> Any:
    """Add validated operands, and return the result. A mean has a `divisor`."""
    arrays = found.arrays
    if out is None:
        target, in_place = new_result(found, shape, dtype), False
    else:
        check_out_shape(out, shape, True)
        target, in_place = safe_target(out, arrays)
        in_place |= streamed  # `out` may have been among the stream's items

    status = 0
    if level_of(dtype) >= FLOAT:
        status = add_floats(target, arrays, weights, divisor or 1.0, 0, 0)
    elif weights is None and divisor is None:
        _add_exactly(target, found, wrap, in_place)
    else:
        mode = 0 if streamed else WATCH  # a stream's integers were watched as they came
        status = _add_and_round(target, arrays, weights, divisor, wrap, in_place, mode)

    if out is not None and target is not out:
        np.copyto(out, target)
    if status:
        report_events("add_n" if divisor is None else "mean_n", status)
    if out is not None:
        return out
    return target if shape else target[()]
