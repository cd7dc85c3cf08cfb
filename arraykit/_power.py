"""Powers."""

import sys
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from arraykit._dtypes import (
    BOOL,
    FLOAT,
    INT8,
    INT64,
    INTEGER,
    UINT64,
    WRAP_OPTION,
    DType,
    does_not_fit,
    level_of,
    level_of_types,
    promote,
    requested_for,
    wraps,
)
from arraykit._interop import adapted
from arraykit._kernels.arrays import Survey
from arraykit._kernels.kernels import (
    complex_power,
    integer_power,
    look_up_all,
    real_power,
    takes_logarithms,
)
from arraykit._kernels.status import DRY, INTEGER_OVERFLOW, NEGATIVE_EXPONENT, report_events
from arraykit._operands import Array, as_array, as_float, broadcast_shape, gather
from arraykit._results import check_out, check_out_shape, new_result, safe_target

_NAMES = ("the base (operand 0)", "the exponent (operand 1)", "where")
_WORTH_A_TABLE = 16  # elements for each entry
_SMALLEST_TABLE = 256 * _WORTH_A_TABLE


@adapted
def power(
    x1: Any,
    x2: Any,
    /,
    out: Any = None,
    *,
    where: Any = True,
    dtype: DTypeLike | Any = None,
    overflow: Literal["raise", "wrap"] = "raise",
) -> Any:
    """Raise `x1` to the power `x2`, element by element. Also named ``pow``.

    Real results err by less than 1 ULP and follow C99's special cases. Integer results are
    exact. A Python scalar decides no dtype, and is not narrowed either.

    Parameters
    ----------
    x1, x2 : array_like
        The bases and the exponents, which broadcast. A scalar or 0-d operand takes a faster path,
        whose last bit may differ from that of an array filled with it.
    out : array, optional
        Where to write the result. It may be or overlap either operand.
    where : array_like of bool, optional
        Only these elements of `out` are written; the others raise nothing. It needs `out`.
    dtype : dtype, optional
        The result's dtype, not of a lower kind than the operands. By default that of `out`, or
        else the operands' common one; int8 for two bools, and for uint64 with a signed type the
        64-bit type of the base's signedness.
    overflow : {"raise", "wrap"}, default "raise"
        Whether an integer power that does not fit is an error or is taken modulo 2**bits.

    Returns
    -------
    array
        `out` if given; a NumPy scalar if both operands are scalars or 0-d.

    Raises
    ------
    OverflowError
        If an integer power does not fit the dtype.
    ValueError
        If an exponent is negative and the result is an integer.

    Examples
    --------
    >>> ak.power([1, 2, 3], 2)
    array([1, 4, 9])
    >>> ak.power(10.0, [-5, 22])
    array([1.e-05, 1.e+22])
    >>> ak.power(np.array([100], np.int8), 2, dtype=np.int64)
    array([10000])
    """
    wrap = wraps(overflow)
    found = gather((x1, x2), _NAMES)
    inputs = found.arrays
    if type(out) is tuple and len(out) == 1:
        out = out[0]
    if out is not None:
        check_out(out)
    if dtype is not None or out is not None:
        chosen = requested_for(found.types, dtype, out)
    else:
        chosen = _natural_dtype(found)
    level = level_of(chosen)

    shape = found.common_shape()
    if where is not True:
        inputs.append(_mask(where, out))
        shape = None
    if shape is None:
        shape = broadcast_shape(inputs, _NAMES)
    if not found.complete:
        _convert_large_integers(inputs, chosen, wrap)
    if out is None:
        target, in_place = new_result(found, shape, chosen), False
    else:
        check_out_shape(out, shape, True)
        target, in_place = safe_target(out, inputs)
        if target is not out and where is not True:
            np.copyto(target, out)

    status = 0
    if level == FLOAT:
        status = _real_power(target, found, x2)
    elif level <= INTEGER:
        _integer_power(target, inputs, wrap, in_place)
    else:
        exponent = inputs[1].item() if inputs[1].ndim == 0 else None
        status = complex_power(target, inputs, exponent)

    if out is not None and target is not out:
        np.copyto(out, target)
    if status:
        report_events("power", status)
    if out is not None:
        return out
    return target if shape else target[()]


def _natural_dtype(found: Survey) -> DType:
    common, level = promote(found.types), level_of_types(found.types)
    if level == BOOL:
        return INT8
    if level_of(common) == level:
        return common
    return UINT64 if found.arrays[0].dtype.kind == "u" else INT64  # uint64 with a signed type


def _mask(where: Any, out: Any) -> Array:
    if out is None:
        raise TypeError("where= needs out=, to give the other elements their values")
    mask = as_array(where, "where")
    if isinstance(where, (list, tuple, int)) and (mask.dtype.kind == "i" or not mask.size):
        return mask != 0  # type: ignore[no-any-return]
    if mask.dtype != np.bool_:
        raise TypeError(f"where has dtype {mask.dtype}, but must be bool")
    return mask


def _convert_large_integers(inputs: list[Any], dtype: DType, wrap: bool) -> None:
    """Replace Python integers past int64 by 0-d arrays that give the same powers."""
    base, exponent = inputs[0], inputs[1]
    selected = inputs[2] if len(inputs) > 2 else True
    exact = level_of(dtype) <= INTEGER
    if type(exponent) is int:
        if not exact:
            inputs[1] = np.array(float(max(-sys.float_info.max, min(exponent, sys.float_info.max))))
        elif exponent < 0:
            inputs[1] = np.array(-1)
        else:  # modulo 2**64, powers repeat with this period
            inputs[1] = np.array(exponent % 2**63 + 2**63, UINT64)
    if type(base) is int:
        if not exact:
            inputs[0] = np.array(as_float(base, _NAMES[0]))
        elif wrap or 0 <= base < 2**64 or not np.any((inputs[1] > 0) & selected):
            inputs[0] = np.array(base % 2**64, UINT64)
        else:
            raise does_not_fit("the power", dtype, WRAP_OPTION)


def _real_power(target: Array, found: Survey, given_exponent: Any) -> int:
    inputs = found.arrays
    base = exponent = None
    is_odd = False
    if type(given_exponent) is float:
        exponent = given_exponent
        is_odd = abs(exponent) % 2 == 1
    elif found.has_scalars and inputs[1].ndim == 0:
        exponent = inputs[1].item()
        is_odd = abs(given_exponent if type(given_exponent) is int else exponent) % 2 == 1
    elif found.has_scalars:
        base = inputs[0].item()
    else:
        return real_power(target, inputs, None, None, False)
    if target.size >= _SMALLEST_TABLE and _look_up(target, inputs, base, exponent, is_odd):
        return 0
    return real_power(target, inputs, base, exponent, is_odd)


def _look_up(target: Array, inputs: list[Array], base: Any, exponent: Any, is_odd: bool) -> bool:
    """Serve a large 8-bit or 16-bit image from a table of all its results, if that pays."""
    place = 1 if exponent is None else 0
    image = inputs[place]
    if image.dtype.kind not in "iu" or len(inputs) > 2:
        return False
    entries = 256**image.itemsize
    if image.itemsize > 2 or target.size < _WORTH_A_TABLE * entries:
        return False
    if exponent is not None and not takes_logarithms(exponent, target.itemsize == 8):
        return False
    table = np.empty(entries, target.dtype.type)
    levels = inputs.copy()
    levels[place] = np.arange(entries, dtype=f"u{image.itemsize}").view(image.dtype.type)
    if real_power(table, levels, base, exponent, is_odd):
        return False  # the image may lack the levels that raised these events
    look_up_all(target, [image], table.view(np.uint8))
    return True


def _integer_power(target: Array, inputs: list[Array], wrap: bool, in_place: bool) -> None:
    exponent = int(inputs[1]) if inputs[1].ndim == 0 else None
    fatal = NEGATIVE_EXPONENT if wrap else NEGATIVE_EXPONENT | INTEGER_OVERFLOW
    status = integer_power(target, inputs, exponent, fatal, DRY if in_place else 0)
    if status == INTEGER_OVERFLOW:  # which error is raised must not depend on which came first
        status |= integer_power(target, inputs, exponent, NEGATIVE_EXPONENT, DRY)
    if status & NEGATIVE_EXPONENT:
        raise ValueError(
            f"{_NAMES[1]} is negative, so the power is not an integer; pass dtype=float"
        )
    if status:
        raise does_not_fit("the power", target.dtype, WRAP_OPTION)
    if in_place:
        integer_power(target, inputs, exponent, 0, 0)
